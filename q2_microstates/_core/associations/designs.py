"""The two questions of a repeated-measures study: do subjects that differ in a trait differ in their states, and does
a subject's state change when its trait does?

x holds the states and y the trait, as `encode` gives them. Rows are sorted by subject and then by time, and subjects
are numbered from 0.
"""

from typing import NamedTuple

import numpy as np

from .permuting import Outcome, Permuter, rotations_within, shuffles, shuffles_within

FEW_SUBJECTS = 7  # with fewer, signs cannot give a p-value under 0.025
STRETCHES, SHORTEST_STRETCH = 24, 5
MOST_KNOTS, SAMPLES_PER_KNOT = 40, 10
ALL_TIME = 0.9  # of a trait's variance within subjects
ROUNDING = 1e-9


class Within(NamedTuple):
    outcome: Outcome
    stretches: int  # 0 where whole subjects were the units
    p_beyond_time: float
    follows_time: bool


def encode(values: np.ndarray, is_numeric: bool) -> np.ndarray:
    """Centred columns, for which |x'y|² / n is Pearson's chi-square, or n / (n - 1) times Kruskal and Wallis's H."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if is_numeric:
        ranks = (counts.cumsum() - counts / 2 - len(values) / 2)[codes]
        return (ranks / ranks.std())[:, None]
    # Indicators over the roots of their shares, turned so that the constant direction drops out.
    roots = np.sqrt(counts / len(values))
    return (np.linalg.qr(roots[:, None], "complete")[0][:, 1:] / roots[:, None])[codes]


def effect_size(x: np.ndarray, y: np.ndarray) -> float:
    """Cramér's V, or the correlation ratio of the ranks."""
    return min(1, float(np.linalg.norm(x.T @ y)) / len(x) / min(x.shape[1], y.shape[1]) ** 0.5)


def means(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    return _sums(values, units) / np.bincount(units)[:, None]


def between_subjects(x: np.ndarray, traits: np.ndarray, subjects: np.ndarray, permuter: Permuter) -> Outcome | None:
    """Shuffles the subjects' `traits`, a row each, against their shares of visits in each state."""
    shares, traits = means(x, subjects), traits - traits.mean(axis=0)
    if np.abs(shares - shares[0]).max() < ROUNDING or np.abs(traits).max() < ROUNDING:
        return None
    return permuter.reorder(_equally_noisy(shares, np.bincount(subjects)), traits, shuffles(len(shares)))


def within_subjects(
    x: np.ndarray, y: np.ndarray, subjects: np.ndarray, times: np.ndarray | None, permuter: Permuter
) -> Within | None:
    """The evidence is the units in which both state and trait change. A unit is a subject, or a stretch of one."""
    units, is_telling, stretches = subjects, _both_change(x, y, subjects), 0
    if not is_telling.any():
        return None
    are_few = is_telling.sum() < FEW_SUBJECTS
    if are_few and times is not None:
        cut = _stretches(subjects, is_telling)
        if (is_telling_cut := _both_change(x, y, cut)).sum() > is_telling.sum():
            units, is_telling, stretches = cut, is_telling_cut, int(is_telling_cut.sum())
    # Within a stretch, the year is only the turn from December to January. That it follows time shows over the whole.
    is_slow = bool(stretches) and times is not None and _keeps_pace_with_time(y, subjects, times)
    rows = is_telling[units]
    units = np.unique(units[rows], return_inverse=True)[1]
    x, y = _centred(x[rows], units), _centred(y[rows], units)
    outcome = _change_together(x, y, units, times is not None, permuter)
    if times is None:
        return Within(outcome, 0, np.nan, False)

    # A curve through a few subjects would follow their own ups and downs, and tie their residuals together.
    knots = 2 if are_few else np.clip(len(x) // SAMPLES_PER_KNOT, 2, MOST_KNOTS)
    trend = _centred(_broken_lines(times[rows], knots), units)
    fit = np.linalg.pinv(trend.T @ trend, ROUNDING) @ trend.T
    x_left, y_left = x - trend @ (fit @ x), y - trend @ (fit @ y)
    if is_slow or np.sum(y_left**2) < (1 - ALL_TIME) * np.sum(y**2):
        return Within(outcome, stretches, np.nan, True)
    is_explained = np.abs(x_left).max() < ROUNDING
    p_beyond_time = 1 if is_explained else _change_together(x_left, y_left, units, True, permuter).p
    return Within(outcome, stretches, p_beyond_time, False)


def _keeps_pace_with_time(y: np.ndarray, subjects: np.ndarray, times: np.ndarray) -> bool:
    """Whether the order of the times explains nearly all of a trait's changes within subjects."""
    y, order = _centred(y, subjects), _centred(encode(times, True), subjects)
    return bool(np.sum((order.T @ y) ** 2) > ALL_TIME * np.sum(order**2) * np.sum(y**2))


def _change_together(x: np.ndarray, y: np.ndarray, units: np.ndarray, is_ordered: bool, permuter: Permuter) -> Outcome:
    """The larger p-value of two tests, and so a valid one if either's assumption holds.

    Rotating is exact for a trait that looks alike at all times, but is fooled by one that wanders. Flipping signs is
    exact for any trait that is as likely to fall as to rise, but is fooled by rare events.
    """
    moved = permuter.reorder(x, y, (rotations_within if is_ordered else shuffles_within)(units))
    flipped = permuter.flip(np.hstack([_sums(x * column[:, None], units) for column in y.T]))
    return Outcome(max(moved.p, flipped.p), max(moved.smallest, flipped.smallest))


def _equally_noisy(shares: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Shares from few visits scatter more. Unscaled, that alone would tie them to a trait that goes with few visits."""
    scatter = np.sum((shares - shares.mean(axis=0)) ** 2, axis=1)
    weights = np.ones(len(shares))
    if visits.min() < visits.max():
        slope, floor = np.polyfit(1 / visits, scatter, 1)
        if slope > 0:
            weights = (max(floor, 0) + slope / visits) ** -0.5
    scaled = (shares - np.average(shares, axis=0, weights=weights**2)) * weights[:, None]
    return scaled - scaled.mean(axis=0)


def _stretches(subjects: np.ndarray, is_telling: np.ndarray) -> np.ndarray:
    """Cuts each subject's visits into consecutive runs of about equal length."""
    sizes = np.bincount(subjects)
    pieces = np.maximum(1, sizes // max(SHORTEST_STRETCH, sizes[is_telling].sum() // STRETCHES))
    visit = np.arange(len(subjects)) - (sizes.cumsum() - sizes)[subjects]
    return (pieces.cumsum() - pieces)[subjects] + visit * pieces[subjects] // sizes[subjects]


def _broken_lines(times: np.ndarray, most: int) -> np.ndarray:
    """A basis for curves in time, with a knot at every time, or else at `most` quantiles."""
    knots = np.unique(times)
    if len(knots) > most:
        knots = np.unique(np.quantile(times, np.linspace(0, 1, most)))
    return np.column_stack([np.interp(times, knots, peak) for peak in np.eye(len(knots))])


def _both_change(x: np.ndarray, y: np.ndarray, units: np.ndarray) -> np.ndarray:
    changes = [_sums(np.abs(_centred(side, units)), units).sum(axis=1) > ROUNDING for side in (x, y)]
    return changes[0] & changes[1]


def _centred(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    return values - means(values, units)[units]


def _sums(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, np.flatnonzero(np.diff(units, prepend=-1)))
