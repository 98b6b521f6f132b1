"""The counts that a mixture is fitted to, and the tables that it cannot take."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..tables.profiles import Profiles, Table
from ..wording import counted, too_few_samples
from .results import MAX_PARAMETERS, MIN_SAMPLES, Options


class Fillable(NamedTuple):
    highest_k: int
    why_no_higher: str  # the note of each k that is skipped


def require_counts(table: Table, *, otherwise: str = "use identify-states") -> None:
    """Refuse a table of anything but whole numbers. `otherwise` says what the user can do with proportions."""
    values = table.values
    fractional = np.flatnonzero(np.abs(values.data - np.rint(values.data)) > 1e-9 * values.data)
    if len(fractional):
        entry = fractional[0]
        sample = table.samples[np.searchsorted(values.indptr, entry, side="right") - 1]
        feature = table.features[values.indices[entry]]
        raise ValueError(
            f"Sample {sample!r} has the value {values.data[entry]:.10g} for feature {feature!r}, which is not a whole "
            "number. A Dirichlet-multinomial mixture needs read counts: it weighs each sample by its depth, which "
            f"proportions and normalised values have lost. Give the table of counts, or {otherwise}, which takes "
            "proportions."
        )


def counts_of(profiles: Profiles) -> sparse.csr_array:
    shares = profiles.values
    return sparse.csr_array((np.rint(profiles.amounts), shares.indices, shares.indptr), shares.shape)


def fillable_k(profiles: Profiles, options: Options) -> Fillable:
    """The highest k that is worth fitting, and why no higher one is. Refuses a table that cannot give an answer."""
    samples, features = profiles.values.shape
    least = max(MIN_SAMPLES, 2 * options.min_state_size)
    if samples < least:
        found = counted(samples, "usable sample")
        remedy = "lower `min_state_size`" if samples >= MIN_SAMPLES else ""
        raise ValueError(too_few_samples(found, "telling two states from one", least, remedy, profiles.excluded))
    if features < 2:
        raise ValueError(
            f"All reads belong to {profiles.features[0]!r}, so the samples cannot differ. "
            "Choose a deeper `level`, or check the filters that made the table."
        )
    # Equal profiles, and next to no others, have equal sums under random weights.
    distinct = len(np.unique(profiles.values @ np.random.default_rng(0).random(features)))
    if options.k and options.k > distinct:
        raise ValueError(f"`k` is {options.k}, but the table has {counted(distinct, 'distinct profile')}. Lower `k`.")
    by_size = max(samples // options.min_state_size, options.k or 0)
    highest = min(options.highest_k, distinct, by_size)
    if features * highest > MAX_PARAMETERS:
        raise ValueError(
            f"{features:,} features in {highest} components are {features * highest:,} parameters, and the limit is "
            f"{MAX_PARAMETERS:,}. Collapse the table with `taxonomy` and `level` (6 is usually genus), drop rare "
            "features with `qiime feature-table filter-features`, or lower `max_k`."
        )
    too_few = "distinct profiles" if distinct <= by_size else f"samples for states of {options.min_state_size}"
    return Fillable(highest, f"skipped: too few {too_few}")
