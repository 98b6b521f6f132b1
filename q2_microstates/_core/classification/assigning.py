"""Each sample's state, or the note that says why it has none."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..models.signatures import scales_of
from ..models.typicality import Typicality, judge_mixtures, judge_typicality
from ..results.model import IMPORTED_SIGNATURES, MIXTURE, SIGNATURE_ALGORITHMS, Model
from ..results.states import Classifying
from ..signatures.weighing import weight_columns
from .doubts import Doubt
from .matching import Matching
from .notes import another_studys_note, write_notes
from .numbered_ids import seem_another_studys
from .placing import Placement, only_rows, place, projection
from .reasons import ATYPICAL, DECIMALS, DEPENDS_ON_NAMES, TOO_FAR, TOO_LITTLE_MATCHED, find_reasons
from .samples import Samples
from .trials import try_doubts


def assign(samples: Samples, matching: Matching, doubts: list[Doubt], model: Model, how: Classifying) -> pd.DataFrame:
    """A row for each sample: its state, its note, the note's reason, and the measures behind them."""
    values = samples.shares @ projection(matching, model)
    placement = place(model, values, samples.depths)
    table = _measures(samples, matching, placement, model)

    is_candidate = placement.states >= 0
    if how.decline:
        is_candidate &= table["state-matched-share"].to_numpy() >= how.min_matched_share
    compared = np.asarray(values.sum(axis=1))  # of each sample; little, in a model of rare taxa
    trials = try_doubts(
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
        trials.notes[accepted] = another_studys_note(samples.features[samples.unchecked[0]])
    is_foreign = (placement.states < 0) | (is_unknown & how.decline)
    table.insert(0, "state", np.where(is_foreign | trials.is_declined, None, table["state-nearest"]))
    table.insert(1, "state-note", write_notes(reasons, table, placement, trials, typicality, how))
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
    unmatched = samples.part(matching.unmatched)
    columns = {
        "state-nearest": _names_at(model.means.index.to_numpy(object), placement.states),
        "state-distance": placement.distances.round(DECIMALS),
        "state-margin": placement.margins.round(DECIMALS),
        "state-matched-share": (1 - unmatched.shares).clip(0, 1).round(DECIMALS),
        "state-largest-unmatched": _names_at(samples.names, unmatched.leaders),
    }
    if model.algorithm == MIXTURE:
        columns["state-posterior"] = placement.posteriors
    return pd.DataFrame(columns)


def _names_at(names: np.ndarray, places: np.ndarray) -> np.ndarray:
    """None where the place is -1."""
    found = names[places]
    found[places < 0] = None
    return found
