"""From scores to states, their verdict and their model."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from . import scoring
from .borders import borders
from .decision import decide
from .grouping import Grouping, search, settle
from .modelling import build_model
from .rescoring import Rescorer
from .results import STATE_COLUMNS, Decision, Finding, Model, States, group_name, state_name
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
    rescorer.distances(decision.winner.metric if decision.winner else scores.grid.metrics[0])  # checks the input
    landscape = rescorer.landscape()
    best = search(landscape, scores.ks, rule.min_state_size, rescorer.workers)
    if decision.winner:
        chosen = _by_rule(rescorer, decision, landscape, best)
    elif best.count > 1 and rule.accept_valleys:
        chosen = _by_valleys(rescorer, landscape, best)
    else:
        table = _with_excluded(
            pd.DataFrame({"state-note": "no robust states"}, cohort.samples), cohort.excluded, "none"
        )
        return States(table, decision), Model(
            preparation=scores.preparation, unusable_because="no robust states were found"
        )

    labels, groups, distances = chosen.labels, largest_first(chosen.judged.groups), rescorer.distances(chosen.metric)
    jaccards, stays = stabilities(labels, chosen.recluster, rescorer.resampler, scores.grid.resamples, rescorer.workers)
    columns = {
        "state": list(map(state_name, labels)),
        "state-group": list(map(group_name, groups)),
        "state-silhouette": scoring.silhouettes(distances.steps, labels),
        "state-stability": stays,
        "state-note": chosen.note,
    }
    table = _with_excluded(pd.DataFrame(columns, cohort.samples), cohort.excluded, chosen.judged.verdict)
    by_state = {state_name(label): float(jaccard) for label, jaccard in enumerate(jaccards)}
    finding = Finding(chosen.method, chosen.metric, by_state, borders(landscape, labels, groups))
    model = build_model(Model(chosen.metric, chosen.method, scores.preparation), labels, distances, cohort.profiles)
    return States(table, decision, finding), model


def largest_first(labels: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable")).astype(np.int16)[labels]


def _by_rule(rescorer: Rescorer, decision: Decision, landscape: Landscape, best: Grouping) -> Chosen:
    assert decision.winner
    algorithm, metric, k, rule = decision.algorithm, decision.winner.metric, decision.winner.k, decision.rule
    labels = largest_first(rescorer.scores.labels(algorithm, metric, k))
    recluster = partial(_cluster, algorithm, rescorer.distances(metric).steps, k)
    judged = judge(landscape, labels, best, rule.min_state_size)
    return Chosen(labels, algorithm, metric, recluster, judged, f"k = {k} was imposed" if rule.k else None)


def _by_valleys(rescorer: Rescorer, landscape: Landscape, best: Grouping) -> Chosen:
    labels = largest_first(best.groups)

    def recluster(drawn: np.ndarray, others: np.ndarray) -> np.ndarray:
        clusters = _cluster("pam", landscape.squares, best.k, drawn, others)
        clusters = settle(landscape, clusters, np.intersect1d(drawn, landscape.witnesses))
        if best.k == best.count:
            return clusters
        return scoring.cross_table(clusters, labels, drawn, best.k).argmax(axis=1).astype(np.int16)[clusters]

    judged = Judged("discrete", labels)
    return Chosen(labels, "valleys", rescorer.valley_metric, recluster, judged, "found by density valleys")


def _cluster(algorithm: str, steps: np.ndarray, k: int, drawn: np.ndarray, others: np.ndarray) -> np.ndarray:
    return scoring.CLUSTER[algorithm](steps, drawn, others, np.array([k]))[0]


def _with_excluded(table: pd.DataFrame, excluded: dict[str, str], verdict: str) -> pd.DataFrame:
    samples = pd.Index(sorted([*table.index, *excluded]), object, name="sample-id")
    table = table.astype({"state-note": object}).reindex(samples, columns=list(STATE_COLUMNS))
    table.loc[list(excluded), "state-note"] = list(excluded.values())
    return table.assign(**{"state-verdict": verdict})
