"""t-SNE in any number of dimensions, with sparse affinities and exact repulsion.

No library does this usably above three dimensions. The kernel is (1 + d²/ν) to the power −(ν + 1)/2, with
ν = max(dimensions − 1, 1).
"""

from collections.abc import Callable

import numpy as np
from numpy import uint64
from scipy import sparse
from scipy.special import entr, softmax

from ..runtime.compiling import reordering_kernel
from .graphs import Neighbours

ITERATIONS = 250
SMALL_ITERATIONS = 500  # they cost little there, and the error then varies less from seed to seed
SMALL = 1000  # points
EXAGGERATED = 70  # the first iterations
LEARNING_RATE = 200  # more on a large table, and less on a small one, whose points it would fling away
MOMENTUM = 0.8
STRIDE = 10  # iterations between checks
LANES = 64  # loops over points run to a multiple of this, so that they vectorise whole
ROWS = 4  # points that meet the others together, so that those are read a quarter as often
CACHE_LINE = 64  # bytes


def affinities(neighbours: Neighbours, perplexity: float) -> sparse.csr_matrix:
    """Gaussian weights on three times as many neighbours as the perplexity, symmetric and summing to 1."""
    nearest = neighbours.first(int(3 * perplexity))
    squares = nearest.distances**2 - nearest.distances[:, :1] ** 2
    squares /= squares[:, -1:].clip(1e-300)
    log_precision = np.zeros((len(squares), 1))
    for step in 16 / 2.0 ** np.arange(22):  # bisection
        weights = softmax(-squares * np.exp(log_precision), axis=1)
        log_precision += step * np.sign(entr(weights).sum(axis=1, keepdims=True) - np.log(perplexity))
    graph = nearest.graph(weights)
    return (graph + graph.T) / (2 * len(squares))


