"""How much of the data an embedding keeps, and which points it serves worst."""

import math

import numpy as np

from .graphs import Neighbours

RECONSTRUCTING = 5  # neighbours
KEPT_PERCENTILE = 95  # of the errors, in each round of discarding
LEAST_SURVIVING = 0.9
OUTLIER_NEIGHBOURS = 30  # or 1% of the points, if that is more


def relative_errors(target: np.ndarray, estimate: np.ndarray) -> np.ndarray:
    """Σ |target − estimate| / Σ |target|, for each row."""
    return np.abs(target - estimate).sum(axis=1) / (np.abs(target).sum(axis=1) + 1e-7)


def reconstruction_errors(embedding: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each point's error when its row of `target` is estimated from its five nearest neighbours in `embedding`."""
    neighbours = Neighbours.of(embedding, RECONSTRUCTING)
    weights = 1 / (neighbours.distances + 1e-9)
    return relative_errors(target, neighbours.graph(weights / weights.sum(axis=1)[:, None]) @ target)


def median_error(embedding: np.ndarray, target: np.ndarray) -> float:
    return float(np.median(reconstruction_errors(embedding, target)))


def survivors(embedding: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Discard the worst-reconstructed twentieth again and again, as long as nine tenths remain."""
    kept = np.arange(len(target))
    while True:
        errors = reconstruction_errors(embedding[kept], target[kept])
        fewer = kept[errors < np.percentile(errors, KEPT_PERCENTILE)]
        if len(fewer) < LEAST_SURVIVING * len(target):
            return kept
        kept = fewer


def by_outlier_factor(points: np.ndarray) -> np.ndarray:
    """The points in order of their local outlier factor (Breunig et al. 2000), the most outlying first.

    The factor is the mean density of a point's neighbours over its own. A density is 1 / the mean distance to the
    neighbours, each of which counts as no nearer than its own farthest neighbour is to it.
    """
    distances, indices = Neighbours.of(points, max(OUTLIER_NEIGHBOURS, math.ceil(len(points) / 100)))
    densities = 1 / (np.maximum(distances, distances[indices, -1]).mean(axis=1) + 1e-10)
    return np.argsort(-densities[indices].mean(axis=1) / densities, kind="stable")
