"""Transition probabilities, with intervals from a bootstrap of subjects."""

import numpy as np
import pandas as pd
from scipy import sparse

from .chunks import chunk_sizes
from .intervals import Z, effective_subjects, student, wilson
from .results import TRANSITION_COLUMNS, Tracking
from .visits import Visits

TRUSTED_FREEDOM = 0.5  # under this, the subjects' agreement is chance, and says nothing of their variance


def subject_counts(visits: Visits) -> sparse.csr_array:
    """(subject, from × to): each subject's steps."""
    k = len(visits.states)
    ends = visits.ends
    pairs = visits.state[ends - 1] * k + visits.state[ends]
    return sparse.csr_array((np.ones(len(ends)), (visits.subject[ends], pairs)), shape=(len(visits.groups), k * k))


def estimate(counts: sparse.csr_array, states: list[str], tracking: Tracking) -> pd.DataFrame:
    """A row per ordered pair of states. A state that no step starts from has blank probabilities.

    `counts` is (subject, from × to). A probability is the pair's share of the steps from its state, pooled over
    subjects: the maximum likelihood estimate for a Markov chain (Anderson and Goodman 1957). Its 95% interval is
    Wilson's, on an effective number of steps that allows for the differences between subjects.
    """
    k = len(states)
    if not k:
        return pd.DataFrame(columns=list(TRANSITION_COLUMNS)).astype(TRANSITION_COLUMNS)
    counts = counts[counts.sum(axis=1) > 0]
    total = counts.sum(axis=0).reshape(k, k)
    starts = counts @ np.repeat(np.eye(k), k, axis=0)  # (subject, from)
    steps = total.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        probability = total / steps
        subjects = effective_subjects(starts)[:, None]
        variance = _bootstrap_variance(counts, probability, tracking)
        design_effect = _design_effect(probability, variance, steps)
        low, high = wilson(probability, _effective_steps(steps, design_effect, subjects, tracking.resamples))
    table = {
        "from_state": np.repeat(states, k),
        "to_state": np.tile(states, k),
        "count": total.ravel(),
        "probability": probability.ravel(),
        "ci_low": low.ravel(),
        "ci_high": high.ravel(),
        "subjects": np.repeat((starts > 0).sum(axis=0), k),
    }
    return pd.DataFrame(table).astype(TRANSITION_COLUMNS)


def _bootstrap_variance(counts: sparse.csr_array, probability: np.ndarray, tracking: Tracking) -> np.ndarray:
    """(from, to): the mean squared error of each probability, over the resamples of subjects that have its row."""
    subjects = counts.shape[0]
    if not subjects:
        return np.full_like(probability, np.nan)
    rng = np.random.default_rng(tracking.random_seed)
    squares = np.zeros_like(probability)
    seen = np.zeros_like(probability)
    for repeats in chunk_sizes(tracking.resamples, max(counts.shape)):
        drawn = rng.integers(subjects, size=(repeats, subjects))
        totals = (_times_drawn(drawn) @ counts).reshape(repeats, *probability.shape)
        errors = totals / totals.sum(axis=2, keepdims=True) - probability
        squares += np.nansum(errors**2, axis=0)
        seen += np.isfinite(errors).sum(axis=0)
    return squares / seen


def _times_drawn(drawn: np.ndarray) -> np.ndarray:
    """(resample, subject): how often each resample holds each subject."""
    resamples, subjects = drawn.shape
    cells = drawn + subjects * np.arange(resamples)[:, None]
    return np.bincount(cells.ravel(), minlength=drawn.size).reshape(drawn.shape)


def _design_effect(probability: np.ndarray, variance: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """(from, to): the variance over that of independent steps, p (1 − p) / steps."""
    binomial = probability * (1 - probability) / steps
    # A probability of 0 or 1 never varies, so it takes its row's design effect.
    of_row = np.fmax(1, variance.sum(axis=1, keepdims=True) / binomial.sum(axis=1, keepdims=True))
    return np.where(binomial > 0, variance / binomial, of_row)


def _effective_steps(steps: np.ndarray, design_effect: np.ndarray, subjects: np.ndarray, resamples: int) -> np.ndarray:
    """(from, to): how many independent steps would be as informative, after Korn and Graubard (1998).

    That is steps / (design effect × (t / z)²), where t has the degrees of freedom of the variance. The bootstrap's own
    percentiles are far too narrow for few subjects, and have no width for a step never seen.
    """
    freedom = 1 / (1 / (subjects - 1) + 1 / resamples)
    penalty = (student(freedom) / Z) ** 2
    design_effect = np.where(freedom < TRUSTED_FREEDOM, np.fmax(1, design_effect), design_effect)
    effective = steps / np.fmax(1, design_effect * penalty)
    # However alike a subject's steps are, they are worth one.
    return np.where(subjects > 1, np.fmax(subjects - 1, effective), 0)
