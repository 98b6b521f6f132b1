"""Whether there is a gradient: whether taxa rise and fall in concert.

A long first axis is no evidence, since one abundant taxon that varies by itself gives one too. Nor are correlations
between shares, which must sum to 1. But if taxa vary independently, the proportions within one half of them say
nothing about those within the other half, whatever each taxon's distribution. So the halves are compared.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.stats import rankdata

from ..tables.members import membership
from ..tables.profiles import Profiles
from .reads import common_depth, reads_of

MOST_TAXA = 200  # the most abundant
FEWEST_TAXA = 10
FEWEST_UNITS = 10  # subjects, or samples where there are none
UNITS_TO_RULE_OUT = 50
SPLITS = 5  # of the taxa into halves
COMPONENTS = 3  # of each half
FLIPS = 999  # random draws of signs
LEVEL = 0.01  # of significance
NEGLIGIBLE = 0.2  # an agreement under this is no gradient, however significant
STRONG = 0.5
ROUNDING = 1e-9  # in a sum of squares

Reading = Literal["strong", "weak", "none", "unclear", "too-few-units", "too-few-taxa"]


class Concert(NamedTuple):
    reading: Reading
    units: int
    agreement: float = np.nan  # the halves' first canonical correlation, less what chance gives
    p_value: float = np.nan

    @property
    def is_gradient(self) -> bool:
        return self.reading in ("strong", "weak")

    @property
    def was_tested(self) -> bool:
        return not np.isnan(self.p_value)


def find_concert(profiles: Profiles, subjects: np.ndarray, rng: np.random.Generator) -> Concert:
    """Test whether two halves of the taxa order the samples alike. `subjects` numbers each sample's, or is -1.

    Each half gives the ranks of its leading principal components, of Hellinger-transformed proportions. The statistic
    is the sum of the squared canonical correlations between the halves, over several splits. It is a sum over
    subjects, each of equal weight, and its null distribution comes from flipping their signs at random.
    """
    reads = reads_of(profiles)
    depth, is_deep = common_depth(reads)
    kept = np.flatnonzero(is_deep & (subjects >= 0))
    units = np.unique(subjects[kept], return_inverse=True)[1]
    count = int(units.max(initial=-1)) + 1
    if count < FEWEST_UNITS:
        return Concert("too-few-units", count)
    counts = _thinned(profiles.only(kept), reads[kept], depth, rng)
    if counts.shape[1] < FEWEST_TAXA:
        return Concert("too-few-taxa", count)

    signs = rng.choice([-1.0, 1.0], (1 + FLIPS, count))
    signs *= np.sqrt(count / (count - 1))  # centring took a degree of freedom from the products
    signs[0] = 1  # as observed
    products = [_products(counts, _split(counts.shape[1], rng), units) for _ in range(SPLITS)]
    crossed = (signs @ np.hstack(products)).reshape(len(signs), SPLITS, COMPONENTS, COMPONENTS)
    statistics = (crossed**2).sum(axis=(1, 2, 3))
    p_value = float((statistics >= statistics[0] - ROUNDING).mean())
    correlations = np.linalg.norm(crossed, 2, axis=(2, 3)).mean(axis=1)
    agreement = _beyond_chance(correlations[0], np.median(correlations[1:]))
    return Concert(_read(agreement, p_value, count), count, agreement, p_value)


def _read(agreement: float, p_value: float, units: int) -> Reading:
    if p_value <= LEVEL and agreement >= NEGLIGIBLE:
        return "strong" if agreement >= STRONG else "weak"
    return "none" if units >= UNITS_TO_RULE_OUT and agreement < STRONG else "unclear"


def _beyond_chance(correlation: float, chance: float) -> float:
    """As R² is adjusted."""
    if correlation <= chance + ROUNDING:
        return 0.0
    return float(np.sqrt((correlation**2 - chance**2) / (1 - chance**2)))


def _thinned(profiles: Profiles, reads: np.ndarray, depth: float, rng: np.random.Generator) -> np.ndarray:
    """The (sample, taxon) counts of the leading taxa at about one depth, the most abundant taxon first."""
    totals = np.asarray(profiles.values.sum(axis=0)).round(9)
    leading = np.argsort(-totals, kind="stable")[:MOST_TAXA]
    counts = np.rint(profiles.values[:, leading].toarray() * reads[:, None]).astype(np.int64)
    counts = rng.binomial(counts, (depth / reads).clip(max=1)[:, None])
    return counts[:, counts.any(axis=0)]


def _split(taxa: int, rng: np.random.Generator) -> np.ndarray:
    """Which taxa form the first half. Of each two that follow each other in abundance, one goes to either half."""
    return (np.arange(taxa) + rng.integers(2, size=taxa).repeat(2)[:taxa]) % 2 == 0


def _products(counts: np.ndarray, is_first: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Each unit's part in the correlations between the halves' components, as (unit, COMPONENTS²)."""
    halves = counts[:, is_first], counts[:, ~is_first]
    has_both = halves[0].any(axis=1) & halves[1].any(axis=1)
    theirs = units[has_both]
    if len(theirs) <= COMPONENTS:
        return np.zeros((units.max() + 1, COMPONENTS**2))
    weights = 1 / np.bincount(theirs)[theirs]
    first, second = (_ranked_components(half[has_both], weights) for half in halves)
    by_sample = (first[:, :, None] * second[:, None, :]).reshape(len(theirs), -1)
    return membership(theirs, units.max() + 1).T @ by_sample


def _ranked_components(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Orthonormal (sample, COMPONENTS) columns, with the weights' roots in them. One without variation is all 0."""

    def centred(values: np.ndarray) -> np.ndarray:
        return (values - np.average(values, axis=0, weights=weights)) * np.sqrt(weights)[:, None]

    roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    spread = centred(roots)
    variances, directions = np.linalg.eigh(spread.T @ spread)
    scores = roots @ (directions * (variances > ROUNDING))[:, -COMPONENTS:]
    basis, lengths, _ = np.linalg.svd(centred(rankdata(scores.round(9), axis=0)), full_matrices=False)
    return basis * (lengths**2 > ROUNDING)
