"""The scores and the maps of several subsets of the taxa, side by side."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ..._core.robust.subset_comparison import Comparison, Subset
from ..._core.wording import LABELS, counted, natural_order
from ..naming import with_state_names
from ..page import Page
from ..style import BLANK, INK, colour, fitted, shape
from .maps import dot_style, pco_labels
from .shapes import THRESHOLD

PASSING = "#1B4965"
FAILING = "#C5CDD4"
LIMIT: dict[str, Any] = THRESHOLD | {"color": "#D55E00", "linewidth": 1.2}  # shows on dark bars too
MAPS_ACROSS = 3
MAP_HEIGHT = 2.3  # inches
LEGEND_LINE = 0.18


def add_subset_scores(page: Page, comparison: Comparison) -> None:
    page.add_figure("scores", lambda: _draw_scores(comparison), comparison.table.loc[:, "passes_rule":"jaccard"])


def add_subset_maps(page: Page, subsets: dict[str, Subset]) -> None:
    points = {
        name: with_state_names(subset.coordinates.join(subset.labels), subset.names) for name, subset in subsets.items()
    }
    page.add_figure("pcoa", lambda: _draw_maps(subsets), pd.concat(points, names=["name"]).droplevel(1))


def _draw_scores(comparison: Comparison) -> Figure:
    table = comparison.table
    height = 1.05 + 0.36 * len(table)
    figure = Figure((9.6, height))
    margins = {"left": 0.235, "right": 0.985, "top": 1 - 0.3 / height, "bottom": 0.7 / height, "wspace": 0.14}
    panels = figure.subplots(1, 3, gridspec_kw=margins)
    for axes, (score, threshold) in zip(panels, comparison.first.rule.thresholds.items(), strict=True):
        values = table[score].astype(float).fillna(0)
        axes.barh(range(len(table)), values, 0.7, color=np.where(table.passes_rule, PASSING, FAILING))
        axes.axvline(threshold, **LIMIT)
        axes.set(title=LABELS[score].capitalize(), xlim=(min(0, values.min()), 1), yticks=[])
        axes.set(ylim=(len(table) - 0.5, -0.5), xticks=[0, 0.25, 0.5, 0.75, 1], xticklabels=["0", "", "0.5", "", "1"])
    panels[0].set_yticks(range(len(table)), [_bar_label(name, k) for name, k in table.scored_k.items()])
    entries = {
        "passes the rule": Patch(color=PASSING),
        "does not pass": Patch(color=FAILING),
        "threshold": Line2D([], [], **LIMIT),
    }
    figure.legend(list(entries.values()), list(entries), loc="lower center", ncols=3)
    return figure


def _bar_label(name: str, k: int) -> str:
    short = fitted(name, 24, 1)
    return f"{short}, k = {k}" if k else short


def _draw_maps(subsets: dict[str, Subset]) -> Figure:
    rows = ceil(len(subsets) / MAPS_ACROSS)
    bottom = 0.7 + LEGEND_LINE * max(subset.row["k"] for subset in subsets.values())
    height = (bottom + MAP_HEIGHT + 0.45) * rows
    figure = Figure((9.6, height))
    margins = {"left": 0.075, "right": 0.99, "top": 1 - 0.45 / height, "bottom": bottom / height}
    grid = figure.add_gridspec(rows, MAPS_ACROSS, wspace=0.32, hspace=(bottom + 0.45) / MAP_HEIGHT, **margins)
    for place, (name, subset) in enumerate(subsets.items()):
        _draw_map(figure.add_subplot(grid[place]), name, subset, panels=len(subsets))
    return figure


def _draw_map(axes: Axes, name: str, subset: Subset, *, panels: int) -> None:
    labels = subset.labels.reindex(subset.coordinates.index)
    style = dot_style(len(labels), 0.5)
    # All panels together decide whether the points are drawn as an image.
    style["rasterized"] = dot_style(len(labels) * panels)["rasterized"]
    axes.scatter(*subset.coordinates[labels.isna()].to_numpy().T, color=BLANK, **style)
    states = natural_order(subset.labels.dropna().unique())
    for state, points in subset.coordinates.groupby(labels):
        rank = states.index(state)
        axes.scatter(*points.to_numpy().T, color=colour(rank), marker=shape(rank), **style)
    if states:
        marks = [Line2D([], [], color=colour(rank), marker=shape(rank), linestyle="") for rank in range(len(states))]
        names = [fitted(subset.names.get(state, state), 36, 1) for state in states]
        axes.legend(marks, names, loc="upper left", bbox_to_anchor=(-0.2, -0.18), fontsize=8, handletextpad=0.2)

    k = subset.row["k"]
    found = f"{counted(k, 'state')}, {subset.row['verdict']}" if k else "no states"
    axes.set_title(f"{fitted(name, 30, 1)}\n{found}", color=INK)
    across, up = pco_labels(subset.explained)
    axes.set(xlabel=across, ylabel=up)
    axes.set_aspect("equal", adjustable="datalim")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(3))
