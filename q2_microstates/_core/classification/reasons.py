"""Why a classified sample has a note."""

from typing import Literal

import numpy as np
import pandas as pd

from ..models.limits import is_too_far
from ..results.states import Classifying

DECIMALS = 9  # of the stored distances and shares, on which the rule works

# Each code is stored in state-reason and opens the note, and so never changes.
Reason = Literal[
    "no reads", "too few reads", "too little matched", "nothing to compare", "depends on names", "too far", "atypical"
]
NO_READS: Reason = "no reads"
TOO_FEW_READS: Reason = "too few reads"
TOO_LITTLE_MATCHED: Reason = "too little matched"
NOTHING_TO_COMPARE: Reason = "nothing to compare"
DEPENDS_ON_NAMES: Reason = "depends on names"
TOO_FAR: Reason = "too far"
ATYPICAL: Reason = "atypical"


def find_reasons(
    samples: pd.DataFrame,
    how: Classifying,
    *,
    is_atypical: np.ndarray,
    is_in_doubt: np.ndarray,
    is_declined_in_doubt: np.ndarray,
) -> np.ndarray:
    """Each sample's `Reason`, or None: the first below that holds.

    `samples` has the columns state-matched-share, state-nearest and state-distance. A sample is in doubt if another
    reading of its names would change its state.
    """
    matched = samples["state-matched-share"].to_numpy(float)
    distances = samples["state-distance"].to_numpy(float)
    limits = samples["state-nearest"].map(how.limits).to_numpy(float)
    rules = (
        (np.isnan(matched), NO_READS),
        ((matched < how.min_matched_share) | (matched == 0), TOO_LITTLE_MATCHED),
        (np.isnan(distances), NOTHING_TO_COMPARE),
        (is_declined_in_doubt, DEPENDS_ON_NAMES),
        (is_too_far(distances, limits), TOO_FAR),
        (is_atypical, ATYPICAL),
        (is_in_doubt, DEPENDS_ON_NAMES),
    )
    reasons = np.full(len(samples), None, object)
    for holds, reason in reversed(rules):
        reasons[holds] = reason
    return reasons


def stored_reasons(samples: pd.DataFrame, how: Classifying) -> pd.Series:
    """The reasons of a stored table of states, for the samples that have one."""
    if "state-reason" in samples:
        return samples["state-reason"].dropna()
    # Version 0.1 stored no reasons. A doubt is what remains where the numbers do not explain a note.
    noted = samples[samples["state-note"].notna()]
    nobody = np.zeros(len(noted), bool)
    reasons = find_reasons(noted, how, is_atypical=nobody, is_in_doubt=~nobody, is_declined_in_doubt=nobody)
    return pd.Series(reasons, noted.index, object)
