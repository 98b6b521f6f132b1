"""Signs that a state reflects one subject, the sequencing or the database, and not a kind of community."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtr

from .lineages import UNASSIGNED, readable_name
from .profiles import Profiles
from .results import Caveats
from .settings import works_by_subject

ONE_SUBJECT = 0.8  # of a state's samples
DEPTH_ORDER, DEPTH_RATIO = 0.8, 1.5
LEADING_TAXA = 3


def find_caveats(
    states: pd.Series, subjects: pd.Series | None, profiles: Profiles | None, taxonomy: Mapping[str, str]
) -> Caveats:
    leading = leading_taxa(states, profiles, taxonomy)
    return Caveats(
        subjects=0 if subjects is None else subjects.nunique(),
        is_by_subject=works_by_subject(subjects),
        blank_subjects=0 if subjects is None else int(subjects.isna().sum()),
        owned={} if subjects is None else owned_states(states, subjects),
        depth_bound=depth_bound_states(states, pd.Series(profiles.depths, profiles.samples)) if profiles else {},
        unassigned=tuple(state for state, taxa in leading.items() if taxa[0][0] == UNASSIGNED),
    )


def leading_taxa(
    states: pd.Series, profiles: Profiles | None, taxonomy: Mapping[str, str]
) -> dict[str, list[tuple[str, float]]]:
    """State -> the names of its most abundant taxa, and their mean shares of a sample."""
    if profiles is None:
        return {}
    found, states = {}, states.reindex(profiles.samples)
    for state in states.dropna().unique():
        shares = pd.Series(profiles.values[(states == state).to_numpy()].mean(axis=0), profiles.features)
        largest = shares[shares > 0].nlargest(LEADING_TAXA)
        found[state] = [(readable_name(taxonomy.get(feature, feature)), share) for feature, share in largest.items()]
    return found


def owned_states(states: pd.Series, subjects: pd.Series) -> dict[str, tuple[str, float]]:
    """The states that nearly all come from one subject, with that subject and its share."""
    shares = {state: own.value_counts() / len(own) for state, own in subjects.groupby(states)}
    return {state: (own.idxmax(), own.max()) for state, own in shares.items() if own.max() >= ONE_SUBJECT}


def depth_bound_states(states: pd.Series, depths: pd.Series) -> dict[str, tuple[float, float]]:
    """The states whose samples are mostly far deeper or shallower than the rest, with both median depths."""
    states = states.dropna()
    depths = depths[states.index]
    ranks, found = depths.rank(), {}
    for state in states.unique() if states.nunique() > 1 else []:
        is_in = states == state
        inside, outside = is_in.sum(), (~is_in).sum()
        # Mann and Whitney's: the chance that a sample inside is deeper than one outside, and its p-value.
        order = (ranks[is_in].mean() - (inside + 1) / 2) / outside
        p_value = 2 * ndtr(-abs(order - 0.5) / np.sqrt((len(states) + 1) / (12 * inside * outside)))
        medians = depths[is_in].median(), depths[~is_in].median()
        if max(order, 1 - order) >= DEPTH_ORDER and p_value < 0.01 and max(medians) >= DEPTH_RATIO * min(medians):
            found[state] = medians
    return found
