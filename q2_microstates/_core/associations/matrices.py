"""Columns that stand for states, traits and covariates, and sums over units.

A unit is a subject or a stretch of one. `units` numbers each row's from 0, in rising order.
"""

import numpy as np

ROUNDING = 1e-9


def encode(values: np.ndarray, *, is_numeric: bool) -> np.ndarray:
    """Centred columns, for which |x'y|² / n is Pearson's chi-square, or n / (n - 1) times Kruskal and Wallis's H.

    (n,) -> (n, 1) standardised ranks for numbers, or (n, categories − 1) contrasts for categories.
    """
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if is_numeric:
        ranks = (counts.cumsum() - counts / 2 - len(values) / 2)[codes]
        return (ranks / ranks.std())[:, None]
    # Indicators over the roots of their shares, turned so that the constant direction drops out.
    roots = np.sqrt(counts / len(values))
    basis, _ = np.linalg.qr(roots[:, None], "complete")
    contrasts = basis[:, 1:] / roots[:, None]
    return contrasts[codes]


def indicators(codes: np.ndarray) -> np.ndarray:
    """(n,) -> (n, distinct codes)."""
    return (codes[:, None] == np.unique(codes)).astype(float)


def broken_lines(values: np.ndarray, most: int) -> np.ndarray:
    """A basis for curves, with a knot at every value, or else at `most` quantiles. Its columns sum to 1."""
    knots = np.unique(values)
    if len(knots) > most:
        knots = np.unique(np.quantile(values, np.linspace(0, 1, most)))
    places = np.arange(len(knots), dtype=float)
    return np.maximum(0, 1 - np.abs(np.interp(values, knots, places) - places[:, None])).T


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """(n, rank): a basis of what the columns span. They must be on a scale of about 1, or nothing but rounding."""
    sizes, directions = np.linalg.eigh(columns.T @ columns)
    is_real = sizes > ROUNDING * sizes.max(initial=1)
    return columns @ (directions[:, is_real] / np.sqrt(sizes[is_real]))


def whitened(columns: np.ndarray) -> np.ndarray:
    """Centred columns, made uncorrelated and of variance 1, as those of `encode` are."""
    return orthonormal(columns) * np.sqrt(len(columns))


def without(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """The least-squares residuals on an orthonormal basis."""
    return values - basis @ (basis.T @ values)


def sums(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """(row, column) -> (unit, column)."""
    first_rows = np.flatnonzero(np.diff(units, prepend=-1))
    return np.add.reduceat(values, first_rows)


def means(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    return sums(values, units) / np.bincount(units)[:, None]


def centred(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    return values - np.repeat(means(values, units), np.bincount(units), axis=0)


def freedom_within(units: np.ndarray) -> int:
    """The degrees of freedom that are left around the units' means: the rows less the units."""
    return int(len(units) - (units[-1] + 1))


def is_fixed(values: np.ndarray, units: np.ndarray) -> bool:
    """Whether no unit has two different values."""
    is_same_unit = units[1:] == units[:-1]
    return not np.any(is_same_unit & (values[1:] != values[:-1]))


def renumbered(codes: np.ndarray) -> np.ndarray:
    """From 0 and without gaps, in the same order."""
    return np.unique(codes, return_inverse=True)[1]
