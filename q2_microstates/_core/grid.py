"""Scoring every algorithm, metric and k on one set of resamples."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from . import scoring
from .cohort import Cohort
from .memory import require_room
from .resampling import Resampler
from .results import CLUSTER_COLUMNS, SCORE_COLUMNS, Scores, partition_name
from .settings import Grid, Rule
from .wording import counted, some
from .workers import Workers


class Resample(NamedTuple):
    halves: tuple[np.ndarray, np.ndarray]
    drawn: np.ndarray


class Scored(NamedTuple):
    """One algorithm on one metric, for the k that the samples can fill."""

    labels: np.ndarray  # (k, sample)
    silhouettes: list[float]
    strengths: np.ndarray  # (repeat, k)
    jaccards: np.ndarray  # (repeat, k, cluster)


def score_grid(cohort: Cohort, grid: Grid, workers: Workers, subjects: pd.Series | None = None) -> Scores:
    resampler = Resampler.of(cohort.samples, subjects, grid.random_seed)
    # Each half must hold more samples than clusters, or every cluster is a singleton with a perfect score.
    ks = np.arange(grid.min_k, min(grid.max_k, resampler.smallest_half - 1) + 1)
    if not len(ks):
        _refuse_too_few(cohort, grid.min_k)
    require_room(len(cohort.samples), workers.threads)

    resamples = [Resample(resampler.halves(repeat), resampler.bootstrap(repeat)) for repeat in range(grid.resamples)]
    twins = {metric: twin for metric, twin in cohort.twins.items() if metric in grid.metrics}
    count = len({twins.get(metric, metric) for metric in grid.metrics})
    scored: dict[str, dict[str, Scored]] = {}
    for metric, distances in cohort.matrices(grid.metrics, workers):
        stage = f"metric {len(scored) + 1} of {count}"
        scored[metric] = _score_metric(distances.steps, grid.algorithms, ks, resamples, workers, stage)
        del distances  # before the next are made

    rows, clusters, partitions = [], [], {}
    for algorithm in grid.algorithms:
        for metric in grid.metrics:
            result = scored[twins.get(metric, metric)][algorithm]
            for row, k in enumerate(range(grid.min_k, grid.max_k + 1)):
                key = {"algorithm": algorithm, "metric": metric, "k": k}
                if row >= len(result.labels):
                    reason = f"needs {k + 1} samples in each half" if row >= len(ks) else "too few distinct profiles"
                    rows.append(key | {"note": f"skipped: {reason}"})
                    continue
                sizes, jaccards = np.bincount(result.labels[row]), result.jaccards[:, row, :k]
                strength, jaccard = mean_and_error(result.strengths[:, row]), mean_and_error(jaccards.mean(axis=1))
                values = (result.silhouettes[row], strength[0], jaccard[0], strength[1], jaccard[1], "")
                rows.append(key | dict(zip(list(SCORE_COLUMNS)[3:], values, strict=True)))
                clusters += [(algorithm, metric, k, c + 1, sizes[c], jaccards[:, c].mean()) for c in range(k)]
                partitions[partition_name(algorithm, metric, k)] = result.labels[row] + 1
    return Scores(
        pd.DataFrame(rows, columns=list(SCORE_COLUMNS)),
        pd.DataFrame(clusters, columns=list(CLUSTER_COLUMNS)),
        pd.DataFrame(partitions, index=cohort.samples.rename("sample-id")),
        grid,
        cohort.excluded,
        twins,
        subjects=subjects,
    )


def mean_and_error(repeats: np.ndarray) -> tuple[float, float]:
    return float(repeats.mean()), float(repeats.std(ddof=1) / np.sqrt(len(repeats)))


def _score_metric(
    distances: np.ndarray,
    algorithms: tuple[str, ...],
    ks: np.ndarray,
    resamples: list[Resample],
    workers: Workers,
    stage: str,
) -> dict[str, Scored]:
    def whole(algorithm: str) -> tuple[np.ndarray, list[float]]:
        labels = scoring.partitions(algorithm, distances, ks)
        return labels, [scoring.silhouettes(distances, row).mean() for row in labels[labels.max(axis=1) + 1 == ks]]

    wholes = dict(zip(algorithms, workers.map(f"Clustering, {stage}", whole, algorithms), strict=True))

    def repeat(resample: Resample) -> list[tuple[np.ndarray, np.ndarray]]:
        return [
            (
                scoring.prediction_strength(algorithm, distances, ks, resample.halves),
                scoring.jaccard(algorithm, distances, ks, labels, resample.drawn),
            )
            for algorithm, (labels, _) in wholes.items()
        ]

    repeats = zip(*workers.map(f"Resampling, {stage}", repeat, resamples), strict=True)
    return {
        algorithm: Scored(labels[: len(widths)], widths, *map(np.array, zip(*own, strict=True)))
        for (algorithm, (labels, widths)), own in zip(wholes.items(), repeats, strict=True)
    }


def _refuse_too_few(cohort: Cohort, k: int) -> None:
    if len(cohort.samples) >= 2 * (k + 1):
        raise ValueError(f"A random half of the subjects may hold no more than {k} samples. Lower `min_k`.")
    unusable = f" ({some(cohort.excluded)} had no reads to compare)" if cohort.excluded else ""
    raise ValueError(
        f"Too few samples: found {counted(len(cohort.samples), 'usable sample')}{unusable}. Scoring {k} states "
        f"needs at least {2 * (k + 1)}, and selecting them needs at least {k * Rule.min_state_size} at the default "
        f"`min_state_size`. Add samples{', or lower `min_k`' if k > 2 else ''}."
    )
