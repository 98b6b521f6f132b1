"""The intrinsic dimension, by Levina and Bickel's maximum likelihood."""

import math

import numpy as np

from ..runtime.compiling import kernel
from ..tables.resampling import Resampler
from .graphs import Neighbours

BOOTSTRAPS = 50
K_STEP = 5
MAX_K = 95
POINTS_PER_DIMENSION = 4
NEIGHBOURS = 220  # a bootstrap keeps about 139 of them, so nearly always the 95 that it needs


def estimate_dimension(neighbours: Neighbours, seed: int) -> float:
    """The median, over bootstraps and k = 5, 10, …, 95, of the points' mean estimate (Levina and Bickel 2004).

    A point's estimate is (k − 2) / Σ ln(T_k / T_j), over j < k, where T_j is the distance to its jth neighbour.
    """
    is_apart = neighbours.distances > 0
    log_distances = np.log(neighbours.distances.clip(1e-300))
    resampler = Resampler(np.arange(len(log_distances)), seed)
    means = []
    for repeat in range(BOOTSTRAPS):
        sums, reached = _log_ratio_sums(neighbours.indices, is_apart, log_distances, resampler.bootstrap(repeat))
        ks = np.arange(K_STEP, reached + 1, K_STEP)
        means.append(((ks - 2) / sums[:, : len(ks)].clip(1e-9)).mean(axis=0))
    return float(np.median(np.concatenate(means)))


@kernel
def _log_ratio_sums(
    indices: np.ndarray, is_apart: np.ndarray, log_distances: np.ndarray, drawn: np.ndarray
) -> tuple[np.ndarray, int]:
    """The (drawn point, k) sums of ln(T_k / T_j) among the `drawn`, and the highest k that they all reach."""
    is_drawn = np.zeros(len(indices), np.bool_)
    for point in drawn:
        is_drawn[point] = True
    sums = np.zeros((len(drawn), MAX_K // K_STEP))
    logs = np.empty(indices.shape[1])
    reached = MAX_K
    for row, point in enumerate(drawn):
        found = 0
        for rank, neighbour in enumerate(indices[point]):
            logs[found] = log_distances[point, rank]
            found += is_drawn[neighbour] & is_apart[point, rank]
        reached = min(reached, found)
        total = 0.0
        for k in range(1, reached + 1):
            total += logs[k - 1]
            if k % K_STEP == 0:
                sums[row, k // K_STEP - 1] = k * logs[k - 1] - total
    return sums, reached


def most_dimensions(points: int) -> int:
    return points // POINTS_PER_DIMENSION


def working_dimension(estimate: float, components: np.ndarray) -> int:
    """Rounded up, and kept to what the components and the samples can fill. A map needs two."""
    points, count = components.shape
    return max(2, min(math.ceil(estimate), count, most_dimensions(points)))
