"""States from labels that were made elsewhere."""

from collections.abc import Collection

import pandas as pd

from ..missing import means_missing
from ..results.states import States
from ..results.states_table import STATE_COLUMNS
from ..wording import as_labels, natural_order, some


def imported_states(values: pd.Series, blank_labels: Collection[str] = ()) -> States:
    """The labels as they are. Nothing has tested them, so they have no verdict, unless all are blank."""
    labels = as_labels(values).sort_index()
    if unknown := sorted(set(blank_labels) - set(labels)):
        raise ValueError(
            f"`blank_labels` has {some(unknown)}, which no sample has in the column {values.name!r}. "
            f"Choose from {some(natural_order(labels.dropna()), 10) or 'a column with labels'}."
        )
    table = labels.to_frame("state").reindex(columns=list(STATE_COLUMNS))
    table["state-note"] = pd.Series("the label was blank", labels.index, object).where(labels.isna())
    table = blank_states(table, means_missing(labels) | labels.isin(blank_labels))
    table["state-verdict"] = "none" if table.state.isna().all() else None
    return States(table)


def blank_states(table: pd.DataFrame, is_dropped: pd.Series) -> pd.DataFrame:
    """The table of states without those labels, each of which is kept in its sample's note."""
    table = table.astype({"state-note": object})
    table.loc[is_dropped, "state-note"] = [f"the label {label!r} counts as blank" for label in table.state[is_dropped]]
    return table.assign(state=table.state.mask(is_dropped))
