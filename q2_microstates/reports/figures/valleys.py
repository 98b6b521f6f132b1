"""What the valley test counted at each border."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..._core.results.borders import Border
from ..._core.verdict.results import PART_OF, READINGS, borders_table, with_states_as
from ..naming import MOST_NAMED, members_of, name_of, with_names_in
from ..page import Page, ratio_and_interval
from ..style import INK, fitted

MOST_PANELS = 9  # the table on the page has every border
LETTERS_ACROSS = 126  # of the names under a row of panels
NAME_LINES = 4
WINDOW_COLOUR = "#E3E7EB"


def add_densities(page: Page, borders: Sequence[Border], colours: Mapping[str, str], units: str) -> None:
    rows = [
        (*border.names, border.view, state, *bin_)
        for border in borders
        for state, counts in border.counts.items()
        for bin_ in zip(border.edges, border.edges[1:], counts, strict=False)
    ]
    counts = pd.DataFrame(rows, columns=["first", "second", "view", "state", "from", "to", "count"])
    sides = {side for border in borders for side in border.names} if page.names else set()
    side_names = {side: with_states_as(side, lambda state: page.names.get(state, state)) for side in sides}
    names = {"first": side_names, "second": side_names}
    data = with_names_in(counts, names)
    page.add_figure("densities", lambda: _draw(borders[:MOST_PANELS], colours, units), data, digits=6)
    page.add_table("borders", with_names_in(borders_table(borders), names))


def _draw(borders: Sequence[Border], colours: Mapping[str, str], units: str) -> Figure:
    columns = {1: 1, 2: 2, 4: 2}.get(len(borders), 3)
    rows = -(-len(borders) // columns)
    figure = Figure((9.6, 3.0 * rows))
    margins = {"left": 0.07, "right": 0.99, "top": 1 - 0.16 / rows, "bottom": 0.25 / rows}
    grid = figure.add_gridspec(rows, columns, wspace=0.2, hspace=0.75, **margins)
    for place, border in enumerate(borders):
        axes = figure.add_subplot(grid[place])
        draw_border(axes, border, colours, letters=LETTERS_ACROSS // (2 * columns))
        if place % columns == 0:
            axes.set_ylabel(units.capitalize() if border.has_interval else "Samples")
    return figure


def draw_border(axes: Axes, border: Border, colours: Mapping[str, str], *, letters: int = 20) -> None:
    """The name of each side gets lines of that many `letters`."""
    tops = np.cumsum(list(border.counts.values()), axis=0)
    for state, top in reversed(list(zip(border.counts, tops, strict=True))):
        axes.stairs(top, border.edges, fill=True, color=colours[state])
    axes.axvspan(*border.window, color=WINDOW_COLOUR, linewidth=0, zorder=0)
    if border.peak_window:
        bin_width = border.edges[1] - border.edges[0]
        for (start, end), count in ((border.window, border.in_valley), (border.peak_window, border.at_peak)):
            axes.plot([start, end], [count * bin_width / (end - start)] * 2, color=INK, linewidth=2, clip_on=False)

    axes.set_xticks([0, 1], ["", ""])
    middles = border.edges[0] + np.ptp(border.edges) * np.array([0.24, 0.76])  # under their ticks, names would collide
    for side, middle in zip(border.names, middles, strict=True):
        name = _side_label(side, letters)
        place = ("data", "axes fraction")
        axes.annotate(name, (middle, 0), (0, -6), place, "offset points", ha="center", va="top", size=8)
    axes.set_xlim(border.edges[0], border.edges[-1])
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.set_title(READINGS[border.reading].capitalize(), loc="left", pad=17, weight="bold")
    axes.annotate(ratio_and_interval(border), (0, 1), (0, 5), "axes fraction", "offset points", size=8)


def _side_label(side: str, letters: int) -> str:
    """The table on the page spells out a side of many states."""
    members = members_of(side)
    if len(members) > MOST_NAMED:
        return f"{len(members)} states" + (",\nwhole or in part" if any(is_part for _, is_part in members) else "")
    names = [(PART_OF if is_part else "") + name_of(state) for state, is_part in members]
    return " +\n".join(fitted(name, letters, NAME_LINES // len(names)) for name in names)
