"""From pandas objects to the core's views, and back. Ids are compared and sorted as text, as in QIIME 2."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.results.states_table import AXIS_COLUMNS, STATE_COLUMNS
from .._core.tables.cohort import Cohort
from .._core.tables.profiles import Table
from .._core.wording import as_labels, some

ID_HEADER = re.compile(r"Unnamed: 0|index|#?(sample|feature|otu)?[-_. ]?id|sample[-_. ]?name|sample", re.IGNORECASE)


def read_frame(table: pd.DataFrame) -> Table:
    """A (sample, feature) table of abundances, dense or sparse."""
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
    """A square table of distances, with the same sample ids on both axes."""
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
