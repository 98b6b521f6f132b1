"""How much of each signature a sample holds, and how well that mixture fits it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..results.states_table import FIT_COLUMN, WEIGHT_PREFIX
from .solver import fit_weights

DECIMALS = 6  # as many as the solver's single precision holds
WEIGHT_DECIMALS = 10  # more, so that the stored weights still sum to 1


class Weighed(NamedTuple):
    weights: np.ndarray  # (sample, signature); each row sums to 1
    fits: np.ndarray  # the cosine of each sample and its mixture


def weigh(shares: sparse.csr_array, signatures: np.ndarray, *, scales: np.ndarray | float = 1.0) -> Weighed:
    """Fit each row of (sample, feature) shares as a mixture of (feature, signature) shares.

    Any further columns of `shares` are features that no signature has, and only lower the fit. A signature of an
    imported model counts in units of its `scales`, the sum of its published column.
    """
    known = shares[:, : len(signatures)]
    amounts = fit_weights(known[:, signatures.any(axis=1)], signatures[signatures.any(axis=1)])
    weights = amounts / scales
    weights /= weights.sum(axis=1, keepdims=True)

    products = (amounts * (known @ signatures)).sum(axis=1)
    mixture_squares = (amounts * (amounts @ (signatures.T @ signatures))).sum(axis=1)
    fits = products / np.sqrt(mixture_squares * shares.power(2).sum(axis=1))
    return Weighed(weights, fits.round(DECIMALS))


def weight_columns(names: Iterable[str], weights: np.ndarray, fits: np.ndarray) -> dict[str, np.ndarray]:
    """The columns that a states table gains."""
    rounded = weights.round(WEIGHT_DECIMALS)
    return {FIT_COLUMN: fits} | {WEIGHT_PREFIX + name: column for name, column in zip(names, rounded.T, strict=True)}
