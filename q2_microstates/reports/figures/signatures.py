"""The figures of find-signatures."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..._core.signatures.results import DISTINCT, HALVINGS
from ..naming import name_of
from ..style import BLANK, INK, fitted, tick_in_percent
from .shapes import shade_choice

MOST_BARS = 1000  # more would be thinner than a pixel
LEGEND_LETTERS = 110  # across the figure
LEGEND_LINE = 0.2  # inches


def draw_samples(weights: pd.DataFrame, fits: pd.Series, colours: Mapping[str, str]) -> Figure:
    """A stacked bar for each row of (sample, signature) weights, or for evenly spaced rows, with its fit below."""
    rows = np.linspace(0, len(weights) - 1, min(len(weights), MOST_BARS)).round().astype(int)
    edges = np.linspace(0, len(weights), len(rows) + 1)
    labels = [fitted(name_of(signature), LEGEND_LETTERS, 1) for signature in weights]
    columns = 2 if 2 * max(map(len, labels)) < LEGEND_LETTERS else 1
    legend_height = LEGEND_LINE * math.ceil(len(labels) / columns)
    height = 4.1 + legend_height
    figure = Figure((9.6, height))
    margins = {"left": 0.08, "right": 0.98, "top": 1 - 0.1 / height, "bottom": (0.7 + legend_height) / height}
    bars, strip = figure.subplots(2, sharex=True, height_ratios=(4, 1), gridspec_kw=margins | {"hspace": 0.14})

    tops = weights.iloc[rows].cumsum(axis=1)
    layers = {name: bars.stairs(tops[name], edges, fill=True, color=colours[name]) for name in tops.columns[::-1]}
    bars.set(xlim=(0, len(weights)), ylim=(0, 1), ylabel="Weight")
    bars.yaxis.set_major_formatter(PercentFormatter(1))
    strip.stairs(fits.iloc[rows], edges, fill=True, color=BLANK)
    strip.set(ylim=(0, 1), yticks=(0, 0.5, 1), ylabel="Fit", xlabel="Samples, by leading signature")
    strip.locator_params("x", integer=True)
    handles = [layers[name] for name in weights]
    figure.legend(handles, labels, loc="lower center", ncols=columns, handlelength=1)
    return figure


def draw_ranks(ranks: pd.DataFrame, chosen_k: int) -> Figure:
    figure = Figure((9.6, 2.9))
    margins = {"left": 0.07, "right": 0.99, "top": 0.9, "bottom": 0.17, "wspace": 0.25}
    errors, separations, votes = figure.subplots(1, 3, sharex=True, gridspec_kw=margins)
    line = {"color": INK, "marker": "o", "markersize": 4, "linewidth": 1.2}

    errors.fill_between(ranks.index, ranks.error_low, ranks.error_high, color=BLANK, alpha=0.6, linewidth=0)
    errors.plot(ranks.error, **line)
    errors.set_title("Prediction error")
    tick_in_percent(errors.yaxis, 5)
    separations.plot(ranks.separation.iloc[1:], clip_on=False, **line)
    separations.axhline(DISTINCT, color=INK, linestyle=":", linewidth=1)
    separations.set(title="Separation", ylim=(0, 1))
    votes.bar(ranks.index, ranks.votes, 0.5, color=INK)
    votes.set(title="Halvings that choose each number", ylim=(0, HALVINGS))
    for axes in (errors, separations, votes):
        shade_choice(axes, chosen_k)
        axes.set(xlabel="Number of signatures", xlim=(0.5, len(ranks) + 0.5))
        axes.locator_params("x", integer=True, min_n_ticks=1)
    return figure
