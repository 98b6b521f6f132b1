"""associate-states and plot-associations."""

from dataclasses import replace
from pathlib import Path

import qiime2

from .._core.associations.results import DEFAULT_PERMUTATIONS, Associations
from .._core.labels.caveats import caveats_in
from .._core.results.states import States
from .._core.settings import DEFAULT_SEED


def associate_states(
    states: States,
    metadata: qiime2.Metadata,
    subject_column: str | None = None,
    time_column: str | None = None,
    permutations: int = DEFAULT_PERMUTATIONS,
    ignore_missing_samples: bool = False,
    random_seed: int = DEFAULT_SEED,
    independent_samples: bool = False,
    columns: list[str] | None = None,
    adjust_for: list[str] | None = None,
) -> Associations:
    from .._core.associations.analysis import associate
    from .._core.associations.permuting import Permuter
    from .._core.associations.repeats import check_independence
    from .._core.associations.responses import Response, read_descriptions, read_gradient, read_response
    from .adapters.metadata import days_since_first, holds_dates, read_sheet, sample_times, sheet_column, subject_labels

    _check_design(subject_column, time_column, adjust_for or [], independent_samples=independent_samples)
    if not metadata.column_count:
        raise ValueError("The metadata holds only sample ids. Give a sheet with columns to test.")
    response = read_response(states.table)
    sheet = read_sheet(metadata, states.table.index, ignore_missing_samples=ignore_missing_samples)
    for parameter, names in {"columns": columns, "adjust_for": adjust_for}.items():
        for name in names or ():
            sheet_column(sheet, name, parameter)
    if subject_column is None and not independent_samples and response.names:
        check_independence(sheet.loc[response.table.index], were_found_with_repeats=states.has_repeats)
    subjects = None if subject_column is None else subject_labels(sheet, subject_column).rename(subject_column)
    times = None if time_column is None else sample_times(sheet, time_column).rename(time_column)
    origin = None
    if times is not None and holds_dates(sheet[time_column]):
        times, origin = days_since_first(times)
    permuter = Permuter(permutations=permutations, random_seed=random_seed)

    def test(response: Response) -> Associations:
        found = associate(
            response,
            sheet,
            permuter,
            subjects=subjects,
            times=times,
            columns=columns or (),
            adjust_for=adjust_for or (),
        )
        return replace(found, time_origin=origin, descriptions=read_descriptions(states.table, response))

    gradient = read_gradient(states.table) if response.kind == "states" else None
    return replace(test(response), along_axes=test(gradient) if gradient else None, caveats=caveats_in(states.table))


def plot_associations(output_dir: str, associations: Associations, max_figures: int = 50) -> None:
    from ..reports.pages.associations import write_associations_report

    write_associations_report(Path(output_dir), associations, max_figures=max_figures)


def _check_design(
    subject_column: str | None, time_column: str | None, adjust_for: list[str], *, independent_samples: bool
) -> None:
    if independent_samples and subject_column is not None:
        raise ValueError("`independent_samples` says that no samples share a subject. Give that or `subject_column`.")
    if time_column is not None and subject_column is None:
        raise ValueError(
            f"`time_column` ({time_column!r}) orders each subject's visits, so it needs `subject_column`. For a single "
            "time series, name a column that has one value throughout. If samples are independent, give neither."
        )
    if time_column is not None and time_column == subject_column:
        raise ValueError(f"`subject_column` and `time_column` are both {time_column!r}. Name two different columns.")
    if subject_column in adjust_for:
        raise ValueError(
            f"`adjust_for` has the `subject_column` {subject_column!r}, which the tests allow for already."
        )
