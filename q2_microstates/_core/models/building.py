"""What a model keeps of each state."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from ..clustering.linkage import cluster_sums
from ..missing import means_missing
from ..results.model import MIXTURE, NEIGHBOURS, SIGNATURE_METRIC, SIGNATURES, Model
from ..results.states_table import state_name
from ..runtime.progress import stage
from ..tables.distances import Distances, distances_to
from ..tables.profiles import Profiles
from ..wording import natural_order, some
from .distances import state_distances
from .exemplars import find_exemplars
from .limits import KNOWN_SPREAD, LEAST_FOR_A_SPREAD, find_limits, measure_spread
from .typicality import find_bounds, find_mixture_bounds

MOST_STATES = 200
Members = dict[str, np.ndarray]  # state -> the rows of its samples


def build_model(model: Model, labels: np.ndarray, distances: Distances, profiles: Profiles | None) -> Model:
    """The model of a partition whose distances are at hand. `labels` count from 0, and -1 is no state."""
    members = {state_name(label): np.flatnonzero(labels == label) for label in range(labels.max() + 1)}
    sums = cluster_sums(distances.steps, np.arange(len(labels)), labels, len(members))
    medoids = [rows[sums[label, rows].argmin()] for label, rows in enumerate(members.values())]
    if profiles is None:
        states = {
            state: measure_spread(distances.steps[medoid, rows] * distances.unit)
            for (state, rows), medoid in zip(members.items(), medoids, strict=True)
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
    for state, rows in enumerate(members.values()):
        if len(rows):
            nearest = rows[distances_to(profiles.values[rows], means[[state]], model.metric).argmin()]
            medoids[state] = profiles.values[[nearest]].toarray()[0]
    return _complete(model, members, profiles, means, medoids)


@stage("Building the model")
def reference_model(model: Model, labels: pd.Series | None, profiles: Profiles) -> Model:
    """The model of a user's labels. Without any, each sample is the centroid of a state of its name."""
    samples = profiles.samples.append(pd.Index(list(profiles.excluded), object))
    if labels is None:
        if len(samples) > MOST_STATES:
            raise ValueError(
                f"Without `states`, each of the table's {len(samples):,} samples would be a state, and a model holds "
                f"at most {MOST_STATES}. Give the samples' `states`, or a table of centroids."
            )
        labels = pd.Series(samples, samples)
    if labels.isna().all():
        return replace(model, unusable_because="no sample had a state")
    if lost := natural_order(set(labels.dropna()) - set(labels.reindex(profiles.samples))):
        raise ValueError(
            f"No sample of the states {some(lost)} has enough reads, and any among the taxa that are compared. "
            "Remove those states, or change `min_reads` or `taxa`."
        )
    if (count := labels.nunique()) > MOST_STATES:
        raise ValueError(f"There are {count:,} states, and a model holds at most {MOST_STATES}. Check the labels.")
    if len(unclear := labels[means_missing(labels)]):
        raise ValueError(
            f"A state named {unclear.iloc[0]!r} would be read as a blank. Rename that sample, or give `states`."
        )
    if _may_be_centroids(labels.reindex(profiles.samples)):
        model = replace(model, algorithm=NEIGHBOURS)
    return model_of_labels(model, labels, profiles)


def model_of_signatures(
    model: Model, signatures: pd.DataFrame, profiles: Profiles, weights: np.ndarray, fits: np.ndarray
) -> Model:
    """The model of (signature, feature) shares, with limits from the fits of the samples that each one leads."""
    model = replace(model, metric=SIGNATURE_METRIC, algorithm=SIGNATURES, medoids=signatures, means=signatures)
    leaders = weights.argmax(axis=1)
    distances = 1 - fits
    spreads = [distances[leaders == label] for label in range(len(signatures))]
    limits = find_limits(spreads, distances, SIGNATURE_METRIC)
    all_bounds = find_mixture_bounds(model, profiles, weights)
    states = {
        name: measure_spread(spread) | {"limit": float(limit), "scale": 1.0} | bounds
        for name, spread, limit, bounds in zip(signatures.index, spreads, limits, all_bounds, strict=True)
    }
    return replace(model, states=states)


def _may_be_centroids(labels: pd.Series) -> bool:
    """So few samples may be centroids of sub-types, and the mean of those would resemble none of them."""
    sizes = labels.value_counts()
    return bool(sizes.max() > 1 and sizes[sizes >= LEAST_FOR_A_SPREAD].sum() < KNOWN_SPREAD)


def _means(members: Members, profiles: Profiles) -> np.ndarray:
    return np.array([profiles.values[rows].mean(axis=0) for rows in members.values()])


def _complete(model: Model, members: Members, profiles: Profiles, means: np.ndarray, medoids: np.ndarray) -> Model:
    """Add the (state, feature) profiles, any exemplars, and each state's reach, limit and bounds."""
    model = replace(
        model,
        ignored_features=tuple(profiles.ignored_features),
        medoids=pd.DataFrame(medoids, list(members), profiles.features),
        means=pd.DataFrame(means, list(members), profiles.features),
        exemplars=pd.DataFrame(),
    )
    labelled = profiles.only(np.concatenate(list(members.values())))
    values = labelled.values
    labels = np.repeat(np.arange(len(members)), [len(rows) for rows in members.values()])
    distances = state_distances(model, values)
    spreads = [distances[labels == label, label] for label in range(len(members))]
    if model.algorithm != MIXTURE:  # whose likelihood assigns samples
        model = replace(model, exemplars=_exemplars(model, values, labels, distances))
        if len(model.exemplars):
            distances = state_distances(model, values)
        model = replace(model, agreement=float(np.mean(distances.argmin(axis=1) == labels)))
    assert model.metric
    limits = find_limits(spreads, distances[np.arange(len(labels)), labels], model.metric)
    all_bounds = find_bounds(model, values, labels, labelled.depths)
    states = {
        state: model.states.get(state, {}) | measure_spread(spread) | {"limit": float(limit)} | bounds
        for state, spread, limit, bounds in zip(members, spreads, limits, all_bounds, strict=True)
    }
    return replace(model, states=states)


def _exemplars(model: Model, values: sparse.csr_array, labels: np.ndarray, distances: np.ndarray) -> pd.DataFrame:
    """The (exemplar, feature) shares, by state. A model of neighbours keeps every sample."""
    assert model.metric
    if model.algorithm == NEIGHBOURS:
        states, profiles = labels.tolist(), list(values.toarray())
    else:
        states, profiles = find_exemplars(values, labels, distances, model.metric)
    return pd.DataFrame(profiles, model.means.index[states], model.means.columns) if states else pd.DataFrame()
