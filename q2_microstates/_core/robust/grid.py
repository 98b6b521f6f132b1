"""Scoring every algorithm, metric and k on one set of resamples."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..clustering import scoring
from ..results.scores import CLUSTER_COLUMNS, SCORE_COLUMNS, Scores, partition_name
from ..runtime.memory import require_room
from ..runtime.workers import Workers
from ..settings import DEFAULT_MIN_STATE_SIZE, FEWEST_STATES, Algorithm, Grid
from ..tables.cohort import Cohort
from ..tables.resampling import Resampler
from .sample_size import fewest_in_a_half, scoring_shortfall, selection_shortfall
from .shares import Part, merge, repeat_columns


class Key(NamedTuple):
    """Names a partition."""

    algorithm: str
    metric: str
    k: int


class Scored(NamedTuple):
    """One partition of all samples, and its scores."""

    labels: np.ndarray  # (sample,), from 0 up
    silhouette: float  # the mean over the samples
    strengths: np.ndarray  # (repeat,)
    jaccards: np.ndarray  # (repeat, cluster)


class Repeat(NamedTuple):
    """One algorithm's scores on one split and one bootstrap."""

    strengths: np.ndarray  # (k,)
    jaccards: np.ndarray  # (k, cluster)


def score_grid(cohort: Cohort, grid: Grid, workers: Workers, subjects: pd.Series | None = None) -> Scores:
    """Cluster the samples with each algorithm, metric and k, and score it as García-Jiménez and Wilkinson (2019) do.

    A partition gets its mean silhouette, its mean prediction strength over random splits, and its mean Jaccard
    stability over bootstraps. `clustering.scoring` defines the three. All partitions meet the same resamples, which
    keep each subject's samples together. A k that the samples cannot fill keeps its row, with a note.
    """
    return merge([score_part(cohort, grid, workers, subjects)])


def score_part(
    cohort: Cohort, grid: Grid, workers: Workers, subjects: pd.Series | None, *, part: int = 0, parts: int = 1
) -> Part:
    """Every partition, scored on one of `parts` shares of the resamples. `part` counts from 0."""
    cohort = cohort.at_most(grid.max_samples, subjects, grid.random_seed)
    resampler = Resampler.of(cohort.samples, subjects, grid.random_seed)
    _refuse_too_few(cohort, resampler, grid.min_k)
    require_room(len(cohort.samples), workers, can_subsample=cohort.profiles is not None)

    ks = np.array([k for k in grid.ks if fewest_in_a_half(k) <= resampler.smallest_half])
    repeats = pd.RangeIndex(part, grid.resamples, parts, name="repeat")
    twins: dict[str, str] = {metric: twin for metric, twin in cohort.twins.items() if metric in grid.metrics}
    distinct_metrics = {twins.get(metric, metric) for metric in grid.metrics}
    by_metric: dict[str, dict[tuple[str, int], Scored]] = {}
    for metric, distances in cohort.matrices(grid.metrics, workers):
        stage = f"metric {len(by_metric) + 1} of {len(distinct_metrics)}"
        by_metric[metric] = _score_metric(distances.steps, grid.algorithms, ks, resampler, repeats, workers, stage)
        del distances  # before the next are made

    keys = [Key(*key) for key in product(grid.algorithms, grid.metrics, grid.ks)]
    found = {key: by_metric[twins.get(key.metric, key.metric)].get((key.algorithm, key.k)) for key in keys}
    scored = {key: partition for key, partition in found.items() if partition is not None}
    scores = Scores(
        table=_score_table(keys, scored, ks),
        clusters=_cluster_table(scored),
        partitions=_partition_table(scored, cohort.samples),
        grid=grid,
        excluded=cohort.excluded,
        twins=twins,
        subjects=subjects,
        unfitted=cohort.unfitted,
    )
    return Part(scores, _repeat_table(scored, repeats))


