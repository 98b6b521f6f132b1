"""Density-based validity (Moulavi et al. 2014). `steps` holds the (n, n) distances."""

import numpy as np
from numpy import uint32, uint64

from ..runtime.compiling import kernel, reordering_kernel
from ..runtime.workers import Workers
from .graphs import in_blocks
from .representation import Representation
from .results import NOISE
from .spanning import FAR, spanning_tree

BLOCK = 128  # points a task
FLOOR = 1e-30  # keeps powers clear of subnormal numbers, which are slow
RELIABLE = 1e-10  # a sum of powers above this owes nothing to that floor


def dbcv(representation: Representation, labels: np.ndarray, cores: np.ndarray) -> float:
    """From −1 to 1, and NaN where a cluster is a single point. Only points with a `core_distances` take part.

    It is the mean of (separation − sparseness) / max(separation, sparseness) over the clusters, weighted by size.
    A cluster's interior is the points that are no leaves of its spanning tree. Its sparseness is the longest edge
    between those, and its separation the least mutual reachability from them to another cluster's interior.
    """
    steps = representation.distances.steps
    sizes = np.bincount(labels[labels >= 0])
    measured = np.where(np.isnan(cores), NOISE, labels)
    whole_cores = np.rint(np.nan_to_num(cores)).astype(uint32)
    inner_cores = np.full(len(labels), FAR)
    sparseness = np.empty(len(sizes))
    for label in range(len(sizes)):
        members = np.flatnonzero(measured == label)
        if len(members) < 2:
            return np.nan
        is_inner, sparseness[label] = _interior(*spanning_tree(steps, members, whole_cores[members]))
        inner_cores[members[is_inner]] = whole_cores[members[is_inner]]
    separation = _separations(steps, *representation.neighbours, labels, inner_cores).astype(float)
    return float(np.average((separation - sparseness) / np.maximum(separation, sparseness), weights=sizes))


@kernel
def _interior(parents: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, int]:
    """Which members of a tree are inner ones, and its sparseness. Without an inner edge, that is the longest of all."""
    size = len(parents)
    degrees = np.zeros(size, np.int64)
    for child in range(1, size):
        degrees[child] += 1
        degrees[parents[child]] += 1
    is_inner = degrees > (1 if size > 2 else 0)
    longest = longest_inner = -1
    for child in range(1, size):
        longest = max(longest, weights[child])
        if is_inner[child] and is_inner[parents[child]]:
            longest_inner = max(longest_inner, weights[child])
    return is_inner, longest if longest_inner < 0 else longest_inner


@kernel
def _separations(
    steps: np.ndarray, known_distances: np.ndarray, known: np.ndarray, labels: np.ndarray, cores: np.ndarray
) -> np.ndarray:
    """Each cluster's least mutual reachability, the largest of a distance and the two cores, to any other.

    `cores` are FAR outside the interiors. Where clusters touch, a point's known neighbours spare reading its row.
    """
    separations = np.full(labels.max() + 1, FAR)
    for point, label in enumerate(labels):
        if cores[point] >= separations[label]:
            continue
        least = separations[label]
        if known_distances[point, -1] < least:
            for o in range(uint64(len(labels))):
                reach = max(steps[point, o], cores[o])
                least = min(least, FAR if labels[o] == label else reach)
        else:
            for rank, other in enumerate(known[point]):
                if known_distances[point, rank] >= least:
                    break
                if labels[other] != label:
                    least = min(least, max(uint32(known_distances[point, rank]), cores[other]))
        separations[label] = max(least, cores[point])
    return separations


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
    least = FAR
    for o in range(size):
        least = min(least, distances[o] if distances[o] else FAR)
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
