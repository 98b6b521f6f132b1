"""Samples in two dimensions, coloured by state or by a metadata column."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from ..._core.wording import natural_order
from ..naming import name_of
from ..page import Page
from ..style import BLANK, INK, colour, fitted, shape

MAP_DIGITS = 8  # in a map's download, which at full precision would be most of a large report
RASTER_FROM = 1000  # points
MOST_IN_LEGEND = 14
LEGEND_LETTERS = 96  # across the figure
KEY_LETTERS = 6  # the room that an entry's dot takes
LONGEST_NAME = 76  # letters
LEGEND_DOT = 40  # its area, in square points
# In inches. The legend stands below the map, where long names cannot squeeze it.
WIDTH = 7.2
PANEL = (5.3, 3.9)
LEFT = 0.85
TOP = 0.1
BELOW = 0.55
LEGEND_LINE = 0.2
# As shares of the map's longer side.
ARROW_LENGTH = 0.4  # at a correlation of 1
LABEL_LINE = 0.05
LABEL_WIDTH = 0.45
LANDSCAPE = PANEL[0] / PANEL[1]

Entry = tuple[PathCollection, str]  # of a legend


def add_map(
    page: Page,
    name: str,
    coordinates: pd.DataFrame,
    axis_labels: Sequence[str],
    values: pd.Series,
    *,
    arrows: pd.DataFrame | None = None,
    beside: pd.Series | None = None,
) -> None:
    """`arrows` holds each taxon's correlations with the two axes, and `beside` is a further column of the download."""
    # A value keeps its colour also where the map shows only some of the samples.
    order = [] if pd.api.types.is_numeric_dtype(values) else natural_order(values.dropna())
    values = values.reindex(coordinates.index)
    data = pd.concat([coordinates, beside, values], axis=1).rename_axis(coordinates.index.name)

    def draw() -> Figure:
        figure = _draw(coordinates, axis_labels, values, order)
        if arrows is not None and len(arrows):
            _draw_arrows(figure.axes[0], coordinates, arrows)
        return figure

    page.name_points(name, page.add_figure(name, draw, data, MAP_DIGITS).axes[0], coordinates)


def pco_labels(explained: Iterable[float]) -> list[str]:
    return [f"PCo {axis} ({share:.0%})" for axis, share in enumerate(explained, start=1)]


def dot_style(count: int, scale: float = 1) -> dict[str, Any]:
    size = scale * min(36, max(4, 500 / count**0.5))
    return {"s": size, "alpha": 0.8, "linewidths": 0, "rasterized": count >= RASTER_FROM}


def legend_scale(style: dict[str, Any]) -> float:
    """The factor that brings dots of this style to the size of those in a legend."""
    return (LEGEND_DOT / style["s"]) ** 0.5


def _draw(coordinates: pd.DataFrame, axis_labels: Sequence[str], values: pd.Series, order: list[str]) -> Figure:
    figure = Figure()
    axes = figure.add_subplot(xlabel=axis_labels[0], ylabel=axis_labels[1])
    axes.set_aspect("equal", adjustable="datalim")
    title = str(values.name)
    is_blank = values.isna()
    blank_dots = _dots(axes, coordinates, is_blank, color=BLANK)
    entries = []
    if not pd.api.types.is_numeric_dtype(values):
        entries = _draw_categories(axes, coordinates, values, order)
    elif not is_blank.all():
        dots = _dots(axes, coordinates, ~is_blank, c=values[~is_blank], cmap="viridis")
        figure.colorbar(dots, axes.inset_axes((1.02, 0.1, 0.025, 0.8)), label=fitted(title, 50, 1))
    if is_blank.any() and not is_blank.all():
        entries.append((blank_dots, f"blank ({is_blank.sum():,})"))

    bottom = BELOW + (_add_legend(figure, entries, title, len(coordinates)) if entries else 0)
    height = bottom + PANEL[1] + TOP
    figure.set_size_inches(WIDTH, height)
    axes.set_position((LEFT / WIDTH, bottom / height, PANEL[0] / WIDTH, PANEL[1] / height))
    return figure


def _add_legend(figure: Figure, entries: list[Entry], title: str, samples: int) -> float:
    """At the foot of the figure, in as many columns as fit. Returns its height."""
    handles, labels = zip(*entries, strict=True)
    columns = max(1, LEGEND_LETTERS // (max(map(len, labels)) + KEY_LETTERS))
    layout: Any = {"loc": "lower center", "ncols": columns, "columnspacing": 1, "handletextpad": 0.2}
    scale = legend_scale(dot_style(samples))
    figure.legend(handles, labels, title=fitted(title, LONGEST_NAME, 1), alignment="left", markerscale=scale, **layout)
    return LEGEND_LINE * (1.5 + math.ceil(len(labels) / columns))


def _draw_arrows(axes: Axes, coordinates: pd.DataFrame, arrows: pd.DataFrame) -> None:
    """From the map's centre. A name stands beyond its tip, and moves outwards until it is clear of the others."""
    span = np.ptp(coordinates.to_numpy(), axis=0).max()
    tips = arrows * ARROW_LENGTH * span
    line = LABEL_LINE * max(span, LANDSCAPE * np.ptp(coordinates.iloc[:, 1]))
    taken: list[tuple[float, float]] = []
    for taxon, (x, y) in tips.iloc[np.argsort(tips.iloc[:, 1].abs().to_numpy(), kind="stable")].iterrows():
        step = np.copysign(line, y)
        height = y + step
        while any(abs(height - other_y) < line and abs(x - other_x) < LABEL_WIDTH * span for other_x, other_y in taken):
            height += step / 4
        taken.append((x, height))
        axes.annotate("", (x, y), (0, 0), arrowprops={"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0})
        axes.annotate(
            fitted(str(taxon), 36, 1),
            (x, y),
            (x, height),
            ha="center",
            va="center",
            size=8,
            bbox={"boxstyle": "round,pad=0.15", "color": "white", "alpha": 0.8},
            arrowprops={"arrowstyle": "-", "color": INK, "linestyle": ":", "linewidth": 0.6},
        )
        axes.update_datalim([(x + side * LABEL_WIDTH * span / 2, height + step) for side in (-1, 1)])
    axes.autoscale_view()


def _draw_categories(axes: Axes, coordinates: pd.DataFrame, values: pd.Series, order: list[str]) -> list[Entry]:
    """The commonest values get a colour and a shape each. The rarer ones lie beneath them, and last in the legend."""
    dots = partial(_dots, axes, coordinates)
    counts = values.value_counts().reindex(order).dropna().astype(int)
    shown = counts.nlargest(MOST_IN_LEGEND).index
    rarer = counts.index.difference(shown)
    last_entries = []
    if len(rarer):
        last_entries.append((dots(values.isin(rarer), color="#777777", marker="."), f"{len(rarer):,} rarer values"))
    entries = []
    for value, count in counts[counts.index.isin(shown)].items():
        rank = order.index(value)
        handle = dots(values == value, color=colour(rank), marker=shape(rank))
        label = name_of(value) if values.name == "state" else str(value)
        entries.append((handle, f"{fitted(label, LONGEST_NAME, 1)} ({count:,})"))
    return entries + last_entries


def _dots(axes: Axes, coordinates: pd.DataFrame, is_shown: pd.Series, **style: Any) -> PathCollection:
    x, y = coordinates[is_shown].to_numpy().T
    return axes.scatter(x, y, **dot_style(len(coordinates)), **style)
