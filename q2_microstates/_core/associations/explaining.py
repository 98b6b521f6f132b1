"""Which associations another column accounts for, as a study does that recruited heavier people than the others."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from .columns import Finding, examine
from .covariates import has_too_many_categories, knots_for, read_covariate, regressors
from .matrices import ROUNDING, centred, encode, orthonormal, without
from .permuting import FIRST_ROUND, Permuter
from .results import LEVEL
from .samples import Samples
from .traits import Trait, folded, pooled_trait

LEAST_SHARE = 0.2  # of an association's statistic, that must go with the other column
MOST_TRIED = 3  # other columns
# What restates the states would explain any association, and say nothing.
NEAR_COPY = 0.9  # of the response's variance
FROM_SEQUENCES = r"(^|[\W_])(sub_?)?(cst|dmm)s?([\W_]|$)|enterotype|community.?(state|type)|diversity|shannon|simpson"


def find_explanations(
    significant: dict[str, Finding],
    columns: dict[str, pd.Series],
    samples: Samples,
    permuter: Permuter,
    *,
    time_column: str | None,
) -> dict[str, str]:
    """Each significant column that another of `columns` explains, with that one.

    B explains A if it carries a good share of A's association, A is not significant once B is adjusted for, and B is
    still significant once A is. Two columns that cannot be told apart therefore both stand. Time is the exception: it
    comes before any column, and need only be significant by itself.
    """
    candidates = {
        name: covariates
        for name, column in sorted(columns.items())
        if not comes_from_sequences(name) and (covariates := _as_covariates(column, samples))
    }
    if not significant or not candidates:
        return {}
    permuter = replace(permuter, permutations=FIRST_ROUND)

    def holds(name: str, beyond: str | None) -> bool:
        covariates = () if beyond is None else _as_covariates(columns[beyond], samples)
        adjusted = replace(samples, covariates=(*samples.covariates, *covariates))
        return examine(columns[name], adjusted, permuter, in_full=False).p_value <= LEVEL

    shares = _shares_carried(significant, columns, candidates, samples)
    explanations: dict[str, str] = {}
    for name in sorted(significant, key=lambda name: (significant[name].effect_size, name)):
        # Were a column explained by one that it explains in turn, none of them would stand.
        is_free = [name not in _chain(other, explanations) for other in shares.index]
        likeliest = shares.loc[is_free, name].nlargest(MOST_TRIED)
        for other in likeliest.index[likeliest >= LEAST_SHARE]:
            if not holds(name, other) and holds(other, None if other == time_column else name):
                explanations[name] = other
                break
    return explanations


def comes_from_sequences(name: str) -> bool:
    """Whether a column's name says that it holds community types or diversity."""
    return bool(re.search(FROM_SEQUENCES, name, re.IGNORECASE))


def _chain(name: str, explanations: dict[str, str]) -> list[str]:
    """The column, what explains it, what explains that, and so on."""
    return [name, *_chain(explanations[name], explanations)] if name in explanations else [name]


def _as_covariates(column: pd.Series, samples: Samples) -> tuple[Trait, ...]:
    """Blanks are a category of their own, so that an association is not lost with the samples that have them."""
    if column.nunique() < 2:
        return ()
    if not pd.api.types.is_numeric_dtype(column):
        covariate = read_covariate(column.fillna(""), samples.subjects)
        return () if has_too_many_categories(covariate, samples.subjects) else (covariate,)
    filled = read_covariate(column.fillna(column.median()), samples.subjects)
    return (filled, Trait(column.isna().to_numpy(int), ["known", "blank"])) if column.hasnans else (filled,)


def _shares_carried(
    significant: dict[str, Finding],
    columns: dict[str, pd.Series],
    candidates: dict[str, tuple[Trait, ...]],
    samples: Samples,
) -> pd.DataFrame:
    """(candidate, significant column): by what share |x'y|² falls when the candidate is regressed out.

    This only picks what is worth a test. An association within subjects is also looked at around the subjects' means.
    """
    traits = {name: _encoded(columns[name], finding) for name, finding in significant.items()}
    shares = _falls(samples.encoded, traits, candidates, samples, np.zeros_like(samples.subjects))
    if changing := {name: y for name, y in traits.items() if significant[name].p_within <= LEVEL}:
        within = _falls(samples.encoded, changing, candidates, samples, samples.subjects)
        shares = pd.DataFrame(np.fmax(shares, within.reindex_like(shares)))
    return shares


def _falls(
    x: np.ndarray,
    traits: dict[str, np.ndarray],
    candidates: dict[str, tuple[Trait, ...]],
    samples: Samples,
    units: np.ndarray,
) -> pd.DataFrame:
    """As `_shares_carried`, around the means of `units`. Near copies of the response have no row."""

    def changes(covariates: Iterable[Trait]) -> np.ndarray:
        covariates = tuple(covariates)
        return centred(regressors(covariates, len(x), knots_for(samples.subject_count, covariates)), units)

    adjusted_for = orthonormal(changes(samples.covariates))
    x = without(centred(x, units), adjusted_for)
    y = np.hstack(list(traits.values()))
    owners = np.repeat(np.arange(len(traits)), [each.shape[1] for each in traits.values()])
    whole = x.T @ y
    before = np.bincount(owners, np.sum(whole**2, axis=0)) + ROUNDING
    falls = {}
    for name, covariates in candidates.items():
        basis = orthonormal(without(changes(covariates), adjusted_for))
        fitted = basis.T @ x
        if np.sum(fitted**2) < NEAR_COPY * np.sum(x**2):
            left = whole - fitted.T @ (basis.T @ y)
            falls[name] = 1 - np.bincount(owners, np.sum(left**2, axis=0)) / before
    return pd.DataFrame(list(falls.values()), list(falls), list(traits), dtype=float)


def _encoded(column: pd.Series, finding: Finding) -> np.ndarray:
    """As in its test, with zeros, which is the mean, for blanks."""
    trait = pooled_trait(column.dropna())
    if finding.tested and finding.tested.is_folded:
        trait = folded(trait)
    known = encode(trait.values, is_numeric=trait.is_numeric)
    encoded = np.zeros((len(column), known.shape[1]))
    encoded[column.notna().to_numpy()] = known
    return encoded
