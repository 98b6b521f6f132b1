"""The probability of a step under a matrix of rates, P(t) = exp(tQ), and its derivatives."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import linalg

WORST_CONDITION = 1e5  # of the eigenvectors; the derivatives lose its square in precision
SAME_EXPONENT = 1e-6  # the difference of two λ t, at the longest gap
LEAST_PROBABILITY = 1e-14  # smaller ones are rounding errors


@dataclass(frozen=True, kw_only=True)
class Cells:
    """The distinct kinds of step, by stratum. Each array has an entry per cell."""

    stratum: np.ndarray  # which matrix of rates applies
    source: np.ndarray
    target: np.ndarray
    gap: np.ndarray

    def take(self, rows: slice) -> "Cells":
        return Cells(stratum=self.stratum[rows], source=self.source[rows], target=self.target[rows], gap=self.gap[rows])


class Likelihood:
    """Each cell's probability, exp(gap × Q)[source, target], for `generators` Q of shape (stratum, from, to).

    With Q = V diag(λ) V⁻¹, the derivative by the entries of Q is V⁻ᵀ M Vᵀ, where M[a, b] = V[source, a] F[a, b]
    V⁻¹[b, target] and F[a, b] = (exp(λ_a t) − exp(λ_b t)) / (λ_a − λ_b) (Kalbfleisch and Lawless 1985).
    """

    def __init__(self, generators: np.ndarray, cells: Cells) -> None:
        eigenvalues, vectors = np.linalg.eig(generators)
        is_defective = _is_defective(vectors)
        vectors[is_defective] = np.eye(generators.shape[1])  # so that M is the derivative itself
        self._cells = cells
        self._eigenvalues = eigenvalues
        self._vectors = vectors
        self._inverses = np.linalg.inv(vectors)
        self._left = vectors[cells.stratum, cells.source]
        self._right = self._inverses[cells.stratum, :, cells.target]
        self._growth = np.exp(eigenvalues[cells.stratum] * cells.gap[:, None])
        probability = (self._left * self._growth * self._right).sum(axis=1).real

        self._is_direct = is_defective[cells.stratum]
        if self._is_direct.any():
            probability[self._is_direct], self._direct = _without_eigenvectors(generators, cells, self._is_direct)
        self.probability = np.maximum(probability, LEAST_PROBABILITY)

    def slopes(self, weight: np.ndarray, row: np.ndarray, stratum: np.ndarray) -> np.ndarray:
        """(row, from, to): Σ weight × ∂ log probability / ∂ rate, where a rate also lowers the diagonal of its row.

        Each cell has a `weight` and is summed into its `row`. Cells come row by row, and every row has one.
        All of a row's cells are of that row's `stratum`.
        """
        weight = weight / self.probability
        left = np.where(self._is_direct, 0, weight)[:, None] * self._left
        grown = self._right * self._growth
        gap = self._cells.gap[:, None]
        # F's denominator is the same for all cells of a row, so its two terms are summed apart.
        first = _outer_sums(left * self._growth, self._right, row, len(stratum))
        second = _outer_sums(left, grown, row, len(stratum))
        limit = _outer_sums(left, grown * gap, row, len(stratum))
        apart = self._eigenvalues[stratum, :, None] - self._eigenvalues[stratum, None]
        inner = np.divide(first - second, apart, out=limit, where=abs(apart) * gap.max() > SAME_EXPONENT)
        if self._is_direct.any():
            np.add.at(inner, row[self._is_direct], weight[self._is_direct, None, None] * self._direct)
        by_entry = (self._inverses[stratum].swapaxes(1, 2) @ inner @ self._vectors[stratum].swapaxes(1, 2)).real
        return by_entry - by_entry.diagonal(axis1=1, axis2=2)[:, :, None]


def destinations(generator: np.ndarray, source: np.ndarray, gap: np.ndarray) -> np.ndarray:
    """(step, state): the row `source` of exp(gap × Q), for one (from, to) `generator` Q."""
    eigenvalues, vectors = np.linalg.eig(generator)
    if _is_defective(vectors):
        gaps, place = np.unique(gap, return_inverse=True)
        return linalg.expm(gaps[:, None, None] * generator)[place, source]
    return ((vectors[source] * np.exp(gap[:, None] * eigenvalues)) @ np.linalg.inv(vectors)).real.clip(0, 1)


def _is_defective(eigenvectors: np.ndarray) -> np.ndarray:
    return ~(np.linalg.cond(eigenvectors) < WORST_CONDITION)


def _outer_sums(left: np.ndarray, right: np.ndarray, row: np.ndarray, rows: int) -> np.ndarray:
    """(row, a, b): Σ left[cell, a] × right[cell, b] over a row's cells, without holding each cell's product."""
    if rows == len(left):
        return left[:, :, None] * right[:, None]
    starts = np.searchsorted(row, np.arange(rows + 1))
    return np.array([left[start:end].T @ right[start:end] for start, end in pairwise(starts)])


def _without_eigenvectors(generators: np.ndarray, cells: Cells, is_chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities and their Fréchet derivatives, from one exponential of a block matrix (Van Loan 1978)."""
    k = generators.shape[1]
    source = cells.source[is_chosen]
    target = cells.target[is_chosen]
    cell = np.arange(len(source))
    blocks = np.zeros((len(cell), 2 * k, 2 * k))
    blocks[:, :k, :k] = blocks[:, k:, k:] = generators[cells.stratum[is_chosen]].swapaxes(1, 2)
    blocks[cell, source, k + target] = 1
    exponentials = linalg.expm(blocks * cells.gap[is_chosen, None, None])
    return exponentials[cell, target, source], exponentials[:, :k, k:]
