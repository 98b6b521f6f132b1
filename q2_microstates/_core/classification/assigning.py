"""Each sample's state, or the note that says why it has none."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..models.signatures import scales_of
from ..models.typicality import MOST_FOREIGN, Typicality, judge_mixtures, judge_typicality
from ..results.model import IMPORTED_SIGNATURES, SIGNATURE_ALGORITHMS, Model
from ..results.states import Classifying
from ..signatures.weighing import weight_columns
from ..tables.names import readable_name
from .doubts import Doubt
from .matching import Matching
from .numbered_ids import seem_another_studys
from .placing import TINY, Placement, only_rows, place, projection
from .reasons import ATYPICAL, DECIMALS, DEPENDS_ON_NAMES, NOTHING_TO_COMPARE, TOO_FAR, TOO_LITTLE_MATCHED, find_reasons

NEGLIGIBLE = 0.01  # a doubtful share below this gets a sample a note, and does not cost it its state
LEVERAGE = 10  # a share is not tried out where the margin is this many times as large
SHARE_DECIMALS = 12  # equal shares stay equal, whether the table held counts or fractions


@dataclass(frozen=True)
class Samples:
    """Those with reads, as shares of the table's own features."""

    shares: sparse.csr_array
    depths: np.ndarray
    features: pd.Index
    names: np.ndarray  # of the features, for notes
    unchecked: list[int]  # the places of the ids such as ASV1 that match with no lineage to confirm it, by number


class Part(NamedTuple):
    """What each sample has of a set of features."""

    shares: np.ndarray
    leaders: np.ndarray  # the place in the table of the feature that holds the most; the first of equals, or -1


class Trials(NamedTuple):
    """What came of trying the doubts on each sample."""

    notes: np.ndarray  # None where no doubt changes the state
    is_declined: np.ndarray


def assign(samples: Samples, matching: Matching, doubts: list[Doubt], model: Model, how: Classifying) -> pd.DataFrame:
    """A row for each sample: its state, its note, the note's reason, and the measures behind them."""
    values = samples.shares @ projection(matching, model)
    placement = place(model, values, samples.depths)
    table = _measures(samples, matching, placement, model)

    is_candidate = placement.states >= 0
    if how.decline:
        is_candidate &= table["state-matched-share"].to_numpy() >= how.min_matched_share
    compared = np.asarray(values.sum(axis=1))  # of each sample; little, in a model of rare taxa
    trials = _try_doubts(
        doubts, samples, matching, model, placement, compared=compared, is_candidate=is_candidate, decline=how.decline
    )

    typicality = _judge(model, values, placement, how)
    reasons = find_reasons(
        table,
        how,
        is_atypical=typicality.is_atypical,
        is_in_doubt=pd.notna(trials.notes),
        is_declined_in_doubt=trials.is_declined,
    )
    is_unknown = (reasons == TOO_FAR) | (reasons == ATYPICAL) | (reasons == TOO_LITTLE_MATCHED)
    accepted = np.flatnonzero((placement.states >= 0) & ~is_unknown)
    if _match_by_coincidence(samples, accepted, matching, placement, model):
        is_unknown[accepted] = True
        reasons[accepted] = DEPENDS_ON_NAMES
        trials.notes[accepted] = (
            f"{DEPENDS_ON_NAMES}: ids such as {samples.features[samples.unchecked[0]]} seem to be another study's. "
            "Give both the model and the table a taxonomy, or set exact_names if they are the same features"
        )
    is_foreign = (placement.states < 0) | (is_unknown & how.decline)
    table.insert(0, "state", np.where(is_foreign | trials.is_declined, None, table["state-nearest"]))
    table.insert(1, "state-note", _notes(reasons, table, placement, trials, typicality, how))
    table["state-reason"] = reasons
    if model.algorithm in SIGNATURE_ALGORITHMS:
        return table.assign(**_weights(model, placement, reasons, is_foreign=is_foreign))
    return table


def _match_by_coincidence(
    samples: Samples, rows: np.ndarray, matching: Matching, placement: Placement, model: Model
) -> bool:
    if not samples.unchecked:
        return False
    means = model.means.to_numpy()[:, matching.columns[samples.unchecked]]
    return seem_another_studys(samples.shares[rows][:, samples.unchecked], placement.states[rows], means)


def _weights(
    model: Model, placement: Placement, reasons: np.ndarray, *, is_foreign: np.ndarray
) -> dict[str, np.ndarray]:
    """A doubt about which signature leads costs a sample its state, but not its weights.

    Nor does being atypical of imported signatures: studies report such samples, with their low fit.
    """
    if model.algorithm == IMPORTED_SIGNATURES:
        is_foreign = is_foreign & (reasons != ATYPICAL)
    weights = np.where(is_foreign[:, None], np.nan, placement.weights)
    return weight_columns(model.states, weights, (1 - placement.distances).round(DECIMALS))


