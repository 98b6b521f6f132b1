"""The main report, and the page of plot-scores."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ..._core.gradients.analysis import Gradients
from ..._core.labels.names import Names, names_in
from ..._core.results.decision import Candidate
from ..._core.results.scores import Scores
from ..._core.results.states_table import AXIS_COLUMNS
from ..._core.robust.summary import Summary, best_separated
from ..._core.settings import Rule
from ..._core.verdict.results import Outlook
from ..._core.verdict.summary import StatesSummary
from ..._core.wording import LABELS
from ..figures.composition import add_bars
from ..figures.curves import add_curves
from ..figures.gradients import add_axis_bars, add_peaks
from ..figures.maps import add_map, pco_labels
from ..figures.valleys import add_densities
from ..naming import colours_of
from ..page import Page
from ..sketch import Sketch

BAR_TAXA = 10
MOST_SAMPLES = 15_000  # rows on the page: more would make it slow to open
SAMPLE_COLUMNS = ["state", "state-group", "state-stability", "state-silhouette", *AXIS_COLUMNS, "state-note"]


def write_scores_report(folder: Path, scores: Scores, rule: Rule) -> None:
    page = Page(folder)
    add_curves(page, scores, rule)
    page.write("robust-scores.html", scores=scores, best=best_separated(scores))


def write_states_report(folder: Path, summary: Summary, column: pd.Series | None) -> None:
    """`column` is metadata to colour a second map by."""
    page = Page(folder, names_in(summary.states.table))
    decision = summary.states.decision
    names = {**(summary.composition.names if summary.composition else {}), **page.names}
    _add_figures(page, summary, column)
    page.add_table("samples", summary.states.table, digits=6)
    page.add_table("states", summary.per_state.assign(name=pd.Series(names)) if names else summary.per_state)
    if decision and decision.lost:
        page.add_table("candidates", _candidate_table(decision.lost))
    samples = _sample_rows(summary.states.table, page.names)
    page.write("robust.html", **_context(summary), samples=samples, most_samples=MOST_SAMPLES, column=column)


def states_answer(summary: Summary) -> str:
    """The opening of that report, as HTML for a notebook."""
    return Sketch(names_in(summary.states.table)).render("robust-inline.html", **_context(summary))


def states_figures(summary: Summary) -> dict[str, Figure]:
    """The figures of that report, by name."""
    sketch = Sketch(names_in(summary.states.table))
    _add_figures(sketch, summary, None)
    return sketch.figures


def _context(summary: Summary) -> dict[str, Any]:
    decision = summary.states.decision
    borders = summary.states.borders
    return {
        "summary": summary,
        "states": StatesSummary.of(summary.states.table),
        "scores": summary.scores,
        "decision": decision,
        "winner": decision.winner if decision else None,
        "winning_scores": summary.winning_scores,
        "colours": colours_of(summary.per_state.index),
        "has_taxa": bool(summary.composition and summary.composition.names),
        "finding": summary.states.finding,
        "borders": borders,
        "outlook": Outlook.of(borders, summary.caveats.subjects or len(summary.coordinates)),
        "units": summary.caveats.units,
        "verdict": summary.verdict,
        "group_count": summary.group_count,
        "on": _metric_names,
    }


def _add_figures(page: Page, summary: Summary, column: pd.Series | None) -> None:
    decision = summary.states.decision
    composition = summary.composition
    colours = colours_of(summary.per_state.index)
    add_curves(page, summary.scores, decision.rule if decision else Rule(), decision)
    _add_maps(page, summary, column)
    if summary.states.borders:
        add_densities(page, summary.states.borders, colours, summary.caveats.units)
    if composition and composition.names:
        add_bars(page, composition.shares(BAR_TAXA), composition.ranks, colours)
    if composition and summary.gradients:
        _add_gradients(page, summary.gradients, summary.caveats.units, composition.ranks)


def _add_maps(page: Page, summary: Summary, column: pd.Series | None) -> None:
    axis_labels = pco_labels(summary.explained)
    arrows = summary.gradients.drivers.arrows if summary.gradients else None
    add_map(page, "pcoa", summary.coordinates, axis_labels, summary.states.table["state"], arrows=arrows)
    if column is not None:
        add_map(page, "pcoa-metadata", summary.coordinates, axis_labels, column)


def _add_gradients(page: Page, gradients: Gradients, units: str, taxon_ranks: pd.Series) -> None:
    if axes := gradients.drivers.axes:
        add_axis_bars(page, axes, taxon_ranks)
        page.add_table("drivers", pd.concat(axis.drivers.assign(axis=axis.number) for axis in axes), digits=4)
    if len(gradients.two_peaks.table):
        add_peaks(page, gradients.two_peaks, units)
        page.add_table("two-peaks", gradients.two_peaks.table, digits=4)


def _sample_rows(states: pd.DataFrame, names: Names) -> pd.DataFrame:
    """The least certain samples first, without the columns that say the same of every sample."""
    rows = states.reindex(columns=SAMPLE_COLUMNS).sort_values(["state-stability", "state-silhouette"])
    rows["state"] = rows["state"].map(lambda state: names.get(state, state))
    return rows.loc[:, rows.nunique(dropna=False) > 1]


def _candidate_table(lost: tuple[Candidate, ...]) -> pd.DataFrame:
    return pd.DataFrame(
        {"k": each.k, "metrics": " ".join(each.metrics), "silhouette": each.silhouette, "reason": each.fault}
        for each in lost
    )


def _metric_names(candidate: Candidate) -> str:
    return " and ".join(LABELS[metric] for metric in candidate.metrics)
