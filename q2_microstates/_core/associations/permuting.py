"""Permutation p-values of |x'y|², where the columns of x and y are centred and their rows pair up.

Each side is rearranged r times, the first time not at all, and one matrix product pairs every x with every y. That
gives r² arrangements for the price of shuffling 2r. They are independent in pairs, and under the null hypothesis the
observed one is as likely as any other to be the largest, so its rank is an exact p-value.
"""

from collections.abc import Callable
from math import isqrt
from typing import NamedTuple

import numpy as np

Orders = Callable[[np.random.Generator, int], np.ndarray]  # that many orders of the rows

FIRST_ROUND, CLEARLY_ABOVE = 999, 0.1
CELLS = 2**19  # of rearranged rows that are held at once
TIE = 1e-9


class Outcome(NamedTuple):
    p: float
    smallest: float  # the p of the most extreme arrangement


class Permuter(NamedTuple):
    """Every test starts from the seed, so that a column's p-value does not depend on the other columns."""

    permutations: int
    random_seed: int

    def reorder(self, x: np.ndarray, y: np.ndarray, orders: Orders) -> Outcome:
        def products(rng: np.random.Generator, count: int) -> np.ndarray:
            left, right = orders(rng, count), orders(rng, count)
            left[0] = right[0] = np.arange(len(x))
            return _products(x, y, count, lambda rows: (x.take(left.T[rows], 0), y.take(right.T[rows], 0)))

        return self._outcome(products)

    def flip(self, terms: np.ndarray) -> Outcome:
        """Gives each row of `terms`, one unit's part of x'y, a random sign."""

        def products(rng: np.random.Generator, count: int) -> np.ndarray:
            left, right = rng.choice([-1.0, 1.0], (2, len(terms), count, 1))
            left[:, 0] = right[:, 0] = 1
            return _products(terms, terms[:, :1], count, lambda rows: (left[rows] * terms[rows, None], right[rows]))

        smallest = 2.0 ** (1 - len(terms))
        outcome = self._outcome(products)
        return Outcome(max(outcome.p, smallest), max(1 / _side(self.permutations) ** 2, smallest))

    def _outcome(self, products: Callable[[np.random.Generator, int], np.ndarray]) -> Outcome:
        """A p-value that is plainly large after a short round needs no more digits."""
        rng = np.random.default_rng(self.random_seed)
        for permutations in sorted({min(FIRST_ROUND, self.permutations), self.permutations}):
            values = products(rng, _side(permutations))
            p, smallest = (float(np.mean(values >= bar - TIE * values.max())) for bar in (values[0, 0], values.max()))
            if p > CLEARLY_ABOVE and smallest * values.size < 1.5:
                return Outcome(p, 1 / _side(self.permutations) ** 2)
        return Outcome(p, smallest)


def shuffles(size: int) -> Orders:
    return lambda rng, count: rng.permuted(np.tile(np.arange(size), (count, 1)), axis=1)


def shuffles_within(units: np.ndarray) -> Orders:
    """`units` numbers the rows' units from 0, in rising order."""
    return lambda rng, count: np.argsort(units + rng.random((count, len(units))), axis=1)


def rotations_within(units: np.ndarray) -> Orders:
    """Each unit's rows keep their order, but start anywhere and wrap around."""
    sizes = np.bincount(units)
    own_size, end = sizes[units], sizes.cumsum()[units]

    def orders(rng: np.random.Generator, count: int) -> np.ndarray:
        moved = np.arange(len(units)) + np.repeat(rng.integers(sizes, size=(count, len(sizes))), sizes, axis=1)
        return moved - own_size * (moved >= end)

    return orders


def _side(permutations: int) -> int:
    """The least r for which r² arrangements hold the observed one and that many others."""
    return isqrt(permutations) + 1


def _products(
    x: np.ndarray, y: np.ndarray, count: int, arranged: Callable[[slice], tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """The statistic of every pair of arrangements. `arranged` gives both sides as (row, arrangement, column)."""
    step = max(64, CELLS // (count * (x.shape[1] + y.shape[1])))
    total = np.zeros((count * x.shape[1], count * y.shape[1]))
    for start in range(0, len(x), step):
        left, right = arranged(slice(start, start + step))
        total += left.reshape(len(left), -1).T @ right.reshape(len(right), -1)
    blocks = total.reshape(count, x.shape[1], count, y.shape[1])
    return np.einsum("paqb,paqb->pq", blocks, blocks)
