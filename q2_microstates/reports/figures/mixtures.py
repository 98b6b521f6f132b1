"""The figures of plot-mixtures."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from ..._core.mixtures.results import CRITERIA, OVERALL, Criterion, Fits
from ..naming import name_of
from ..style import INK, colour, fitted
from .shapes import CHOICE, shade_choice

TITLES: dict[Criterion, str] = {"laplace": "Laplace", "aic": "AIC", "bic": "BIC"}
MOST_ANNOTATED = 12  # states
SLANTED_LETTER = 0.055  # the inches by which a letter of a state's name rises
LEAST_WRITTEN = 0.0005  # a smaller share is written as a dot
MOST_STEPS = 400  # in a state's curve of certainty


def draw_criteria(fits: Fits) -> Figure:
    figure = Figure((9.6, 2.9))
    table = fits.scored
    margins = {"left": 0.1, "right": 0.99, "top": 0.9, "bottom": 0.17, "wspace": 0.42}
    for axes, criterion in zip(figure.subplots(1, 3, gridspec_kw=margins), CRITERIA, strict=True):
        scores = table[criterion]
        best = fits.best_by(criterion)
        axes.plot(scores, color=INK, marker="o", markersize=4, linewidth=1.2)
        axes.plot(fits.ineligible[criterion], color=INK, marker="o", markerfacecolor="white", linestyle="none")
        axes.plot(best, scores[best], **CHOICE)
        shade_choice(axes, fits.k)
        axes.set(title=TITLES[criterion], xlabel="Number of components, k", xlim=(0.5, len(table) + 0.5))
        axes.margins(y=0.08)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return figure


def draw_profiles(shares: pd.DataFrame) -> Figure:
    rows, columns = shares.shape
    names = [
        "all samples, as one" if state == OVERALL else fitted(name_of(state), 28, 2 if columns <= MOST_ANNOTATED else 1)
        for state in shares
    ]
    width = min(0.9 * columns, 5.4)
    height = 0.24 * (rows + 0.45)
    total = height + 0.45 + SLANTED_LETTER * max(len(line) for name in names for line in name.split("\n"))
    figure = Figure((9.6, total))
    axes = figure.add_axes((2.9 / 9.6, 0.1 / total, width / 9.6, height / total))
    norm = PowerNorm(0.5, 0, shares.max(axis=None))
    axes.pcolormesh(shares.to_numpy(), cmap="Greys", norm=norm, edgecolors="white", linewidth=0.5)
    is_roomy = columns <= MOST_ANNOTATED
    if is_roomy:
        _write_shares(axes, shares, norm)
    axes.set_yticks(np.arange(rows) + 0.5, [fitted(name, 38, 1) for name in shares.index])
    axes.bar(np.arange(1, columns) + 0.5, -0.3, 0.96, -0.1, color=[colour(rank) for rank in range(columns)])
    axes.set(xlim=(0, columns), ylim=(rows, -0.45), frame_on=False)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    slant: Any = {"rotation": 45, "ha": "left", "rotation_mode": "anchor"}
    axes.set_xticks(np.arange(columns) + 0.5, names, size=9 if is_roomy else 6, **slant)
    return figure


def _write_shares(axes: Axes, shares: pd.DataFrame, norm: PowerNorm) -> None:
    for (row, column), share in np.ndenumerate(shares.to_numpy()):
        text = f"{100 * share:.1f}" if share >= LEAST_WRITTEN else "·"
        ink = "white" if norm(share) > 0.55 else INK
        axes.text(column + 0.5, row + 0.5, text, color=ink, ha="center", va="center", size=8)


def draw_certainty(fits: Fits) -> Figure:
    figure = Figure((8, 2.8))
    axes = figure.subplots(gridspec_kw={"left": 0.09, "right": 0.6, "top": 0.96, "bottom": 0.17})
    highest = fits.posteriors.max(axis=1)
    for rank, state in enumerate(fits.states):
        probabilities = highest[fits.samples.state == state].to_numpy()
        steps = np.linspace(0, 1, min(len(probabilities), MOST_STEPS) + 1)
        levels = np.quantile(probabilities, steps, method="inverted_cdf")
        axes.plot(
            100 * steps,
            levels,
            color=colour(rank),
            drawstyle="steps-pre",
            label=fitted(name_of(state), 40, 2 if fits.k <= MOST_ANNOTATED // 2 else 1),
        )
    axes.set(xlabel="Samples of the state, least sure first (%)", ylabel="Probability of own state")
    axes.set(xlim=(-1, 100), ylim=(0, 1.03))
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1.03)).set_visible(fits.k <= MOST_ANNOTATED)
    return figure