def optimise(joint: sparse.csr_matrix, start: np.ndarray, exaggeration: float, check: Callable[[], None]) -> np.ndarray:
    """Gradient descent with momentum and adaptive gains (van der Maaten and Hinton 2008).

    Each point's affinities sum to about 1/n, so a rate that grows with n needs far fewer iterations than a fixed one.
    """
    size = len(start)
    iterations = SMALL_ITERATIONS if size <= SMALL else ITERATIONS
    pairs = sparse.tril(joint, -1, "csr")
    axes = padded((start * 1e-4 / start[:, 0].std()).T.astype(np.float32))
    total = size * (size - 1.0)  # of the kernel, while the points all but coincide
    for factor, count in ((exaggeration, EXAGGERATED), (1, iterations - EXAGGERATED)):
        rate = float(max(min(LEARNING_RATE, size), size / (4 * factor)))
        weights = (factor * pairs.data).astype(np.float32)
        step = np.zeros_like(axes)
        gains = np.ones_like(axes)
        for _ in range(count // STRIDE):
            check()
            total = _descend(axes, step, gains, pairs.indptr, pairs.indices, weights, total, rate)
    return axes[:, :size].T.astype(float, order="C")


@reordering_kernel
def padded(axes: np.ndarray) -> np.ndarray:
    """A copy of (dimension, point) coordinates, with zeros up to a multiple of LANES points."""
    dimensions, size = axes.shape
    wider = _aligned_zeros(dimensions, size + -size % LANES, axes)
    for axis in range(dimensions):
        for i in range(size):
            wider[axis, i] = axes[axis, i]
    return wider


@reordering_kernel
def _aligned_zeros(height: int, width: int, like: np.ndarray) -> np.ndarray:
    """Zeros that begin a cache line. Vectors that straddle two lines take half as long again."""
    spare = np.zeros(height * width + CACHE_LINE, like.dtype)
    first = -np.int64(spare.ctypes.data) % CACHE_LINE // spare.itemsize
    return spare[first : first + height * width].reshape(height, width)


@reordering_kernel
def _descend(
    axes: np.ndarray,
    step: np.ndarray,
    gains: np.ndarray,
    starts: np.ndarray,
    partners: np.ndarray,
    weights: np.ndarray,
    total: float,
    rate: float,
) -> float:
    for _ in range(STRIDE):
        slope, total = gradient(axes, starts, partners, weights, total)
        for axis in range(axes.shape[0]):
            for i in range(axes.shape[1]):
                is_turning = step[axis, i] * slope[axis, i] >= 0
                gains[axis, i] = max(0.8 * gains[axis, i], 0.01) if is_turning else gains[axis, i] + 0.2
                step[axis, i] = MOMENTUM * step[axis, i] - rate * gains[axis, i] * slope[axis, i]
                axes[axis, i] += step[axis, i]
    return total


@reordering_kernel
def gradient(
    axes: np.ndarray, starts: np.ndarray, partners: np.ndarray, weights: np.ndarray, last_total: float
) -> tuple[np.ndarray, float]:
    """Of the Kullback–Leibler divergence at the `padded` coordinates, and the kernel's total over all pairs.

    `starts`, `partners` and `weights` hold the affinities below the diagonal. The repulsion is divided by the last
    iteration's total, so that each pair's attraction can join it at once.
    """
    dimensions, room = axes.shape
    size = len(starts) - 1
    freedom = max(dimensions - 1, 1)
    slope = _aligned_zeros(dimensions, room, axes)
    near = _aligned_zeros(ROWS, room, axes)
    forces = _aligned_zeros(ROWS, room, axes)
    total = 0.0
    for first in range(0, size, ROWS):
        width = uint64((first // LANES + 1) * LANES)
        _add_squares(axes, first, width, freedom, near)
        for row in range(ROWS):
            i = first + row
            total += 2 * _repel(near[row], forces[row], i if i < size else 0, width, freedom)
            for entry in range(starts[min(i, size)], starts[min(i + 1, size)]):
                partner = uint64(partners[entry])
                forces[row, partner] -= last_total * weights[entry] * near[row, partner]
        _exert(axes, first, width, forces, slope)
    for axis in range(dimensions):
        for i in range(size):
            slope[axis, i] *= 2 * (freedom + 1) / (freedom * last_total)
    return slope, total


@reordering_kernel
def _add_squares(axes: np.ndarray, first: int, width: np.uint64, base: int, sums: np.ndarray) -> None:
    """Fill `sums` with `base` plus the squared distances from the ROWS points that begin at `first`."""
    for row in range(ROWS):
        for j in range(width):
            sums[row, j] = base
    for axis in range(len(axes)):
        places = axes[axis]
        a, b, c, d = places[first], places[first + 1], places[first + 2], places[first + 3]
        for j in range(width):
            other = places[j]
            sums[0, j] += (a - other) * (a - other)
            sums[1, j] += (b - other) * (b - other)
            sums[2, j] += (c - other) * (c - other)
            sums[3, j] += (d - other) * (d - other)


@reordering_kernel
def _repel(near: np.ndarray, forces: np.ndarray, count: int, width: np.uint64, freedom: int) -> float:
    """Turn ν + d² into the nearness ν / (ν + d²), fill in the first `count` repulsions, and give the kernel's sum."""
    real = near.dtype.type
    least = real(1e-24 ** (2 / (freedom + 3)))  # keeps the powers clear of subnormal numbers, which are slow
    for j in range(width):
        near[j] = max(real(freedom) / near[j], least)
        forces[j] = (near[j] if freedom % 2 else np.sqrt(near[j])) if j < uint64(count) else real(0)
    for _ in range(freedom // 2):
        for j in range(width):
            forces[j] *= near[j]
    total = real(0)
    for j in range(width):
        total += forces[j]
        forces[j] *= near[j]
    return total


@reordering_kernel
def _exert(axes: np.ndarray, first: int, width: np.uint64, forces: np.ndarray, slope: np.ndarray) -> None:
    """Add the forces between the ROWS points that begin at `first` and the others to the slopes of both."""
    for axis in range(len(axes)):
        places = axes[axis]
        a, b, c, d = places[first], places[first + 1], places[first + 2], places[first + 3]
        on_a = on_b = on_c = on_d = axes.dtype.type(0)
        for j in range(width):
            from_a = forces[0, j] * (a - places[j])
            from_b = forces[1, j] * (b - places[j])
            from_c = forces[2, j] * (c - places[j])
            from_d = forces[3, j] * (d - places[j])
            slope[axis, j] += from_a + from_b + from_c + from_d
            on_a += from_a
            on_b += from_b
            on_c += from_c
            on_d += from_d
        for row, on_row in enumerate((on_a, on_b, on_c, on_d)):
            slope[axis, first + row] -= on_row
