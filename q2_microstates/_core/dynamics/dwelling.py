"""How long subjects stay in a state."""

import numpy as np
import pandas as pd

from .visits import UNKNOWN, Visits


def find_stays(visits: Visits) -> pd.DataFrame:
    """A row per run of visits in one state. A switch is dated halfway between its two visits.

    An end that is no switch is censored: the record starts or stops there, or has a gap or an unknown state.
    """
    is_entry = visits.ends_step & (visits.state != np.roll(visits.state, 1))
    first = np.flatnonzero(is_entry | ~visits.ends_step)
    after = np.append(first[1:], len(is_entry))
    is_exit = np.append(is_entry, False)[after]
    start = visits.time[first] - np.where(is_entry[first], visits.gap[first] / 2, 0)
    end = visits.time[after - 1] + np.where(is_exit, np.append(visits.gap, 0)[after] / 2, 0)
    table = {
        "subject": visits.table["subject"].to_numpy()[first],
        "state": visits.table["state"].to_numpy()[first],
        "start": start,
        "end": end,
        "duration": (end - start).round(9),  # so that equal stays tie
        "visits": after - first,
        "start_seen": is_entry[first],
        "end_seen": is_exit,
    }
    return pd.DataFrame(table)[visits.state[first] != UNKNOWN].reset_index(drop=True)


def kaplan_meier(durations: np.ndarray, is_ended: np.ndarray) -> pd.DataFrame:
    """A row per distinct duration, with the share of stays that last longer."""
    distinct, place, leaving = np.unique(durations, return_inverse=True, return_counts=True)
    ended = np.bincount(place[is_ended], minlength=len(distinct))
    at_risk = leaving[::-1].cumsum()[::-1]
    return pd.DataFrame(
        {
            "duration": distinct,
            "at_risk": at_risk,
            "ended": ended,
            "censored": leaving - ended,
            "remaining": np.cumprod(1 - ended / at_risk),
        }
    )


def median_duration(curve: pd.DataFrame) -> float:
    """The first duration at which half have ended, or NaN if they never have."""
    return curve["duration"][curve["remaining"] <= 0.5 + 1e-12].min()


def dwell_times(stays: pd.DataFrame, states: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The curves and their summaries, for each state.

    Stays already under way get a curve of their own. Their age is unknown, so they cannot join the others, and to
    leave them out would hide the subjects that never move.
    """
    curves, rows = [], []
    for state in states:
        in_state = stays[stays["state"] == state]
        for start_seen in (True, False):
            own = in_state[in_state["start_seen"] == start_seen]
            curve = kaplan_meier(own["duration"].to_numpy(), own["end_seen"].to_numpy())
            key = {"state": state, "start_seen": start_seen}
            curves.append(curve.assign(**key)[[*key, *curve]])
            summary = {
                "stays": len(own),
                "subjects": own["subject"].nunique(),
                "censored": int((~own["end_seen"]).sum()),
                "median": median_duration(curve),
                "longest": own["duration"].max(),
            }
            rows.append(key | summary)
    return pd.concat(curves, ignore_index=True), pd.DataFrame(rows)
