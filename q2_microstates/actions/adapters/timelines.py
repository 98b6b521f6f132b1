"""Samples and events, placed by subject and time."""

import numpy as np
import pandas as pd
import qiime2

from ..._core.labels.checks import align, check_subjects, refuse_hidden_characters
from ..._core.missing import blank_missing, means_missing
from ..._core.results.states import States
from ..._core.wording import as_labels, some
from .metadata import read_times

NO_EVENT = ("0", "0.0", "no", "n", "none", "false", "f", "-")
BARE_EVENT = ("1", "1.0", "yes", "y", "true", "t", "x")  # marks an event without naming its kind


def read_samples(
    states: States,
    *,
    subjects: qiime2.MetadataColumn,
    times: qiime2.MetadataColumn,
    groups: qiime2.MetadataColumn | None,
    exposure: qiime2.MetadataColumn | None,
    ignore_missing_samples: bool,
) -> pd.DataFrame:
    """A row per sample: subject, time, state, stability, group and exposure, any of which may be blank."""

    def aligned(column: qiime2.MetadataColumn) -> pd.Series:
        source = f"metadata column {column.name!r}"
        return align(column.to_series(), states.table.index, source, ignore_missing_samples)

    return pd.DataFrame(
        {
            "subject": check_subjects(aligned(subjects), _called("subjects", subjects)),
            "time": read_times(aligned(times), _called("times", times)),
            "state": blank_missing(states.table["state"]),
            "stability": states.table["state-stability"],
            "group": np.nan if groups is None else _categories(aligned(groups), _called("groups", groups)),
            "exposure": np.nan if exposure is None else _categories(aligned(exposure), _called("exposure", exposure)),
        }
    ).rename_axis("sample-id")


def read_events(
    samples: pd.DataFrame,
    *,
    subjects: qiime2.MetadataColumn,
    times: qiime2.MetadataColumn,
    events: qiime2.MetadataColumn | None,
) -> pd.DataFrame:
    """A row per event: subject, time and event. Rows that are no sample count too: a dose needs no swab that day."""
    if events is None:
        return samples[["subject", "time"]].iloc[:0].assign(event="")
    if not set(events.ids) & set(subjects.ids):
        raise ValueError(f"{_called('events', events)} shares no id with `subjects`. Check that the ids match.")
    rows = pd.DataFrame(
        {
            "subject": as_labels(subjects.to_series()),
            "time": times.to_series(),
            "event": _event_kinds(events.to_series()),
        }
    )
    is_event = rows.notna().all(axis=1) & rows["subject"].isin(samples.dropna(subset="time")["subject"])
    # Read with the samples' times, so that both are numbers or both are dates.
    rows["time"] = read_times(rows["time"][rows.index.isin(samples.index) | is_event], _called("times", times))
    return rows[is_event].drop_duplicates().sort_values(["subject", "time", "event"]).reset_index(drop=True)


def _called(parameter: str, column: qiime2.MetadataColumn) -> str:
    return f"The `{parameter}` column {column.name!r}"


def _event_kinds(values: pd.Series) -> pd.Series:
    """Each row's kind of event, or NaN for none. A number or a bare yes takes the column's name."""
    labels = as_labels(values)
    words = labels.astype(str).str.lower()
    is_event = labels.notna() & ~words.isin(NO_EVENT) & ~means_missing(labels)
    is_bare = words.isin(BARE_EVENT) | pd.api.types.is_numeric_dtype(values)
    return labels.mask(is_bare, values.name).where(is_event)


def _categories(values: pd.Series, name: str) -> pd.Series:
    refuse_hidden_characters(values, name)
    labels = as_labels(values)
    if labels.isna().all():
        raise ValueError(f"{name} is blank for every sample. Choose another, or none.")
    if len(unclear := labels[means_missing(labels)]):
        raise ValueError(
            f"{name} has {unclear.iloc[0]!r} for {some(unclear.index)}. Leave an unknown value blank, or rename it."
        )
    return labels
