"""Whether a sample is of a community that a model knows, which its distance to a diffuse state cannot tell.

A diffuse state's own samples lie as far from its centre as those of another body site. They differ in what they
hold, so two further measures are taken of a sample x, as shares:

    foreign share = sum over features f of max(0, x_f - FOLD * m_f),  with m the mean of the sample's state
    typicality    = sum over features f of g_f * sqrt(x_f),           with g the mean of all the model's samples

By Markov's inequality, under 1 / FOLD of a state's samples exceed FOLD times its mean of a feature. The root makes
holding the usual taxa count for more than their amounts. A sample is atypical only if both measures speak against it:
the first alone would decline much of a diffuse state, and the second alone all of a rare one.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..results.model import IMPORTED_SIGNATURES, NEIGHBOURS, Model
from ..results.states_table import POOR_FIT
from ..tables.distances import distances_to
from ..tables.profiles import Profiles, scale_rows
from .limits import KNOWN_SPREAD

FOLD = 3
MOST_FOREIGN = 0.5  # of a sample, in a state without any spread
ATYPICAL_QUANTILE = 0.05  # of the model's own samples
FULL_WEIGHT_READS = 1000  # a sample with fewer counts for less in setting the bounds, since it is partly noise
SHALLOW = 0.5  # of the median weight of all samples, below which a state is mostly such noise

# Keys of a state in model.json.
FOREIGN_SHARE = "foreign_share"  # the median of its samples
MAX_FOREIGN_SHARE = "max_foreign_share"
MIN_TYPICALITY = "min_typicality"
MEAN_WEIGHT = "mean_weight"  # of a fitted signature, over all samples


class Typicality(NamedTuple):
    """An entry for each sample."""

    foreign_shares: np.ndarray
    is_atypical: np.ndarray


def find_bounds(
    model: Model, values: sparse.csr_array, labels: np.ndarray, depths: np.ndarray
) -> list[dict[str, float]]:
    """Each state's bounds on both measures, from the model's own (sample, feature) shares. Centroids have none.

    Each sample is measured against means without it, as a new sample would be. A state allows a foreign share of
    MOST_FOREIGN less its samples' median, so a loose state vouches for little. The least typicality is the 5th
    percentile of all samples, or the state's median if that is lower. A state of shallow samples gets neither
    allowance: stray reads make such states, and they resemble other sites.
    """
    means = _as_shares(model.means.to_numpy())
    sizes = np.bincount(labels, minlength=len(means))
    if model.algorithm == NEIGHBOURS or sizes.max() < 2:
        return [{} for _ in sizes]

    shares = scale_rows(values)  # a sample sums to less than 1 where `taxa` left features out
    entry_states = np.repeat(labels, np.diff(shares.indptr))
    state_means = _leave_out(shares.data, means[entry_states, shares.indices], sizes[entry_states])
    overall_means = _leave_out(shares.data, np.average(means, axis=0, weights=sizes)[shares.indices], sizes.sum())
    foreign_shares = _foreign_shares(shares, state_means, np.ones(len(labels)))
    typicalities = _typicalities(shares, overall_means)

    weights = depths.clip(max=FULL_WEIGHT_READS)
    least_typicality = _weighted_quantile(typicalities, weights, ATYPICAL_QUANTILE)
    bounds = []
    for label in range(len(means)):
        is_member = labels == label
        usual_foreign_share = _weighted_quantile(foreign_shares[is_member], weights[is_member], 0.5)
        usual_typicality = _weighted_quantile(typicalities[is_member], weights[is_member], 0.5)
        is_shallow = not is_member.any() or np.median(weights[is_member]) < SHALLOW * np.median(weights)
        bounds.append(
            {
                FOREIGN_SHARE: usual_foreign_share,
                MAX_FOREIGN_SHARE: 0.0 if is_shallow else max(0.0, MOST_FOREIGN - usual_foreign_share),
                MIN_TYPICALITY: least_typicality if is_shallow else min(least_typicality, usual_typicality),
            }
        )
    return bounds


def judge_typicality(model: Model, values: sparse.csr_array, states: np.ndarray, distances: np.ndarray) -> Typicality:
    """Judge (sample, feature) shares that lie at `distances` from the model's `states`, and hold some of its features.

    The foreign share is of the part in the model's features, since further columns may be its taxa under other names.
    Without bounds, as in centroids and older models, the distance stands in for the typicality.
    """
    profiles, nearest = _profiles(model, values, states)
    places = np.repeat(nearest * values.shape[1], np.diff(values.indptr))  # in the flattened profiles, which is faster
    places += values.indices
    known_totals = values @ (np.arange(values.shape[1]) < model.means.shape[1]).astype(float)
    foreign_shares = _foreign_shares(values, profiles.take(places), known_totals)
    measures = list(model.states.values())
    if not any(MIN_TYPICALITY in state for state in measures):
        return _without_bounds(foreign_shares, distances, _usual_reach(model))

    overall_means = np.average(profiles, axis=0, weights=[state["size"] for state in measures])
    typicalities = _typicalities(values, overall_means[values.indices])
    max_foreign_shares = np.array([state[MAX_FOREIGN_SHARE] for state in measures])
    min_typicalities = np.array([state[MIN_TYPICALITY] for state in measures])
    is_atypical = (foreign_shares > max_foreign_shares[states]) & (typicalities < min_typicalities[states])
    return Typicality(foreign_shares, is_atypical)


def find_mixture_bounds(model: Model, profiles: Profiles, mixing: np.ndarray) -> list[dict[str, float]]:
    """Each signature's bounds, from the model's own samples and their (sample, signature) weights.

    A signature that leads many samples unlike the rest stands for a kind of its own, whose typicality counts instead.
    """
    shares = profiles.values
    wholes = np.ones(len(mixing))
    overall_means = np.asarray(shares.mean(axis=0))[shares.indices]
    foreign_shares = _foreign_shares(shares, _mixed(model, shares, mixing), wholes)
    foreign_to_all = _foreign_shares(shares, overall_means, wholes)
    typicalities = _typicalities(shares, _leave_out(shares.data, overall_means, np.array(len(mixing))))

    weights = profiles.depths.clip(max=FULL_WEIGHT_READS)
    least_typicality = _weighted_quantile(typicalities, weights, ATYPICAL_QUANTILE)
    usual_foreign_share = _weighted_quantile(foreign_shares, weights, 0.5)
    leaders = mixing.argmax(axis=1)
    bounds = []
    for label, mean_weight in enumerate(mixing.mean(axis=0).tolist()):
        is_member = leaders == label
        their_weights = weights[is_member]
        are_many = their_weights.sum() >= KNOWN_SPREAD * weights.max()
        is_a_kind = are_many and _weighted_quantile(foreign_to_all[is_member], their_weights, 0.5) > MOST_FOREIGN
        their_typicality = _weighted_quantile(typicalities[is_member], their_weights, ATYPICAL_QUANTILE)
        bounds.append(
            {
                MEAN_WEIGHT: mean_weight,
                FOREIGN_SHARE: _weighted_quantile(foreign_shares[is_member], their_weights, 0.5),
                MAX_FOREIGN_SHARE: usual_foreign_share,
                MIN_TYPICALITY: min(least_typicality, their_typicality) if is_a_kind else least_typicality,
            }
        )
    return bounds


def judge_mixtures(model: Model, values: sparse.csr_array, mixing: np.ndarray, distances: np.ndarray) -> Typicality:
    """As `judge_typicality`, but each sample is held against its own (sample, state) `mixing` of signatures.

    Of imported signatures no usual fit is known, so a poor one speaks against a sample. It is then atypical too if
    most of its mixture is foreign to it: mouths hold the lesser taxa of an infant's gut, but not its Bifidobacterium.
    """
    shares = scale_rows(values[:, : model.means.shape[1]])
    expected = _mixed(model, shares, mixing)
    foreign_shares = _foreign_shares(shares, expected, np.ones(len(mixing)))
    if model.algorithm == IMPORTED_SIGNATURES:
        lacking_shares = 1 - _row_sums(shares, np.minimum(expected, FOLD * shares.data))
        is_unlike = np.maximum(foreign_shares, lacking_shares) > MOST_FOREIGN
        return Typicality(foreign_shares, is_unlike & (distances > 1 - POOR_FIT))
    is_atypical = _without_bounds(foreign_shares, distances, _usual_reach(model)).is_atypical
    if all(MEAN_WEIGHT in state for state in model.states.values()):
        is_atypical |= _is_of_another_site(model, shares, mixing.argmax(axis=1), foreign_shares)
    return Typicality(foreign_shares, is_atypical)


def _is_of_another_site(
    model: Model, shares: sparse.csr_array, leaders: np.ndarray, foreign_shares: np.ndarray
) -> np.ndarray:
    """A few stray samples can get a signature of their own, which then fits their whole body site passably.

    So a sample that is more foreign to its mixture than usual takes both measures against the model's mean sample.
    """
    mean_weights, max_foreign_shares, min_typicalities = np.array(
        [[state[key] for state in model.states.values()] for key in (MEAN_WEIGHT, MAX_FOREIGN_SHARE, MIN_TYPICALITY)]
    )
    overall_means = (mean_weights @ model.means.to_numpy())[shares.indices]
    return (
        (foreign_shares > max_foreign_shares[leaders])
        & (_foreign_shares(shares, overall_means, np.ones(len(leaders))) > MOST_FOREIGN)
        & (_typicalities(shares, overall_means) < min_typicalities[leaders])
    )


def _mixed(model: Model, shares: sparse.csr_array, mixing: np.ndarray) -> np.ndarray:
    """The share that each sample's mixture gives to each of its stored entries."""
    signatures = model.means.to_numpy()
    mixing = mixing / (mixing @ signatures.sum(axis=1))[:, None]
    lengths = np.diff(shares.indptr)
    expected = np.zeros(shares.nnz)
    for amounts, signature in zip(mixing.T, signatures, strict=True):
        expected += np.repeat(amounts, lengths) * signature[shares.indices]
    return expected


