"""Medoids and effect sizes. Both are sums over all pairs of samples, which sorting each feature gives exactly."""

import numpy as np
from scipy import sparse

from .composition import mean_rows

BITS = 36  # shares become whole multiples of 2**-36, so that ties stay tied and sums are exact


def medoid(values: sparse.csr_array) -> tuple[int, float]:
    """The row with the least mean Bray–Curtis distance to the others, and that distance. Rows sum to 1."""
    rows, _, steps, starts, stops = _sorted_entries(values)
    # The minimum of an entry and each of its column: the other where that is smaller, and else the entry itself.
    before = np.cumsum(steps) - steps
    minima = before - before[starts] + steps * (stops - np.arange(len(steps)))
    size = values.shape[0]
    own, shared = np.zeros((2, size), np.int64)
    np.add.at(own, rows, steps)
    np.add.at(shared, rows, minima)
    manhattan = size * own + own.sum() - 2 * shared
    best = int(manhattan.argmin())
    return best, float(manhattan[best] / 2 ** (BITS + 1) / max(size - 1, 1))


def cliffs_deltas(values: sparse.csr_array, labels: np.ndarray, count: int) -> np.ndarray:
    """For each (label, feature): how much more often a sample inside exceeds one outside than the reverse."""
    rows, columns, steps, starts, stops = _sorted_entries(values)
    size = values.shape[0]
    first, after = _runs(columns << (BITS + 1) | steps)
    zeros = size - (stops - starts)
    # Each entry's wins minus losses against all samples. Those within a label cancel, and a zero loses to every entry.
    margins = (zeros + first - starts) - (stops - after)
    over_zero = sparse.csr_array((margins + stops - starts, (rows, columns)), values.shape)
    means = mean_rows(over_zero, labels, count) - np.bincount(columns, minlength=values.shape[1])
    return means / (size - np.bincount(labels, minlength=count))[:, None]


def _sorted_entries(values: sparse.csr_array) -> tuple[np.ndarray, ...]:
    """The entries by column and then by value: the row, column and value of each, and its column's two ends."""
    entries = values.tocoo()
    columns, steps = entries.col.astype(np.int64), np.rint(entries.data * 2.0**BITS).astype(np.int64)
    order = np.argsort(columns << (BITS + 1) | steps)
    return entries.row[order], columns[order], steps[order], *_runs(columns[order])


def _runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each item, where the run of those equal to it starts and stops."""
    edges = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
    return np.repeat(edges[:-1], np.diff(edges)), np.repeat(edges[1:], np.diff(edges))
