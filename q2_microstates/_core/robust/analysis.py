"""The whole 2019 method: from scores to states, their verdict and their model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

import numpy as np
import pandas as pd

from ..clustering import scoring
from ..clustering.stability import Recluster, stabilities
from ..description.caveats import find_caveats
from ..description.composition import compose
from ..gradients.axes import map_metric, sample_axes
from ..labels.caveats import with_caveats
from ..labels.checks import has_repeats
from ..labels.names import with_names
from ..models.building import build_model
from ..models.distances import state_distances
from ..models.outliers import mark_far_samples
from ..results.decision import Decision
from ..results.model import Model
from ..results.states import Finding, Method, States
from ..results.states_table import state_name
from ..runtime.workers import Workers
from ..settings import SUPPLIED, Grid, Preparation, Rule
from ..tables.cohort import Cohort
from ..tables.lineages import known_lineages
from ..tables.profiles import Profiles
from ..verdict import unfitted
from ..verdict.analysis import Labelling, no_states, tabulate
from ..verdict.grouping import Grouping, search
from ..verdict.judging import judge
from .grid import score_grid
from .recurrence import find_recurrence
from .rescoring import Rescorer
from .rule import decide

BY_VALLEYS: Final = "valleys"  # the method's name where the states are the groups that valleys part


class Choice(NamedTuple):
    """The partition that becomes the states."""

    method: Method
    metric: str
    k: int
    labels: np.ndarray
    note: str | None


def identify(
    profiles: Profiles,
    preparation: Preparation,
    grid: Grid,
    rule: Rule,
    subjects: pd.Series | None,
    workers: Workers,
    *,
    batches: pd.Series | None = None,
    taxonomy: Mapping[str, str] | None = None,
) -> tuple[States, Model, Rescorer]:
    """Score a grid of partitions and `select` from it. The rescorer holds the scores, and a report's distances."""
    rescorer = score_profiles(profiles, preparation, grid, subjects, workers, taxonomy=taxonomy)
    states, model = select(rescorer, rule, batches=batches)
    return states, model, rescorer


def score_profiles(
    profiles: Profiles,
    preparation: Preparation,
    grid: Grid,
    subjects: pd.Series | None,
    workers: Workers,
    *,
    taxonomy: Mapping[str, str] | None,
) -> Rescorer:
    """Score a grid of partitions, and keep with the scores how the table was prepared and its features' lineages."""
    cohort = Cohort.of_profiles(profiles)
    lineages = known_lineages(profiles.features, taxonomy)
    scores = replace(score_grid(cohort, grid, workers, subjects), preparation=preparation, lineages=lineages)
    return Rescorer(cohort, scores, workers)


def identify_in_matrix(
    cohort: Cohort, grid: Grid, rule: Rule, subjects: pd.Series | None, workers: Workers, *, batches: pd.Series | None
) -> tuple[States, Model, Rescorer]:
    """As `identify`, on supplied distances."""
    rescorer = Rescorer(cohort, score_grid(cohort, replace(grid, metrics=(SUPPLIED,)), workers, subjects), workers)
    return *select(rescorer, rule, batches=batches), rescorer


def select(rescorer: Rescorer, rule: Rule, *, batches: pd.Series | None = None) -> tuple[States, Model]:
    """Turn scored partitions into states, with a row for every sample, and a model that classifies new samples.

    The states are the partition that wins by the rule of García-Jiménez and Wilkinson (2019). If none wins, they
    are the groups that density valleys part, where the rule accepts those. Otherwise there are no states, and the
    model is unusable. The valley test then tells whether the states are discrete, and bootstraps how stable each is.
    With `batches`, which go by sample id, a valley counts only if it shows within them, and each is clustered alone to
    tell whether the states recur.
    With or without states, each sample gets its place on the map.
    """
    states, model = states_and_model(rescorer, rule, batches=batches)
    metric = map_metric(states, rescorer.scores)
    if batches is not None:
        states = replace(states, recurrence=find_recurrence(states, rescorer, metric, batches))
    rescorer.release(but=metric)  # the ordination makes a matrix of its own
    axes = sample_axes(rescorer.cohort, metric, rescorer.distances(metric), rescorer.workers)
    return replace(states, table=states.table.join(axes.rename_axis(states.table.index.name))), model


