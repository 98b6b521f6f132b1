"""Models whose states are signatures. Their distance is 1 minus the cosine of a sample and its fitted mixture."""

import numpy as np
import pandas as pd

from ..results.model import IMPORTED_SIGNATURES, SIGNATURE_METRIC, Model
from ..settings import Preparation
from ..tables.lineages import marked_level, reaches_level
from ..tables.ranks import GENUS, SPECIES
from .limits import ceiling


def imported_model(published: pd.DataFrame) -> Model:
    """The model of a (signature, feature) matrix of any scale. Published weights count in that scale, so it is kept.

    Nothing is known of how well its own samples fitted, so no fit is too poor.
    """
    scales = published.sum(axis=1)
    signatures = published.div(scales, axis=0)
    states = {str(name): {"limit": ceiling(SIGNATURE_METRIC), "scale": float(scale)} for name, scale in scales.items()}
    preparation = Preparation(level=_level_of(list(published.columns)))
    return Model(SIGNATURE_METRIC, IMPORTED_SIGNATURES, preparation, states, medoids=signatures, means=signatures)


def scales_of(model: Model) -> np.ndarray:
    """What each signature summed to as it was published, or 1 if it was fitted here."""
    return np.array([state["scale"] for state in model.states.values()])


def _level_of(features: list[str]) -> int | None:
    """The rank that tables must be summed to, if the features are lineages of one rank."""
    if level := marked_level(features):
        return level
    return GENUS if reaches_level(features, GENUS) and not reaches_level(features, SPECIES) else None
