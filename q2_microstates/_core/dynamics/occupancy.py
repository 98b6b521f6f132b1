"""Which states subjects are in, overall and over time."""

import numpy as np
import pandas as pd

from .visits import UNKNOWN, Visits

MOST_PERIODS = 30
ROUND_WIDTHS = (1, 2, 5, 10)
ROUND_DAYS = (1, 2, 7, 14, 28, 91, 182, 365)


def subject_shares(visits: Visits) -> np.ndarray:
    """(subject, state): the share of the subject's visits. All 0 for a subject that never has a state."""
    counts, is_known = np.zeros((len(visits.groups), len(visits.states))), visits.state != UNKNOWN
    np.add.at(counts, (visits.subject[is_known], visits.state[is_known]), 1)
    return counts / np.maximum(1, counts.sum(axis=1, keepdims=True))


def periods(times: np.ndarray, is_days: bool) -> tuple[np.ndarray, float]:
    """Each visit's period, by its start, and the periods' width. A width of 0 means that each time is its own."""
    distinct = np.unique(times)
    if len(distinct) <= MOST_PERIODS:
        return times, 0
    least = (distinct[-1] - distinct[0]) / MOST_PERIODS
    widths = np.multiply(ROUND_WIDTHS, 10 ** np.floor(np.log10(least)))
    if is_days and 0.5 < least <= ROUND_DAYS[-1]:
        widths = np.array(ROUND_DAYS, float)
    width = float(widths[widths >= least][0])
    return np.floor(times / width + 1e-9) * width, width


def occupancy(visits: Visits, period: np.ndarray, is_member: np.ndarray) -> pd.DataFrame:
    """A row per period and state. Each subject seen in a period counts once, however often it was sampled."""
    is_used = is_member[visits.subject] & (visits.state != UNKNOWN)
    starts, place = np.unique(period[is_used], return_inverse=True)
    _, pair, repeats = np.unique(visits.subject[is_used] * len(starts) + place, return_inverse=True, return_counts=True)
    weights = np.zeros((len(starts), k := len(visits.states)))
    np.add.at(weights, (place, visits.state[is_used]), 1 / repeats[pair])
    subjects = weights.sum(axis=1, keepdims=True)
    return pd.DataFrame(
        {
            "time": np.repeat(starts, k),
            "state": visits.states * len(starts),
            "share": (weights / subjects).ravel(),
            "subjects": np.repeat(subjects.round().astype(int), k),
        }
    )
