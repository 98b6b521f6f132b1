"""A partition's scores, and the grade that they earn (Bulygin et al. 2023)."""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from ..runtime.workers import Workers
from .compactness import davies_bouldin, distance_sums, silhouette
from .dbcv import core_distances, dbcv
from .representation import Representation
from .results import THRESHOLDS, Grade, Support
from .strength import fold_polls, vote_strength


class Scores(NamedTuple):
    """The names are columns of the table of partitions."""

    k: int
    coverage: float  # the share of the points that are in a cluster
    second_share: float  # of the clustered points, in the second largest cluster
    second_size: int
    entropy: float  # of the cluster sizes
    silhouette: float
    davies_bouldin: float
    dbcv: float
    dbcv_with_noise: float
    vote_strength: float
    prediction_strength: float = np.nan  # slow, and so measured only where it can matter


class Grading(NamedTuple):
    grade: Grade
    supports: tuple[Support, ...] = ()
    note: str = ""  # why it was set aside, for the reader


def score(representation: Representation, labellings: np.ndarray, seed: int, workers: Workers) -> list[Scores]:
    """All scores but the prediction strength, for each row of (partition, point) labels."""
    steps = representation.distances.steps
    cores = core_distances(steps, labellings, representation.dimensions, representation.is_distinct, workers)
    sums = distance_sums(steps, labellings, workers)
    polls_of_all = fold_polls(representation, np.arange(representation.size), seed)

    def score_row(row: int) -> Scores:
        labels = labellings[row]
        members = np.flatnonzero(labels >= 0)
        sizes = np.bincount(labels[members])
        second_size = np.sort(sizes)[-2]
        coverage = len(members) / len(labels)
        density = dbcv(representation, labels, cores[row])
        polls = polls_of_all if coverage == 1 else fold_polls(representation, members, seed)
        return Scores(
            k=len(sizes),
            coverage=coverage,
            second_share=second_size / len(members),
            second_size=second_size,
            entropy=entr(sizes / len(members)).sum(),
            silhouette=silhouette(labels, sums[row]),
            davies_bouldin=davies_bouldin(representation, labels, sums[row]),
            dbcv=density,
            dbcv_with_noise=density * coverage,
            vote_strength=vote_strength(labels, polls),
        )

    return workers.map("Scoring partitions", score_row, range(len(labellings)))


def grade(scores: Scores) -> Grading:
    """Balanced partitions are supported with both kinds of support, and partial with one."""
    supports = _supports(scores)
    if exclusion := _exclusion(scores):
        return Grading("excluded", supports, exclusion)
    if scores.second_share < THRESHOLDS.balance or scores.second_size < THRESHOLDS.second_size:
        note = f"only one cluster holds {THRESHOLDS.balance:.0%} and {THRESHOLDS.second_size} points"
        return Grading("none", supports, note)
    if not supports:
        return Grading("none")
    return Grading("partial" if len(supports) == 1 else "supported", supports)


def needs_prediction_strength(scores: Scores) -> bool:
    """Whether it could still give the partition density support."""
    return scores.dbcv > THRESHOLDS.dbcv and _exclusion(scores) is None


def _supports(scores: Scores) -> tuple[Support, ...]:
    supports: list[Support] = []
    if scores.dbcv > THRESHOLDS.dbcv and scores.prediction_strength > THRESHOLDS.prediction_strength:
        supports.append("density")
    if scores.silhouette >= THRESHOLDS.silhouette and scores.davies_bouldin <= THRESHOLDS.davies_bouldin:
        supports.append("compactness")
    return tuple(supports)


def _exclusion(scores: Scores) -> str | None:
    if scores.coverage <= THRESHOLDS.coverage:
        return f"covers at most {THRESHOLDS.coverage:.0%} of the points"
    if scores.davies_bouldin >= THRESHOLDS.worst_davies_bouldin:
        return f"Davies–Bouldin index of {THRESHOLDS.worst_davies_bouldin} or more"
    if np.isnan(scores.dbcv):
        return "DBCV is undefined"
    return None
