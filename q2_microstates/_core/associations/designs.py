"""The two questions of a repeated-measures study: do subjects that differ in a trait differ in their states, and does
a subject's state change when its trait does?

x holds the response and y the trait, as `encode` gives them. Rows are sorted by subject and then by time, and subjects
are numbered from 0.
"""

from typing import NamedTuple

import numpy as np

from .covariates import FEWEST_KNOTS, count_curves, regressors
from .matrices import (
    ROUNDING,
    broken_lines,
    centred,
    encode,
    freedom_within,
    means,
    orthonormal,
    renumbered,
    sums,
    without,
)
from .permuting import CLEARLY_ABOVE, Outcome, Permuter, rotations_within, shuffles, shuffles_within
from .samples import Samples

FEW_SUBJECTS = 7  # with fewer, signs cannot give a p-value under 0.025
STRETCHES = 24  # about how many the subjects are cut into, in all
SHORTEST_STRETCH = 5  # visits
MOST_KNOTS = 40
SAMPLES_PER_KNOT = 10
RARE = 0.25  # of a subject's visits
ALL_TIME = 0.9  # of a trait's variance within subjects
DETERMINED = 0.99  # of a trait's variance, beyond which the covariates leave only the misfit of their curves


class Within(NamedTuple):
    outcome: Outcome
    stretches: int  # 0 where whole subjects were the units
    p_beyond_time: float
    follows_time: bool


class Changes(NamedTuple):
    """States and trait as departures from each unit's mean."""

    x: np.ndarray
    y: np.ndarray
    units: np.ndarray  # each row's, numbered from 0
    inflation: float = 1  # see `_inflation`


def effect_size(x: np.ndarray, y: np.ndarray) -> float:
    """|x'y| / (n √(the fewer of their columns)): Cramér's V (1946), or the correlation ratio of the ranks."""
    return min(1, float(np.linalg.norm(x.T @ y)) / len(x) / min(x.shape[1], y.shape[1]) ** 0.5)


def between_subjects(x: np.ndarray, traits: np.ndarray, samples: Samples, permuter: Permuter) -> Outcome | None:
    """Shuffles the subjects' `traits`, a row each, against their shares of visits in each state.

    None if subjects differ in only one of the two.
    """
    shares = means(x, samples.subjects)
    traits = traits - traits.mean(axis=0)
    if np.abs(shares - shares[0]).max() < ROUNDING or np.abs(traits).max() < ROUNDING:
        return None
    if samples.covariates:
        return _between_like_subjects(shares, traits, samples, permuter)
    return permuter.reorder(_equally_noisy(shares, np.bincount(samples.subjects)), traits, shuffles(len(shares)))


def _between_like_subjects(
    shares: np.ndarray, traits: np.ndarray, samples: Samples, permuter: Permuter
) -> Outcome | None:
    """Regresses the subjects' mean covariates out of both sides, and shuffles what is left within blocks.

    With one categorical covariate, this is the permutation form of Cochran, Mantel and Haenszel's test.
    """
    order, blocks, basis = samples.strata

    def residuals(values: np.ndarray) -> np.ndarray:
        return without(centred(values, blocks), basis)

    x = residuals(shares[order])
    y = residuals(traits[order])
    if np.abs(x).max() < ROUNDING or _is_determined(y, traits):
        return None
    x = residuals(_equally_noisy(x, np.bincount(samples.subjects)[order]))
    return permuter.reorder(x, y, shuffles_within(blocks), inflation=_inflation(blocks, basis))


