"""The report of plot-dynamics."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from ..._core.associations.numbers import as_ratio
from ..._core.dynamics.analysis import Dynamics, by_group
from ..._core.dynamics.exposure import mean_level_shares
from ..._core.dynamics.results import ALL_SUBJECTS, LEVEL
from ..._core.dynamics.summary import Summary
from ..._core.dynamics.visits import Visits, without_single_visits
from ..._core.dynamics.weights import Weights
from ..._core.labels.names import Names
from ..figures import timeline, transitions
from ..figures.dwelling import draw_dwelling
from ..figures.occupancy import draw_exposure, draw_occupancy
from ..figures.time_style import Columns, amount
from ..figures.weights import draw_weight_lines
from ..naming import colours_of
from ..page import TEMPLATES, Page

FULL_WIDTH = 60  # rem


def write_dynamics_report(
    folder: Path,
    dynamics: Dynamics,
    summary: Summary,
    weights: Weights | None,
    events: pd.DataFrame,
    columns: Columns,
    names: Names,
) -> None:
    page = Page(folder, names)
    visits = dynamics.visits
    counted = dynamics.counted
    followed = without_single_visits(visits)
    _add_time_figures(page, dynamics, followed, events, columns)
    if weights:
        _add_weight_figures(page, visits, weights, columns)
    if summary.steps:
        _add_step_figures(page, dynamics, summary, columns)
    if summary.changes:
        shares = mean_level_shares(visits)
        shown = shares[shares.index.isin(_shown(visits), level="group")]
        page.add_figure("exposure", lambda: draw_exposure(shown, columns), shares.reset_index(allow_duplicates=True))
    tables = {
        "tests": counted.tests,
        "hazard-ratios": counted.hazards,
        "changes": counted.changes,
        "events": _dated(events, columns, "time"),
    }
    for name, table in tables.items():
        if len(table):
            page.add_table(name, table)
    if summary.left_out:
        reasons = pd.Series({sample: omission.value for sample, omission in visits.left_out.items()})
        page.add_table("left-out", reasons.rename_axis("sample-id").sort_index().to_frame("reason"))
    page.write(
        "dynamics.html",
        dynamics=dynamics,
        summary=summary,
        weights=weights,
        all_subjects=ALL_SUBJECTS,
        groups=_shown(visits)[1:],
        group_ratios=_group_ratios(counted.hazards),
        exposure_ratios=_exposure_ratios(counted.hazards),
        events=events,
        columns=columns,
        colours=colours_of(visits.states),
        layout=_layout(dynamics, summary, len(followed.groups)),
        level=LEVEL,
        amount=amount,
        share=lambda share: "" if pd.isna(share) else TEMPLATES.filters["percent"](share),
        p=lambda p_value: "" if pd.isna(p_value) else f"{p_value:.3g}",
        span=_span,
        as_ratio=as_ratio,
        median_stay=_median_stay,
    )


def write_stateless_report(folder: Path, samples: int, notes: list[str]) -> None:
    Page(folder).write("dynamics-none.html", samples=samples, notes=notes, weights=None)


def write_weights_report(folder: Path, visits: Visits, weights: Weights, columns: Columns) -> None:
    """For samples that have weights of signatures, but no states."""
    page = Page(folder)
    _add_weight_figures(page, visits, weights, columns)
    page.write(
        "dynamics-none.html", samples=len(visits.table), subjects=len(visits.groups), weights=weights, columns=columns
    )


def _add_time_figures(page: Page, dynamics: Dynamics, followed: Visits, events: pd.DataFrame, columns: Columns) -> None:
    visits = dynamics.visits
    table = visits.table.assign(group=visits.table["subject"].map(visits.groups)) if columns.group else visits.table
    if not columns.exposure:
        table = table.drop(columns="exposure")
    is_unstable = dynamics.is_unstable[visits.table.index.isin(followed.table.index)]
    page.add_figure(
        "timeline",
        lambda: timeline.draw_timeline(followed, events, is_unstable, columns),
        _dated(table, columns, "time"),
    )
    shown = {name: dynamics.movements[name] for name in _shown(visits)}
    panels = {columns.group_title(name, each.subjects): each.occupancy for name, each in shown.items()}
    page.add_figure(
        "occupancy",
        lambda: draw_occupancy(panels, visits.states, dynamics.period_width, columns),
        _dated(_gathered(dynamics, "occupancy"), columns, "time"),
    )


def _add_weight_figures(page: Page, visits: Visits, weights: Weights, columns: Columns) -> None:
    panels = {
        columns.group_title(name, visits.subject_sets[name].sum()): weights.means[name] for name in _shown(visits)
    }
    means = by_group(weights.means).rename(columns={"state": "signature", "share": "weight"})
    page.add_figure(
        "mean-weights",
        lambda: draw_occupancy(panels, list(weights.by_visit), weights.period_width, columns),
        _dated(means, columns, "time"),
    )
    places = _dated(visits.table[["subject", "time"]], columns, "time")
    by_visit = pd.concat([places, weights.by_visit], axis=1)
    page.add_figure("weights", lambda: draw_weight_lines(visits, weights.by_visit, columns), by_visit)


def _add_step_figures(page: Page, dynamics: Dynamics, summary: Summary, columns: Columns) -> None:
    states = dynamics.visits.states
    movements = {name: dynamics.movements[name] for name in _shown(dynamics.visits)}
    comparable = movements if summary.are_schedules_alike else {ALL_SUBJECTS: dynamics.overall}
    table = dynamics.counted.table
    curves = _gathered(dynamics, "curves")
    page.add_figure("diagram", lambda: transitions.draw_diagram(movements, states, columns), table)
    page.add_figure("transitions", lambda: transitions.draw_matrix(comparable, states, columns), table)
    page.add_figure("dwell-curves", lambda: draw_dwelling(comparable, states, columns), curves)
    tables = {
        "mean-stays": dynamics.counted.stays,
        "dwell-times": _gathered(dynamics, "dwelling"),
        "stays": _dated(dynamics.stays, columns, "start", "end"),
        "steps": _dated(dynamics.steps, columns, "from_time", "to_time"),
    }
    for name, each in tables.items():
        page.add_table(name, each)


def _shown(visits: Visits) -> list[str]:
    """All subjects, and the groups if there are several."""
    return list(visits.subject_sets) if len(visits.members) > 1 else [ALL_SUBJECTS]


def _gathered(dynamics: Dynamics, table: str) -> pd.DataFrame:
    """That table of every movement, in one."""
    return by_group({group: getattr(movement, table) for group, movement in dynamics.movements.items()})


def _group_ratios(hazards: pd.DataFrame) -> list[Any]:
    return list(hazards[hazards["comparison"] == "groups"].dropna().itertuples())


def _exposure_ratios(hazards: pd.DataFrame) -> dict[str, list[tuple[Any, Any]]]:
    """Each ratio that allows for time beside the one that does not, unless both are blank."""
    rows = hazards[hazards["comparison"] != "groups"]
    sides = (rows[rows["adjusted_for_time"] == is_adjusted].itertuples() for is_adjusted in (True, False))
    pairs = [pair for pair in zip(*sides, strict=True) if any(pd.notna(row.hazard_ratio) for row in pair)]
    return {
        "overall": [pair for pair in pairs if not pair[0].to_state],
        "into_states": [pair for pair in pairs if pair[0].to_state],
    }


def _dated(table: pd.DataFrame, columns: Columns, *times: str) -> pd.DataFrame:
    """Where the metadata gave dates, the columns `times` show dates again."""
    if not columns.is_calendar:
        return table
    return table.assign(**{name: pd.to_datetime(table[name], unit="D").dt.round("s") for name in times})


def _layout(dynamics: Dynamics, summary: Summary, subjects: int) -> dict[str, Any]:
    """What the figures had room for, which their captions say, and how wide they are. The timeline has `subjects`."""
    k = len(dynamics.visits.states)
    is_grouped = len(_shown(dynamics.visits)) > 1
    is_matrix_grouped = is_grouped and summary.are_schedules_alike
    is_small_matrix = k <= transitions.MOST_IN_SMALL_MATRIX
    is_small_diagram = k <= transitions.MOST_IN_SMALL_DIAGRAM
    cells_across = 2 * k if is_matrix_grouped and is_small_matrix else k
    matrix_margins = 24 if is_matrix_grouped else 16
    return {
        "seen_once": len(dynamics.visits.groups) - subjects,
        "marks_visits": timeline.are_named(subjects),
        "stride": timeline.stride(subjects),
        "has_intervals": k <= transitions.MOST_WITH_INTERVALS,
        "is_matrix_wide": is_matrix_grouped or not is_small_matrix,
        "matrix_width": min(FULL_WIDTH, matrix_margins + 4.5 * cells_across),
        "diagram_width": FULL_WIDTH if is_grouped and is_small_diagram else 36,
        "most_arrows": None if is_small_diagram else transitions.MOST_ARROWS,
    }


def _span(low: float, high: float, written: Callable[[float], str] = amount) -> str:
    """An interval, which may be blank or have no upper end."""
    if pd.isna(low):
        return ""
    return f"over {written(low)}" if pd.isna(high) else f"{written(low)} to {written(high)}"


def _median_stay(dwelling: Any) -> str:
    """For a row of the dwell times. A curve that never falls to half has its median beyond the longest stay."""
    if pd.notna(dwelling.median):
        return amount(dwelling.median)
    return f"over {amount(dwelling.longest)}" if dwelling.stays else ""
