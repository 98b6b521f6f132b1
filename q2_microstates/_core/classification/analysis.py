"""Giving new samples a model's states, or the reason why not."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..labels.caveats import with_caveats
from ..labels.names import with_names
from ..mixtures.counts import require_counts
from ..models.valencia import TYPE_OF_SUBTYPE, is_valencia
from ..results.model import IMPORTED_SIGNATURES, MIXTURE, Model
from ..results.states import MATCH_COLUMNS, Classifying, States
from ..results.states_table import states_table
from ..runtime.progress import stage
from ..settings import Preparation
from ..tables.lineages import level_of_taxa, rank_in_words, reaches_level
from ..tables.names import lineages_or_ids, readable_name
from ..tables.profiles import Profiles, Table, prepare, seen_features
from .assigning import assign
from .doubts import find_doubts, missing_features
from .imported import LEAST_DOUBTED, fit_to_table
from .matching import Known, Matching, match
from .numbered_ids import in_serial_order
from .reasons import NO_READS, TOO_FEW_READS
from .samples import SHARE_DECIMALS, Samples
from .synonyms import Synonyms
from .widening import Widened, widen


@dataclass(frozen=True, kw_only=True)
class Options:
    level: int | None  # to sum features to, in place of the model's
    max_distance: float | None  # in place of each state's limit
    min_matched_share: float
    decline: bool  # leave a state blank where a note speaks against it
    exact_names: bool
    min_reads: int | None = None


@stage("Classifying")
def classify(
    table: Table, taxonomy: Mapping[str, str] | None, model: Model, synonyms: Mapping[str, str], options: Options
) -> States:
    """Give each sample of a (sample, feature) table one of the model's states, or the reason why it has none.

    Features are summed to the model's rank and matched to the model's features by id and by name. A sample x, as
    shares, then gets the state s with the least distance d(x, s), as in VALENCIA (France et al. 2020, Microbiome
    8:166). Under a mixture it gets the component with the greatest posterior, which is proportional to
    weight_s * DirichletMultinomial(counts | alpha_s) (Holmes et al. 2012, PLoS ONE 7:e30126). Under
    signatures it gets weights, and the leading signature. `find_reasons` has the grounds on which a sample is declined.

    The result has a row for every sample, the empty ones too, and in `matches` a row for each feature with reads.
    """
    _refuse_unusable(model, table)
    level = options.level or _level_of_model(table, taxonomy, model)
    pairs = Synonyms(synonyms)
    known = Known(model)
    preparation = Preparation(level=level, min_reads=options.min_reads)
    profiles, lineages = _prepare(table, taxonomy, preparation, pairs, None if options.exact_names else known)

    matching = match(profiles.features, lineages, known, pairs, exact=options.exact_names)
    summed: dict[str, list[str]] = {}
    if not options.exact_names:
        model, matching, summed = widen(model, matching, profiles.values.sum(axis=0))
    if not level and not taxonomy:
        _refuse_without_taxonomy(model, matching, table)
    texts = lineages_or_ids(profiles.features, lineages)
    if model.algorithm == IMPORTED_SIGNATURES:
        model, matching, summed = fit_to_table(Widened(model, matching, summed), texts, exact=options.exact_names)
    missing = missing_features(matching, model)
    how = Classifying(
        metric=str(model.metric),
        algorithm=str(model.algorithm),
        limits=_limits(model, options.max_distance),
        min_matched_share=options.min_matched_share,
        decline=options.decline,
        missing=missing.set_axis(matching.known[missing.index]).to_dict(),
        checks_typicality=options.max_distance is None,
        names=model.names,
        summed=summed,
        rank=rank_in_words(profiles.features, level) if level else None,
    )

    names = np.array([readable_name(text) for text in texts], object)
    unchecked = [] if options.exact_names else _unchecked_ids(profiles.features, matching, lineages, model)
    samples = Samples(profiles.values, profiles.depths, profiles.features, names, unchecked)
    doubted = missing[missing >= LEAST_DOUBTED] if model.algorithm == IMPORTED_SIGNATURES else missing
    doubts = find_doubts(matching, model, doubted.index)
    columns = assign(samples, matching, doubts, model, how).set_axis(profiles.samples)
    rows = _states_table(columns, profiles, table, model)
    return States(rows, classifying=how, matches=_matches(samples, matching, lineages))


def _refuse_unusable(model: Model, table: Table) -> None:
    if model.unusable_because:
        raise ValueError(
            f"This model has no profiles to compare samples with: {model.unusable_because}. "
            "Make one with build-model, from a feature table whose samples have states."
        )
    if model.algorithm == MIXTURE:
        require_counts(table, otherwise="make a model of the mixture's states with build-model")


def _refuse_without_taxonomy(model: Model, matching: Matching, table: Table) -> None:
    """A model of taxa at some rank, and a table of bare ids of which none matched."""
    if model.preparation and model.preparation.level and (matching.columns < 0).all():
        rank = rank_in_words(model.means.columns, model.preparation.level)
        raise ValueError(
            f"The model's features are taxa at {rank}, and the table's, such as "
            f"{table.features[0]!r}, are none of them. Give the table's `taxonomy`."
        )


def _level_of_model(table: Table, taxonomy: Mapping[str, str] | None, model: Model) -> int | None:
    """The level that gives the table the model's rank. If it has no such rank, features may still match by name."""
    if not (model.preparation and model.preparation.level):
        return None
    level = level_of_taxa(model.means.columns, model.preparation.level)
    lineages = lineages_or_ids(table.features, taxonomy)
    return level if reaches_level(lineages, level) else None


