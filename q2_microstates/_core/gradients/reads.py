"""How finely each sample was measured. Shallow samples lack rare taxa, which can pass for a gradient or a peak."""

import numpy as np

from ..tables.depths import are_counts
from ..tables.profiles import Profiles

MOST_COUNTED = 1e10  # any number is whole if it is large enough
FEWEST_IMPLIED, MOST_IMPLIED = 100, 1_000_000  # reads
SHALLOW_SHARE = 0.1  # of the samples; the deepest of them sets the common depth
KEPT_FROM = 0.5  # of the common depth


def holds_counts(profiles: Profiles) -> bool:
    """Whether the table held whole reads, and not shares."""
    return are_counts(profiles.amounts) and bool(profiles.depths.max() <= MOST_COUNTED)


def reads_of(profiles: Profiles) -> np.ndarray:
    """Each sample's reads. In a table of shares, the smallest share of a sample that has zeros counts as one read."""
    if holds_counts(profiles):
        return profiles.depths
    values = profiles.values
    smallest = np.minimum.reduceat(values.data, values.indptr[:-1])
    has_zeros = np.diff(values.indptr) < len(np.unique(values.indices))
    return np.where(has_zeros, 1 / smallest.clip(1 / MOST_IMPLIED, 1 / FEWEST_IMPLIED), MOST_IMPLIED)


def common_depth(reads: np.ndarray) -> tuple[float, np.ndarray]:
    """A depth that nearly all samples reach, and which samples come near enough to be compared at it."""
    depth = float(np.quantile(reads, SHALLOW_SHARE, method="lower"))
    return depth, reads >= KEPT_FROM * depth
