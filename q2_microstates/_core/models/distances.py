"""How far samples lie from a model's states."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..results.model import NEIGHBOURS, Model
from ..tables.distances import distances_to


def centres(model: Model) -> pd.DataFrame:
    """The (state, feature) shares that distances are measured to."""
    return model.medoids if model.algorithm in ("pam", NEIGHBOURS) else model.means


def state_distances(model: Model, values: sparse.csr_array) -> np.ndarray:
    """Each (sample, state) distance, to the state's centre or to a nearer exemplar.

    The samples are shares of the model's features, in its order. Any further columns are features that no state has.
    """
    assert model.metric
    centred = centres(model)
    count, size = centred.shape
    points = np.vstack([centred, model.exemplars]) if len(model.exemplars) else centred.to_numpy()
    distances = distances_to(values, np.pad(points, ((0, 0), (0, values.shape[1] - size))), model.metric)
    for column, state in enumerate(centred.index.get_indexer(model.exemplars.index), start=count):
        distances[:, state] = np.minimum(distances[:, state], distances[:, column])
    return distances[:, :count]
