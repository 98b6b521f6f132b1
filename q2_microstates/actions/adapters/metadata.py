"""Subjects and times, from a metadata sheet."""

import difflib
import re

import numpy as np
import pandas as pd
import qiime2

from ..._core.labels.checks import align, check_subjects
from ..._core.missing import means_missing
from ..._core.wording import as_labels, some
from .false_times import date_layouts, is_missing_code

DATE = r"\d{4}[-/]\d\d?(?:[-/]\d\d?(?:[T ]\d.*)?)?"  # the year comes first, so the order is never in doubt
COMPACT_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
ZONED = r".*[T ]\d.*(?:Z|[+-]\d\d(?::?\d\d)?)"
YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.]\d{2,4}\b.*"
PLACEHOLDER_DATES = ("1899-12-3", "1900-01-01", "1904-01-01", "1970-01-01")  # what programs make of a blank or a 0
LAST_YEAR_NEAR_PLACEHOLDERS = 1980
TIME_UNITS = {"hour", "day", "week", "month", "year"}


def read_sheet(metadata: qiime2.Metadata, samples: pd.Index, *, ignore_missing_samples: bool) -> pd.DataFrame:
    """The metadata's rows for these samples, in their order."""
    return align(metadata.to_dataframe(), samples, "metadata", ignore_missing_samples)


def sheet_column(sheet: pd.DataFrame, column: str, parameter: str) -> pd.Series:
    """The column that `parameter` names, or an error that suggests another."""
    if column not in sheet:
        lowered = {name.lower(): name for name in sheet}
        near = difflib.get_close_matches(column.lower(), lowered, n=1)
        hint = f"Did you mean {lowered[near[0]]!r}?" if near else f"Choose one of {some(sheet.columns, 20)}."
        raise ValueError(f"`{parameter}` is {column!r}, but the metadata has no such column. {hint}")
    return sheet[column]


def subject_labels(sheet: pd.DataFrame, column: str) -> pd.Series:
    """Each sample's subject as text, or NaN."""
    return check_subjects(sheet_column(sheet, column, "subject_column"), f"The `subject_column` {column!r}")


def sample_times(sheet: pd.DataFrame, column: str) -> pd.Series:
    """The times in the column that `time_column` names."""
    return read_times(sheet_column(sheet, column, "time_column"), f"The `time_column` {column!r}")


def read_times(values: pd.Series, name: str) -> pd.Series:
    """Each time as a float, or NaN. Dates become days since 1970-01-01. `name` is how an error calls the column."""
    known = values.dropna()
    if known.empty:
        raise ValueError(f"{name} is blank for every sample. Choose another.")
    read = _days if holds_dates(known) else _numbers
    return read(known, name).reindex(values.index).rename("time")


def holds_dates(values: pd.Series) -> bool:
    text = as_labels(values.dropna())
    return bool(text.str.fullmatch(DATE).any() or text.str.fullmatch(COMPACT_DATE).mean() > 0.5)


def time_unit(values: pd.Series) -> str:
    """Days for dates, or the one unit that the column's name gives, as age_weeks does."""
    if holds_dates(values):
        return "day"
    words = {word.removesuffix("s") for word in re.findall("[a-z]+", str(values.name).lower())}
    named = words & TIME_UNITS
    return named.pop() if len(named) == 1 else "time unit"


def days_since_first(days: pd.Series) -> tuple[pd.Series, str]:
    """Days since 1970 as days since the earliest date among them, and that date."""
    first_day = days.min() // 1
    return days - first_day, pd.Timestamp(first_day, unit="D").date().isoformat()


def _numbers(values: pd.Series, name: str) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    _refuse(values[~np.isfinite(numbers)], name, "which is neither a number nor an ISO date")
    _refuse_codes(values[is_missing_code(numbers)], name)
    if layouts := date_layouts(numbers):
        raise ValueError(
            f"{name} has numbers such as {some(as_labels(values).unique(), 3)}, which look like dates written as "
            f"{' or '.join(layouts)}. As numbers, their order or spacing would be wrong. Write dates as in 2020-04-03. "
            "If they are plain numbers, count them from the start of the study."
        )
    return numbers


def _days(values: pd.Series, name: str) -> pd.Series:
    text = as_labels(values)
    is_date = text.str.fullmatch(f"{DATE}|{COMPACT_DATE}")
    moments = pd.to_datetime(text.where(is_date), format="ISO8601", utc=True, errors="coerce")
    _refuse(text[moments.isna()], name, "which is not a valid ISO date, though the column holds dates")
    is_placeholder = text.str.startswith(PLACEHOLDER_DATES)
    if (moments[~is_placeholder].dt.year > LAST_YEAR_NEAR_PLACEHOLDERS).all():
        _refuse_codes(text[is_placeholder], name)
    is_zoned = text.str.fullmatch(ZONED)
    if is_zoned.any() and not is_zoned.all():
        raise ValueError(
            f"{name} has {text[is_zoned].iloc[0]!r} with a time zone and {text[~is_zoned].iloc[0]!r} without one, so "
            "their order is unknown. Give every time a zone, or none."
        )
    return (moments - pd.Timestamp(0, tz="UTC")) / np.timedelta64(1, "D")


def _refuse_codes(codes: pd.Series, name: str) -> None:
    if len(codes):
        raise ValueError(
            f"{name} has {as_labels(codes).iloc[0]!r} for {some(codes.index)}, far from every other time, so it looks "
            "like a code for a missing value. Leave an unknown time blank. If it is real, shift all times by one."
        )


def _refuse(wrong: pd.Series, name: str, cause: str) -> None:
    """Raises for the first of the `wrong` times, if there is any, with the remedy that fits it."""
    if wrong.empty:
        return
    first = wrong.iloc[:1].astype(str)
    remedy = "Write all times as plain numbers without a unit, such as 2 or 2.5, or all as dates such as 2020-04-03."
    if first.str.fullmatch(YEAR_LAST).all():
        cause = "and such dates may have the day or the month first"
        remedy = "Write the year first, as in 2020-04-03."
    elif means_missing(first).all():
        remedy = "Leave an unknown time blank."
    raise ValueError(f"{name} has {first.iloc[0]!r} for sample {first.index[0]!r}, {cause}. {remedy}")
