"""Which state goes with what: an odds ratio for each state, or a difference in each column of a numeric response."""

from typing import Any, NamedTuple

import numpy as np

from .columns import Tested
from .designs import FEW_SUBJECTS, cut_into_stretches
from .matrices import ROUNDING, centred, freedom_within, indicators, orthonormal, without
from .regression import fit_linear, fit_logistic, infer
from .traits import Trait, in_thirds

BASELINES = ("control", "healthy", "placebo", "baseline", "before", "no", "none", "never", "false", "negative", "0")
SMALLEST_PLAIN_STEP = 0.01  # of a number whose effect is given for each 1
SPREAD_PER_STEP = 1.5  # at least
LARGEST_LOG = 700  # whose exponential is finite
ESTIMABLE = 1 - 1e-6


class Terms(NamedTuple):
    """The columns of a trait whose effects are wanted."""

    columns: np.ndarray
    categories: list[str]
    reference: str = ""
    unit: float = np.nan  # of a number, that its effect is given for
    scale: float = 1  # from an effect of the column to that of the unit


def estimate_effects(tested: Tested) -> list[dict[str, Any]]:
    """A row for each state and each category but the reference, unless the covariates determine that category.

    Each state is set against all others by logistic regression on the trait and the covariates, and each column of a
    numeric response by linear regression. The effects are averages over the population. A subject's m visits weigh
    1 / (1 + (m − 1) r) each, where r is the product of the intraclass correlations of response and trait (Scott and
    Holt 1982), so that Firth's penalty meets the evidence at its true size.
    """
    trait, samples, is_folded, by_stretches = tested
    units = samples.subjects
    nuisance = samples.nuisance
    if by_stretches and samples.subject_count < FEW_SUBJECTS:
        units = cut_into_stretches(units, np.ones(samples.subject_count, bool))
        nuisance = orthonormal(np.hstack([nuisance, indicators(units)]))

    terms = _terms(trait, is_folded=is_folded)
    residual_terms = without(terms.columns, nuisance)
    basis = orthonormal(residual_terms)
    design = np.hstack([basis, nuisance])
    coordinates = basis.T @ residual_terms
    to_terms = np.linalg.pinv(coordinates)
    is_estimable = np.diag(to_terms @ coordinates) > ESTIMABLE
    if not is_estimable.any():
        return []
    contrasts = np.pad(to_terms[is_estimable].T, ((0, nuisance.shape[1]), (0, 0)))
    categories = np.array(terms.categories, object)[is_estimable]

    trait_correlation = _intraclass_correlation(basis, units)
    visits = np.bincount(units)[units]
    fit_model = fit_logistic if samples.has_states else fit_linear
    rows = []
    for name, values in samples.columns().items():
        correlation = trait_correlation * _intraclass_correlation(without(values[:, None], design), units)
        fit = fit_model(design, values, 1 / (1 + (visits - 1) * correlation))
        estimates, margins, p_values = infer(design, fit, contrasts, units)
        bounds = terms.scale * np.array([estimates, estimates - margins, estimates + margins])
        if samples.has_states:
            bounds = np.exp(bounds.clip(-LARGEST_LOG, LARGEST_LOG))
        shared = {"state": name, "reference": terms.reference, "unit": terms.unit}
        for category, (estimate, low, high), p_value in zip(categories, bounds.T, p_values, strict=True):
            interval = {"estimate": estimate, "ci_low": low, "ci_high": high, "p_value": p_value}
            rows.append(shared | {"category": category} | interval)
    return rows


def round_step(values: np.ndarray) -> float:
    """A power of ten that is a telling difference in these numbers, such as 10 for the ages of adults."""
    low, high = np.percentile(values, [5, 95])
    return float(10 ** np.floor(np.log10((high - low or np.ptp(values)) / SPREAD_PER_STEP)))


def _terms(trait: Trait, *, is_folded: bool) -> Terms:
    if is_folded:
        return _against(in_thirds(trait), reference=1)
    if trait.categories is None:
        step = round_step(trait.values)
        unit = 1 if step >= SMALLEST_PLAIN_STEP else step
        spread = trait.values.std()
        standardised = (trait.values - trait.values.mean()) / spread
        return Terms(standardised[:, None], [""], unit=unit, scale=unit / spread)
    baselines = [place for place, category in enumerate(trait.categories) if category.lower() in BASELINES]
    return _against(trait, reference=baselines[0] if baselines else int(np.bincount(trait.values).argmax()))


def _against(trait: Trait, *, reference: int) -> Terms:
    others = list(trait.categories or ())
    name = others.pop(reference)
    return Terms(np.delete(indicators(trait.values), reference, axis=1), others, name)


def _intraclass_correlation(residuals: np.ndarray, units: np.ndarray) -> float:
    """From 0 to 1: one less the variance within units over the whole variance. It is 1 if nothing tells."""
    spare = freedom_within(units)
    whole = np.sum(residuals**2) / len(units)
    if not spare or whole < ROUNDING**2:
        return 1
    return max(0, 1 - np.sum(centred(residuals, units) ** 2) / spare / whole)
