"""Nearest neighbours, and their graphs."""

from typing import Literal, NamedTuple

import numpy as np
from numpy import uint64
from scipy import sparse
from scipy.spatial import KDTree

from ..runtime.compiling import kernel

TREE_UP_TO = 15  # dimensions; in more, a tree visits nearly every point anyway
LEAF = 48  # points; in this many dimensions, scanning a leaf is cheaper than descending further
BLOCK = 32  # queries at a time
TILE = 256  # points whose coordinates stay in the cache while a block of queries meets them
AXES = 4  # summed at once, so that the sums are written a quarter as often

Metric = Literal["manhattan", "euclidean"]
MINKOWSKI: dict[Metric, int] = {"manhattan": 1, "euclidean": 2}


class Neighbours(NamedTuple):
    """Each point's nearest others, the nearest first."""

    distances: np.ndarray
    indices: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, count: int, metric: Metric = "euclidean") -> "Neighbours":
        count = min(count, len(points) - 1)
        distances, indices = nearest_points(points, points, count + 1, metric)
        is_self = indices == np.arange(len(points))[:, None]  # among coincident points, it need not come first
        is_self[~is_self.any(axis=1), -1] = True
        return cls(distances[~is_self].reshape(-1, count), indices[~is_self].reshape(-1, count))

    def first(self, count: int) -> "Neighbours":
        return Neighbours(self.distances[:, :count], self.indices[:, :count])

    def graph(self, weights: np.ndarray) -> sparse.csr_matrix:
        size, count = self.indices.shape
        return sparse.csr_matrix((weights.flatten(), self.indices.flatten(), np.arange(size + 1) * count), (size, size))

    def affinity(self, count: int) -> sparse.csr_matrix:
        """1 for mutual neighbours and ½ for one-sided ones. As in scikit-learn, `count` includes the point itself."""
        nearest = self.first(count - 1)
        graph = nearest.graph(np.ones(nearest.indices.shape))
        return (graph + graph.T) / 2


def in_blocks(rows: np.ndarray, length: int) -> list[np.ndarray]:
    return [rows[start : start + length] for start in range(0, len(rows), length)]


def nearest_points(
    queries: np.ndarray, points: np.ndarray, count: int, metric: Metric
) -> tuple[np.ndarray, np.ndarray]:
    """The (query, rank) distances and indices of the nearest points."""
    if points.shape[1] <= TREE_UP_TO:
        # A balanced tree splits just above a median of 0. It recurses until it crashes where the CPU takes that
        # subnormal number for zero, as it does once QIIME 2 2024.10 has imported pyhmmer.
        tree = KDTree(points, LEAF, balanced_tree=False)
        return tree.query(queries, range(1, count + 1), p=MINKOWSKI[metric])
    distances = np.empty((len(queries), count))
    indices = np.empty((len(queries), count), int)
    padding = ((0, 0), (0, -points.shape[1] % AXES))
    queries = np.ascontiguousarray(np.pad(queries, padding), float)
    axes = np.ascontiguousarray(np.pad(points, padding).T, float)
    for block in in_blocks(np.arange(len(queries)), BLOCK):
        sums = _power_sums(queries[block], axes, metric == "euclidean")
        least = np.sort(np.argpartition(sums, count - 1)[:, :count])
        order = np.take_along_axis(sums, least, 1).argsort(kind="stable")
        indices[block] = np.take_along_axis(least, order, 1)
        distances[block] = np.take_along_axis(sums, indices[block], 1)
    return distances ** (1 / MINKOWSKI[metric]), indices


@kernel
def _power_sums(queries: np.ndarray, axes: np.ndarray, is_squared: bool) -> np.ndarray:
    """The (query, point) sums of absolute or squared differences. SciPy's cdist does not vectorise.

    `axes` is (axis, point), with a multiple of AXES rows.
    """
    size = axes.shape[1]
    sums = np.zeros((len(queries), size))
    for first in range(0, size, TILE):
        for query in range(len(queries)):
            for axis in range(0, len(axes), AXES):
                w, x, y, z = queries[query, axis : axis + AXES]
                for o in range(uint64(first), uint64(min(first + TILE, size))):
                    a, b, c, d = w - axes[axis, o], x - axes[axis + 1, o], y - axes[axis + 2, o], z - axes[axis + 3, o]
                    sums[query, o] += a * a + b * b + c * c + d * d if is_squared else abs(a) + abs(b) + abs(c) + abs(d)
    return sums
