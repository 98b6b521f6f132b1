"""Transitions as a matrix of probabilities, and as a diagram of rates."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch

from ..._core.dynamics.analysis import Movement
from ..naming import name_of
from ..style import INK, colour, fitted
from .time_style import Columns, add_legend, amount, fill, state_keys

# The most states that leave room for each detail.
MOST_IN_SMALL_MATRIX = 5  # two of which fit side by side
MOST_IN_SMALL_DIAGRAM = 6  # likewise, and all its arrows are drawn
MOST_WITH_INTERVALS = 10
MOST_WITH_NUMBERS = 20
MOST_WITH_LARGE_LABELS = 8
MOST_WITH_LABELLED_ARROWS = 5
MOST_WITH_INTERVALS_ON_ARROWS = 3

MOST_ARROWS = 30
BEND = 0.2
UNSEEN = 0.15  # the opacity of a state that no visit was in
DARK = 0.58  # a cell of a higher probability needs white text


def draw_matrix(movements: dict[str, Movement], states: list[str], columns: Columns) -> Figure:
    k = len(states)
    has_numbers = k <= MOST_WITH_NUMBERS
    names = [fitted(name_of(state), 22, 3 if k <= MOST_WITH_INTERVALS else 2 if has_numbers else 1) for state in states]
    letters = max(len(line) for name in names for line in name.split("\n"))
    side = min(7.2, max(2.2, 0.72 * k))
    margin = 0.5 + 0.075 * letters
    is_upright = 0.08 * letters > side / k  # the names under the matrix, where they are wider than a cell
    height = 0.8 * side + (margin if is_upright else 0.8)
    figure, panels = _panels(movements, columns, side + margin, height, across=2 if k <= MOST_IN_SMALL_MATRIX else 1)
    edges = np.arange(k + 1) - 0.5
    for axes, movement in panels:
        values = movement.transitions["probability"].to_numpy().reshape(k, k)
        axes.pcolormesh(edges, edges, values, cmap="Greys", vmin=-0.08, vmax=1.15, edgecolors="white", linewidth=1)
        if has_numbers:
            _write_cells(axes, movement.transitions, k)
        axes.set_xticks(range(k), names, rotation=90 if is_upright else 0)
        axes.set_yticks(range(k), names)
        axes.set(xlabel="To", ylabel="From", ylim=(k - 0.5, -0.5))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    if not has_numbers:
        figure.colorbar(axes.collections[0], ax=axes, label="Probability", shrink=0.5).ax.set_ylim(0, 1)
    return figure


def draw_diagram(movements: dict[str, Movement], states: list[str], columns: Columns) -> Figure:
    """The states stand clockwise on a ring, from the top or, if there are two, from the left."""
    k = len(states)
    first_angle = np.pi if k == 2 else np.pi / 2
    angles = first_angle - 2 * np.pi * np.arange(k) / k
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    left, bottom = places.min(axis=0) - 0.36
    right, top = places.max(axis=0) + 0.36
    is_small = k <= MOST_IN_SMALL_DIAGRAM
    width = 4.4 if is_small and len(movements) > 1 else 5.6
    height = min(width, 1.55 * (top - bottom) + 0.2)
    figure, panels = _panels(movements, columns, width, height, across=2 if is_small else 1)
    fastest = np.nanmax([0, *(movement.transitions["rate"].max() for movement in movements.values())])
    for axes, movement in panels:
        rates = movement.transitions["rate"].to_numpy().reshape(k, k)
        radii = _draw_circles(axes, places, movement.shares, stays=movement.mean_stays["mean_stay"].to_numpy())
        for source, target in _fastest_switches(rates):
            _draw_arrow(axes, places, radii, source, target, rates[source, target] / fastest)
            if k <= MOST_WITH_LABELLED_ARROWS:
                _label_arrow(axes, places, source, target, movement.transitions.iloc[source * k + target])
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        axes.set_axis_off()
    add_legend(figure, state_keys(states))
    return figure


def _write_cells(axes: Axes, transitions: pd.DataFrame, k: int) -> None:
    has_room = k <= MOST_WITH_INTERVALS
    size = 9 if has_room else 6.5
    for place, cell in enumerate(transitions.itertuples()):
        if np.isnan(cell.probability):
            continue
        row, column = divmod(place, k)
        ink = "white" if cell.probability > DARK else INK
        style: Any = {"ha": "center", "va": "center", "in_layout": False, "color": ink}
        if has_room and _is_bounded(cell):
            axes.text(column, row - 0.13, _share(cell.probability), size=size, **style)
            axes.text(column, row + 0.2, _interval(cell), size=7, **style)
        else:
            axes.text(column, row, _share(cell.probability), size=size, **style)


def _draw_circles(axes: Axes, places: np.ndarray, shares: np.ndarray, *, stays: np.ndarray) -> np.ndarray:
    """A circle grows with its state's share of visits, and holds its mean stay. Returns their radii."""
    k = len(places)
    largest = min(0.3, 0.75 * np.sin(np.pi / max(k, 2)))
    radii = largest * (0.6 + 0.4 * np.sqrt(np.nan_to_num(shares / shares.max())))
    for rank in range(k):
        axes.add_patch(Circle(tuple(places[rank]), radii[rank], alpha=1 if shares[rank] else UNSEEN, **fill(rank)))
    if k <= MOST_WITH_NUMBERS:
        for rank in np.flatnonzero(~np.isnan(stays)).tolist():
            _label(axes, places[rank], amount(stays[rank]), size=9 if k <= MOST_WITH_LARGE_LABELS else 6.5)
    return radii


