"""The sentence in state-note for each reason."""

import numpy as np
import pandas as pd

from ..models.typicality import MOST_FOREIGN, Typicality
from ..results.model import IMPORTED_SIGNATURES, SIGNATURE_ALGORITHMS
from ..results.states import Classifying
from .placing import Placement
from .reasons import ATYPICAL, DEPENDS_ON_NAMES, NOTHING_TO_COMPARE, TOO_FAR, TOO_LITTLE_MATCHED
from .trials import Trials


def write_notes(
    reasons: np.ndarray,
    table: pd.DataFrame,
    placement: Placement,
    trials: Trials,
    typicality: Typicality,
    how: Classifying,
) -> np.ndarray:
    """A note for each sample that has a reason, or None. `table` holds the samples' measures."""
    nearest = table["state-nearest"].to_numpy()
    matched = table["state-matched-share"].to_numpy()
    unmatched = table["state-largest-unmatched"].to_numpy()

    notes = trials.notes.copy()  # any reason that goes before a doubt replaces its note
    notes[reasons == NOTHING_TO_COMPARE] = (
        f"{NOTHING_TO_COMPARE}: no reads in the features that the model's states have"
    )
    for row in np.flatnonzero(reasons == TOO_FAR).tolist():
        notes[row] = (
            f"{TOO_FAR}: {placement.distances[row]:.3f} from {nearest[row]}, "
            f"whose limit is {how.limits[nearest[row]]:.3f}"
        )
    for row in np.flatnonzero(reasons == ATYPICAL).tolist():
        notes[row] = f"{ATYPICAL}: {_how_atypical(how.algorithm, typicality.foreign_shares[row], nearest[row])}"
    for row in np.flatnonzero(reasons == TOO_LITTLE_MATCHED).tolist():
        notes[row] = f"{TOO_LITTLE_MATCHED}: the model knows {matched[row]:.1%} of it, and not {unmatched[row]}"
    return notes


def another_studys_note(example_id: str) -> str:
    return (
        f"{DEPENDS_ON_NAMES}: ids such as {example_id} seem to be another study's. "
        "Give both the model and the table a taxonomy, or set exact_names if they are the same features"
    )


def _how_atypical(algorithm: str, foreign_share: float, nearest: str) -> str:
    if algorithm not in SIGNATURE_ALGORITHMS or foreign_share > MOST_FOREIGN:
        return f"{foreign_share:.0%} of its matched abundance is foreign to {nearest}"
    if algorithm == IMPORTED_SIGNATURES:
        return f"it lacks most of what its mixture, led by {nearest}, would hold"
    return "most of its matched abundance is foreign to the model's average sample"
