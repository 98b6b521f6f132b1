"""Transition probabilities, with intervals from a bootstrap of subjects."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse, special

from .results import TRANSITION_COLUMNS, Tracking
from .visits import Visits

Z = special.ndtri(0.975)
BATCH_CELLS = 2_000_000


def subject_counts(visits: Visits) -> sparse.csr_array:
    """(subject, from × to): each subject's steps."""
    k, ends = len(visits.states), visits.ends
    cells = visits.subject[ends], visits.state[ends - 1] * k + visits.state[ends]
    return sparse.csr_array((np.ones(len(ends)), cells), shape=(len(visits.groups), k * k))


def batches(repeats: int, width: int) -> Iterator[int]:
    """Splits the repeats, so that memory does not grow with repeats × subjects."""
    size = max(1, BATCH_CELLS // width)
    return (min(size, repeats - done) for done in range(0, repeats, size))


def estimate(counts: sparse.csr_array, states: list[str], tracking: Tracking) -> pd.DataFrame:
    """A row per ordered pair of states. A state that no step starts from has blank probabilities."""
    k = len(states)
    if not k:
        return pd.DataFrame(columns=list(TRANSITION_COLUMNS)).astype(TRANSITION_COLUMNS)
    counts = counts[counts.sum(axis=1) > 0]
    total = counts.sum(axis=0).reshape(k, k)
    starts = counts @ np.repeat(np.eye(k), k, axis=0)  # (subject, from)
    steps = total.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        probability = total / steps
        # Kish's count: a subject that gives nearly all of a row's steps leaves nearly one subject.
        subjects = steps**2 / (starts**2).sum(axis=0)[:, None]
        variance = _bootstrap_variance(counts, probability, tracking)
        low, high = _wilson(probability, _effective_steps(probability, variance, steps, subjects, tracking.resamples))
    columns = (
        np.repeat(states, k),
        np.tile(states, k),
        total,
        probability,
        low,
        high,
        np.repeat((starts > 0).sum(axis=0), k),
    )
    return pd.DataFrame(dict(zip(TRANSITION_COLUMNS, map(np.ravel, columns), strict=True))).astype(TRANSITION_COLUMNS)


def _bootstrap_variance(counts: sparse.csr_array, probability: np.ndarray, tracking: Tracking) -> np.ndarray:
    rng, size = np.random.default_rng(tracking.random_seed), counts.shape[0]
    squares, seen = np.zeros_like(probability), np.zeros_like(probability)
    for repeats in batches(tracking.resamples, max(counts.shape)) if size else ():
        drawn = rng.integers(size, size=(repeats, size)) + size * np.arange(repeats)[:, None]
        weights = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        totals = (weights @ counts).reshape(repeats, *probability.shape)
        errors = totals / totals.sum(axis=2, keepdims=True) - probability
        squares += np.nansum(errors**2, axis=0)
        seen += np.isfinite(errors).sum(axis=0)
    return squares / seen


def _effective_steps(
    probability: np.ndarray, variance: np.ndarray, steps: np.ndarray, subjects: np.ndarray, resamples: int
) -> np.ndarray:
    """How many independent steps would be as informative, after Korn and Graubard (1998).

    The bootstrap's own percentiles are far too narrow for few subjects, and have no width for a step never seen.
    """
    binomial = probability * (1 - probability) / steps
    # A probability of 0 or 1 never varies, so it takes its row's design effect.
    of_row = np.fmax(1, variance.sum(axis=1, keepdims=True) / binomial.sum(axis=1, keepdims=True))
    design_effect = np.where(binomial > 0, variance / binomial, of_row)
    freedom = 1 / (1 / (subjects - 1) + 1 / resamples)
    penalty = (special.stdtrit(np.fmax(freedom, 0.1), 0.975) / Z) ** 2
    # Under half a degree of freedom, the subjects' agreement is chance, and says nothing of their variance.
    design_effect = np.where(freedom < 0.5, np.fmax(1, design_effect), design_effect)
    # However alike a subject's steps are, they are worth one.
    return np.where(subjects > 1, np.fmax(subjects - 1, steps / np.fmax(1, design_effect * penalty)), 0)


def _wilson(share: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A size of 0 gives 0 to 1."""
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    reach = Z * np.sqrt(size * share * (1 - share) + Z**2 / 4) / (size + Z**2)
    return np.clip((centre - reach).round(12), 0, share), np.clip((centre + reach).round(12), share, 1)
