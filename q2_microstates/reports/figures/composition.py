"""What states are made of: stacked bars of their means, and a heatmap of their samples."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from ..._core.wording import OTHER
from ..naming import name_of
from ..page import Page
from ..style import BLANK, INK, fitted
from .shapes import boxes

# Not the states' colours, so that the two are never confused. Dark and light alternate, for readers in grey or colour.
TAXON_COLOURS = (
    *("#1B4965", "#EE8866", "#2F7F6F", "#EEDD88", "#8C2D4A", "#99DDFF", "#7A5230", "#BBCC33", "#5E4B8B", "#FFAABB"),
    *("#4D5D1F", "#77AADD", "#B5432E", "#B8E0C8", "#3A3A3A", "#C9B3E6", "#A07C00", "#44BB99", "#B0509A", "#D9BFA0"),
)
HATCHES = ("////", "....", "xxxx", "----", "||||")  # over those colours, for the rarer taxa
OTHER_COLOUR = "#E3E6E9"
WIDTH = 9.6  # inches
LINE = 0.2  # inches, of text
LEGEND_LETTERS = 40
SHORT_NAME = 20  # letters; a legend of such names has room for more columns
MOST_IN_LEGEND = 40
MOST_ON_TWO_LINES = 20  # states; with more, a bar has room for one line of its name

Fill = dict[str, Any]  # the style of an area


def add_bars(
    page: Page,
    shares: pd.DataFrame,
    ranks: pd.Series,
    colours: Mapping[str, str],
    *,
    label: str = "Mean share of a sample",
) -> None:
    """`ranks` are the taxa's in the whole table, and `colours` the states'."""
    page.add_figure("composition", lambda: _draw_bars(shares, ranks, colours, label), shares)


def add_heatmap(page: Page, columns: pd.DataFrame, colours: Mapping[str, str]) -> None:
    page.add_figure("heatmap", lambda: _draw_heatmap(columns, colours), columns.round(6))


def taxon_fill(taxon: str, ranks: pd.Series) -> Fill:
    """It goes by the taxon's rank in the whole table, and so is the same in every figure of that table."""
    if taxon == OTHER:
        return {"facecolor": OTHER_COLOUR, "edgecolor": "white"}
    turn, place = divmod(ranks[taxon], len(TAXON_COLOURS))
    hatch = HATCHES[(turn - 1) % len(HATCHES)] if turn else None
    is_light = place % 2
    return {"facecolor": TAXON_COLOURS[place], "hatch": hatch, "edgecolor": INK if hatch and is_light else "white"}


def _draw_bars(shares: pd.DataFrame, ranks: pd.Series, colours: Mapping[str, str], label: str) -> Figure:
    fills = [taxon_fill(taxon, ranks) for taxon in shares]
    names = [fitted(name_of(state), 36, 2 if len(shares) <= MOST_ON_TWO_LINES else 1) for state in shares.index]
    entries = [(fitted(taxon, LEGEND_LETTERS, 1), fill) for taxon, fill in zip(shares, fills, strict=True)]
    height = _bar_height(len(shares)) * len(shares)
    figure, axes = _frame(height, entries, left=_room(names) + 0.1, right=0.3, top=0.1, below=0.55)

    ends = shares.cumsum(axis=1).to_numpy()
    rows = np.arange(len(shares))
    for left, right, fill in zip((ends - shares.to_numpy()).T, ends.T, fills, strict=True):
        axes.add_collection(boxes(left, right, rows - 0.4, rows + 0.4, lw=0, **fill))
    swatches = [colours.get(state, BLANK) for state in shares.index]
    beside = {"transform": axes.get_yaxis_transform(), "clip_on": False}
    axes.scatter(np.full(len(names), -0.014), range(len(names)), 45, swatches, marker="s", linewidths=0, **beside)
    axes.set(xlim=(0, ends.max()), ylim=(len(names) - 0.5, -0.5), xlabel=label)
    axes.set_yticks(range(len(names)), names)
    axes.tick_params("y", length=0, pad=16)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines.left.set_visible(False)
    return figure


def _bar_height(states: int) -> float:
    if states <= 6:
        return 0.42
    return 0.34 if states <= MOST_ON_TWO_LINES else LINE


def _draw_heatmap(columns: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    # By position, since a taxon may be named `state` or `samples`.
    states, sizes, values = columns.iloc[:, 0], columns.iloc[:, 1], columns.iloc[:, 2:]
    blocks = sizes.groupby(states.to_numpy(), sort=False).agg(["size", "sum"])
    names = [fitted(taxon, 36, 1) for taxon in values]
    fills = [colours.get(state, BLANK) for state in blocks.index]
    entries = [
        (f"{fitted(name_of(state), 34, 1)} ({size:,})", {"facecolor": fill})
        for (state, size), fill in zip(blocks["sum"].items(), fills, strict=True)
    ]
    height = max(1.1 * LINE * len(names), 1.2)
    legend = entries if len(entries) <= MOST_IN_LEGEND else []
    figure, axes = _frame(height, legend, left=_room(names), right=1.0, top=0.3, below=0.3)

    # Each cell is one pixel of an embedded image, which stays small and sharp for any number of samples.
    extent = (0, len(values), len(names) - 0.5, -0.5)
    image = axes.imshow(values.T, "Greys", PowerNorm(0.5, 0, 1), aspect="auto", interpolation="none", extent=extent)
    ends = blocks["size"].cumsum().to_numpy()
    spans = list(zip(ends - blocks["size"], blocks["size"], strict=True))
    above = {"transform": axes.get_xaxis_transform(), "clip_on": False}
    axes.broken_barh(spans, (1 + 0.04 / height, 0.16 / height), facecolors=fills, **above)
    axes.vlines(ends[:-1], *extent[2:], color="#B5432E", linewidth=0.6)
    axes.set(xlim=extent[:2], ylim=extent[2:], xticks=[], xlabel="Samples, by state")
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(length=0)
    axes.spines[:].set(visible=True, color=BLANK)
    scale: Any = {"ticks": [0, 0.05, 0.25, 0.5, 1], "format": PercentFormatter(1, 0), "label": "Share of the sample"}
    figure.colorbar(image, axes.inset_axes((1.015, 0, 0.018, 1)), **scale)
    return figure


def _room(names: list[str]) -> float:
    """The inches that these tick labels need."""
    return 0.3 + 0.078 * max(len(line) for name in names for line in name.split("\n"))


def _frame(
    height: float, entries: list[tuple[str, Fill]], *, left: float, right: float, top: float, below: float
) -> tuple[Figure, Any]:
    """Axes with these margins in inches, over a legend. A layout engine would draw everything twice."""
    columns = 3 if any(len(name) > SHORT_NAME for name, _ in entries) else 5
    bottom = below + 0.15 + LINE * math.ceil(len(entries) / columns)
    total = bottom + height + top
    figure = Figure((WIDTH, total))
    axes = figure.add_axes((left / WIDTH, bottom / total, 1 - (left + right) / WIDTH, height / total))
    if entries:
        patches = [Patch(lw=0, **fill) for _, fill in entries]
        names = [name for name, _ in entries]
        figure.legend(patches, names, loc="lower center", ncols=columns, handlelength=1, columnspacing=1.2)
    return figure, axes
