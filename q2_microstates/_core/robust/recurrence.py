"""Whether states recur across batches: each batch's own clusters, predicted from the others'.

The scheme and the two prediction strengths are those of MMUPHin (Ma et al. 2022, Genome Biology 23:208). Its external
strength is perfect where one cluster of a batch takes in all of another batch, and poor where one rare state is missed.
So the answer goes by the adjusted Rand index, which has neither fault.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..clustering import scoring
from ..labels.agreement import adjusted_rand_of_counts, count_pairs
from ..results.recurrence import BatchRecurrence, Recurrence, RecurrenceAtK
from ..results.states import States
from ..tables.resampling import Resampler
from .rescoring import Rescorer

LEAST_SAMPLES = 20  # of a batch that is clustered alone
MOST_BATCHES = 20  # the largest; every two are compared
HALVINGS = 30


class Clustered(NamedTuple):
    """One batch, clustered alone for each k."""

    rows: np.ndarray
    labels: np.ndarray  # (k, sample), in which the other batches' samples have the nearest of these clusters
    internal_strengths: np.ndarray


def find_recurrence(states: States, rescorer: Rescorer, metric: str, batches: pd.Series) -> Recurrence:
    """Cluster each batch alone, by the algorithm that found the states, for each k below half the smallest batch.

    States that valleys found are no algorithm's clusters. For them, as without states, only those clusters are tested.
    """
    assert states.decision
    algorithm = states.decision.algorithm
    k = states.decision.winner.k if states.decision.winner else None
    samples = rescorer.cohort.samples
    least_samples = max(LEAST_SAMPLES, 2 * (k or rescorer.scores.grid.min_k) + 1)
    rows_of = _largest_batches(batches.reindex(samples), least_samples)
    if len(rows_of) < 2:
        return Recurrence(algorithm, metric, k, least_samples, batches=(), by_k=())

    ks = np.union1d(rescorer.scores.ks, [k] if k else []).astype(int)
    ks = ks[2 * ks < min(map(len, rows_of.values()))]
    steps = rescorer.distances(metric).steps
    compared = np.concatenate(list(rows_of.values()))

    def cluster_alone(rows: np.ndarray) -> Clustered:
        labels = scoring.CLUSTER[algorithm](steps, rows, np.setdiff1d(compared, rows), ks)
        return Clustered(rows, labels, _internal_strengths(rescorer, algorithm, steps, rows, ks))

    clustered = rescorer.workers.map("Clustering each batch alone", cluster_alone, rows_of.values())
    by_k = _compare(clustered, ks)
    found = pd.factorize(states.table["state"].reindex(samples))[0]
    tested = []
    for name, batch in zip(rows_of, clustered, strict=True):
        agreement = _indices(batch.labels[ks == k], found[None], batch.rows)[0] if k else None
        tested.append(BatchRecurrence(name, len(batch.rows), agreement))
    return Recurrence(algorithm, metric, k, least_samples, batches=tuple(tested), by_k=by_k)


def _compare(clustered: list[Clustered], ks: np.ndarray) -> tuple[RecurrenceAtK, ...]:
    agreements = []
    external_strengths = []
    for batch in clustered:
        predictions = [other.labels for other in clustered if other is not batch]
        indices = [_indices(batch.labels, predicted, batch.rows) for predicted in predictions]
        agreements.append(np.quantile(indices, 0.5, axis=0, method="higher"))  # what half of the others reach
        external_strengths += [scoring.weakest_pairs(batch.labels, each, batch.rows, ks[-1]) for each in predictions]
    internal = np.mean([batch.internal_strengths for batch in clustered], axis=0).tolist()
    external = np.mean(external_strengths, axis=0).tolist()
    by_batch = map(tuple, np.transpose(agreements).tolist())
    return tuple(map(RecurrenceAtK, ks.tolist(), internal, external, by_batch))


def _largest_batches(batches: pd.Series, least_samples: int) -> dict[str, np.ndarray]:
    rows_of = {str(name): rows for name, rows in batches.groupby(batches).indices.items() if len(rows) >= least_samples}
    return dict(sorted(rows_of.items(), key=lambda batch: -len(batch[1]))[:MOST_BATCHES])


def _internal_strengths(
    rescorer: Rescorer, algorithm: str, steps: np.ndarray, rows: np.ndarray, ks: np.ndarray
) -> np.ndarray:
    """The prediction strength of each k within one batch, halved by subject where that leaves enough samples."""
    samples = rescorer.cohort.samples[rows]
    grid = rescorer.scores.grid
    subjects = rescorer.scores.subjects
    resampler = Resampler.of(samples, None if subjects is None else subjects.reindex(samples), grid.random_seed)
    if resampler.smallest_half < ks[-1]:
        resampler = Resampler.of(samples, None, grid.random_seed)
    halvings = map(resampler.halves, range(min(HALVINGS, grid.resamples)))
    strengths = [scoring.prediction_strength(algorithm, steps, ks, (rows[one], rows[other])) for one, other in halvings]
    return np.mean(strengths, axis=0)


def _indices(first: np.ndarray, second: np.ndarray, rows: np.ndarray) -> list[float]:
    """The adjusted Rand index of each two rows of labels. Where both have one cluster, nothing recurs, and it is 0."""
    tables = (
        count_pairs(one, other, (one.max() + 1, other.max() + 1))
        for one, other in zip(first[:, rows], second[:, rows], strict=True)
    )
    return [float(np.nan_to_num(adjusted_rand_of_counts(counts))) for counts in tables]
