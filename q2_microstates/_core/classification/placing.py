"""Samples in a model's own features, and the state that each is nearest to."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..mixtures.likelihood import posteriors
from ..models.distances import state_distances
from ..models.signatures import scales_of
from ..results.model import MIXTURE, SIGNATURE_ALGORITHMS, Model
from ..signatures.weighing import weigh
from .doubts import Doubt
from .matching import Matching

TINY = 1e-300  # stands in for a zero that would be a divisor or a Dirichlet parameter


class Placement(NamedTuple):
    """An entry for each sample. One that shares no feature with any state has the state -1, and NaN elsewhere."""

    states: np.ndarray  # the place in the model of the nearest state, or of a mixture's most probable one
    distances: np.ndarray  # to that state
    margins: np.ndarray  # how much farther the nearest other state lies; NaN in a model of one state
    posteriors: np.ndarray  # of that state; NaN unless the model is a mixture
    weights: np.ndarray  # (sample, state); NaN unless the states are signatures, of which the leading one is nearest


def projection(matching: Matching, model: Model, *, doubt: Doubt | None = None) -> sparse.csr_array:
    """The matrix that takes a table's features to the model's, followed by a column for each unmatched feature.

    Unmatched features count against every state. In a model of dominant taxa they are left out instead, since they
    were absent, and so not dominant, where the model was made. With a `doubt`, its sources go to its targets.
    """
    model_size = model.means.shape[1]
    unmatched = matching.unmatched
    destinations = np.where(matching.columns < model_size, matching.columns, -1)
    if model.preparation and model.preparation.taxa != "dominant":
        destinations[unmatched] = model_size + np.arange(len(unmatched))
    if doubt:
        destinations[doubt.sources] = -1

    rows = np.flatnonzero(destinations >= 0)
    columns = destinations[rows]
    weights = np.ones(len(rows))
    if doubt:
        rows = np.append(rows, np.tile(doubt.sources, len(doubt.targets)))
        columns = np.append(columns, np.repeat(doubt.targets, len(doubt.sources)))
        weights = np.append(weights, np.repeat(doubt.weights, len(doubt.sources)))
    return sparse.csr_array((weights, (rows, columns)), (len(destinations), model_size + len(unmatched)))


def place(model: Model, values: sparse.csr_array, depths: np.ndarray) -> Placement:
    """`values` are (sample, feature) shares after `projection`, and `depths` are the samples' reads."""
    size = len(depths)
    placement = Placement(
        states=np.full(size, -1),
        distances=np.full(size, np.nan),
        margins=np.full(size, np.nan),
        posteriors=np.full(size, np.nan),
        weights=np.full((size, len(model.states)), np.nan),
    )
    held = np.flatnonzero(model.means.to_numpy().any(axis=0))  # the features that some state has
    rows = np.flatnonzero(values @ np.isin(np.arange(values.shape[1]), held))
    if not len(rows):
        return placement

    values = only_rows(values, rows)
    if model.algorithm in SIGNATURE_ALGORITHMS:
        _place_among_signatures(placement, rows, model, values)
        return placement
    distances = state_distances(model, values)
    if model.algorithm == MIXTURE:
        chances = _mixture_posteriors(model, values, depths[rows], held)
        states = chances.argmax(axis=1)
        placement.posteriors[rows] = chances.max(axis=1)
    else:
        states = distances.argmin(axis=1)
    chosen = (np.arange(len(rows)), states)
    placement.states[rows] = states
    placement.distances[rows] = distances[chosen]
    if len(model.states) > 1:
        distances[chosen] = np.inf
        placement.margins[rows] = distances.min(axis=1) - placement.distances[rows]
    return placement


def _place_among_signatures(placement: Placement, rows: np.ndarray, model: Model, values: sparse.csr_array) -> None:
    """The distance is 1 minus the fit, and the margin is the leading weight less the next."""
    weights, fits = weigh(values, model.means.to_numpy().T, scales=scales_of(model))
    placement.states[rows] = weights.argmax(axis=1)
    placement.distances[rows] = 1 - fits
    placement.weights[rows] = weights
    if len(model.states) > 1:
        second, first = np.sort(weights)[:, -2:].T
        placement.margins[rows] = first - second


def only_rows(values: sparse.csr_array, rows: np.ndarray) -> sparse.csr_array:
    """`rows` ascend, and are mostly all of them, which needs no copy."""
    return values if len(rows) == values.shape[0] else values[rows]


def _mixture_posteriors(model: Model, values: sparse.csr_array, depths: np.ndarray, held: np.ndarray) -> np.ndarray:
    weights = np.array([component["weight"] for component in model.states.values()])
    precisions = np.array([component["precision"] for component in model.states.values()])
    alphas = model.means.to_numpy()[:, held] * precisions[:, None]
    counts = sparse.csr_array(values[:, held].multiply(depths[:, None]))
    return posteriors(counts, alphas.clip(TINY), weights)
