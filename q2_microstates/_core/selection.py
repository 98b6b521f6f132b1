"""From scores to states, their verdict and their model."""

from functools import partial
from typing import NamedTuple

import numpy as np

from . import scoring
from .decision import decide
from .grouping import largest_first, search, settle
from .modelling import build_model
from .rescoring import Rescorer
from .results import Decision, Finding, Model, States, state_name, states_table
from .settings import Rule
from .stability import Recluster, stabilities
from .valleys import Landscape
from .verdict import Judged, judge


class Chosen(NamedTuple):
    labels: np.ndarray
    method: str  # an algorithm, or valleys
    metric: str
    recluster: Recluster
    judged: Judged
    note: str | None


def select(rescorer: Rescorer, rule: Rule) -> tuple[States, Model]:
    scores, cohort = rescorer.scores, rescorer.cohort
    decision = decide(scores, rule, rescorer.resample)
    landscape = rescorer.landscape()
    chosen = _by_rule(rescorer, decision, landscape) if decision.winner else _by_valleys(rescorer, rule, landscape)
    if chosen is None:
        rescorer.distances(scores.grid.metrics[0])  # refuses samples other than those that were scored
        model = Model(preparation=scores.preparation, unusable_because="no robust states were found")
        return States(states_table(cohort.samples, cohort.excluded, "none", note="no robust states"), decision), model

    labels, judged, distances = chosen.labels, chosen.judged, rescorer.distances(chosen.metric)
    jaccards, stays = stabilities(labels, chosen.recluster, rescorer.resampler, scores.grid.resamples, rescorer.workers)
    table = states_table(
        cohort.samples, cohort.excluded, judged.verdict, labels, judged.groups,
        silhouette=scoring.silhouettes(distances.steps, labels), stability=stays, note=chosen.note,
    )  # fmt: skip
    by_state = {state_name(label): float(jaccard) for label, jaccard in enumerate(jaccards)}
    model = build_model(Model(chosen.metric, chosen.method, scores.preparation), labels, distances, cohort.profiles)
    return States(table, decision, Finding(chosen.method, chosen.metric, by_state, judged.borders)), model


def _by_rule(rescorer: Rescorer, decision: Decision, landscape: Landscape) -> Chosen:
    assert decision.winner
    algorithm, metric, k = decision.algorithm, decision.winner.metric, decision.winner.k
    labels = largest_first(rescorer.scores.labels(algorithm, metric, k))
    recluster = partial(_cluster, algorithm, rescorer.distances(metric).steps, k)
    judged = judge(landscape, labels, search(landscape, rescorer.scores.ks, Rule.min_state_size, rescorer.workers))
    return Chosen(labels, algorithm, metric, recluster, judged, f"k = {k} was imposed" if decision.rule.k else None)


def _by_valleys(rescorer: Rescorer, rule: Rule, landscape: Landscape) -> Chosen | None:
    if not rule.accept_valleys:
        return None
    best = search(landscape, rescorer.scores.ks, rule.min_state_size, rescorer.workers)
    if best.count == 1:
        return None
    labels = largest_first(best.groups)

    def recluster(drawn: np.ndarray, others: np.ndarray) -> np.ndarray:
        clusters = _cluster("pam", landscape.squares, best.k, drawn, others)
        clusters = settle(landscape, clusters, np.intersect1d(drawn, landscape.witnesses))
        if best.k == best.count:
            return clusters
        return scoring.cross_table(clusters, labels, drawn, best.k).argmax(axis=1).astype(np.int16)[clusters]

    judged = judge(landscape, labels, best, own=best)
    return Chosen(labels, "valleys", rescorer.valley_metric, recluster, judged, "found by density valleys")


def _cluster(algorithm: str, steps: np.ndarray, k: int, drawn: np.ndarray, others: np.ndarray) -> np.ndarray:
    return scoring.CLUSTER[algorithm](steps, drawn, others, np.array([k]))[0]
