"""The samples that a partition had to put somewhere, but that are unlike their state."""

import numpy as np
import pandas as pd

from ..results.model import Model
from ..tables.profiles import Profiles
from .distances import state_distances
from .limits import is_too_far
from .typicality import MOST_FOREIGN, judge_typicality, usual_foreign_shares

FAR = "far from its state"  # stored in state-reason, and so never changes


def mark_far_samples(table: pd.DataFrame, model: Model, *parts: Profiles | None) -> pd.DataFrame:
    """A table of states, in which each sample that is unlike its state has the reason FAR, and that in its note.

    Such a sample lies beyond its state's limit, or has a foreign share MOST_FOREIGN above its state's median. The
    typicality is not used: its bound is a percentile of these very samples, and would mark some in any table.

    `parts` hold the samples, in the model's features: those that were fitted, and any that a subsample left out.
    """
    if model.unusable_because:
        return table
    blocks = (block for part in parts if part for block in part.blocks())
    far = [sample for block in blocks for sample in _far_samples(table["state"], model, block)]
    notes = table["state-note"].copy()
    notes[far] = [FAR if pd.isna(note) else f"{note}; {FAR}" for note in notes[far]]
    return table.assign(**{"state-note": notes, "state-reason": pd.Series(FAR, far, object)})


def count_far_samples(table: pd.DataFrame) -> int:
    return int((table["state-reason"] == FAR).sum()) if "state-reason" in table else 0


def _far_samples(labels: pd.Series, model: Model, profiles: Profiles) -> pd.Index:
    profiles = profiles.only(labels[profiles.samples].notna().to_numpy())
    states = model.means.index.get_indexer(labels[profiles.samples])
    distances = state_distances(model, profiles.values)[np.arange(len(states)), states]
    limits = np.array([state["limit"] for state in model.states.values()])
    foreign_shares = judge_typicality(model, profiles.values, states, distances).foreign_shares
    is_foreign = foreign_shares > MOST_FOREIGN + usual_foreign_shares(model)[states]
    return profiles.samples[is_too_far(distances, limits[states]) | is_foreign]
