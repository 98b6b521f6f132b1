"""From QIIME 2's views to the core's."""

import csv

import biom
import pandas as pd
import qiime2
import skbio
from q2_types.feature_data import TSVTaxonomyFormat
from qiime2.metadata.base import is_id_header

from ..._core.labels.checks import align, check_batches, check_subjects
from ..._core.results.scores import Scores
from ..._core.robust.rescoring import Rescorer
from ..._core.runtime.workers import Workers
from ..._core.settings import Preparation
from ..._core.tables.cohort import Cohort
from ..._core.tables.names import UNASSIGNED
from ..._core.tables.profiles import Profiles, Table, prepare
from ..._core.wording import some


def read_table(table: biom.Table) -> Table:
    features = pd.Index(table.ids("observation").tolist(), dtype=object)
    return Table.of(table.matrix_data.T, _sample_ids(table.ids().tolist()), features)


def read_matrix(matrix: skbio.DistanceMatrix) -> Cohort:
    return Cohort.of_matrix(matrix.data, _sample_ids(list(matrix.ids)))


def read_taxonomy(taxonomy: TSVTaxonomyFormat | None) -> dict[str, str] | None:
    """Feature id -> lineage. q2-types' own reader would take the id NA for a missing value."""
    if taxonomy is None:
        return None
    with open(taxonomy.path, encoding="utf-8", newline="") as file:
        rows = [row for row in csv.reader(file, delimiter="\t") if len(row) > 1 and row[0].strip()]
    lineages: dict[str, str] = {}
    for row in rows[1:]:  # after the header
        feature, lineage = row[0].strip(), row[1].strip() or UNASSIGNED
        if lineages.setdefault(feature, lineage) != lineage:
            raise ValueError(f"The taxonomy gives feature {feature!r} two lineages. Remove one of them.")
    return lineages


def read_profiles(
    table: biom.Table, taxonomy: dict[str, str] | None, level: int | None, min_reads: int | None = 0
) -> Profiles:
    """Every sample with a read, unless an action that gives states passes its `min_reads`."""
    read = read_table(table)
    return prepare(read, read.taxa(taxonomy, level), Preparation(level=level, min_reads=min_reads))


def read_column(column: qiime2.MetadataColumn, samples: pd.Index, ignore_missing_samples: bool) -> pd.Series:
    return align(column.to_series(), samples, "metadata", ignore_missing_samples)


def read_subjects(column: qiime2.MetadataColumn | None, samples: pd.Index, ignore_missing: bool) -> pd.Series | None:
    if column is None:
        return None
    return check_subjects(read_column(column, samples, ignore_missing), f"The `subjects` column {column.name!r}")


def read_batches(column: qiime2.MetadataColumn | None, samples: pd.Index, ignore_missing: bool) -> pd.Series | None:
    if column is None:
        return None
    return check_batches(read_column(column, samples, ignore_missing), f"The `batches` column {column.name!r}")


def rescorer(
    scores: Scores, table: biom.Table | None, matrix: skbio.DistanceMatrix | None, workers: Workers
) -> Rescorer:
    """The samples behind `scores`, prepared as they were for scoring."""
    if scores.preparation is None:
        if matrix is None or table is not None:
            raise ValueError("These scores come from a distance matrix. Give that `distance_matrix`, and no `table`.")
        return Rescorer(read_matrix(matrix), scores, workers)
    if table is None or matrix is not None:
        raise ValueError("These scores come from a feature table. Give that `table`, and no `distance_matrix`.")
    read = read_table(table)
    taxa = read.features.to_series() if scores.taxa is None else scores.taxa
    if len(unshared := read.features.symmetric_difference(taxa.index)):
        raise ValueError(
            f"The scores were not made from this table: only one of the two has the features {some(unshared)}. "
            "Give the table that was scored."
        )
    return Rescorer(Cohort.of_profiles(prepare(read, taxa, scores.preparation)), scores, workers)


def _sample_ids(ids: list[str]) -> pd.Index:
    if unfit := [id_ for id_ in ids if not _is_metadata_id(id_)]:
        raise ValueError(
            f"States are QIIME 2 metadata, which cannot hold the sample ids {some(unfit)}: an id may not start with #, "
            "start or end with a space, or be a header such as 'id'. Rename them with `qiime feature-table rename-ids`."
        )
    return pd.Index(ids, dtype=object)


def _is_metadata_id(id_: str) -> bool:
    return bool(id_) and id_ == id_.strip() and not id_.startswith("#") and not is_id_header(id_)
