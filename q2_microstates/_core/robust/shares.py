"""Scores on a share of the resamples, and merging those. Nothing here needs numba."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..results.scores import Scores, partition_name

RESAMPLED = ["prediction_strength", "prediction_strength_se", "jaccard", "jaccard_se"]


@dataclass(frozen=True)
class Part:
    scores: Scores  # with the resampled ones still blank
    repeats: pd.DataFrame  # a row per repeat, with each partition's `repeat_columns`


def repeat_columns(partition: str, k: int) -> list[str]:
    """The prediction strength, then each cluster's Jaccard index."""
    return [f"{partition}:strength", *(f"{partition}:jaccard-{cluster + 1}" for cluster in range(k))]


def merge(parts: Sequence[Part]) -> Scores:
    """Means are taken only here, over all repeats in order, so that every split gives the very same numbers."""
    scores = parts[0].scores
    repeats = pd.concat([part.repeats for part in parts]).sort_index()
    _refuse_unless_one_run(parts, repeats.index)

    by_column = dict(zip(repeats.columns, repeats.to_numpy().T, strict=True))
    resampled = np.full((len(scores.table), len(RESAMPLED)), np.nan)
    cluster_jaccards = []
    for row in scores.table[scores.table.note == ""].itertuples():
        strength_name, *jaccard_names = repeat_columns(partition_name(row.algorithm, row.metric, row.k), row.k)
        strengths = np.array(by_column[strength_name])  # (repeat,)
        jaccards = np.array([by_column[name] for name in jaccard_names])  # (cluster, repeat)
        resampled[row.Index] = [*mean_and_error(strengths), *mean_and_error(jaccards.mean(axis=0))]
        cluster_jaccards += jaccards.mean(axis=1).tolist()
    table = scores.table.copy()
    table[RESAMPLED] = resampled
    return replace(scores, table=table, clusters=scores.clusters.assign(jaccard=cluster_jaccards))


def _refuse_unless_one_run(parts: Sequence[Part], repeats: pd.Index) -> None:
    if len(parts) > 1 and len({_run_of(part.scores) for part in parts}) > 1:
        raise ValueError("These parts come from different tables or settings. Give the parts of one run.")
    expected = parts[0].scores.grid.resamples
    if list(repeats) != list(range(expected)):
        raise ValueError(
            f"These parts hold {len(repeats)} resamples, {repeats.nunique()} of them distinct, and the run has "
            f"{expected}. Give each of its parts once."
        )


def _run_of(scores: Scores) -> tuple[object, ...]:
    """Subjects change only the resamples, so nothing else would give other ones away."""
    subjects = None if scores.subjects is None else scores.subjects.to_csv()
    return scores.grid, scores.preparation, scores.fingerprint, tuple(scores.partitions.index), subjects


def mean_and_error(repeats: np.ndarray) -> tuple[float, float]:
    """The mean of n repeats, and its standard error: their standard deviation over the root of n."""
    return float(repeats.mean()), float(repeats.std(ddof=1) / np.sqrt(len(repeats)))
