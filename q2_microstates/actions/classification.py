"""build-model, classify-samples and report-classification."""

import warnings
from dataclasses import replace
from pathlib import Path

import biom
import pandas as pd
from q2_types.feature_data import TSVTaxonomyFormat

from .._core.labels.caveats import caveats_in
from .._core.labels.names import names_in
from .._core.missing import blank_missing
from .._core.results.model import MODEL_METRICS, Model
from .._core.results.states import States
from .._core.settings import DEFAULT_MIN_MATCHED_SHARE, Preparation, refuse_nan

DEFAULT_METRIC = "yueclayton"  # VALENCIA's
LEAST_AGREEMENT = 0.95  # of a model with its own labels, below which the user is warned


def build_model(
    table: biom.Table,
    states: States = None,  # type: ignore[assignment]  # QIIME 2 takes the annotation for the view
    taxonomy: TSVTaxonomyFormat = None,
    metric: str | None = None,
    level: int | None = Preparation.level,
    taxa: str = Preparation.taxa,
    dominant_share: float = Preparation.dominant_share,
    min_reads: int | None = Preparation.min_reads,
    ignore_missing_samples: bool = False,
) -> Model:
    from .._core.labels.checks import align
    from .._core.models.building import reference_model
    from .._core.tables.lineages import known_lineages
    from .._core.tables.profiles import prepare
    from .adapters.tables import read_table, read_taxonomy

    read = read_table(table)
    if states is None:  # a centroid is no library, and may be of any size
        min_reads = min_reads or 0
    preparation = Preparation.from_options(locals())
    labels = (
        align(blank_missing(states.table["state"]), read.samples, "states", ignore_missing_samples) if states else None
    )
    found_by = states.finding.metric if states and states.finding else None
    metric = metric or (found_by if found_by in MODEL_METRICS else DEFAULT_METRIC)
    lineages = read_taxonomy(taxonomy)
    feature_taxa = read.taxa(lineages, level)
    blank = Model(metric, "centroids", preparation, lineages=known_lineages(feature_taxa, lineages))
    if states:
        blank = replace(blank, caveats=caveats_in(states.table), names=names_in(states.table))
    model = reference_model(blank, labels, prepare(read, feature_taxa, preparation))
    if model.agreement is not None and model.agreement < LEAST_AGREEMENT:
        warnings.warn(
            f"Only {model.agreement:.0%} of the labelled samples lie nearest to their own state: composition hardly "
            "tells these states apart. Try another `metric` or `level`.",
            stacklevel=1,
        )
    return model


def classify_samples(
    table: biom.Table,
    model: Model,
    taxonomy: TSVTaxonomyFormat = None,
    synonyms: pd.DataFrame = None,
    decline: bool = True,
    min_matched_share: float = DEFAULT_MIN_MATCHED_SHARE,
    max_distance: float | None = None,
    exact_names: bool = False,
    level: int | None = None,
    min_reads: int | None = Preparation.min_reads,
) -> States:
    from .._core.classification.analysis import Options, classify
    from .adapters.tables import read_table, read_taxonomy

    refuse_nan(min_matched_share=min_matched_share, max_distance=max_distance)
    options = Options(
        level=level,
        min_reads=min_reads,
        max_distance=max_distance,
        min_matched_share=min_matched_share,
        decline=decline,
        exact_names=exact_names,
    )
    pairs = {} if synonyms is None else dict(synonyms.to_numpy())
    return classify(read_table(table), read_taxonomy(taxonomy), model, pairs, options)


def report_classification(output_dir: str, states: States) -> None:
    from .._core.classification.summary import review
    from ..reports.pages.classification import write_classification_report

    write_classification_report(Path(output_dir), review(states))
