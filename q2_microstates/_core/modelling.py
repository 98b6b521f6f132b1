"""What a model keeps of each state."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .distances import Distances
from .linkage import cluster_sums
from .profiles import Profiles
from .results import Model, state_name


def build_model(model: Model, labels: np.ndarray, distances: Distances, profiles: Profiles | None) -> Model:
    members = {state_name(label): np.flatnonzero(labels == label) for label in range(labels.max() + 1)}
    sums = cluster_sums(distances.steps, np.arange(len(labels)), labels, len(members))
    medoids = [own[sums[label, own].argmin()] for label, own in enumerate(members.values())]
    states = {}
    for (state, own), medoid in zip(members.items(), medoids, strict=True):
        reach = np.quantile(distances.steps[medoid, own], [0.5, 0.95, 1]) * distances.unit
        states[state] = dict(zip(("size", "median", "percentile_95", "max"), (len(own), *reach.tolist()), strict=True))
    if profiles is None:
        return replace(model, states=states, unusable_because="the states were found from a distance matrix alone")
    means = [profiles.values[own].mean(axis=0) for own in members.values()]
    return replace(
        model,
        states=states,
        ignored_features=tuple(profiles.ignored_features),
        medoids=pd.DataFrame(profiles.values[medoids].toarray(), list(members), profiles.features),
        means=pd.DataFrame(np.array(means), list(members), profiles.features),
    )
