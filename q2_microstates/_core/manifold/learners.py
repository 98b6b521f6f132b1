"""The six manifold learners. Each maps a `Space` to an array with a row per point."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, solve_triangular
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.spatial.distance import cdist

from . import tsne as tsne_steps
from . import umap as umap_steps
from .autoencoder import encode
from .dimension import NEIGHBOURS, estimate_dimension
from .geodesics import geodesics
from .graphs import Metric, Neighbours, in_blocks
from .laplacian import laplacian_eigenvectors

LANDMARKS = 300
MANHATTAN_NEIGHBOURS = 150  # t-SNE takes three times its highest perplexity
BLOCK = 500  # neighbourhoods held at a time


@dataclass(frozen=True)
class Space:
    """Principal components, with the neighbours that all settings share."""

    points: np.ndarray
    seed: int
    check: Callable[[], None]  # raises once the run is being stopped

    @cached_property
    def euclidean(self) -> Neighbours:
        return Neighbours.of(self.points, NEIGHBOURS)

    @cached_property
    def manhattan(self) -> Neighbours:
        return Neighbours.of(self.points, MANHATTAN_NEIGHBOURS, "manhattan")

    def neighbours(self, metric: Metric) -> Neighbours:
        return self.euclidean if metric == "euclidean" else self.manhattan

    def estimate_dimension(self) -> float:
        return estimate_dimension(self.euclidean, self.seed)


def isomap(space: Space, dimensions: int, *, neighbours: int, metric: Metric) -> np.ndarray:
    """Classical scaling of the shortest paths to landmarks (de Silva and Tenenbaum 2004); exact on small tables."""
    nearest = space.neighbours(metric).first(neighbours)
    landmarks = np.random.default_rng(space.seed).permutation(len(space.points))[:LANDMARKS]
    squares = geodesics(space.points, nearest, metric, landmarks) ** 2
    squares -= squares[:, landmarks].mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh((squares[:, landmarks].mean(axis=0) - squares[:, landmarks]) / 2)
    values = values[::-1][:dimensions]
    vectors = vectors[:, ::-1][:, :dimensions]
    scales = np.sqrt(np.where(values > 1e-10 * values[0], values, np.inf))  # an axis without variance becomes 0
    return -squares.T @ vectors / (2 * scales)


def lle(space: Space, dimensions: int, *, neighbours: int, regularisation: float | None = None) -> np.ndarray:
    """Locally linear embedding (Roweis and Saul 2000), or without `regularisation` LTSA (Zhang and Zha 2004)."""
    nearest = space.euclidean.first(neighbours)
    points = space.points
    blocks = in_blocks(np.arange(len(points)), BLOCK)
    if regularisation:
        weights = [
            _barycentres(points[nearest.indices[block]] - points[block, None], regularisation) for block in blocks
        ]
        residual = sparse.identity(len(points)) - nearest.graph(np.concatenate(weights))
        return _null_space(residual.T @ residual, dimensions)

    if neighbours <= dimensions + 1:
        raise ValueError(f"LTSA needs more than {dimensions + 1} neighbours in {dimensions} dimensions")
    tangents = np.concatenate([_tangents(points[nearest.indices[block]], dimensions) for block in blocks])
    bases = sparse.vstack([nearest.graph(basis) for basis in tangents.transpose(2, 0, 1)])
    visits = np.bincount(nearest.indices.ravel(), minlength=len(points)).astype(float)
    return _null_space(sparse.diags(visits) - bases.T @ bases, dimensions)


def _barycentres(offsets: np.ndarray, regularisation: float) -> np.ndarray:
    """The weights, summing to 1, that best rebuild each point from its (point, neighbour, axis) offsets."""
    grams = offsets @ offsets.transpose(0, 2, 1)
    traces = np.trace(grams, axis1=1, axis2=2)
    grams += regularisation * np.where(traces > 0, traces, 1)[:, None, None] * np.eye(grams.shape[1])
    weights = np.linalg.solve(grams, np.ones((*grams.shape[:2], 1)))[..., 0]
    return weights / weights.sum(axis=1, keepdims=True)


def _tangents(neighbourhoods: np.ndarray, dimensions: int) -> np.ndarray:
    """For each neighbourhood, an orthonormal basis of the constant and its leading local coordinates."""
    centred = neighbourhoods - neighbourhoods.mean(axis=1, keepdims=True)
    grams = centred @ centred.transpose(0, 2, 1)
    traces = np.trace(grams, axis1=1, axis2=2)
    _, vectors = np.linalg.eigh(grams + traces[:, None, None] + 1e-12)  # the added constant becomes the leading one
    return vectors[..., -dimensions - 1 :]


def _null_space(cost: sparse.spmatrix, dimensions: int) -> np.ndarray:
    """The lowest eigenvectors after the constant one. A sparse factor would fill in, and be slower than a dense one."""
    size = cost.shape[0]
    dense = cost.toarray(order="F")
    dense[np.diag_indices(size)] += 1e-12 * dense.diagonal().max()
    factor, _ = cho_factor(dense, overwrite_a=True, check_finite=False)

    def inverse(vector: np.ndarray) -> np.ndarray:
        half = solve_triangular(factor, vector - vector.mean(), "T", check_finite=False)
        solved = solve_triangular(factor, half, check_finite=False)
        return solved - solved.mean()

    start = np.random.default_rng(0).normal(size=size)
    _, vectors = eigsh(LinearOperator((size, size), inverse, dtype=float), dimensions, v0=start, tol=1e-6)
    return vectors[:, ::-1]


def spectral(space: Space, dimensions: int, *, neighbours: int | None = None, gamma: float = 0) -> np.ndarray:
    """A Laplacian eigenmap (Belkin and Niyogi 2003) of the neighbour graph, or of exp(−gamma · distance²)."""
    if neighbours:
        return laplacian_eigenvectors(space.euclidean.affinity(neighbours), dimensions + 1)[:, 1:]
    affinity = cdist(space.points, space.points, "sqeuclidean")
    affinity *= -gamma
    np.exp(affinity, out=affinity)
    np.fill_diagonal(affinity, 0)
    return laplacian_eigenvectors(affinity, dimensions + 1)[:, 1:]


def autoencoder(space: Space, dimensions: int) -> np.ndarray:
    return encode(space.points, dimensions, space.seed, space.check)


def tsne(
    space: Space, dimensions: int, *, perplexity: int, exaggeration: float, metric: Metric = "manhattan"
) -> np.ndarray:
    joint = tsne_steps.affinities(space.neighbours(metric), perplexity)
    return tsne_steps.optimise(joint, _start(space, dimensions), exaggeration, space.check)


def umap(
    space: Space,
    dimensions: int,
    *,
    neighbours: int,
    min_dist: float,
    learning_rate: float = 1,
    spread: float = 1,
    metric: Metric = "manhattan",
) -> np.ndarray:
    """As in umap-learn, `neighbours` includes the point itself."""
    graph = umap_steps.memberships(space.neighbours(metric).first(neighbours - 1))
    shape = umap_steps.curve(min_dist, spread)
    return umap_steps.optimise(graph, _start(space, dimensions), shape, learning_rate, space.seed, space.check)


def _start(space: Space, dimensions: int) -> np.ndarray:
    """The leading components. A little noise fills the dimensions that they leave empty."""
    start = np.random.default_rng(space.seed).normal(0, 1e-6 * space.points.std(), (len(space.points), dimensions))
    start[:, : space.points.shape[1]] += space.points[:, :dimensions]
    return start
