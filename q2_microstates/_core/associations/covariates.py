"""What a test is adjusted for: curves and categories to regress on, and blocks of subjects that are alike in them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .matrices import broken_lines, centred, indicators, is_fixed, means, orthonormal, renumbered
from .traits import Trait, read_trait

MOST_CATEGORIES = 100
MOST_CODES = 10  # numbers with so few values, each frequent, may well be codes, as of studies
UNITS_PER_CODE = 5
FEWEST_KNOTS = 2  # a straight line
MOST_KNOTS = 8
SUBJECTS_PER_KNOT = 15
SMALLEST_BLOCK = 4  # subjects on average, or a further covariate is left to the regression


class Strata(NamedTuple):
    order: np.ndarray  # of the subjects, block by block
    blocks: np.ndarray  # of the subjects in that order
    basis: np.ndarray  # of their mean covariates, around each block's


def read_covariate(column: pd.Series, subjects: np.ndarray) -> Trait:
    """A column without blanks."""
    trait, _ = read_trait(column)
    distinct = np.unique(trait.values)
    if trait.is_numeric and len(distinct) <= min(MOST_CODES, max(2, _units(trait, subjects) / UNITS_PER_CODE)):
        return Trait(renumbered(trait.values), [f"{value:g}" for value in distinct])
    return trait


def has_too_many_categories(covariate: Trait, subjects: np.ndarray) -> bool:
    return len(covariate.categories or ()) > min(MOST_CATEGORIES, max(2, _units(covariate, subjects) / 2))


def _units(covariate: Trait, subjects: np.ndarray) -> int:
    """The subjects if it is fixed in each, and else the samples."""
    return len(np.unique(subjects)) if is_fixed(covariate.values, subjects) else len(subjects)


def check_covariate(name: str, covariate: Trait, subjects: np.ndarray) -> None:
    if has_too_many_categories(covariate, subjects):
        categories = covariate.categories or []
        raise ValueError(
            f"`adjust_for` has {name!r}, whose {len(categories):,} categories, such as {categories[-1]!r}, are too "
            "many for this study. If it holds numbers or dates, write all as plain numbers. If it says who belongs "
            "together, give it as `subject_column`. Otherwise merge its categories."
        )


def regressors(covariates: Sequence[Trait], size: int, knots: int) -> np.ndarray:
    """(size, column): a constant, each category's indicator, and a broken line for each number."""
    parts = [
        broken_lines(covariate.values, knots) if covariate.is_numeric else indicators(covariate.values)
        for covariate in covariates
    ]
    return np.hstack([np.ones((size, 1)), *parts])


def knots_for(subjects: int, covariates: Sequence[Trait]) -> int:
    """How many knots each numeric covariate can afford."""
    return int(np.clip(subjects // (SUBJECTS_PER_KNOT * count_curves(covariates)), FEWEST_KNOTS, MOST_KNOTS))


def count_curves(covariates: Sequence[Trait]) -> int:
    """How many numeric covariates share the knots, and at least 1."""
    return max(1, sum(covariate.is_numeric for covariate in covariates))


def stratify(covariates: Sequence[Trait], subjects: np.ndarray) -> Strata:
    blocks = _blocks_of_subjects(covariates, subjects)
    order = np.argsort(blocks, kind="stable")
    levels = means(regressors(covariates, len(subjects), knots_for(len(blocks), covariates)), subjects)
    return Strata(order, blocks[order], orthonormal(centred(levels[order], blocks[order])))


def _blocks_of_subjects(covariates: Sequence[Trait], subjects: np.ndarray) -> np.ndarray:
    """Each subject's block, from 0: its combination of fixed categories, cut at quantiles of the other covariates.

    The scatter of states and traits differs between studies or ages, as their means do. Regression evens out only the
    means, so subjects change places only with those who are like them.
    """
    size = subjects[-1] + 1
    blocks = np.zeros(size, int)
    numbers = []
    for covariate in sorted(covariates, key=lambda covariate: -len(covariate.categories or ())):
        level = means(covariate.values[:, None], subjects)[:, 0]
        if covariate.categories is None or not is_fixed(covariate.values, subjects):
            numbers.append(level)
            continue
        crossed = renumbered(blocks * len(covariate.categories) + level)
        if not blocks.any() or size >= SMALLEST_BLOCK * (crossed.max() + 1):
            blocks = crossed

    smallest = max(SMALLEST_BLOCK, np.sqrt(size))
    for done, level in enumerate(numbers):
        block_size = np.bincount(blocks)[blocks]
        pieces = np.maximum(1, np.floor((block_size / smallest) ** (1 / (len(numbers) - done))))
        quantile = (pd.Series(level).groupby(blocks).rank().to_numpy() - 0.5) / block_size
        blocks = renumbered(blocks * size + np.floor(quantile * pieces))
    return blocks
