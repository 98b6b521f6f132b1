"""Weighted logistic and linear regression, with standard errors that allow for subjects."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtr, stdtrit

from .matrices import freedom_within, sums
from .results import LEVEL

MOST_STEPS = 200
LONGEST_STEP = 3  # in any sample's log odds
TINY = 1e-100  # stands in for a zero that divides
CONVERGED = 1e-5
MOST_SHRINKAGE = 0.75  # of a unit's squared residual by the fit, that is made good


class Fit(NamedTuple):
    coefficients: np.ndarray
    information: np.ndarray  # each sample's weight in X'WX
    residuals: np.ndarray  # each sample's term in the score
    dispersion: float | None  # None where the model fixes it at 1


class Uncertainty(NamedTuple):
    errors: np.ndarray
    degrees_of_freedom: np.ndarray | float


class Inference(NamedTuple):
    estimates: np.ndarray
    margins: np.ndarray  # of the 95% intervals
    p_values: np.ndarray


def fit_logistic(design: np.ndarray, is_member: np.ndarray, weights: np.ndarray) -> Fit:
    """Firth's (1993) logistic regression, whose estimates are finite in any table. `design` has full rank.

    It solves X'(w (y − p) + h (1/2 − p)) = 0, where h is the diagonal of the hat matrix (Heinze and Schemper 2002).
    For a 2 × 2 table, that adds 1/2 to each cell, in the odds ratio and in its variance.
    """
    overall = logit((is_member.sum() + 0.5) / (len(design) + 1))
    coefficients = _inverse(design, weights) @ (design.T @ weights) * overall
    log_odds = design @ coefficients
    for _ in range(MOST_STEPS):
        chances = expit(log_odds)
        variances = chances * (1 - chances)
        information = weights * variances
        leverages = information * np.einsum("ij,ij->i", design @ _inverse(design, information), design)
        residuals = weights * (is_member - chances) + leverages * (0.5 - chances)
        information += leverages * variances
        step = _inverse(design, information) @ (design.T @ residuals)
        change = design @ step
        length = np.abs(change).max()
        if length < CONVERGED:
            break
        damping = min(1, LONGEST_STEP / length)
        coefficients += damping * step
        log_odds += damping * change
    return Fit(coefficients, information, residuals, dispersion=None)


def fit_linear(design: np.ndarray, values: np.ndarray, weights: np.ndarray) -> Fit:
    """Weighted least squares, (X'WX)⁻¹ X'W y. `design` is (sample, coefficient), and has full rank."""
    coefficients = _inverse(design, weights) @ (design.T @ (weights * values))
    residuals = values - design @ coefficients
    dispersion = np.sum(residuals**2) / _spare_rows(design)
    return Fit(coefficients, weights, weights * residuals, dispersion)


def infer(design: np.ndarray, fit: Fit, contrasts: np.ndarray, units: np.ndarray) -> Inference:
    """Each column of `contrasts` times the coefficients, with Wald's interval and p-value.

    The wider of two counts: the model's, which trusts the weights, and the sandwich's, which fails in sparse tables.
    A logistic model of independent samples needs only its own.
    """
    estimates = fit.coefficients @ contrasts
    inverse = _inverse(design, fit.information)
    variances = np.einsum("ij,ij->j", contrasts, inverse @ contrasts)
    if fit.dispersion is None:
        choices = [Uncertainty(np.sqrt(variances), np.inf)]
    else:
        choices = [Uncertainty(np.sqrt(fit.dispersion * variances), _spare_rows(design))]
    if fit.dispersion is not None or freedom_within(units):
        choices.append(_sandwich(design, fit, inverse, contrasts, units))
    margins = [errors * stdtrit(degrees, 1 - LEVEL / 2) for errors, degrees in choices]
    p_values = [2 * stdtr(degrees, -np.abs(estimates) / np.maximum(errors, TINY)) for errors, degrees in choices]
    return Inference(estimates, np.max(margins, axis=0), np.max(p_values, axis=0))


def _sandwich(
    design: np.ndarray, fit: Fit, inverse: np.ndarray, contrasts: np.ndarray, units: np.ndarray
) -> Uncertainty:
    """Liang and Zeger's (1986), with each unit's term raised by as much as fitting shrinks it under the model.

    The degrees of freedom are Satterthwaite's, so they are few where few units carry a contrast.
    """
    variances = []
    degrees = []
    for influence in (design @ (inverse @ contrasts)).T:
        expected = sums(influence**2 * fit.information, units)
        pull = sums(design * (influence * fit.information)[:, None], units)
        shrinkage = np.einsum("ij,ij->i", pull @ inverse, pull)
        kept = np.maximum(1 - MOST_SHRINKAGE, 1 - shrinkage / np.maximum(expected, TINY))
        variances.append(np.sum(sums(influence * fit.residuals, units) ** 2 / kept))
        degrees.append(expected.sum() * (expected - shrinkage).sum() / np.sum(expected**2))
    return Uncertainty(np.sqrt(variances), np.maximum(1, degrees))


def _spare_rows(design: np.ndarray) -> int:
    return max(1, len(design) - design.shape[1])


def _inverse(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.linalg.inv((design.T * weights) @ design)
