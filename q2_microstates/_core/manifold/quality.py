"""How much of the data an embedding keeps, and which points it serves worst."""

import numpy as np
from sklearn.neighbors import LocalOutlierFactor

from .graphs import Neighbours

EXACT_UP_TO, SAMPLED_ROWS, BLOCK = 2000, 1000, 250


def relative_errors(target: np.ndarray, estimate: np.ndarray) -> np.ndarray:
    return np.abs(target - estimate).sum(axis=1) / (np.abs(target).sum(axis=1) + 1e-7)


def reconstruction_errors(embedding: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each point's error when its row of `target` is estimated from its five nearest neighbours in `embedding`."""
    neighbours = Neighbours.of(embedding, 5)
    weights = 1 / (neighbours.distances + 1e-9)
    return relative_errors(target, neighbours.graph(weights / weights.sum(axis=1)[:, None]) @ target)


def median_error(embedding: np.ndarray, target: np.ndarray) -> float:
    return float(np.median(reconstruction_errors(embedding, target)))


def coranking(original: np.ndarray, embedding: np.ndarray) -> tuple[float, float]:
    """Q_loc and Q_glob (Lee and Verleysen 2010). On large tables they come from a sample of the points' rankings."""
    size = len(original)
    rows = (
        np.arange(size) if size <= EXACT_UP_TO else np.random.default_rng(0).choice(size, SAMPLED_ROWS, replace=False)
    )

    def ranks(points: np.ndarray, block: np.ndarray) -> np.ndarray:
        points = points - points.mean(axis=0)
        # The squared distances, less each row's own square, which does not change their order.
        distances, ranked = (points**2).sum(axis=1) - 2 * points[block] @ points.T, np.empty((len(block), size), int)
        distances[np.arange(len(block)), block] = -np.inf
        np.put_along_axis(ranked, distances.argsort(), np.arange(size), axis=1)
        return ranked

    blocks = np.split(rows, range(BLOCK, len(rows), BLOCK))
    counts = sum(
        np.bincount(np.maximum(ranks(original, b), ranks(embedding, b)).ravel(), minlength=size) for b in blocks
    )
    ks = np.arange(1, size)
    kept = np.cumsum(np.asarray(counts)[1:]) / (ks * len(rows))
    local = np.argmax(kept - ks / (size - 1)) + 1
    return float(kept[:local].mean()), float(kept[min(local, size - 2) :].mean())


def survivors(embedding: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Discard the worst-reconstructed twentieth again and again, as long as nine tenths remain."""
    kept = np.arange(len(target))
    while True:
        errors = reconstruction_errors(embedding[kept], target[kept])
        fewer = kept[errors < np.percentile(errors, 95)]
        if len(fewer) < 0.9 * len(target):
            return kept
        kept = fewer


def by_outlier_factor(points: np.ndarray) -> np.ndarray:
    """The points in order of their local outlier factor (Breunig et al. 2000), the most outlying first."""
    count = min(max(30, -(-len(points) // 100)), len(points) - 1)
    return LocalOutlierFactor(count, algorithm="kd_tree").fit(points).negative_outlier_factor_.argsort(kind="stable")
