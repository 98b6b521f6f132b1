"""From labels to a judged states table: the step that every method of finding states ends with."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..clustering import scoring
from ..results.borders import Border
from ..results.states_table import Verdict, states_table
from ..runtime.workers import Workers
from ..tables.cohort import Cohort
from .grouping import largest_first, search
from .judging import Judged, judge
from .region import Terrain, number_batches
from .unfitted import NO_LABEL, nearest_groups


@dataclass(frozen=True)
class Labelling:
    """A state's number for every sample of a cohort. Below 0 is no state."""

    cohort: Cohort
    fitted: np.ndarray  # for cohort.samples, which the valley test sees
    placed: np.ndarray  # for cohort.rest, which a subsample left out

    @classmethod
    def by_size(cls, cohort: Cohort, fitted: np.ndarray, placed: np.ndarray) -> "Labelling":
        """Renumber the states, so that the largest in the whole table is 0."""
        labels = np.concatenate([fitted, placed]).astype(np.int16)
        labels[labels >= 0] = largest_first(labels[labels >= 0])
        return cls(cohort, labels[: len(fitted)], labels[len(fitted) :])

    @property
    def sizes(self) -> np.ndarray:
        """How many samples of the whole table each state has."""
        labels = np.concatenate([self.fitted, self.placed])
        return np.bincount(labels[labels >= 0])


class JudgedStates(NamedTuple):
    table: pd.DataFrame  # a row for every sample: fitted, placed or excluded
    verdict: Verdict
    borders: tuple[Border, ...]


def judge_clusters(
    squares: np.ndarray, subjects: np.ndarray, batches: pd.Series | None, labelling: Labelling, workers: Workers
) -> Judged:
    """The valley test on clusters that were found in another space, as in an embedding or by a mixture.

    `squares` holds the (n, n) squared distances between the fitted samples, and `subjects` their n subject numbers,
    as `region.number_subjects` gives them. `batches` go by sample id.
    """
    cohort = labelling.cohort
    grouping = search(Terrain(squares, subjects, cohort.profiles, number_batches(cohort.samples, batches)))
    return judge(grouping, labelling.fitted, labelling.sizes, workers)


def tabulate(
    labelling: Labelling,
    judged: Judged,
    distances: np.ndarray,
    *,
    stability: np.ndarray | None = None,
    note: str | list[str | None] | None = None,
    placed_note: str | None = None,
) -> JudgedStates:
    """The states table, with each sample's state, group and silhouette width by the (n, n) `distances`.

    `stability` and `note` are for the fitted samples. A placed sample gets `placed_note`, and its state's group.
    """
    cohort = labelling.cohort
    labels = labelling.fitted
    has_state = labels >= 0
    groups = np.where(has_state, judged.groups, NO_LABEL)
    silhouette = np.full(len(labels), np.nan)
    silhouette[has_state] = scoring.silhouettes(distances, labels)
    table = states_table(
        cohort.samples,
        cohort.excluded,
        judged.verdict,
        labels=labels,
        groups=groups,
        silhouette=silhouette,
        stability=np.nan if stability is None else stability,
        note=note,
    )
    if cohort.profiles and cohort.rest:
        placed_groups = nearest_groups(cohort.profiles, labels, groups, cohort.rest, labelling.placed)
        rows = states_table(
            cohort.rest.samples, {}, judged.verdict, labels=labelling.placed, groups=placed_groups, note=placed_note
        )
        table = pd.concat([table, rows.astype(table.dtypes)]).sort_index()
    return JudgedStates(table, judged.verdict, judged.borders)


def no_states(cohort: Cohort, *, note: str = "no robust states") -> JudgedStates:
    """Every sample keeps its row, with a blank state."""
    samples = cohort.samples.append(cohort.rest.samples) if cohort.rest else cohort.samples
    return JudgedStates(states_table(samples, cohort.excluded, "none", note=note), "none", ())
