"""The result of `find_states`."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from .._core.labels.names import every_name
from .._core.results.model import Model
from .._core.results.scores import Scores
from .._core.results.states import States
from .._core.robust.rescoring import Rescorer
from .._core.runtime.progress import working
from .._core.settings import DEFAULT_MIN_MATCHED_SHARE
from .._core.tables.cohort import Cohort
from .._core.verdict.results import borders_table
from .._core.wording import counted
from .columns import read_lineages
from .frames import on_index, read_frame
from .options import checked_flag

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .._core.robust.summary import Summary


@dataclass(frozen=True, repr=False, eq=False)
class Found:
    """What `find_states` found. A notebook shows its answer, and `write_report` all the evidence."""

    states: pd.DataFrame  # a row per sample, on the table's own index
    scores: pd.DataFrame  # a row per algorithm, metric and k
    verdict: str
    _states: States
    _model: Model
    _scores: Scores
    _cohort: Cohort
    _lineages: dict[str, str] | None
    _n_jobs: int

    def __repr__(self) -> str:
        table = self._states.table
        found = counted(table["state"].nunique(), "state")
        size = counted(len(table), "sample")
        if self._cohort.profiles:
            size += f" of {counted(len(self._cohort.profiles.features), 'feature')}"
        return f"<{found} in {size}, verdict {self.verdict!r}: see .states, .names, .figures and .write_report(folder)>"

    def _repr_html_(self) -> str:
        from ..reports.pages.robust import states_answer

        return states_answer(self._summary)

    @property
    def names(self) -> dict[str, str]:
        """Each state's name, by its id."""
        return every_name(self._states.table)

    @property
    def borders(self) -> pd.DataFrame:
        """A row for each border between states that the valley test measured."""
        return borders_table(self._states.borders)

    @property
    def figures(self) -> "dict[str, Figure]":
        """The report's figures by the names of their files, drawn anew each time, so that they are yours to change."""
        from ..reports.pages.robust import states_figures

        return states_figures(self._summary)

    def classify(
        self,
        table: pd.DataFrame,
        taxonomy: pd.Series | pd.DataFrame | Mapping[Any, str] | None = None,
        *,
        decline: bool = True,
    ) -> pd.DataFrame:
        """Give new samples these states, as `qiime microstates classify-samples` does.

        `table` and `taxonomy` are as in `find_states`. Without a `taxonomy`, the earlier one serves if it has all the
        features. A sample that fits no state gets a blank and the reason in `state-note`, unless `decline` is off.
        """
        from .._core.classification.analysis import Options, classify

        if self._model.unusable_because:
            raise ValueError(f"New samples cannot be classified, since {self._model.unusable_because}.")
        abundances = read_frame(table)
        lineages = read_lineages(taxonomy, abundances)
        if lineages is None and abundances.features.isin(self._lineages or ()).all():
            lineages = self._lineages
        options = Options(
            level=None,
            max_distance=None,
            min_matched_share=DEFAULT_MIN_MATCHED_SHARE,
            decline=checked_flag("decline", decline),
            exact_names=False,
        )
        return on_index(classify(abundances, lineages, self._model, {}, options).table, table.index)

    def write_report(self, folder: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the report of identify-states into `folder`, and return the path of its page.

        The folder must be new or empty. With `overwrite`, an earlier report in it is replaced, and other files stay.
        """
        from ..reports.pages.robust import write_states_report

        overwrite = checked_flag("overwrite", overwrite)
        folder = Path(folder).expanduser()
        if folder.is_file():
            raise FileExistsError(f"{folder} is a file, but a report is a folder of files. Give a folder.")
        if not overwrite and any(folder.glob("[!.]*")):
            raise FileExistsError(f"{folder} is not empty. Give another folder, or set `overwrite=True`.")
        with TemporaryDirectory() as draft:  # a failure leaves the earlier report whole
            write_states_report(Path(draft), self._summary, None)
            folder.mkdir(parents=True, exist_ok=True)
            _remove_downloads(folder / "index.html")
            for file in Path(draft).iterdir():
                shutil.copyfile(file, folder / file.name)
        return folder / "index.html"

    @cached_property
    def _summary(self) -> "Summary":
        from .._core.robust.summary import summarise

        with working(self._n_jobs) as workers:
            rescorer = Rescorer(self._cohort, self._scores, workers)
            summary = summarise(self._states, rescorer, self._lineages)
        rescorer.release()
        return summary


def _remove_downloads(page: Path) -> None:
    """Those of an earlier report, which may have had figures that the new one lacks."""
    if page.exists() and b"q2-microstates" in (html := page.read_bytes()):
        for name in re.findall(rb'<a href="([\w-]+\.(?:svg|pdf|tsv))" download>', html):
            page.with_name(name.decode()).unlink(missing_ok=True)
