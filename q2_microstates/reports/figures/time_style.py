"""What the figures of plot-dynamics share: names for time and groups, the states' fills, and the legend."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from matplotlib import dates
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ..._core.dynamics.results import ALL_SUBJECTS
from ..._core.dynamics.visits import UNKNOWN
from ..._core.wording import counted
from ..naming import name_of
from ..style import BLANK, COLOURS, colour, fitted

WIDTH = 9.0  # inches
ROUND_STEPS = [1, 2, 5, 10]  # between ticks


class Key(NamedTuple):
    """An entry of a legend."""

    handle: Artist
    label: str


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The metadata columns behind a report."""

    time: str
    group: str | None
    exposure: str | None
    event: str | None
    unit: str  # of time, in the singular
    holds_dates: bool
    is_from_first_visit: bool

    @property
    def is_calendar(self) -> bool:
        return self.holds_dates and not self.is_from_first_visit

    def duration(self, value: float) -> str:
        number = amount(value)
        return f"{number} {self.unit}" if number == "1" else f"{number} {self.unit}s"

    def group_title(self, name: str, subjects: int, *, width: int = 60) -> str:
        """A value such as 1 or yes says little without its column."""
        if name == ALL_SUBJECTS:
            return f"All ({counted(subjects, 'subject')})"
        return f"{fitted(str(self.group), width, 1)}: {fitted(name, width, 1)} ({counted(subjects, 'subject')})"


def amount(value: float) -> str:
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def fill(rank: int) -> dict[str, Any]:
    if rank == UNKNOWN:
        return {"facecolor": BLANK, "linewidth": 0}
    hatch = "////" if rank >= len(COLOURS) else None  # where the palette starts again
    return {"facecolor": colour(rank), "hatch": hatch, "edgecolor": "white", "linewidth": 0}


def label_time(axes: Axes, columns: Columns) -> None:
    if columns.is_from_first_visit:
        name = "Days" if columns.holds_dates else fitted(columns.time, 60, 1)
        axes.set_xlabel(f"{name} since the first visit")
    else:
        axes.set_xlabel(fitted(columns.time, 80, 1))
    if columns.is_calendar:  # matplotlib, too, counts days from 1970
        locator = dates.AutoDateLocator(minticks=3, maxticks=9)
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(10, steps=ROUND_STEPS))


def state_keys(states: list[str]) -> list[Key]:
    return [Key(Patch(**fill(rank)), fitted(name_of(state), 28, 2)) for rank, state in enumerate(states)]


def add_legend(figure: Figure, keys: list[Key]) -> None:
    """Above the axes, in as many columns as fit. The figure grows by its height."""
    labels = [key.label for key in keys]
    lines = [label.split("\n") for label in labels]
    inches = [0.5 + 0.08 * max(map(len, label)) for label in lines]
    room = figure.get_figwidth()
    columns = len(keys) if sum(inches) <= room else max(1, int(room / max(inches)))
    rows = math.ceil(len(keys) / columns)
    row_height = 0.07 + 0.14 * max(map(len, lines))
    figure.set_figheight(figure.get_figheight() + 0.15 + rows * row_height)
    layout: Any = {"loc": "outside upper center", "ncols": columns, "handlelength": 1.3, "columnspacing": 1.5}
    figure.legend([key.handle for key in keys], labels, **layout)
