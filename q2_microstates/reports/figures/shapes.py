"""Shapes that several figures draw."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ..style import INK

THRESHOLD: dict[str, Any] = {"color": INK, "linestyle": (0, (4, 3)), "linewidth": 0.8}
CHOICE: dict[str, Any] = {"color": INK, "marker": "o", "markersize": 11, "markerfacecolor": "none", "linestyle": "none"}


def shade_choice(axes: Axes, k: int) -> None:
    """A band behind the chosen number of states."""
    axes.axvspan(k - 0.35, k + 0.35, color="#EEF1F4", zorder=0)


def boxes(left: Any, right: Any, bottom: Any, top: Any, **style: Any) -> PolyCollection:
    """Rectangles, from arrays or numbers for their edges."""
    coordinates = np.broadcast_arrays(left, bottom, right, bottom, right, top, left, top)
    corners: Any = np.stack(coordinates, axis=1).reshape(-1, 4, 2)
    return PolyCollection(corners, **style)
