"""How well embeddings keep the order of each point's neighbours (Lee and Verleysen 2010)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..runtime.compiling import kernel
from ..runtime.workers import Workers
from .graphs import in_blocks

EXACT_UP_TO = 2000  # points; beyond that, only SAMPLED_ROWS of them rank the others
SAMPLED_ROWS = 1000
BLOCK = 32  # rankings a task


class Coranking(NamedTuple):
    """Q(K) is the mean share of a point's K nearest neighbours that an embedding keeps, among n points.

    The names are columns of the table of quality.
    """

    q_local: float  # its mean up to the K at which it most exceeds chance, K / (n − 1)
    q_global: float  # and beyond


def corankings(
    original: np.ndarray, embeddings: Sequence[np.ndarray], subsets: Sequence[Sequence[np.ndarray]], workers: Workers
) -> list[list[Coranking]]:
    """For each embedding, the co-ranking within each of its subsets, which are masks. All arrays have a row a point.

    Sorting is the costly part, so each point's neighbours are sorted once in each array.
    """
    rows = np.arange(len(original))
    if len(rows) > EXACT_UP_TO:
        rows = np.random.default_rng(0).choice(len(rows), SAMPLED_ROWS, replace=False)
    before = _Sorter(original)
    sorters = [_Sorter(embedding) for embedding in embeddings]

    def count(block: np.ndarray) -> list[np.ndarray]:
        expected = before.nearest_first(block)
        orders = (sorter.nearest_first(block) for sorter in sorters)
        return [_count_ranks(expected, found, np.array(masks)) for found, masks in zip(orders, subsets, strict=True)]

    by_block = workers.map("Co-ranking", count, in_blocks(rows, BLOCK))
    by_embedding = [np.sum(counts, axis=0) for counts in zip(*by_block, strict=True)]
    return [[_summarise(of_subset) for of_subset in counts] for counts in by_embedding]


class _Sorter:
    """Holds two factors whose product is the squared distances between points."""

    def __init__(self, points: np.ndarray) -> None:
        points = points - points.mean(axis=0)
        squares = (points**2).sum(axis=1)
        self.left = np.c_[points, squares, np.ones(len(points))]
        self.right = np.c_[-2 * points, np.ones(len(points)), squares].T.copy()

    def nearest_first(self, block: np.ndarray) -> np.ndarray:
        """For each point of the block, all points by their distance from it, beginning with itself."""
        squares = self.left[block] @ self.right
        np.abs(squares, out=squares)
        squares[np.arange(len(block)), block] = -1
        # Sorting is several times faster than argsort, so each distance carries its point in its last bits.
        tail = 2 ** len(self.left).bit_length() - 1
        keys = squares.view(np.int64)
        keys &= ~tail
        keys |= np.arange(len(self.left))
        keys.sort()
        keys &= tail
        return keys


@kernel
def _count_ranks(expected: np.ndarray, found: np.ndarray, subsets: np.ndarray) -> np.ndarray:
    """The (subset, rank) numbers of pairs, by the larger of their ranks within the subset in the two orders."""
    counts = np.zeros(subsets.shape, np.int32)
    expected_ranks = np.empty(subsets.shape[1], np.int64)
    for subset, is_member in enumerate(subsets):
        for row in range(len(expected)):
            if not is_member[expected[row, 0]]:
                continue
            rank = 0
            for point in expected[row]:
                expected_ranks[point] = rank
                rank += is_member[point]
            rank = 0
            for point in found[row]:
                counts[subset, max(rank, expected_ranks[point])] += is_member[point]
                rank += is_member[point]
    return counts


def _summarise(counts: np.ndarray) -> Coranking:
    rows = counts[0]  # each has itself at rank 0
    size = counts.sum() // rows
    ks = np.arange(1, size)
    kept = np.cumsum(counts[1:size]) / (ks * rows)
    local = np.argmax(kept - ks / (size - 1)) + 1
    return Coranking(float(kept[:local].mean()), float(kept[min(local, size - 2) :].mean()))
