"""What the main report shows about a set of states."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..clustering.scoring import silhouettes
from ..description.caveats import find_caveats
from ..description.composition import Composition, compose, state_sizes
from ..gradients.analysis import Gradients, describe_gradients
from ..gradients.axes import map_metric, map_samples
from ..models.outliers import count_far_samples
from ..results.caveats import Caveats
from ..results.decision import Candidate, Decision
from ..results.scores import Scores
from ..results.states import States
from ..results.states_table import AXIS_COLUMNS
from ..settings import Score
from ..tables.distances import Distances
from ..tables.lineages import refuse_unrelated
from ..tables.merged import joined_names
from ..tables.pcoa import exceed_the_whole
from ..verdict.region import number_subjects
from ..verdict.summary import StatesSummary
from ..wording import natural_order, some
from .rescoring import Rescorer
from .rivals import Rivalry, find_rivals

SMALL_STUDY = 50  # with fewer subjects, only very distinct states would show


class Measured(NamedTuple):
    """A score of the winner on one metric."""

    value: float
    error: float | None  # None for the silhouette, which is not resampled
    falls_short: bool  # of its threshold


@dataclass(frozen=True)
class Summary:
    states: States
    scores: Scores
    metric: str  # that of the map
    coordinates: pd.DataFrame
    explained: np.ndarray
    per_state: pd.DataFrame  # samples, share, subjects, silhouette and jaccard, where known
    composition: Composition | None  # None for a distance matrix
    features: int | None
    caveats: Caveats
    rivalry: Rivalry | None  # None unless another k is about as good
    gradients: Gradients | None  # None for a distance matrix
    joined_names: list[tuple[str, str]]  # of a merged table: a taxon, and the one that it was summed into

    @cached_property
    def _of_table(self) -> StatesSummary:
        return StatesSummary.of(self.states.table)

    @property
    def has_axis_columns(self) -> bool:
        """Imported labels lack them, and so do the states of version 0.1."""
        return set(AXIS_COLUMNS) <= set(self.states.table)

    @property
    def groups(self) -> dict[str, dict[str, int]]:
        return self._of_table.groups

    @property
    def far_samples(self) -> int:
        return count_far_samples(self.states.table)

    @property
    def lumping_states(self) -> list[str]:
        return self._of_table.lumping_states

    @property
    def verdict(self) -> str | None:
        """None for imported labels."""
        return next(iter(self.states.table["state-verdict"].dropna()), None)

    @property
    def is_small_study(self) -> bool:
        units = self.caveats.subjects if self.caveats.is_by_subject else len(self.scores.partitions)
        return units < SMALL_STUDY

    @property
    def group_count(self) -> int:
        return self._of_table.group_count

    @property
    def axes_exceed_the_whole(self) -> bool:
        return exceed_the_whole(self.explained)

    @property
    def winning_scores(self) -> pd.DataFrame | None:
        """A row for each of the winner's metrics, or None if no candidate won."""
        decision = self.states.decision
        if not decision or not decision.winner:
            return None
        return candidate_scores(decision, decision.winner, self.scores).reset_index()

    @property
    def against_thresholds(self) -> dict[str, dict[Score, Measured]]:
        """Each of the winning scores, by metric, held against its threshold."""
        if not self.states.decision or self.winning_scores is None:
            return {}
        thresholds = self.states.decision.rule.thresholds
        return {
            row["metric"]: {
                score: Measured(row[score], row.get(f"{score}_se"), row[score] < threshold)
                for score, threshold in thresholds.items()
            }
            for row in self.winning_scores.to_dict("records")
        }


def summarise(states: States, rescorer: Rescorer, taxonomy: Mapping[str, str] | None) -> Summary:
    """The map, and each state's size, scores and composition. The states may be found ones or imported labels."""
    scores = rescorer.scores
    samples = rescorer.cohort.samples
    profiles = rescorer.cohort.profiles
    refuse_other_run(states, scores)
    if taxonomy and profiles and scores.preparation and not scores.preparation.level:
        refuse_unrelated(list(profiles.features), taxonomy)
    metric = map_metric(states, scores)
    coordinates, explained = map_samples(rescorer.distances(metric), samples)

    fitted_states = states.table["state"].reindex(samples)
    per_state = state_sizes(states.table["state"], scores.subjects)
    if fitted_states.nunique() > 1:
        per_state["silhouette"] = _mean_silhouettes(rescorer.distances(metric), fitted_states)
    if states.finding:
        per_state["jaccard"] = pd.Series(states.finding.jaccards)
    composition = compose(fitted_states, profiles, taxonomy or {}) if profiles else None
    gradients = None
    if profiles and composition:
        gradients = describe_gradients(
            profiles,
            composition.values,
            composition.means.columns,
            coordinates=coordinates,
            subjects=number_subjects(samples, scores.subjects),
            seed=scores.grid.random_seed,
        )

    level = scores.preparation.level if scores.preparation else None
    return Summary(
        states=states,
        scores=scores,
        metric=metric,
        coordinates=coordinates,
        explained=explained,
        per_state=per_state,
        composition=composition,
        features=len(profiles.features) if profiles else None,
        caveats=find_caveats(states.table["state"], scores.subjects, profiles, taxonomy or {}, composition=composition),
        rivalry=find_rivals(states.decision, rescorer),
        gradients=gradients,
        joined_names=[] if scores.taxa is None else joined_names(scores.taxa, taxonomy, level),
    )


def _mean_silhouettes(distances: Distances, states: pd.Series) -> pd.Series:
    labels = pd.Categorical(states, natural_order(states.dropna())).codes.astype(np.int16)
    widths = pd.Series(silhouettes(distances.steps, labels))
    return widths.groupby(states.dropna().to_numpy()).mean()


def candidate_scores(decision: Decision, candidate: Candidate, scores: Scores) -> pd.DataFrame:
    """A row for each of the candidate's metrics, with the refined scores in place."""
    table = decision.update(scores.table)
    rows = table[(table.algorithm == decision.algorithm) & (table.k == candidate.k)]
    return rows.set_index("metric").loc[list(candidate.metrics)]


def best_separated(scores: Scores) -> pd.Series | None:
    """The row with the first algorithm's highest silhouette, or None if nothing could be scored."""
    table = scores.table[scores.table.algorithm == scores.grid.algorithms[0]].dropna(subset="silhouette")
    return table.loc[table.silhouette.idxmax()] if len(table) else None


def refuse_other_run(states: States, scores: Scores) -> None:
    """Selected states must come from these scores, and any states must have a row for each scored sample."""
    if states.decision and states.decision.scores_fingerprint != scores.fingerprint:
        raise ValueError("These states were selected from other scores. Give the states and scores of one run.")
    if len(missing := scores.partitions.index.difference(states.table.index)):
        raise ValueError(
            f"The states lack these scored samples: {some(missing)}. Add a row for each, with a blank state if need be."
        )
