"""The samples that are being classified, in their table's own features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

SHARE_DECIMALS = 12  # equal shares stay equal, whether the table held counts or fractions


class Part(NamedTuple):
    """What each sample has of a set of features."""

    shares: np.ndarray
    leaders: np.ndarray  # the place in the table of the feature that holds the most; the first of equals, or -1


@dataclass(frozen=True)
class Samples:
    """Those with reads, as shares of the table's own features."""

    shares: sparse.csr_array
    depths: np.ndarray
    features: pd.Index
    names: np.ndarray  # of the features, for notes
    unchecked: list[int]  # the places of the ids such as ASV1 that match with no lineage to confirm it, by number

    def part(self, features: np.ndarray) -> Part:
        """`features` are places in the table."""
        shares = self.shares[:, features].sorted_indices()
        lengths = np.diff(shares.indptr)
        leaders = np.full(len(lengths), -1)
        if len(rows := np.flatnonzero(lengths)):  # SciPy's argmax loops over the rows in Python
            entries = shares.data.round(SHARE_DECIMALS)
            starts = shares.indptr[rows]
            peaks = np.flatnonzero(entries == np.repeat(np.maximum.reduceat(entries, starts), lengths[rows]))
            first_peaks = peaks[np.searchsorted(peaks, starts)]
            leaders[rows] = features[shares.indices[first_peaks]]
        return Part(np.asarray(shares.sum(axis=1)), leaders)
