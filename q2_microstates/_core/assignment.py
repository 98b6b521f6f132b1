"""How far samples lie from a model's states."""

import numpy as np
from scipy import sparse

from .distances import distances_to
from .results import Model


def state_distances(model: Model, values: sparse.csr_array) -> np.ndarray:
    """Each (sample, state) distance. The samples are shares of the model's features, in its order."""
    assert model.metric
    centres = model.medoids if model.algorithm == "pam" else model.means
    return distances_to(values, centres.to_numpy(), model.metric)