def within_subjects(
    x: np.ndarray, y: np.ndarray, samples: Samples, permuter: Permuter, *, checks_time: bool
) -> Within | None:
    """Tests whether states and trait change together. None if no subject has changes in both, beyond the covariates'.

    The evidence is the units in which both change. A unit is a subject or, where those are few, a stretch of one.
    """
    subjects = samples.subjects
    times = samples.times
    is_telling = _both_change(x, y, subjects)
    if not is_telling.any():
        return None
    units = subjects
    stretches = 0
    are_few = is_telling.sum() < FEW_SUBJECTS
    if are_few and times is not None:
        cut = cut_into_stretches(subjects, is_telling)
        is_telling_stretch = _both_change(x, y, cut)
        if is_telling_stretch.sum() > is_telling.sum():
            units = cut
            is_telling = is_telling_stretch
            stretches = int(is_telling.sum())
    rows = is_telling[units]
    plain = _changes(x, y, units, rows)

    # A curve through a few subjects would follow their own ups and downs, and tie their residuals together.
    knots = FEWEST_KNOTS if are_few else np.clip(rows.sum() // SAMPLES_PER_KNOT, FEWEST_KNOTS, MOST_KNOTS)
    covariates = samples.take(rows).covariates
    nuisance = regressors(covariates, rows.sum(), max(FEWEST_KNOTS, knots // count_curves(covariates)))
    changes = _regress_out(plain, nuisance) if covariates else plain
    if np.abs(changes.x).max() < ROUNDING or _is_determined(changes.y, plain.y):
        return None
    outcome = _change_together(changes, permuter, is_ordered=times is not None)
    if times is None or not checks_time:
        return Within(outcome=outcome, stretches=stretches, p_beyond_time=np.nan, follows_time=False)

    residuals = _regress_out(plain, np.hstack([nuisance, broken_lines(times[rows], knots)]))
    # Within a stretch, the year is only the turn from December to January. That it follows time shows over the whole.
    is_slow = stretches > 0 and _keeps_pace_with_time(y, subjects, times)
    if is_slow or np.sum(residuals.y**2) < (1 - ALL_TIME) * np.sum(changes.y**2):
        return Within(outcome=outcome, stretches=stretches, p_beyond_time=np.nan, follows_time=True)
    time_explains_states = np.abs(residuals.x).max() < ROUNDING
    p_beyond_time = 1 if time_explains_states else _change_together(residuals, permuter, is_ordered=True).p
    return Within(outcome=outcome, stretches=stretches, p_beyond_time=p_beyond_time, follows_time=False)


def _changes(x: np.ndarray, y: np.ndarray, units: np.ndarray, rows: np.ndarray) -> Changes:
    units = renumbered(units[rows])
    return Changes(centred(x[rows], units), centred(y[rows], units), units)


def _regress_out(changes: Changes, nuisance: np.ndarray) -> Changes:
    """What is left of both sides after a least-squares fit on `nuisance` that all units share."""
    basis = orthonormal(centred(nuisance, changes.units))
    x, y = without(changes.x, basis), without(changes.y, basis)
    return Changes(x, y, changes.units, _inflation(changes.units, basis))


def _inflation(units: np.ndarray, basis: np.ndarray) -> float:
    """By how much |x'y|² exceeds its rearranged values by chance, since x and y both avoid `basis`."""
    freedom = freedom_within(units)
    return freedom / max(1, freedom - basis.shape[1])


def _is_determined(residuals: np.ndarray, trait: np.ndarray) -> bool:
    return bool(np.sum(residuals**2) < (1 - DETERMINED) * np.sum(trait**2))


def _keeps_pace_with_time(y: np.ndarray, subjects: np.ndarray, times: np.ndarray) -> bool:
    """Whether the order of the times explains nearly all of a trait's changes within subjects."""
    y = centred(y, subjects)
    order = centred(encode(times, is_numeric=True), subjects)
    return bool(np.sum((order.T @ y) ** 2) > ALL_TIME * np.sum(order**2) * np.sum(y**2))


def _change_together(changes: Changes, permuter: Permuter, *, is_ordered: bool) -> Outcome:
    """The larger p-value of two tests, and so a valid one if either's assumption holds.

    Rotating is exact for a trait that looks alike at all times, but is fooled by one that wanders. Flipping signs is
    exact for any trait that is as likely to fall as to rise, but is fooled by rare events. Flipping costs far less,
    so a p-value that it shows to be plainly large is not raised further.
    """
    x, y, units, inflation = changes
    covariances = np.hstack([sums(x * column[:, None], units) for column in y.T])  # a row per unit
    flipped = permuter.flip(covariances, inflation=inflation)
    if flipped.p > CLEARLY_ABOVE:
        return flipped
    if is_ordered:
        moved = permuter.reorder(x, y, rotations_within(units), inflation=inflation)
    else:
        moved = permuter.reorder(x, y, shuffles_within(units), inflation=inflation * _episode_length(changes))
    return Outcome(max(moved.p, flipped.p), max(moved.smallest, flipped.smallest))


def _episode_length(changes: Changes) -> float:
    """By how much shuffling may understate chance, if the few visits that carry a rare trait are one episode.

    (Σ y²)² / Σ y⁴ counts a unit's visits that carry the trait. Units weigh as they do in the variance of x'y.
    """
    x, y, units, _ = changes
    squares = np.sum(y**2, axis=1)
    of_x, of_y, of_squares = sums(np.column_stack([np.sum(x**2, axis=1), squares, squares**2]), units).T
    visits = np.bincount(units)
    carriers = np.maximum(1, of_y**2 / (of_squares + ROUNDING))
    lengths = np.where(carriers < RARE * visits, carriers, 1)
    return float(np.average(lengths, weights=of_x * of_y / visits + ROUNDING))


def _equally_noisy(shares: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Shares from few visits scatter more. Unscaled, that alone would tie them to a trait that goes with few visits.

    So the scatter is fitted as floor + slope / visits, and each subject's row is divided by the root of its fit.
    """
    scatter = np.sum((shares - shares.mean(axis=0)) ** 2, axis=1)
    weights = np.ones(len(shares))
    if visits.min() < visits.max():
        slope, floor = np.polyfit(1 / visits, scatter, 1)
        if slope > 0:
            weights = (max(floor, 0) + slope / visits) ** -0.5
    scaled = (shares - np.average(shares, axis=0, weights=weights**2)) * weights[:, None]
    return scaled - scaled.mean(axis=0)


def cut_into_stretches(subjects: np.ndarray, is_telling: np.ndarray) -> np.ndarray:
    """Cuts each subject's visits into consecutive runs of about equal length, and gives each row's run."""
    sizes = np.bincount(subjects)
    length = max(SHORTEST_STRETCH, sizes[is_telling].sum() // STRETCHES)
    pieces = np.maximum(1, sizes // length)
    first_row = sizes.cumsum() - sizes
    first_piece = pieces.cumsum() - pieces
    visit = np.arange(len(subjects)) - first_row[subjects]
    return first_piece[subjects] + visit * pieces[subjects] // sizes[subjects]


def _both_change(x: np.ndarray, y: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each unit."""
    return _varies(x, units) & _varies(y, units)


def _varies(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    return sums(np.abs(centred(values, units)), units).sum(axis=1) > ROUNDING
