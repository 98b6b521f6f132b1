"""states-from-labels, rename-states and describe-states."""

from pathlib import Path

import biom
import pandas as pd
import qiime2
from q2_types.feature_data import TSVTaxonomyFormat

from .._core.missing import blank_missing
from .._core.results.states import States
from .._core.settings import Preparation


def states_from_labels(labels: qiime2.MetadataColumn, blank_labels: list[str] | None = None) -> States:
    from .._core.labels.imported import imported_states

    values = labels.to_series()
    if labels.type == "numeric" and len(decimals := values[values % 1 > 0]):
        raise ValueError(
            f"The column {labels.name!r} holds decimal numbers, such as {decimals.iloc[0]:g} for sample "
            f"{decimals.index[0]!r}, so labels such as 1.1 and 1.10 would count as one. If they are labels and not "
            "measurements, mark the column as categorical in a `#q2:types` row below the header."
        )
    return imported_states(values, blank_labels or ())


def rename_states(states: States, names: list[str] | None = None, order: list[str] | None = None) -> States:
    from .._core.verdict.renaming import rename

    return rename(states, names or (), order or ())


def describe_states(
    output_dir: str,
    states: pd.DataFrame,
    table: biom.Table,
    taxonomy: TSVTaxonomyFormat = None,
    subjects: qiime2.MetadataColumn = None,
    batches: qiime2.MetadataColumn = None,
    level: int | None = Preparation.level,
    max_taxa: int = 15,
    ignore_missing_samples: bool = False,
) -> None:
    from .._core.description.analysis import describe
    from .._core.labels.checks import align
    from ..reports.pages.description import write_description
    from .adapters.tables import read_batches, read_profiles, read_subjects, read_taxonomy

    lineages = read_taxonomy(taxonomy)
    profiles = read_profiles(table, lineages, level)
    description = describe(
        align(blank_missing(states["state"]), profiles.samples, "states", ignore_missing_samples),
        profiles,
        lineages or {},
        subjects=read_subjects(subjects, profiles.samples, ignore_missing_samples),
        batches=read_batches(batches, profiles.samples, ignore_missing_samples),
        max_taxa=max_taxa,
    )
    write_description(Path(output_dir), description, states, level)
