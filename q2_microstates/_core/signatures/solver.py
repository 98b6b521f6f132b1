"""Non-negative matrix factorisation with the Kullback–Leibler loss, for sparse tables."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .kernels import FLOOR, REAL, descend_rows, modelled_cells, multiply_rows

WARMING_ROUNDS = 5  # multiplicative ones: Newton steps from a raw start end in worse minima
ROUNDS_PER_CHECK = 5
MOST_CHECKS = 100
TOLERANCE = 1e-4  # a fit ends when its loss falls by less than this share between two checks
MOST_SWEEPS = 1000  # over one sample's weights, with the signatures fixed
WEIGHT_TOLERANCE = 1e-6
BLOCK_CELLS = 256  # about how many the kernels take at once


class Cells(NamedTuple):
    """The non-zero cells of a table, row by row, in the types that the kernels are compiled for."""

    blocks: np.ndarray  # block -> its first row
    starts: np.ndarray  # row -> its first cell
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, table: sparse.sparray, *, in_blocks: bool = False) -> "Cells":
        """Unless `in_blocks`, each row is a block of its own."""
        by_row = sparse.csr_array(table)
        starts = by_row.indptr
        blocks = np.arange(len(starts))
        if in_blocks:
            _, first_rows = np.unique(starts[:-1] // BLOCK_CELLS, return_index=True)
            blocks = np.append(first_rows, len(starts) - 1)
        values = np.maximum(by_row.data, FLOOR).astype(REAL)
        return cls(blocks, starts.astype(np.uint64), by_row.indices.astype(np.uint32), values)


class Fit(NamedTuple):
    weights: np.ndarray  # (sample, signature)
    signatures: np.ndarray  # (feature, signature); each sums to 1
    loss: float


class Solver:
    """Fits X ≈ H Wᵀ to (sample, feature) shares X, by minimising Σ x log(x / y) − x + y over the cells of Y = H Wᵀ."""

    def __init__(self, shares: sparse.csr_array) -> None:
        self.features = shares.shape[1]
        prevalence = np.bincount(shares.indices)
        # By prevalence, since the kernels are faster where neighbouring rows are equally long.
        self.seen = np.argsort(-prevalence, kind="stable")[: np.count_nonzero(prevalence)]
        shares = shares[:, self.seen]
        self.by_sample = Cells.of(shares, in_blocks=True)
        self.by_feature = Cells.of(shares.T, in_blocks=True)

    def fit(self, signatures: np.ndarray, *, tolerance: float = TOLERANCE) -> Fit:
        """The local minimum that these (feature, signature) starting values lead to."""
        previous = np.inf
        for fit in islice(self.descent(signatures), MOST_CHECKS):
            if previous - fit.loss <= tolerance * abs(fit.loss):
                break
            previous = fit.loss
        return fit

    def descent(self, signatures: np.ndarray) -> Iterator[Fit]:
        """Ever better fits, without end. Weights and signatures are improved in turn."""
        signatures = _as_factor(signatures[self.seen] / signatures.sum(axis=0))
        by_sample = tuple(self.by_sample)
        by_feature = tuple(self.by_feature)
        weights = _even_weights(self.by_sample, signatures)
        for _ in range(WARMING_ROUNDS):
            multiply_rows(by_sample, weights, signatures, _totals(signatures))
            multiply_rows(by_feature, signatures, weights, _totals(weights))
        while True:
            for _ in range(ROUNDS_PER_CHECK):
                descend_rows(by_sample, weights, signatures, _totals(signatures), 1, 0.0)
                descend_rows(by_feature, signatures, weights, _totals(weights), 1, 0.0)
            totals = _totals(signatures)
            of_all_features = np.full((self.features, len(totals)), FLOOR)
            of_all_features[self.seen] = signatures
            yield Fit(weights * totals, of_all_features / totals, self._loss(weights, signatures))

    def _loss(self, weights: np.ndarray, signatures: np.ndarray) -> float:
        _, starts, columns, observed = self.by_sample
        modelled = modelled_cells(starts, columns, weights, signatures)
        at_cells = (observed * (np.log(observed / modelled) - 1)).sum(dtype=float)
        return float(at_cells + weights.sum(axis=0, dtype=float) @ signatures.sum(axis=0, dtype=float))


def fit_weights(shares: sparse.csr_array, signatures: np.ndarray, *, tolerance: float = WEIGHT_TOLERANCE) -> np.ndarray:
    """The (sample, signature) weights with the least loss, for fixed (feature, signature) shares.

    The loss is convex in the weights, and each sample is fitted by itself.
    """
    cells = Cells.of(shares)
    signatures = _as_factor(signatures)
    weights = _even_weights(cells, signatures)
    multiply_rows(tuple(cells), weights, signatures, _totals(signatures))
    descend_rows(tuple(cells), weights, signatures, _totals(signatures), MOST_SWEEPS, tolerance)
    return weights.astype(float)


def mixtures_at(table: sparse.csr_array, weights: np.ndarray, signatures: np.ndarray) -> sparse.csr_array:
    """The product of (sample, signature) weights and (feature, signature) shares, at a table's non-zero cells only."""
    _, starts, columns, _ = Cells.of(table)
    cells = modelled_cells(starts, columns, _as_factor(weights), _as_factor(signatures))
    return sparse.csr_array((cells, table.indices, table.indptr), table.shape)


def _as_factor(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.maximum(values, FLOOR), REAL)


def _even_weights(cells: Cells, signatures: np.ndarray) -> np.ndarray:
    count = signatures.shape[1]
    return np.full((len(cells.starts) - 1, count), 1 / count, REAL)


def _totals(factor: np.ndarray) -> np.ndarray:
    return np.ones(len(factor), REAL) @ factor
