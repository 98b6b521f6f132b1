"""A flow diagram: a column of labels for each labeling, and ribbons for the samples that neighbours share."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from ..._core.labels.names import Names
from ..naming import with_names_in
from ..page import Page
from ..style import BLANK, fitted

NO_LABEL = ""
MOST_SHOWN = 24
BAR = 0.05  # a label's width, where columns lie 1 apart
STACK = 3.4  # inches, of all samples
LINE = 0.16  # inches, of text
GAP = 0.06  # inches, between labels
HEAD = 0.4  # inches, for the labelings' names
LETTER = 0.08  # inches
EASE = np.linspace(0, 1, 24)


def add_flows(
    page: Page, labels: pd.DataFrame, colours: dict[str, dict[str, str]], called: Mapping[str, Names]
) -> None:
    """`colours` and the labels' names in `called` go by labeling."""
    labels = labels.astype(object).where(labels.notna(), NO_LABEL)
    data = pd.concat(_download(labels, left, right, called) for left, right in pairwise(labels))
    page.add_figure("flows", lambda: _draw(labels.apply(_pool_rare), colours, called), data)


def _download(labels: pd.DataFrame, left: str, right: str, called: Mapping[str, Names]) -> pd.DataFrame:
    flows = _flows(labels[left], labels[right]).assign(from_labeling=left, to_labeling=right)
    columns = ["from_labeling", "from_label", "to_labeling", "to_label", "samples"]
    return with_names_in(flows[columns], {"from_label": called.get(left, {}), "to_label": called.get(right, {})})


def _flows(left: pd.Series, right: pd.Series) -> pd.DataFrame:
    return (
        pd.DataFrame({"from_label": left, "to_label": right})
        .groupby(["from_label", "to_label"])
        .size()
        .rename("samples")
        .reset_index()
    )


def _pool_rare(labels: pd.Series) -> pd.Series:
    sizes = labels[labels != NO_LABEL].value_counts().sort_index()
    if len(sizes) <= MOST_SHOWN:
        return labels
    rare = sizes.index.difference(sizes.nlargest(MOST_SHOWN - 1).index)
    return labels.mask(labels.isin(rare), f"({len(rare)} rarer labels)")


def _places(labels: pd.DataFrame, first_order: list[str]) -> list[pd.DataFrame]:
    """Each label's samples and top, in inches. Labels are ordered by where their samples come from."""
    level = labels.iloc[:, 0].map({label: rank for rank, label in enumerate(first_order)}).fillna(len(first_order))
    places = []
    for _, column in labels.items():
        levels = level.groupby(column).mean()
        sizes = column.value_counts()[levels.mask(levels.index == NO_LABEL).sort_values(kind="stable").index]
        heights = STACK * sizes / len(column)
        slots = np.maximum(heights + GAP, LINE)  # a thin label still needs room for its name
        tops = slots.cumsum() - (slots + heights) / 2 - slots.sum() / 2
        places.append(pd.DataFrame({"samples": sizes, "top": tops, "height": heights}))
        level = column.map(tops + heights / 2)
    return places


def _draw(labels: pd.DataFrame, colours: dict[str, dict[str, str]], called: Mapping[str, Names]) -> Figure:
    names = list(labels)
    places = _places(labels, list(colours[names[0]]))
    reach = max(max(-place.top.min(), (place.top + place.height).max()) for place in places) + LINE
    captions = [
        [_caption(called.get(name, {}).get(label, label), size) for label, size in place.samples.items()]
        for name, place in zip(names, places, strict=True)
    ]
    figure, axes = _frame(captions, reach)
    for x, (name, place) in enumerate(zip(names, places, strict=True)):
        is_last = x == len(names) - 1
        fills = {label: colours[name].get(label, BLANK) for label in place.index}
        if not is_last:
            flows = _flows(labels[name], labels[names[x + 1]])
            ribbons = _ribbons(flows, place, places[x + 1], x)
            axes.add_collection(PolyCollection(ribbons, facecolors=list(flows.from_label.map(fills)), alpha=0.4, lw=0))
        axes.bar(x, place.height, BAR, place.top, color=list(fills.values()))
        axes.text(x, -reach, fitted(name), ha="center", va="bottom", weight="bold")
        _add_captions(axes, x, captions[x], place.top + place.height / 2, is_last=is_last)
    return figure


def _frame(captions: list[list[str]], reach: float) -> tuple[Figure, Axes]:
    """Axes with a column at each whole x, room for its captions, and `reach` inches above and below the middle."""
    widths = [LETTER * max(map(len, column)) + 0.3 for column in captions]
    steps = len(captions) - 1
    left, right = (max(1.3, width) for width in (widths[0], widths[-1]))
    span = max(2.1, 4.4 / steps, *widths[1:-1])
    figure = Figure((left + right + span * steps, 2 * reach + HEAD))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-left / span, steps + right / span), ylim=(reach, -reach - HEAD))
    axes.set_axis_off()
    return figure, axes


def _add_captions(axes: Axes, x: int, captions: list[str], middles: pd.Series, *, is_last: bool) -> None:
    """The first column's go to its left, and the others' to their right, where they may lie over ribbons."""
    backing = None if is_last else {"facecolor": "white", "alpha": 0.7, "lw": 0, "pad": 0.5}
    for caption, middle in zip(captions, middles, strict=True):
        if x == 0:
            axes.text(x - BAR, middle, caption, ha="right", va="center")
        else:
            axes.text(x + BAR, middle, caption, ha="left", va="center", bbox=backing)


def _caption(label: str, samples: int) -> str:
    return f"{fitted(label, 40, 1) or 'no label'} ({samples:,})"


def _ribbons(flows: pd.DataFrame, left: pd.DataFrame, right: pd.DataFrame, x: int) -> list[np.ndarray]:
    ends = pd.DataFrame({"left": flows.from_label.map(left.top), "right": flows.to_label.map(right.top)})
    heights = STACK * flows.samples / flows.samples.sum()
    # At each end, ribbons stack in the order of their other ends.
    order = ends.sort_values(["left", "right"]).index
    tops = [ends[side] + heights[order].groupby(ends[side]).cumsum() - heights for side in ends]
    along = x + BAR / 2 + (1 - BAR) * EASE
    bend = EASE**2 * (3 - 2 * EASE)  # level at both ends
    ribbons = []
    for start, end, height in zip(*(top[flows.index] for top in tops), heights, strict=True):
        edge = np.column_stack([along, start + (end - start) * bend])
        ribbons.append(np.vstack([edge, edge[::-1] + np.array([0, height])]))
    return ribbons
