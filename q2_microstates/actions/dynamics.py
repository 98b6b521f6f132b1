"""count-transitions and plot-dynamics.

QIIME 2 cannot call a function that is annotated with a `Literal`, so a choice arrives as text that it has checked.
"""

import warnings
from pathlib import Path

import qiime2

from .._core.dynamics.results import DEFAULT_MIN_STABILITY, Tracking, Transitions
from .._core.labels.names import names_in
from .._core.results.states import States
from .._core.settings import refuse_nan
from .adapters.tasks import arguments_for


def count_transitions(
    states: States,
    subjects: qiime2.MetadataColumn,
    times: qiime2.MetadataColumn,
    groups: qiime2.MetadataColumn = None,
    exposure: qiime2.MetadataColumn = None,
    max_gap: float | None = None,
    replicate_handling: str = Tracking.replicate_handling,
    from_first_visit: bool = False,
    ignore_missing_samples: bool = False,
    resamples: int = Tracking.resamples,
    permutations: int = Tracking.permutations,
    random_seed: int = Tracking.random_seed,
) -> Transitions:
    from .._core.dynamics.analysis import count
    from .._core.dynamics.visits import order_visits, since_first_visit
    from .adapters.metadata import holds_dates
    from .adapters.timelines import read_samples

    refuse_nan(max_gap=max_gap)
    tracking = Tracking(**arguments_for(Tracking, locals()))
    samples = read_samples(**arguments_for(read_samples, locals()))
    if from_first_visit:
        samples = since_first_visit(samples, samples)
    is_calendar = holds_dates(times.to_series().reindex(samples.index))
    transitions = count(order_visits(samples, tracking, is_calendar=is_calendar), tracking)
    for note in transitions.notes:
        warnings.warn(note, stacklevel=1)
    return transitions


def plot_dynamics(
    output_dir: str,
    states: States,
    subjects: qiime2.MetadataColumn,
    times: qiime2.MetadataColumn,
    groups: qiime2.MetadataColumn = None,
    exposure: qiime2.MetadataColumn = None,
    events: qiime2.MetadataColumn = None,
    max_gap: float | None = None,
    replicate_handling: str = Tracking.replicate_handling,
    from_first_visit: bool = False,
    min_stability: float = DEFAULT_MIN_STABILITY,
    ignore_missing_samples: bool = False,
    resamples: int = Tracking.resamples,
    permutations: int = Tracking.permutations,
    random_seed: int = Tracking.random_seed,
) -> None:
    from .._core.dynamics.analysis import analyse
    from .._core.dynamics.summary import summarise
    from .._core.dynamics.visits import order_visits, since_first_visit
    from .._core.dynamics.weights import follow_weights
    from ..reports.figures.time_style import Columns
    from ..reports.pages.dynamics import write_dynamics_report, write_stateless_report, write_weights_report
    from .adapters.metadata import holds_dates, time_unit
    from .adapters.timelines import read_events, read_samples

    refuse_nan(max_gap=max_gap, min_stability=min_stability)
    tracking = Tracking(**arguments_for(Tracking, locals()))
    samples = read_samples(**arguments_for(read_samples, locals()))
    marks = read_events(samples, subjects=subjects, times=times, events=events)
    if from_first_visit:
        marks = since_first_visit(marks, samples)
        samples = since_first_visit(samples, samples)
    written_times = times.to_series().reindex(samples.index)
    columns = Columns(
        time=times.name,
        group=None if groups is None else groups.name,
        exposure=None if exposure is None else exposure.name,
        event=None if events is None else events.name,
        unit=time_unit(written_times),
        holds_dates=holds_dates(written_times),
        is_from_first_visit=from_first_visit,
    )
    visits = order_visits(samples, tracking, is_calendar=columns.holds_dates)
    is_days = columns.unit == "day"
    weights = follow_weights(visits, states.table, is_days=is_days)
    folder = Path(output_dir)
    if visits.states:
        dynamics = analyse(visits, tracking, min_stability=min_stability, is_days=is_days)
        write_dynamics_report(
            folder, dynamics, summarise(dynamics, states.table), weights, marks, columns, names_in(states.table)
        )
    elif weights:
        write_weights_report(folder, visits, weights, columns)
    else:
        write_stateless_report(folder, len(samples), sorted(states.table["state-note"].dropna().unique()))
