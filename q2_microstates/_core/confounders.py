"""Signs that a state reflects one subject, or the sequencing, and not a kind of community."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

ONE_SUBJECT = 0.8  # of a state's samples
DEPTH_ORDER, DEPTH_RATIO = 0.8, 1.5


class Owner(NamedTuple):
    subject: str
    share: float


class Depth(NamedTuple):
    inside: float  # median reads
    outside: float


def owned_states(states: pd.Series, subjects: pd.Series) -> dict[str, Owner]:
    """The states that nearly all come from one subject."""
    shares = {state: own.value_counts() / len(own) for state, own in subjects.groupby(states)}
    return {state: Owner(own.idxmax(), own.max()) for state, own in shares.items() if own.max() >= ONE_SUBJECT}


def depth_bound_states(states: pd.Series, depths: pd.Series) -> dict[str, Depth]:
    """The states whose samples are mostly deeper, or mostly shallower, than the rest, and by a good margin."""
    states = states.dropna()
    depths = depths[states.index]
    ranks, found = depths.rank(), {}
    for state in states.unique() if states.nunique() > 1 else []:
        is_in = states == state
        inside, outside = is_in.sum(), (~is_in).sum()
        # Mann and Whitney's: the chance that a sample inside is deeper than one outside, and its p-value.
        order = (ranks[is_in].mean() - (inside + 1) / 2) / outside
        p_value = 2 * ndtr(-abs(order - 0.5) / np.sqrt((len(states) + 1) / (12 * inside * outside)))
        medians = Depth(depths[is_in].median(), depths[~is_in].median())
        if max(order, 1 - order) >= DEPTH_ORDER and p_value < 0.01 and max(medians) >= DEPTH_RATIO * min(medians):
            found[state] = medians
    return found
