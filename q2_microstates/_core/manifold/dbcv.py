"""Density-based validity (Moulavi et al. 2014). `steps` holds the (n, n) distances."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy import uint64

from ..runtime.compiling import kernel, reordering_kernel
from ..runtime.workers import Workers
from .graphs import in_blocks
from .results import NOISE
from .spanning import spanning_tree

BLOCK = 128  # points a task
FLOOR = 1e-30  # keeps powers clear of subnormal numbers, which are slow
RELIABLE = 1e-10  # a sum of powers above this owes nothing to that floor


class Interior(NamedTuple):
    """The points of a cluster that are no leaves of its spanning tree."""

    members: np.ndarray
    cores: np.ndarray
    sparseness: float  # the longest edge between them


def dbcv(steps: np.ndarray, labels: np.ndarray, cores: np.ndarray) -> float:
    """From −1 to 1, and NaN where a cluster is a single point. Only points with a `core_distances` take part.

    It is the mean of (separation − sparseness) / max(separation, sparseness) over the clusters, weighted by size.
    A cluster's separation is the least mutual reachability from its interior to that of another.
    """
    sizes = np.bincount(labels[labels >= 0])
    interiors = []
    for label in range(len(sizes)):
        members = np.flatnonzero((labels == label) & ~np.isnan(cores))
        if len(members) < 2:
            return np.nan
        interiors.append(_interior(steps, members, cores[members]))
    gaps = np.full((len(sizes), len(sizes)), np.inf)
    for (a, first), (b, second) in combinations(enumerate(interiors), 2):
        gaps[a, b] = gaps[b, a] = _least_reach(steps, first.members, first.cores, second.members, second.cores)
    separation = gaps.min(axis=1)
    sparseness = np.array([interior.sparseness for interior in interiors])
    return float(np.average((separation - sparseness) / np.maximum(separation, sparseness), weights=sizes))


def _interior(steps: np.ndarray, members: np.ndarray, cores: np.ndarray) -> Interior:
    parents, weights = spanning_tree(steps, members, cores)
    degrees = np.bincount(parents[1:], minlength=len(members))
    degrees[1:] += 1  # the edge to the parent, which all but the root have
    is_inner = degrees > 1 if len(members) > 2 else degrees > 0
    inner_weights = weights[1:][is_inner[1:] & is_inner[parents[1:]]]
    sparseness = inner_weights.max() if len(inner_weights) else weights.max()
    return Interior(members[is_inner], cores[is_inner], sparseness)


@kernel
def _least_reach(
    steps: np.ndarray, first: np.ndarray, first_cores: np.ndarray, second: np.ndarray, second_cores: np.ndarray
) -> float:
    """The least mutual reachability, the largest of a distance and the two cores, between two sets."""
    least = np.inf
    for i in range(len(first)):
        for o in range(len(second) if first_cores[i] < least else 0):
            reach = max(np.float64(steps[first[i], uint64(second[o])]), first_cores[i], second_cores[o])
            if reach < least:
                least = reach
    return least


def core_distances(
    steps: np.ndarray, labellings: np.ndarray, dimensions: int, is_distinct: np.ndarray, workers: Workers
) -> np.ndarray:
    """For (partition, point) labels, each point's (mean of distance^-dimensions in its cluster)^(-1/dimensions).

    It is NaN for noise, for a point that is alone, and for one that is not distinct. The powers are the costly part,
    and all partitions share them.
    """
    clusters = int(labellings.max(initial=0)) + 1
    labellings = np.where(is_distinct, labellings, NOISE).astype(np.min_scalar_type(-clusters))  # bytes are fastest
    sizes = np.array([np.bincount(labels[labels >= 0], minlength=clusters) for labels in labellings])
    cores = np.full(labellings.shape, np.nan)
    blocks = in_blocks(np.flatnonzero(is_distinct), BLOCK)
    workers.map(
        "Core distances", lambda points: _fill_cores(steps, labellings, sizes, dimensions, points, cores), blocks
    )
    return cores


@reordering_kernel
def _fill_cores(
    steps: np.ndarray, labellings: np.ndarray, sizes: np.ndarray, power: int, points: np.ndarray, cores: np.ndarray
) -> None:
    for point in points:
        nearest_of_all, powers_of_all = _relative_powers(steps[point], power)
        for row, labels in enumerate(labellings):
            label = labels[point]
            if label < 0 or sizes[row, label] < 2:
                continue
            nearest = nearest_of_all
            total = _sum_within(powers_of_all, labels, label)
            if total < RELIABLE:  # a point of another cluster is far nearer than any of its own
                nearest, powers = _relative_powers(_only_within(steps[point], labels, label), power)
                total = _sum_within(powers, labels, label)
            cores[row, point] = nearest * (total / (sizes[row, label] - 1)) ** (-1 / power)


@kernel
def _only_within(distances: np.ndarray, labels: np.ndarray, label: int) -> np.ndarray:
    """The distances, with 0 for those to other clusters."""
    within = np.empty_like(distances)
    for o in range(uint64(len(labels))):
        within[o] = distances[o] * (labels[o] == label)
    return within


@reordering_kernel
def _relative_powers(distances: np.ndarray, power: int) -> tuple[float, np.ndarray]:
    """The least distance above 0, which is factored out against overflow, and each (least / distance)^power or 0."""
    size = uint64(len(distances))
    least = far = np.uint32(2**32 - 1)
    for o in range(size):
        least = min(least, distances[o] if distances[o] else far)
    nearest = np.float64(least)
    floor = FLOOR ** (1 / power)
    ratios = np.empty(size)
    powers = np.empty(size)
    for o in range(size):
        ratios[o] = powers[o] = max(nearest / distances[o], floor) if distances[o] else 0
    for bit in range(int(np.log2(power + 0.5)) - 1, -1, -1):  # square and multiply
        is_set = power >> bit & 1
        for o in range(size):
            powers[o] *= powers[o] * ratios[o] if is_set else powers[o]
    return nearest, powers


@reordering_kernel
def _sum_within(values: np.ndarray, labels: np.ndarray, label: int) -> float:
    total = 0.0
    for o in range(uint64(len(labels))):
        total += values[o] * (labels[o] == label)
    return total
