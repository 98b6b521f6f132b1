"""Tables that stack several ranks, as MetaPhlAn and Kraken write them: a taxon's row includes the rows below it."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from .members import membership
from .ranks import has_several_fields, ranks

NO_PARENT = -1
MOST_EXCESS = 0.1  # of the children's abundance, by which they may exceed their parents through rounding or rarefying
SUM_TOLERANCE = (0.9, 1.001)  # a feature is the sum of those below it if they hold this much of its abundance
STACKED_SHARE = 0.25  # a table stacks ranks if such sums are more than this share of it
ROUNDING = 1e-6  # of a sample's largest value. MetaPhlAn writes percentages with five decimals.
HALF_A_READ = 0.5


def find_parents(features: Sequence[str], values: sparse.csr_array) -> np.ndarray:
    """For each feature, the place of the nearest feature that includes it. All are NO_PARENT unless ranks are stacked.

    A short lineage beside longer ones usually holds only the reads that got no deeper name, so the values decide.
    """
    none = np.full(len(features), NO_PARENT)
    if not any(map(has_several_fields, features)):
        return none
    parents = _nearest_ancestors(features)
    children = np.flatnonzero(parents != NO_PARENT)
    if not len(children):
        return none
    below = values @ membership(parents, len(features))
    if (below - values).maximum(0).sum() > MOST_EXCESS * below.sum():
        return none
    has_bars = any("|" in features[child] and ";" not in features[child] for child in children.tolist())
    return parents if has_bars or _add_up(values, below) else none


def without_rounding(rests: sparse.csr_array) -> sparse.csr_array:
    """(sample, taxon) values, without what subtracting rounded numbers leaves of a zero. A single read stays."""
    noise = (ROUNDING * rests.max(axis=1).toarray().ravel()).clip(0, HALF_A_READ)
    is_real = rests.data > np.repeat(noise, np.diff(rests.indptr))
    cleaned = sparse.csr_array((rests.data * is_real, rests.indices, rests.indptr), rests.shape, copy=True)
    cleaned.eliminate_zeros()
    return cleaned


def _nearest_ancestors(features: Sequence[str]) -> np.ndarray:
    lineages = [ranks(feature) for feature in features]
    places = {lineage: place for place, lineage in enumerate(lineages)}
    lengths = sorted({len(lineage) for lineage in lineages}, reverse=True)
    parents = np.full(len(features), NO_PARENT)
    for place, lineage in enumerate(lineages):
        ancestors = (lineage[:length] for length in lengths if length < len(lineage))
        parents[place] = next((places[each] for each in ancestors if each in places), NO_PARENT)
    return parents


def _add_up(values: sparse.csr_array, below: sparse.csr_array) -> bool:
    totals = np.asarray(values.sum(axis=0))
    totals_below = np.asarray(below.sum(axis=0))
    least, most = SUM_TOLERANCE
    is_sum = (totals_below >= least * totals) & (totals_below <= most * totals)
    return bool(totals[is_sum].sum() > STACKED_SHARE * totals.sum())