def _judge(model: Model, values: sparse.csr_array, placement: Placement, how: Classifying) -> Typicality:
    """A sample without a nearest state is not judged."""
    typicality = Typicality(np.zeros(len(placement.states)), np.zeros(len(placement.states), bool))
    rows = np.flatnonzero(placement.states >= 0)
    if how.checks_typicality and len(rows):
        values, distances = only_rows(values, rows), placement.distances[rows]
        if model.algorithm in SIGNATURE_ALGORITHMS:
            judged = judge_mixtures(model, values, placement.weights[rows] * scales_of(model), distances)
        else:
            judged = judge_typicality(model, values, placement.states[rows], distances)
        typicality.foreign_shares[rows] = judged.foreign_shares
        typicality.is_atypical[rows] = judged.is_atypical
    return typicality


def _measures(samples: Samples, matching: Matching, placement: Placement, model: Model) -> pd.DataFrame:
    unmatched = _part(samples, matching.unmatched)
    columns = {
        "state-nearest": _names_at(model.means.index.to_numpy(object), placement.states),
        "state-distance": placement.distances.round(DECIMALS),
        "state-margin": placement.margins.round(DECIMALS),
        "state-matched-share": (1 - unmatched.shares).clip(0, 1).round(DECIMALS),
        "state-largest-unmatched": _names_at(samples.names, unmatched.leaders),
    }
    if model.algorithm == "mixture":
        columns["state-posterior"] = placement.posteriors
    return pd.DataFrame(columns)


def _names_at(names: np.ndarray, places: np.ndarray) -> np.ndarray:
    """None where the place is -1."""
    found = names[places]
    found[places < 0] = None
    return found


def _try_doubts(
    doubts: list[Doubt],
    samples: Samples,
    matching: Matching,
    model: Model,
    placement: Placement,
    *,
    compared: np.ndarray,
    is_candidate: np.ndarray,
    decline: bool,
) -> Trials:
    """Place the candidates again as if each doubt were true, and note those whose state changes."""
    states = model.means.index.to_numpy(object)
    trials = Trials(np.full(len(compared), None, object), np.zeros(len(compared), bool))
    for doubt in doubts:
        part = _part(samples, doubt.sources)
        weights = part.shares / compared.clip(TINY)
        can_move = part.shares > 0
        if model.algorithm != "mixture":  # whose choice does not go by distance
            can_move &= placement.margins < LEVERAGE * weights
        tried = np.flatnonzero(can_move & is_candidate & ~trials.is_declined)
        others = place(model, samples.shares[tried] @ projection(matching, model, doubt), samples.depths[tried]).states
        has_moved = others != placement.states[tried]

        target = readable_name(matching.known[doubt.targets[0]])
        if len(doubt.targets) > 1:
            target += " and others"
        for row, other in zip(tried[has_moved].tolist(), others[has_moved].tolist(), strict=True):
            leader = samples.names[part.leaders[row]]
            trials.notes[row] = (
                f"{DEPENDS_ON_NAMES}: it would be {states[other]} if {part.shares[row]:.1%} of it, led by {leader}, "
                f"were the model's {target}"
            )
            trials.is_declined[row] = decline and weights[row] >= NEGLIGIBLE
    return trials


def _notes(
    reasons: np.ndarray,
    table: pd.DataFrame,
    placement: Placement,
    trials: Trials,
    typicality: Typicality,
    how: Classifying,
) -> np.ndarray:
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
        foreign = typicality.foreign_shares[row]
        notes[row] = f"{ATYPICAL}: {foreign:.0%} of its matched abundance is foreign to {nearest[row]}"
        if how.algorithm == IMPORTED_SIGNATURES and foreign <= MOST_FOREIGN:
            notes[row] = f"{ATYPICAL}: it lacks most of what its mixture, led by {nearest[row]}, would hold"
        elif how.algorithm in SIGNATURE_ALGORITHMS and foreign <= MOST_FOREIGN:
            notes[row] = f"{ATYPICAL}: most of its matched abundance is foreign to the model's average sample"
    for row in np.flatnonzero(reasons == TOO_LITTLE_MATCHED).tolist():
        notes[row] = f"{TOO_LITTLE_MATCHED}: the model knows {matched[row]:.1%} of it, and not {unmatched[row]}"
    return notes


def _part(samples: Samples, features: np.ndarray) -> Part:
    shares = samples.shares[:, features].sorted_indices()
    lengths = np.diff(shares.indptr)
    leaders = np.full(len(lengths), -1)
    if len(rows := np.flatnonzero(lengths)):  # SciPy's argmax loops over the rows in Python
        entries = shares.data.round(SHARE_DECIMALS)
        starts = shares.indptr[rows]
        peaks = np.flatnonzero(entries == np.repeat(np.maximum.reduceat(entries, starts), lengths[rows]))
        first_peaks = peaks[np.searchsorted(peaks, starts)]
        leaders[rows] = features[shares.indices[first_peaks]]
    return Part(np.asarray(shares.sum(axis=1)), leaders)