def _prepare(
    table: Table, taxonomy: Mapping[str, str] | None, preparation: Preparation, synonyms: Synonyms, known: Known | None
) -> tuple[Profiles, Mapping[str, str]]:
    """The samples as shares at the level, and the lineages of the features that are not named by theirs.

    Names are translated into those that are `known`, if any are given.
    """
    taxa = table.taxa(taxonomy, preparation.level, translate=known is not None)
    lineages = taxonomy or {}
    if preparation.level:
        moved = known.moved_species(taxa, lineages) if known else {}
        lineages = moved | (synonyms.set_apart(taxa, lineages) if synonyms else {})
        taxa.loc[list(lineages)] = list(lineages)
    profiles = prepare(table, taxa, preparation)
    if len(profiles.samples):  # an empty feature is no sign that the table knows its taxon by that name
        profiles = seen_features(profiles)
    return profiles, lineages


def _unchecked_ids(features: pd.Index, matching: Matching, lineages: Mapping[str, str], model: Model) -> list[int]:
    """The places of the serial numbers that match, though the table or the model has no lineage for them."""
    rows = np.flatnonzero(
        (matching.columns >= 0) & (matching.columns < model.means.shape[1]) & ~matching.is_by("synonym")
    )
    pairs = zip(rows.tolist(), features[rows], matching.known[matching.columns[rows]], strict=True)
    return in_serial_order(
        {row: known for row, feature, known in pairs if feature not in lineages or known not in model.lineages}
    )


def _limits(model: Model, max_distance: float | None) -> dict[str, float]:
    if max_distance is not None:
        return dict.fromkeys(model.states, max_distance)
    return {state: measures["limit"] for state, measures in model.states.items()}


def _states_table(columns: pd.DataFrame, profiles: Profiles, table: Table, model: Model) -> pd.DataFrame:
    """The `columns` of the assigned samples, with a row for each excluded one and what the model says of its states."""
    rows = states_table(profiles.samples, profiles.excluded, None, note=columns["state-note"])
    rows = rows.assign(**columns.drop(columns="state-note"))
    excluded = list(profiles.excluded)
    has_reads = np.diff(table.values.indptr)[table.samples.get_indexer(excluded)] > 0
    rows.loc[excluded, "state-reason"] = np.where(has_reads, TOO_FEW_READS, NO_READS)
    if is_valencia(model.states):
        rows["state-type"] = rows["state"].map(TYPE_OF_SUBTYPE).astype(object)
    return with_names(with_caveats(rows, model.caveats), model.names)


def _matches(samples: Samples, matching: Matching, lineages: Mapping[str, str]) -> pd.DataFrame:
    """The features with reads: first the unmatched, and the largest first."""
    shares = samples.shares
    means = np.asarray(shares.sum(axis=0)) / max(shares.shape[0], 1)
    greatest = np.zeros(len(samples.features))
    np.maximum.at(greatest, shares.indices, shares.data)
    columns = {
        "feature": samples.features,
        "lineage": [lineages.get(feature, "") for feature in samples.features],
        "model-feature": np.where(matching.columns < 0, "", matching.known.to_numpy()[matching.columns]),
        "matched-by": matching.ways,
        "mean-share": means.round(SHARE_DECIMALS),
        "max-share": greatest.round(SHARE_DECIMALS),
    }
    table = pd.DataFrame(columns)[list(MATCH_COLUMNS)]
    order = np.lexsort((-table["mean-share"], matching.columns >= 0))
    return table.iloc[order[greatest[order] > 0]].reset_index(drop=True)
