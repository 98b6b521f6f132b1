"""Numbers that are no times: dates without separators, and codes for a missing value."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Layout(NamedTuple):
    """A way to write a date that QIIME 2 reads as a number, and so without its outer zeros."""

    name: str
    digits: str  # the format that restores the zeros
    date: str  # the format that reads the result


LAYOUTS = (
    Layout("DDMMYYYY", "08.0f", "%d%m%Y"),
    Layout("MMDDYYYY", "08.0f", "%m%d%Y"),
    Layout("YYYYMM", "06.0f", "%Y%m"),
    Layout("MMYYYY", "06.0f", "%m%Y"),
    Layout("DDMMYY", "06.0f", "%d%m%y"),
    Layout("MMDDYY", "06.0f", "%m%d%y"),
    Layout("YYMMDD", "06.0f", "%y%m%d"),
    Layout("YYYYDDD", "07.0f", "%Y%j"),
    Layout("YYYYMMDDhhmm", "012.0f", "%Y%m%d%H%M"),
    Layout("YYYYMMDDhhmmss", "014.0f", "%Y%m%d%H%M%S"),
    Layout("MM.YYYY", "07.4f", "%m.%Y"),
    Layout("YYYY.MM", "07.2f", "%Y.%m"),
    Layout("YYYY.MMDD", "09.4f", "%Y.%m%d"),
)
MOST_DECIMALS = 4  # in any layout
ROUNDING = 1e-12
YEARS = (1950, 2068)
MOSTLY = 0.75  # of the distinct numbers, so that a typing error does not hide the rest
FIVE_DIGITS = (10_000, 99_999)  # real counts of days get this large: ages, and the dates of spreadsheets
LEAST_FIVE_DIGIT_DATES = 4  # fewer fit a layout by chance
ROUND_YEAR = 2000  # 1.2 and 2.2 are not January and February of it

LONG_CODES = (777, 888, 999, 999.9, 999.99, 7777, 8888, 9999, 99_999, 999_999, 9_999_999, 99_999_999)
SHORT_CODE = 99
# A code is a real time if another time, of the same sign, reaches this share of it.
NEAR_LONG_CODE = 0.5
NEAR_SHORT_CODE = 0.2
LEAST_BESIDE_SHORT_CODE = 3  # other times, since a study may well have only the days 0 and 99


def date_layouts(numbers: pd.Series) -> list[str]:
    """The names of the layouts in which these numbers are dates, if that is too much for chance."""
    distinct = pd.Series(numbers.unique())
    if (abs(distinct - distinct.round(MOST_DECIMALS)) <= ROUNDING * abs(distinct)).mean() < MOSTLY:
        return []  # without writing each of many exact times in every layout
    return [layout.name for layout in LAYOUTS if _fits(distinct, layout)]


def is_missing_code(numbers: pd.Series) -> pd.Series:
    """Where a number such as -999 stands far from all real times."""
    is_long = numbers.abs().isin(LONG_CODES)
    is_short = numbers.abs() == SHORT_CODE
    others = numbers[~is_long & ~is_short].unique()
    furthest = np.where(numbers > 0, others.max(initial=0), others.min(initial=0))
    reach = furthest / numbers
    is_lone_short = is_short & (reach < NEAR_SHORT_CODE) & (len(others) >= LEAST_BESIDE_SHORT_CODE)
    return (is_long & (reach < NEAR_LONG_CODE)) | is_lone_short


def _fits(numbers: pd.Series, layout: Layout) -> bool:
    text = numbers.map(lambda number: format(number, layout.digits))
    dates = pd.to_datetime(text, format=layout.date, errors="coerce")
    is_date = (text.astype(float) == numbers) & dates.dt.year.between(*YEARS)
    if is_date.mean() < MOSTLY:
        return False
    numbers = numbers[is_date]
    dates = dates[is_date]
    if numbers.max() > FIVE_DIGITS[1]:
        return True
    if "." in layout.name:
        return bool((dates.dt.year != ROUND_YEAR).any())
    # Real days that happen to fit are scattered over decades as dates, while real dates draw closer.
    draws_closer = (dates.max() - dates.min()).days < np.ptp(numbers.to_numpy())
    return bool(
        is_date.all() and numbers.min() >= FIVE_DIGITS[0] and len(numbers) >= LEAST_FIVE_DIGIT_DATES and draws_closer
    )
