"""A metadata column as numbers or as categories."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..labels.checks import lookalikes
from ..wording import natural_order
from .matrices import encode, renumbered
from .remarks import Remark

MOST_CATEGORIES = 30
THIRDS = 3
RANGE_DIGITS = 6  # at least, in the name of a range
VALUE_DIGITS = 12  # and in that of a single value
STRAY_TEXT = 0.25  # where a smaller share of the values are words, the column was meant as numbers


class Trait(NamedTuple):
    values: np.ndarray  # for each sample: a number, or a place in `categories`
    categories: list[str] | None

    @property
    def is_numeric(self) -> bool:
        return self.categories is None


def read_trait(column: pd.Series) -> tuple[Trait, list[str]]:
    """A column without blanks, and notes on the values that may have been mistyped."""
    if pd.api.types.is_numeric_dtype(column):
        return Trait(column.to_numpy(float), None), []
    categories = pd.Series(natural_order(column.unique()), dtype=object)
    words = categories[pd.to_numeric(categories, errors="coerce").isna()]
    notes = []
    if 0 < len(words) < STRAY_TEXT * len(categories):
        notes.append(Remark.TEXT_AMONG_NUMBERS.sentence(value=words.iloc[0]))
    trait = Trait(pd.Index(categories).get_indexer(column), list(categories))
    return trait, notes + lookalikes(words, "values")


def pool_rare(trait: Trait) -> tuple[Trait, list[str]]:
    """The trait with at most MOST_CATEGORIES, of which the last holds the rarest, and a note if any were pooled."""
    if trait.categories is None or len(trait.categories) <= MOST_CATEGORIES:
        return trait, []
    commonest_first = np.argsort(-np.bincount(trait.values), kind="stable")
    kept = np.sort(commonest_first[: MOST_CATEGORIES - 1])
    new_places = np.full(len(trait.categories), len(kept))
    new_places[kept] = np.arange(len(kept))
    rare = len(trait.categories) - len(kept)
    categories = [trait.categories[place] for place in kept] + [f"({rare:,} rarer values)"]
    return Trait(new_places[trait.values], categories), [Remark.POOLED.sentence(values=rare)]


def pooled_trait(column: pd.Series) -> Trait:
    """A column without blanks as its test sees it, without the notes."""
    trait, _ = read_trait(column)
    pooled, _ = pool_rare(trait)
    return pooled


def folded(trait: Trait) -> Trait:
    """How far each number ranks from the middle one, on either side."""
    return Trait(np.abs(encode(trait.values, is_numeric=True)[:, 0]), None)


def in_thirds(trait: Trait) -> Trait:
    """Numbers as three ranges with about as many samples each, or fewer ranges where many are tied."""
    _, codes, counts = np.unique(trait.values, return_inverse=True, return_counts=True)
    if len(counts) > THIRDS:
        quantiles = (counts.cumsum() - counts / 2) / len(codes)
        codes = renumbered(np.floor(THIRDS * quantiles)[codes])
    parts = [trait.values[codes == code] for code in range(codes.max() + 1)]
    return Trait(codes, _range_names([(part.min(), part.max()) for part in parts]))


def _range_names(ranges: list[tuple[float, float]]) -> list[str]:
    """With enough digits to tell all the bounds apart, as those of dates such as 20200301 need."""
    bounds = np.unique(ranges)
    digits = RANGE_DIGITS
    while len({f"{bound:.{digits}g}" for bound in bounds}) < len(bounds):
        digits += 1
    return [
        f"{low:.{max(digits, VALUE_DIGITS)}g}" if low == high else f"{low:.{digits}g} to {high:.{digits}g}"
        for low, high in ranges
    ]