def _fastest_switches(rates: np.ndarray) -> list[tuple[int, int]]:
    """The source and target of each arrow."""
    switches = np.nan_to_num(rates)
    np.fill_diagonal(switches, 0)
    arrows = min(MOST_ARROWS, np.count_nonzero(switches))
    fastest_first = np.argsort(-switches, axis=None, kind="stable")
    return [divmod(place, len(switches)) for place in fastest_first[:arrows]]


def _draw_arrow(axes: Axes, places: np.ndarray, radii: np.ndarray, source: int, target: int, speed: float) -> None:
    """`speed` is a share of the fastest rate."""
    weight = 0.6 + 3.5 * speed
    start, end = places[source], places[target]
    # The curve is cut at the circles here, since matplotlib would search for those points at every drawing.
    first, last = radii[[source, target]] / (math.dist(start, end) * math.hypot(1, 2 * BEND))
    arrow = FancyArrowPatch(
        tuple(_along(start, end, first)),
        tuple(_along(start, end, 1 - last)),
        connectionstyle=f"arc3,rad={BEND * (1 - first - last)}",
        arrowstyle="-|>",
        mutation_scale=9 + weight,
        linewidth=weight,
        joinstyle="miter",
        capstyle="butt",
        color=colour(source),
        shrinkB=3 + weight,
    )
    axes.add_artist(arrow).set_in_layout(False)


def _label_arrow(axes: Axes, places: np.ndarray, source: int, target: int, cell: Any) -> None:
    k = len(places)
    text = f"{cell.rate:.2g}"
    if k <= MOST_WITH_INTERVALS_ON_ARROWS and pd.notna(cell.rate_ci_low):
        text += f"\n{cell.rate_ci_low:.2g}–{cell.rate_ci_high:.2g}"
    crosses_ring = 1 < abs(source - target) < k - 1  # such arrows meet in the middle, so their labels come earlier
    _label(axes, _along(places[source], places[target], 0.34 if crosses_ring else 0.5), text, size=7)


def _panels(
    movements: dict[str, Movement], columns: Columns, width: float, height: float, *, across: int
) -> tuple[Figure, list[tuple[Axes, Movement]]]:
    """Axes of that many inches for each group, under its title."""
    across = min(across, len(movements))
    down = math.ceil(len(movements) / across)
    title_height = 0.45 if len(movements) > 1 else 0
    figure = Figure((across * width, down * (height + title_height)), layout="constrained")
    panels = []
    for place, (name, movement) in enumerate(movements.items(), start=1):
        axes = figure.add_subplot(down, across, place)
        if len(movements) > 1:
            title = columns.group_title(name, movement.subjects, width=18)
            axes.set_title(title.replace(" (", "\n("), weight="bold", size=9)
        panels.append((axes, movement))
    return figure, panels


def _along(start: np.ndarray, end: np.ndarray, part: float) -> np.ndarray:
    """A point of the curve that matplotlib's arc3 draws."""
    x, y = end - start
    control = (start + end) / 2 + BEND * np.array([y, -x])
    return (1 - part) ** 2 * start + 2 * part * (1 - part) * control + part**2 * end


def _label(axes: Axes, place: np.ndarray, text: str, *, size: float) -> None:
    box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "linewidth": 0}
    x, y = place
    axes.text(x, y, text, ha="center", va="center", size=size, color=INK, bbox=box, in_layout=False)


def _is_bounded(cell: Any) -> bool:
    """One subject's intervals are all 0 to 1."""
    return cell.subjects > 1


def _interval(cell: Any) -> str:
    return f"{cell.ci_low:.2f}–{cell.ci_high:.2f}"


def _share(probability: float) -> str:
    """Rounding must not make a rare step look impossible, or a common one certain."""
    if 0 < probability < 0.005:
        return "<0.01"
    if 0.995 <= probability < 1:
        return ">0.99"
    return f"{probability:.2f}"
