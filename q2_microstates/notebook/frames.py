"""From pandas objects to the core's views, and back. Ids are compared and sorted as text, as in QIIME 2."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.results.states_table import AXIS_COLUMNS, STATE_COLUMNS
from .._core.tables.cohort import Cohort
from .._core.tables.mistakes import transposed_error
from .._core.tables.names import UNASSIGNED
from .._core.tables.profiles import Table
from .._core.wording import as_labels, some

ID_HEADER = re.compile(r"Unnamed: 0|index|#?(sample|feature|otu)?[-_. ]?id|sample[-_. ]?name|sample", re.IGNORECASE)


def read_frame(table: pd.DataFrame) -> Table:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(
            f"The table is a {type(table).__name__}, but must be a pandas DataFrame with a row for each sample. "
            "Use `pd.DataFrame(array)`, `artifact.view(pd.DataFrame)` or `biom_table.to_dataframe().T`."
        )
    samples = text_ids(table.index, "table's rows")
    features = text_ids(table.columns, "table's columns")
    for ids, kind, remedy in (
        (samples, "sample", "Rename them, or sum them with `table.groupby(level=0).sum()`."),
        (features, "feature", "Rename them, or sum them with `table.T.groupby(level=0).sum().T`."),
    ):
        if not ids.is_unique:
            raise ValueError(f"The table repeats the {kind} ids {some(ids[ids.duplicated()].unique())}. {remedy}")
    if headers := [name for name in features if ID_HEADER.fullmatch(name)]:
        raise ValueError(
            f"The column {headers[0]!r} is named like ids, not like a feature. Make it the index with "
            f"`table.set_index({headers[0]!r})`, or drop or rename it."
        )
    return Table.of(_values(table), samples, features)


def read_matrix(matrix: pd.DataFrame) -> Cohort:
    if not isinstance(matrix, pd.DataFrame):
        raise TypeError(
            f"`distance_matrix` is a {type(matrix).__name__}, but must be a square pandas DataFrame. Use "
            "`pd.DataFrame(array, ids, ids)`, or scikit-bio's `matrix.to_data_frame()`."
        )
    samples = text_ids(matrix.index, "matrix's rows")
    if not (samples.is_unique and samples.equals(text_ids(matrix.columns, "matrix's columns"))):
        raise ValueError(
            "`distance_matrix` must list each sample once, in the same order on both axes. Read a file with "
            "`index_col=0`, and give abundances as `table`."
        )
    try:
        distances = matrix.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"`distance_matrix` holds something other than numbers ({error}). Check how its file was read: "
            "decimal commas need `decimal=','`."
        ) from None
    return Cohort.of_matrix(distances, samples)


def on_index(states: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    """With the table's own ids and order, so that the two can be joined."""
    columns = {
        name: as_labels(states[name]) if kind == "categorical" else states[name].astype(float)
        for name, kind in (STATE_COLUMNS | dict.fromkeys(AXIS_COLUMNS, "numeric")).items()
        if name in states
    }
    return states.assign(**columns).loc[text_ids(index, "table's rows")].set_axis(index.copy())


def text_ids(ids: pd.Index, owner: str) -> pd.Index:
    """`owner` names the ids in a refusal."""
    if ids.nlevels > 1:
        raise ValueError(f"The {owner} have {ids.nlevels} levels of ids. Keep one with `droplevel`, or join them.")
    if (labels := as_labels(pd.Series(ids))).isna().any():
        raise ValueError(
            f"The {owner} have a blank id, at position {labels.isna().argmax()}. Name or drop it. "
            "pandas reads an id such as NA as blank, unless given `keep_default_na=False`."
        )
    return pd.Index(labels.tolist(), dtype=object)


def _values(table: pd.DataFrame) -> Any:
    kinds = set(table.dtypes)
    if any(kind == np.dtype(object) for kind in kinds):  # as after transposing a table that had a column of text
        table = table.infer_objects()
        kinds = set(table.dtypes)
    if len(table) and (wrong := {kind for kind in kinds if kind.kind not in "iuf"}):
        raise ValueError(
            f"These columns hold something other than abundances: "
            f"{some(name for name, kind in table.dtypes.items() if kind in wrong)}. Make sample ids the index, drop "
            "metadata with `table.drop(columns=...)`, and convert numbers in text with `table.astype(float)`."
        )
    if fills := [kind.fill_value for kind in kinds if isinstance(kind, pd.SparseDtype) and not _is_zero(kind)]:
        raise ValueError(
            f"The sparse table leaves out cells as {fills[0]}, not as 0. If they are zeros, give "
            "`table.fillna(0).astype(pd.SparseDtype(float, 0))`."
        )
    if len(table) and kinds and all(isinstance(kind, pd.SparseDtype) for kind in kinds):
        return table.sparse.to_coo()
    return sparse.csr_array(table.to_numpy(float, na_value=np.nan))


def _is_zero(kind: pd.SparseDtype) -> bool:
    return not pd.isna(kind.fill_value) and kind.fill_value == 0


def read_lineages(taxonomy: Any, table: Table) -> dict[str, str] | None:
    if taxonomy is None:
        return None
    if isinstance(taxonomy, pd.DataFrame) and "Taxon" in taxonomy:
        taxonomy = taxonomy["Taxon"]
    lineages = _by_id(taxonomy, "taxonomy", "feature", table.features, table.samples)
    if wrong := [lineage for lineage in lineages.dropna() if not isinstance(lineage, str)]:
        raise ValueError(f"`taxonomy` has {wrong[0]!r}, but a lineage is text, such as 'k__Bacteria; p__Firmicutes'.")
    return {feature: lineage if isinstance(lineage, str) else UNASSIGNED for feature, lineage in lineages.items()}


def read_sample_column(given: Any, name: str, samples: pd.Index, features: pd.Index) -> pd.Series | None:
    """`name` is the argument's, such as subjects."""
    if given is None:
        return None
    values = _by_id(given, name, "sample", samples, features)
    if isinstance(values.name, str) and values.name in features:
        raise ValueError(
            f"The {name}' column {values.name!r} is still in the table, where it would count as a feature. "
            "Drop it, and any other metadata, with `table.drop(columns=...)`."
        )
    return values


def _by_id(given: Any, name: str, kind: str, ids: pd.Index, other_ids: pd.Index) -> pd.Series:
    """One value for each id, stripped of spaces as QIIME 2 would."""
    if not isinstance(given, pd.Series | Mapping):
        raise TypeError(
            f"`{name}` is a {type(given).__name__}, but must be a Series or a dict by {kind} id, such as one column "
            f"of a DataFrame with the {kind} ids as its index."
        )
    values = given if isinstance(given, pd.Series) else pd.Series(dict(given), dtype=object)
    values = values.astype(object).map(_stripped)
    values = values.set_axis(text_ids(values.index, f"rows of `{name}`"))
    if values.index.isin(other_ids).any() and not values.index.isin(ids).any():
        raise transposed_error(f"the ids of `{name}` match its other axis")
    pairs = pd.DataFrame({"id": values.index, "value": values.astype(str).array})
    values = values[~pairs.duplicated().to_numpy()]  # the same value twice is no conflict
    if not values.index.is_unique:
        raise ValueError(
            f"`{name}` has two values for {some(values.index[values.index.duplicated()].unique())}. Keep one of each."
        )
    return values


def _stripped(value: Any) -> Any:
    """Text without the spaces around it, or None if there is nothing else."""
    if not isinstance(value, str):
        return value
    return value.strip() or None
