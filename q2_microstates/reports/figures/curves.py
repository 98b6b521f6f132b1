"""The three scores against k, a row for each algorithm."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..._core.results.decision import Candidate, Decision
from ..._core.results.scores import SCORES, Scores
from ..._core.settings import Rule
from ..._core.wording import LABELS
from ..page import Page
from .shapes import CHOICE, THRESHOLD, shade_choice

# Colour and shape. These are not the states' colours, so that the two are never confused.
METRIC_STYLES = {
    "jsd": ("#004488", "o"),
    "rjsd": ("#6699CC", "v"),
    "braycurtis": ("#997700", "s"),
    "horn": ("#BB5566", "^"),
    "kulczynski": ("#44AA99", "D"),
    "supplied": ("#004488", "o"),
}


def add_curves(page: Page, scores: Scores, rule: Rule, decision: Decision | None = None) -> None:
    table = decision.update(scores.table) if decision else scores.table
    page.add_figure("scores", lambda: _draw(table, scores, rule, decision), table)


def _draw(table: pd.DataFrame, scores: Scores, rule: Rule, decision: Decision | None) -> Figure:
    grid = scores.grid
    figure, panels = _empty_panels(len(grid.algorithms))
    names = _legend_names(scores)
    handles = {}
    for algorithm, row in zip(grid.algorithms, panels, strict=True):
        rows = table[table.algorithm == algorithm]
        label = LABELS[algorithm]
        is_aside = decision is not None and algorithm != decision.algorithm
        row[0].set_ylabel(label[0].upper() + label[1:] + ("\n(does not decide)" if is_aside else ""), fontsize=10)
        for axes, (score, threshold) in zip(row, rule.thresholds.items(), strict=True):
            for metric, name in names.items():
                curve = _draw_curve(axes, rows, metric, score, is_faint=is_aside)
                if not is_aside:
                    handles[name] = curve
            if is_aside:
                continue
            axes.axhline(threshold, **THRESHOLD)
            if decision and decision.winner:
                _mark_winner(axes, rows, decision.winner, score)

    for top, bottom, score in zip(panels[0], panels[-1], rule.thresholds, strict=True):
        top.set_title(LABELS[score].capitalize())
        bottom.set_xlabel("Number of states, k")
    lowest = min(0, rule.min_silhouette, table.silhouette.fillna(0).min())
    panels[0, 0].set(xlim=(grid.min_k - 0.5, grid.max_k + 0.5), ylim=(lowest - 0.02, 1.05))
    panels[0, 0].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))

    handles["threshold"] = Line2D([], [], **THRESHOLD)
    if decision and decision.winner:
        handles["imposed" if rule.k else "chosen"] = Line2D([], [], **CHOICE)
    figure.legend(list(handles.values()), list(handles), loc="lower center", ncols=4 if len(handles) > 6 else 3)
    return figure


def _empty_panels(rows: int) -> tuple[Figure, np.ndarray]:
    height = 0.9 + 2.5 * rows
    figure = Figure((9.6, height))
    margins = {"left": 0.075, "right": 0.99, "top": 1 - 0.3 / height, "bottom": 1.05 / height}
    gaps = {"wspace": 0.08, "hspace": 0.12}
    panels = figure.subplots(rows, len(SCORES), sharex=True, sharey=True, squeeze=False, gridspec_kw=margins | gaps)
    return figure, panels


def _legend_names(scores: Scores) -> dict[str, str]:
    """The metrics to draw, and their names. A twin would only hide the metric that it equals, so they share a curve."""
    metrics = scores.grid.metrics
    names: dict[str, str] = {metric: LABELS[metric] for metric in metrics if scores.twins.get(metric) not in metrics}
    for twin, metric in scores.twins.items():
        if metric in names:
            names[metric] = f"{LABELS[metric]} = {LABELS[twin]}"
    return names


def _draw_curve(axes: Axes, rows: pd.DataFrame, metric: str, score: str, *, is_faint: bool) -> Line2D:
    curve = rows[rows.metric == metric]
    colour, marker = METRIC_STYLES[metric]
    (line,) = axes.plot(curve.k, curve[score], color=colour, marker=marker, markersize=4, linewidth=1.2)
    line.set_alpha(0.35 if is_faint else 1)
    return line


def _mark_winner(axes: Axes, rows: pd.DataFrame, winner: Candidate, score: str) -> None:
    chosen = rows[rows.metric.isin(winner.metrics) & (rows.k == winner.k)]
    shade_choice(axes, winner.k)
    axes.plot(chosen.k, chosen[score], **CHOICE)
