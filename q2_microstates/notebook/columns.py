"""What a user knows of features and samples, given as a Series or a dict by id."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .._core.tables.mistakes import transposed_error
from .._core.tables.names import UNASSIGNED
from .._core.tables.profiles import Table
from .._core.wording import some
from .frames import text_ids


def read_lineages(taxonomy: Any, table: Table) -> dict[str, str] | None:
    """Feature id -> lineage. A blank one is unassigned."""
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