def _without_bounds(foreign_shares: np.ndarray, distances: np.ndarray, reach: float) -> Typicality:
    return Typicality(foreign_shares, (foreign_shares > MOST_FOREIGN) & (distances > reach))


def usual_foreign_shares(model: Model) -> np.ndarray:
    """Each state's median, or 0 in a model without bounds."""
    return np.array([state.get(FOREIGN_SHARE, 0) for state in model.states.values()])


def _profiles(model: Model, values: sparse.csr_array, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (profile, feature) shares that samples are held against, and the place of each sample's among them."""
    is_of_neighbours = model.algorithm == NEIGHBOURS
    profiles = (model.exemplars if is_of_neighbours else model.means).to_numpy()
    profiles = np.pad(np.ascontiguousarray(profiles), ((0, 0), (0, values.shape[1] - profiles.shape[1])))
    assert model.metric
    nearest = distances_to(values, profiles, model.metric).argmin(axis=1) if is_of_neighbours else states
    return _as_shares(profiles), nearest


def _usual_reach(model: Model) -> float:
    """The 95th percentile of a state's distances, on average over the model's samples. Centroids have no spread."""
    if model.algorithm == NEIGHBOURS:
        return 0
    reaches = [state.get("percentile_95", 0) for state in model.states.values()]
    return float(np.average(reaches, weights=[state.get("size", 1) for state in model.states.values()]))


def _foreign_shares(values: sparse.csr_array, means: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """As shares of each sample's total in `totals`. Here and below, `means` go by the stored entries of `values`."""
    allowed = np.repeat(FOLD * totals, np.diff(values.indptr))
    allowed *= means
    return (1 - _row_sums(values, np.minimum(values.data, allowed, out=allowed)) / totals).clip(0)


def _typicalities(values: sparse.csr_array, means: np.ndarray) -> np.ndarray:
    return _row_sums(values, means * np.sqrt(values.data)) / np.sqrt(_row_sums(values, values.data))


def _leave_out(shares: np.ndarray, means: np.ndarray, sizes: np.ndarray | np.integer) -> np.ndarray:
    """The means without each entry's sample. A state of one sample keeps its mean."""
    return np.where(sizes > 1, (sizes * means - shares).clip(0) / np.maximum(sizes - 1, 1), means)


def _row_sums(values: sparse.csr_array, entries: np.ndarray) -> np.ndarray:
    return np.add.reduceat(entries, values.indptr[:-1])


def _as_shares(profiles: np.ndarray) -> np.ndarray:
    return profiles / profiles.sum(axis=1, keepdims=True)


def _weighted_quantile(values: np.ndarray, weights: np.ndarray, quantile: float) -> float:
    """NumPy's takes weights only from version 2. A mixture's state may have no samples, and gets 0."""
    if not len(values):
        return 0.0
    order = values.argsort()
    return float(values[order][np.searchsorted(weights[order].cumsum(), quantile * weights.sum())])
