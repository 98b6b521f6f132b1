"""What a model keeps of each state."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .assignment import state_distances
from .distances import Distances, distances_to
from .linkage import cluster_sums
from .profiles import Profiles
from .results import Model, state_name
from .wording import natural_order

REACH = {"median": 0.5, "percentile_95": 0.95, "percentile_99": 0.99, "max": 1}
Members = dict[str, np.ndarray]  # state -> the rows of its samples


def build_model(model: Model, labels: np.ndarray, distances: Distances, profiles: Profiles | None) -> Model:
    """The model of a partition whose distances are at hand."""
    members = {state_name(label): np.flatnonzero(labels == label) for label in range(labels.max() + 1)}
    sums = cluster_sums(distances.steps, np.arange(len(labels)), labels, len(members))
    medoids = [own[sums[label, own].argmin()] for label, own in enumerate(members.values())]
    if profiles is None:
        states = {
            state: _reach(distances.steps[medoid, own] * distances.unit)
            for (state, own), medoid in zip(members.items(), medoids, strict=True)
        }
        return replace(model, states=states, unusable_because="the states were found from a distance matrix alone")
    return _complete(model, members, profiles, _means(members, profiles), profiles.values[medoids].toarray())


def model_of_labels(model: Model, labels: pd.Series, profiles: Profiles) -> Model:
    """The model of any labelled samples, in linear time. `labels` go by sample id, and may be blank.

    Means that `model` already has are kept, and so is what it says of each state. The sample nearest to a state's
    mean stands in for its medoid; a state without samples has its mean there.
    """
    assert model.metric
    labels = labels.reindex(profiles.samples)
    names = natural_order(labels.dropna()) if model.means.empty else list(model.means.index)
    codes = pd.Index(names).get_indexer(labels)
    members = {state: np.flatnonzero(codes == code) for code, state in enumerate(names)}
    given = model.means.reindex(columns=profiles.features, fill_value=0).to_numpy()
    means = given if len(given) else _means(members, profiles)
    medoids = means.copy()
    for row, own in enumerate(members.values()):
        if len(own):
            nearest = own[distances_to(profiles.values[own], means[[row]], model.metric).argmin()]
            medoids[row] = profiles.values[[nearest]].toarray()[0]
    return _complete(model, members, profiles, means, medoids)


def _means(members: Members, profiles: Profiles) -> np.ndarray:
    return np.array([profiles.values[own].mean(axis=0) for own in members.values()])


def _complete(model: Model, members: Members, profiles: Profiles, means: np.ndarray, medoids: np.ndarray) -> Model:
    model = replace(
        model,
        ignored_features=tuple(profiles.ignored_features),
        medoids=pd.DataFrame(medoids, list(members), profiles.features),
        means=pd.DataFrame(means, list(members), profiles.features),
    )
    distances = state_distances(model, profiles.values)
    states = {
        state: model.states.get(state, {}) | _reach(distances[own, column])
        for column, (state, own) in enumerate(members.items())
    }
    return replace(model, states=states)


def _reach(distances: np.ndarray) -> dict[str, float]:
    quantiles = np.quantile(distances if len(distances) else [0.0], list(REACH.values()))
    return {"size": len(distances)} | dict(zip(REACH, quantiles.tolist(), strict=True))