def states_and_model(rescorer: Rescorer, rule: Rule, *, batches: pd.Series | None) -> tuple[States, Model]:
    """As `select`, without the map and the recurrence across batches."""
    decision = decide(rescorer.scores, rule, rescorer.resample)
    valleys = _search_valleys(rescorer, rule, decision, batches)
    if valleys is None or not (decision.winner or valleys.count > 1):
        return _without_states(rescorer, decision, batches)

    choice = _choose(rescorer, rule, decision, valleys)
    labelling = _label_every_sample(rescorer, choice)
    judged = judge(valleys, labelling.fitted, labelling.sizes, rescorer.workers)
    recluster = _reclustering(rescorer, choice, valleys, labelling.fitted)
    del valleys  # with their matrix, which makes room for the copies that bootstraps need
    rescorer.release(but=choice.metric)
    bootstraps = rescorer.scores.grid.resamples
    jaccards, stability = stabilities(labelling.fitted, recluster, rescorer.resampler, bootstraps, rescorer.workers)
    states = tabulate(
        labelling,
        judged,
        rescorer.distances(choice.metric).steps,
        stability=stability,
        note=choice.note,
        placed_note=f"{choice.note}; {unfitted.NOTE}" if choice.note else unfitted.NOTE,
    )
    jaccard_of_state = {state_name(label): float(jaccard) for label, jaccard in enumerate(jaccards)}
    finding = Finding(choice.method, choice.metric, jaccard_of_state)
    model = _model(rescorer, choice, labelling.fitted)
    table = mark_far_samples(states.table, model, rescorer.cohort.profiles, rescorer.cohort.rest)
    found = States(table, decision, finding, has_repeats=has_repeats(rescorer.scores.subjects), borders=states.borders)
    return _with_names_and_caveats(found, model, rescorer, batches)


def _with_names_and_caveats(
    states: States, model: Model, rescorer: Rescorer, batches: pd.Series | None
) -> tuple[States, Model]:
    """The model gets them too, and passes them on to the samples that it classifies."""
    scores = rescorer.scores
    profiles = rescorer.cohort.profiles
    labels = states.table["state"]
    composition = compose(labels, profiles, scores.lineages) if profiles else None
    names = composition.names if composition else {}
    caveats = find_caveats(labels, scores.subjects, profiles, scores.lineages, batches=batches, composition=composition)
    table = with_names(with_caveats(states.table, caveats.clauses), names)
    return replace(states, table=table, batches=caveats.batches), replace(model, caveats=caveats.clauses, names=names)


def _search_valleys(rescorer: Rescorer, rule: Rule, decision: Decision, batches: pd.Series | None) -> Grouping | None:
    """None where there is no winner to judge, and the rule would not accept the valleys' groups instead."""
    if not (decision.winner or rule.accept_valleys):
        return None
    # Only groups that may become states must be as large as the user asks of a state.
    return search(rescorer.terrain(batches=batches), min_size=1 if decision.winner else rule.min_state_size)


def _without_states(rescorer: Rescorer, decision: Decision, batches: pd.Series | None) -> tuple[States, Model]:
    scores = rescorer.scores
    model = Model(preparation=scores.preparation, unusable_because="no robust states were found")
    table = no_states(rescorer.cohort).table
    count = 0 if batches is None else batches.nunique()
    return States(table, decision, has_repeats=has_repeats(scores.subjects), batches=count), model


def _choose(rescorer: Rescorer, rule: Rule, decision: Decision, valleys: Grouping) -> Choice:
    winner = decision.winner
    if winner is None:
        return Choice(BY_VALLEYS, rescorer.valley_metric, valleys.count, valleys.groups, "found by density valleys")
    labels = rescorer.scores.labels(decision.algorithm, winner.metric, winner.k)
    note = f"k = {rule.k} was imposed" if rule.k else None
    return Choice(decision.algorithm, winner.metric, winner.k, labels, note)


def _label_every_sample(rescorer: Rescorer, choice: Choice) -> Labelling:
    """The samples that a subsample left out get the nearest state, as new samples would."""
    cohort = rescorer.cohort
    placed = choice.labels[:0]
    if cohort.rest:
        model = _model(rescorer, choice, choice.labels)
        placed = np.concatenate([state_distances(model, block.values).argmin(axis=1) for block in cohort.rest.blocks()])
    return Labelling.by_size(cohort, choice.labels, placed)


def _model(rescorer: Rescorer, choice: Choice, labels: np.ndarray) -> Model:
    blank = Model(choice.metric, choice.method, rescorer.scores.preparation, lineages=rescorer.scores.lineages)
    return build_model(blank, labels, distances=rescorer.distances(choice.metric), profiles=rescorer.cohort.profiles)


def _reclustering(rescorer: Rescorer, choice: Choice, valleys: Grouping, labels: np.ndarray) -> Recluster:
    """How the states are found again in a bootstrap."""
    if choice.method == BY_VALLEYS:
        return partial(valleys.regroup, labels)
    return partial(_cluster, choice.method, rescorer.distances(choice.metric).steps, choice.k)


def _cluster(algorithm: str, steps: np.ndarray, k: int, drawn: np.ndarray, others: np.ndarray) -> np.ndarray:
    return scoring.CLUSTER[algorithm](steps, drawn, others, np.array([k]))[0]
