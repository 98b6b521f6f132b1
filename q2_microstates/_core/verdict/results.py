"""The rule's constants, and what its borders say as a whole. Loading the plugin may import this."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import pandas as pd

from ..results.borders import Border, Reading

DEEP = 0.5  # there is a valley where the whole interval of the ratio lies under this
SHALLOW = 0.15  # and no deep one where it lies above this,
NEARLY_FLAT = 0.8  # provided that it reaches up to this, or lies wholly above DEEP
TAIL = 0.025  # beyond each end of the 95% interval, and so the p-value under which there is a valley
LIKELY = 0.1  # the p-value from which a valley is likely
MIN_GROUP_SUBJECTS = 6  # fewer than this, set apart by a valley, are outliers and not a group
MIN_LIKELY_SUBJECTS = 9  # for a likely valley: most tables have some smaller knot of samples that stands a little apart

READINGS: dict[Reading, str] = {
    "valley": "valley",
    "likely": "likely valley",
    "joined": "no deep valley",
    "dip": "dip of unclear depth",
    "unclear": "unclear",
    "few": "too few subjects",
    "local": "local valley",
    "depth": "explained by read depth",
    "batches": "explained by batches",
}
BORDER_COLUMNS = ("first", "second", "valley_ratio", "ci_low", "ci_high", "p_value", "reading")

# A side of a border reads `state-1 + part of state-3`.
JOINED = " + "
PART_OF = "part of "

Lean = Literal["discrete", "slightly discrete", "continuum"]


class Outlook(NamedTuple):
    """What the border that comes nearest to a valley says, where that is not enough for `discrete`."""

    border: Border
    lean: Lean
    subjects_needed: int | None  # in all, for a clear reading; None if that is out of reach, or no number would do

    @classmethod
    def of(cls, borders: Sequence[Border], subjects: int) -> "Outlook | None":
        """`subjects` is how many gave evidence. None where no border was measured."""
        measured = [border for border in borders if border.has_interval]
        if not measured:
            return None
        suspects = [border for border in measured if speaks_for_a_valley(border)]
        decisive = [border for border in measured if border.is_decisive]
        border = min(suspects or decisive or measured, key=lambda border: border.p_value)
        is_open = border.reading in ("likely", "dip", "unclear", "few") and math.isfinite(border.growth_to_settle)
        needed = _roughly(subjects * border.growth_to_settle) if is_open else None
        return cls(border, _lean(border), needed)


def speaks_for_a_valley(border: Border) -> bool:
    """One such border rules out `continuum`. Too few subjects to test a gap do not make it any less of a gap."""
    if border.reading in ("few", "unclear"):
        return border.ratio < SHALLOW
    return border.reading != "joined"


def _lean(border: Border) -> Lean:
    """Chance alone often leaves a low ratio somewhere in a small table, so that by itself is only a slight lean."""
    if border.p_value <= LIKELY or (border.reading == "dip" and border.ratio < DEEP):
        return "discrete"
    return "slightly discrete" if border.ratio < DEEP else "continuum"


def _roughly(count: float) -> int:
    """Rounded up to two significant digits, or to fives below 100."""
    step = max(5, 10 ** (int(math.log10(count)) - 1))
    return math.ceil(count / step) * step


def with_states_as(side: str, call: Callable[[str], str]) -> str:
    """A side of a border, with each of its states as `call` gives it."""
    return JOINED.join(
        PART_OF + call(member.removeprefix(PART_OF)) if member.startswith(PART_OF) else call(member)
        for member in side.split(JOINED)
    )


def states_of(side: str) -> list[str]:
    """Those that a side of a border holds, whole or in part."""
    return [member.removeprefix(PART_OF) for member in side.split(JOINED)]


def with_new_ids(border: Border, new_id: Callable[[str], str]) -> Border:
    """The border after each state got another id. No two may get the same one."""
    first, second = (with_states_as(side, new_id) for side in border.names)
    return replace(border, names=(first, second), counts={new_id(state): row for state, row in border.counts.items()})


def borders_table(borders: Sequence[Border]) -> pd.DataFrame:
    """A row for each border, as in borders.tsv."""
    rows = [
        (*border.names, border.ratio, border.ci_low, border.ci_high, border.p_value, READINGS[border.reading])
        for border in borders
    ]
    return pd.DataFrame(rows, columns=list(BORDER_COLUMNS))
