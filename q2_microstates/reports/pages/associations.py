"""The page of plot-associations."""

from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from ..._core.associations.characteristics import characterise
from ..._core.associations.numbers import as_effect, rounded
from ..._core.associations.results import EFFECT_FILES, LEVEL, PERCENTILES, Associations
from ..._core.associations.summary import Summary, summarise
from ..figures.associations import draw_categories, draw_effects, draw_forest, draw_numbers, draw_spreads
from ..naming import colours_of
from ..page import Page
from ..style import INK

MOST_IN_HEADLINE = 3  # columns
MOST_IN_WORDS = 12
MOST_IN_OVERVIEW = 25
AXIS_COLOURS = (INK, "#8795A1")  # none that a state has


def write_associations_report(folder: Path, found: Associations, *, max_figures: int) -> None:
    summary = summarise(found)
    page = Page(folder, found.descriptions)
    _add_results(page, found, summary)
    page.add_table("breakdown", found.breakdown)
    axes_summary = None
    if found.along_axes:
        axes_summary = summarise(found.along_axes)
        _add_results(page, found.along_axes, axes_summary, prefix="axes-")

    has_overview = len(summary.tested) > 1
    if has_overview:
        top = summary.tested.head(MOST_IN_OVERVIEW)
        page.add_figure("effects", partial(draw_effects, top), top[["column", "effect_size", "p_value", "q_value"]])
    drawn = summary.tested.head(max_figures)
    for number, row in enumerate(drawn.itertuples(), 1):
        _add_column(page, f"column-{number}", found, str(row.column), is_numeric=row.kind == "numeric")
    characteristics = characterise(found)
    headings = {state: f"{name} ({state})" for state, name in page.names.items()}
    page.add_table("characteristics", characteristics.rename(columns=headings).reset_index(allow_duplicates=True))
    is_shown = characteristics.index.isin([*drawn["column"], *found.adjusted_for], level="column")

    colours = _colours(found)
    page.write(
        "associations.html",
        found=found,
        summary=summary,
        axes_summary=axes_summary,
        drawn=drawn,
        characteristics=characteristics[is_shown],
        has_overview=has_overview,
        most_in_headline=MOST_IN_HEADLINE,
        most_in_words=MOST_IN_WORDS,
        most_in_overview=MOST_IN_OVERVIEW,
        colours=colours,
        colours_repeat=len(set(colours.values())) < len(colours),
        level=LEVEL,
        p=_p_value,
        rounded=rounded,
        as_effect=as_effect,
    )


def _colours(found: Associations) -> dict[str, str]:
    if found.response == "axes":
        return dict(zip(found.states, cycle(AXIS_COLOURS), strict=False))
    return colours_of(found.states)


def _add_results(page: Page, found: Associations, summary: Summary, *, prefix: str = "") -> None:
    """The tables of tests and of effects, and the forest plot."""
    page.add_table(f"{prefix}associations", found.table)
    page.add_table(prefix + found.effects_name, found.named_effects)
    if not summary.forest.empty:
        draw = partial(draw_forest, summary.forest, _colours(found), is_ratio=found.response == "states")
        data = summary.forest.drop(columns=["unit", "is_higher"]).rename(columns=EFFECT_FILES[found.effects_name])
        page.add_figure(f"{prefix}forest", draw, data)


def _add_column(page: Page, file: str, found: Associations, column: str, *, is_numeric: bool) -> None:
    data = found.breakdown[found.breakdown["column"] == column]
    if found.response != "states":
        draw = draw_spreads
    elif is_numeric:
        draw = draw_numbers
        data = data.drop(columns="category")
    else:
        draw = draw_categories
        data = data.drop(columns=list(PERCENTILES))
    name = f"Days since {found.time_origin}" if found.time_origin and column == found.time_column else column
    page.add_figure(file, partial(draw, data, name, _colours(found)), data)


def _p_value(p: float) -> str:
    return "" if pd.isna(p) else np.format_float_positional(p, 2, fractional=False, trim="-")
