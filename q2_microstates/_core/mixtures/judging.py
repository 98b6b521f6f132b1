"""The verdict on a mixture's states, from the valley test on Jensen-Shannon divergences."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..distances import distances_to
from ..grouping import search
from ..ordination import principal_coordinates
from ..profiles import Profiles
from ..resampling import subject_numbers, subsample
from ..results import Border
from ..scoring import silhouettes
from ..settings import Grid, Rule
from ..valleys import Landscape
from ..verdict import judge_outside
from ..workers import Workers
from .findings import Options


class Evidence(NamedTuple):
    verdict: str
    groups: np.ndarray  # sample -> group, or -1
    measures: pd.DataFrame  # each sample's silhouette and place on the map; blank outside the subsample
    borders: tuple[Border, ...] = ()
    explained: tuple[float, ...] = ()

    @classmethod
    def of_no_states(cls, samples: pd.Index) -> "Evidence":
        return cls("none", np.full(len(samples), -1), pd.DataFrame(np.nan, samples, ["silhouette", "PCo1", "PCo2"]))


def judge_states(
    profiles: Profiles, labels: np.ndarray, subjects: pd.Series | None, options: Options, workers: Workers
) -> Evidence:
    drawn = subsample(profiles.samples, subjects, options.max_samples, options.random_seed)
    # A state that the subsample missed is shown one sample, which gives no evidence: so it counts as untested.
    stand_ins = np.delete(np.unique(labels, return_index=True)[1], labels[drawn])
    rows = np.concatenate([drawn, stand_ins])
    numbers = np.concatenate([subject_numbers(profiles.samples[drawn], subjects), np.full(len(stand_ins), -1)])
    tested = profiles.only(rows)
    distances = Cohort.of_profiles(tested).matrix("jsd", workers)

    landscape, ks = Landscape(distances.steps, numbers), np.arange(2, min(Grid.max_k, len(rows) // 2 - 1) + 1)
    best = search(landscape, ks, Rule.min_state_size, workers)
    judged = judge_outside(landscape, labels[rows], best, np.bincount(labels))
    del landscape  # which may hold a copy of the matrix
    ordination = principal_coordinates(distances.steps)
    measures = pd.DataFrame(ordination.coordinates * distances.unit, tested.samples, ["PCo1", "PCo2"], float)
    measures["silhouette"] = silhouettes(distances.steps, labels[rows])
    groups = _spread(profiles, labels, rows, judged.groups)
    explained = tuple(ordination.explained.tolist())
    return Evidence(judged.verdict, groups, measures.reindex(profiles.samples), judged.borders, explained)


def _spread(profiles: Profiles, labels: np.ndarray, rows: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Every sample's group. One that was not tested takes the nearest of the groups that its state lies in."""
    groups = np.empty(len(labels), int)
    for label in range(labels.max() + 1):
        is_own = labels[rows] == label
        own_groups = np.unique(tested[is_own])
        means = np.array([profiles.values[rows[is_own & (tested == group)]].mean(axis=0) for group in own_groups])
        nearest = distances_to(profiles.values[labels == label], means, "jsd").argmin(axis=1)
        groups[labels == label] = own_groups[nearest]
    groups[rows] = tested
    return groups
