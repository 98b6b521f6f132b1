"""A report's folder: its page, its figures, and their data as downloads."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import __version__
from .._core.labels.caveats import caveats_in
from .._core.labels.names import Names
from .._core.results.borders import Border
from .._core.runtime.progress import log_if_long
from .._core.settings import MIN_SUBJECTS
from .._core.tables.lineages import rank_in_words
from .._core.verdict import results as verdict
from .._core.wording import LABELS, counted, listed, some
from .naming import calling, members_of, name_of, named, sides_named, with_state_names
from .saving import save_figure
from .style import RC


def ratio(share: float) -> str:
    """A valley's density as a share of its peak's. Beyond three times that, the number says nothing more."""
    if pd.isna(share):
        return "unknown"
    return f"{share:.0%}" if share <= 3 else "over 300%"


def interval(border: Border) -> str:
    return f"{ratio(border.ci_low)} to {ratio(border.ci_high)}"


def ratio_and_interval(border: Border) -> str:
    if pd.isna(border.ratio):
        return "too low to measure at both peak and valley"
    return f"{ratio(border.ratio)} of the peak" + (f" (95% CI {interval(border)})" if border.has_interval else "")


def abundance(share: float) -> str:
    """To two digits, since a taxon's share may be anything from a millionth to the whole."""
    return np.format_float_positional(100 * share, 2, fractional=False, trim="-") + "%"


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
TEMPLATES.globals.update(labels=LABELS, version=__version__, min_subjects=MIN_SUBJECTS)
TEMPLATES.globals["valley_rule"] = {
    "deep": verdict.DEEP,
    "shallow": verdict.SHALLOW,
    "nearly_flat": verdict.NEARLY_FLAT,
    "likely": verdict.LIKELY,
    "min_subjects": verdict.MIN_GROUP_SUBJECTS,
    "min_likely_subjects": verdict.MIN_LIKELY_SUBJECTS,
    "readings": verdict.READINGS,
}
TEMPLATES.filters.update(
    ratio=ratio,
    interval=interval,
    ratio_and_interval=ratio_and_interval,
    caveats_in=caveats_in,
    name_of=name_of,
    named=named,
    members_of=members_of,
    sides_named=sides_named,
    counted=counted,
    number=lambda value, decimals=0: f"{value:,.{decimals}f}",
    rank_in_words=rank_in_words,
    some=some,
    listed=listed,
    label=LABELS.__getitem__,
    score=lambda value: "" if pd.isna(value) else f"{value:.3f}".replace("-", "−"),
    percent=lambda share: "<1%" if 0 < share < 0.005 else f"{share:.0%}",
    abundance=abundance,
    text=lambda value: "" if pd.isna(value) else value,
    upper_first=lambda text: text[:1].upper() + text[1:],
)


class Page:
    def __init__(self, folder: Path, names: Names | None = None) -> None:
        """`names` are what its figures and text call the states, through naming.py."""
        self.folder = folder
        self.names = names or {}
        self.points: dict[str, list[tuple[str, int, int]]] = {}
        self.started = time.monotonic()

    @contextmanager
    def drawing(self) -> Iterator[None]:
        with matplotlib.rc_context(RC), calling(self.names), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, with its own fonts
            yield

    def add_figure(
        self, name: str, draw: Callable[[], Figure], data: pd.DataFrame, digits: int | None = None
    ) -> Figure:
        with self.drawing():
            figure = draw()
            save_figure(figure, self.folder, name)
        self.add_table(name, data, digits)
        return figure

    def name_points(self, name: str, axes: Axes, points: pd.DataFrame) -> None:
        """Pointing at one of a saved figure's `points` will show its index."""
        across, up = (axes.transData + axes.figure.transFigure.inverted()).transform(points.to_numpy()).T
        places = np.rint(1000 * np.c_[across, 1 - up]).astype(int)  # in thousandths of the image, from its top left
        self.points[f"{name}.svg"] = list(zip(points.index, *places.T.tolist(), strict=True))

    def add_table(self, name: str, table: pd.DataFrame, digits: int | None = None) -> None:
        safe = with_state_names(table, self.names).map(_as_text).rename(columns=_as_text)
        safe.to_csv(self.folder / f"{name}.tsv", sep="\t", index=False, float_format=f"%.{digits}g" if digits else None)

    def render(self, template: str, **context: Any) -> str:
        with calling(self.names):
            return TEMPLATES.get_template(template).render(context, named_points=self.points)

    def write(self, template: str, **context: Any) -> None:
        (self.folder / "index.html").write_text(self.render(template, **context), encoding="utf-8")
        log_if_long("Drawing the report", self.started)


def _as_text(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