def _refuse_too_few(cohort: Cohort, resampler: Resampler, k: int) -> None:
    if shortfall := scoring_shortfall(resampler, k):
        remedy = "lower `min_k`" if k > FEWEST_STATES else ""
        refusal = shortfall.refusal(f"scoring {k} states", remedy, cohort.excluded)
        if next_step := selection_shortfall(len(cohort.samples), k, DEFAULT_MIN_STATE_SIZE):
            refusal += f" Selecting the states needs at least {next_step.least} at the default `min_state_size`."
        raise ValueError(refusal)


def _score_metric(
    distances: np.ndarray,
    algorithms: tuple[Algorithm, ...],
    ks: np.ndarray,
    resampler: Resampler,
    repeats: pd.Index,
    workers: Workers,
    stage: str,
) -> dict[tuple[str, int], Scored]:
    """The partitions of one matrix by algorithm and k, but for a k that exceeds the distinct profiles."""

    def cluster(algorithm: Algorithm) -> tuple[np.ndarray, list[float]]:
        labels = scoring.partitions(algorithm, distances, ks)
        is_filled = labels.max(axis=1) + 1 == ks
        return labels, [scoring.silhouettes(distances, row).mean() for row in labels[is_filled]]

    clustered = dict(zip(algorithms, workers.map(f"Clustering, {stage}", cluster, algorithms), strict=True))

    def resample(repeat: int) -> dict[Algorithm, Repeat]:
        halves = resampler.halves(repeat)
        drawn = resampler.bootstrap(repeat)
        return {
            algorithm: Repeat(
                scoring.prediction_strength(algorithm, distances, ks, halves),
                scoring.jaccard(algorithm, distances, ks, labels, drawn),
            )
            for algorithm, (labels, _) in clustered.items()
        }

    resampled = workers.map(f"Resampling, {stage}", resample, repeats)

    scored: dict[tuple[str, int], Scored] = {}
    for algorithm, (labels, silhouettes) in clustered.items():
        strengths = np.array([repeat[algorithm].strengths for repeat in resampled])
        jaccards = np.array([repeat[algorithm].jaccards for repeat in resampled])
        for row, silhouette in enumerate(silhouettes):
            k = int(ks[row])
            scored[algorithm, k] = Scored(labels[row], silhouette, strengths[:, row], jaccards[:, row, :k])
    return scored


def _score_table(keys: list[Key], scored: dict[Key, Scored], tried_ks: np.ndarray) -> pd.DataFrame:
    """A row per partition. The resampled scores stay blank until the shares are merged."""
    rows = []
    for key in keys:
        row = key._asdict()
        if key in scored:
            row |= {"silhouette": scored[key].silhouette, "note": ""}
        elif key.k in tried_ks:
            row["note"] = "skipped: too few distinct profiles"
        else:
            row["note"] = f"skipped: needs {fewest_in_a_half(key.k)} samples in each half"
        rows.append(row)
    return pd.DataFrame(rows, columns=list(SCORE_COLUMNS))


def _cluster_table(scored: dict[Key, Scored]) -> pd.DataFrame:
    rows = [
        key._asdict() | {"cluster": cluster, "size": size}
        for key, partition in scored.items()
        for cluster, size in enumerate(np.bincount(partition.labels), start=1)
    ]
    return pd.DataFrame(rows, columns=list(CLUSTER_COLUMNS))


def _partition_table(scored: dict[Key, Scored], samples: pd.Index) -> pd.DataFrame:
    columns = {partition_name(*key): partition.labels + 1 for key, partition in scored.items()}
    return pd.DataFrame(columns, index=samples.rename("sample-id"))


def _repeat_table(scored: dict[Key, Scored], repeats: pd.Index) -> pd.DataFrame:
    columns: dict[str, np.ndarray] = {}
    for key, partition in scored.items():
        names = repeat_columns(partition_name(*key), key.k)
        columns.update(zip(names, [partition.strengths, *partition.jaccards.T], strict=True))
    return pd.DataFrame(columns, repeats)
