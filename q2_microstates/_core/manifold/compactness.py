"""How compact a partition's clusters are: the silhouette and the Davies–Bouldin index."""

import numpy as np
from numpy import uint64
from scipy.spatial.distance import cdist

from ..runtime.compiling import kernel
from ..runtime.workers import Workers
from .representation import Representation
from .results import NOISE

STRIP = 512  # columns a task


def distance_sums(steps: np.ndarray, labellings: np.ndarray, workers: Workers) -> list[np.ndarray]:
    """For each row of labels, the (cluster, point) sums of the distances from a cluster's members to every point.

    All partitions share one running sum over the points. Those are sorted by their labels, so that a cluster is a few
    long runs, each of which is the difference of the running sum at its ends.
    """
    order = np.lexsort(labellings)
    counts = labellings.max(axis=1).astype(int) + 1
    ends = np.cumsum(counts)
    rows = np.full((len(order) + 1, len(labellings)), NOISE)  # a last point, of noise, ends every run
    rows[:-1] = np.where(labellings < 0, NOISE, labellings + (ends - counts)[:, None]).T[order]
    strips = workers.map(
        "Summing distances", lambda first: _sum_runs(steps, first, order, rows, ends[-1]), range(0, len(steps), STRIP)
    )
    return np.split(np.hstack(strips), ends[:-1])


@kernel
def _sum_runs(steps: np.ndarray, first: int, order: np.ndarray, rows: np.ndarray, height: int) -> np.ndarray:
    """The sums in the STRIP columns from `first`. `rows` gives the row of each (place in `order`, partition)."""
    width = uint64(min(STRIP, len(steps) - first))
    sums = np.zeros((height + 1, width), np.int64)  # the last row takes the noise
    running = np.zeros(width, np.int64)
    for place, point in enumerate(order):
        for o in range(width):
            running[o] += steps[point, uint64(first) + o]
        for partition in range(rows.shape[1]):
            ending, beginning = rows[place, partition], rows[place + 1, partition]
            if ending != beginning:
                for o in range(width):
                    sums[ending, o] += running[o]
                for o in range(width):
                    sums[beginning, o] -= running[o]
    return sums[:height]


@kernel
def silhouette(labels: np.ndarray, sums: np.ndarray) -> float:
    """The mean of the clustered points' `clustering.scoring.silhouettes`, from the `distance_sums`."""
    sizes = np.zeros(len(sums), np.int64)
    for label in labels:
        sizes[label] += label >= 0
    total = 0.0
    for point, label in enumerate(labels):
        if label < 0 or sizes[label] == 1:
            continue
        within = sums[label, point] / (sizes[label] - 1)
        to_next = np.inf
        for other in range(len(sums)):
            to_next = to_next if other == label else min(to_next, sums[other, point] / sizes[other])
        if within != to_next:
            total += (to_next - within) / max(within, to_next)
    return total / sizes.sum()


def davies_bouldin(representation: Representation, labels: np.ndarray, sums: np.ndarray) -> float:
    """The mean over clusters i of the largest (s_i + s_j) / d_ij (Davies and Bouldin 1979). Lower is better.

    s is a cluster's mean distance to its centre, and d that between centres: centroids, or in a matrix medoids.
    """
    is_member = labels == np.arange(len(sums))[:, None]
    sizes = is_member.sum(axis=1)
    if representation.points is None:
        at_home = np.where(is_member, sums, np.inf)
        medoids = at_home.argmin(axis=1)
        spreads = at_home.min(axis=1) / sizes
        apart = representation.distances.steps[np.ix_(medoids, medoids)].astype(float)
    else:
        centres = is_member @ representation.points / sizes[:, None]
        offsets = (representation.points - centres[labels])[labels >= 0]
        spreads = np.bincount(labels[labels >= 0], np.sqrt(np.einsum("ij,ij->i", offsets, offsets))) / sizes
        apart = cdist(centres, centres)
    np.fill_diagonal(apart, np.inf)
    return float((np.add.outer(spreads, spreads) / apart.clip(1e-30)).max(axis=1).mean())
