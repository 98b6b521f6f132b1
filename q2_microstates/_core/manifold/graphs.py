"""Nearest neighbours, their graphs, and the eigenvectors that embed and cluster those."""

from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.spatial import KDTree

from ..runtime.compiling import reordering_kernel

DENSE_UP_TO = 200  # points; there a full decomposition is faster, and safe from the restarts of Lanczos iteration
TREE_UP_TO = 15  # dimensions; in more, a tree visits nearly every point anyway
LEAF = 48  # points; in this many dimensions, scanning a leaf is cheaper than descending further
BLOCK = 24  # queries at a time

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
    queries = np.ascontiguousarray(queries, float)
    points = np.ascontiguousarray(points, float)
    for block in in_blocks(np.arange(len(queries)), BLOCK):
        sums = _power_sums(queries[block], points, metric == "euclidean")
        least = np.sort(np.argpartition(sums, count - 1)[:, :count])
        order = np.take_along_axis(sums, least, 1).argsort(kind="stable")
        indices[block] = np.take_along_axis(least, order, 1)
        distances[block] = np.take_along_axis(sums, indices[block], 1) ** (1 / MINKOWSKI[metric])
    return distances, indices


@reordering_kernel
def _power_sums(queries: np.ndarray, points: np.ndarray, is_squared: bool) -> np.ndarray:
    """Sums of absolute or squared differences. SciPy's cdist does not vectorise, and is ten times slower."""
    sums = np.empty((len(queries), len(points)))
    for point in range(len(points)):
        for query in range(len(queries)):
            total = 0.0
            for axis in range(points.shape[1]):
                gap = queries[query, axis] - points[point, axis]
                total += gap * gap if is_squared else abs(gap)
            sums[query, point] = total
    return sums


def laplacian_eigenvectors(affinity: np.ndarray | sparse.csr_matrix, count: int) -> np.ndarray:
    """The normalised Laplacian's lowest eigenvectors, over the root of each degree. The diagonal must be 0.

    Lanczos iteration misses repeated eigenvalues. Each connected part has one at 0, whose vector is known, so those
    come first, the largest part ahead, and are kept out of the iteration.
    """
    size = affinity.shape[0]
    roots = np.sqrt(np.asarray(affinity.sum(axis=1), float).ravel().clip(1e-30))
    parts = connected_components(affinity)[1] if sparse.issparse(affinity) else np.zeros(size, int)
    largest_parts = np.argsort(-np.bincount(parts), kind="stable")[:count]
    vectors = roots[:, None] * (parts[:, None] == largest_parts)
    vectors /= np.linalg.norm(vectors, axis=0)

    def deflated(vector: np.ndarray) -> np.ndarray:
        return affinity @ (vector / roots).astype(affinity.dtype) / roots - 2 * vectors @ (vector @ vectors)

    missing = count - vectors.shape[1]
    if missing and size <= DENSE_UP_TO:
        dense = sparse.csr_matrix(affinity).toarray() / np.outer(roots, roots) - 2 * vectors @ vectors.T
        vectors = np.c_[vectors, eigh(dense, subset_by_index=(size - missing, size - 1))[1][:, ::-1]]
    elif missing:
        operator = LinearOperator((size, size), deflated, dtype=float)
        start = np.random.default_rng(0).normal(size=size)
        _, rest = eigsh(operator, missing, which="LA", v0=start, ncv=min(size, max(2 * missing + 1, 40)), tol=1e-5)
        vectors = np.c_[vectors, rest[:, ::-1]]
    return vectors / roots[:, None]
