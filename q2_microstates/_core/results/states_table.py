"""The table with a row for each sample and its state: its columns, and how it is made."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, get_args

import pandas as pd

Verdict = Literal["discrete", "continuum", "undetermined", "none"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

STATE_COLUMNS: dict[str, Literal["categorical", "numeric"]] = {
    "state": "categorical",
    "state-verdict": "categorical",
    "state-group": "categorical",
    "state-silhouette": "numeric",
    "state-stability": "numeric",
    "state-note": "categorical",
    "state-caveat": "categorical",
    "state-name": "categorical",
}
AXIS_COLUMNS = ("state-axis-1", "state-axis-2")  # further columns, of states that were selected from scores
MAP_AXES = ("PCo1", "PCo2")  # what a map calls them

# A table of signatures' states has these further columns.
WEIGHT_PREFIX = "weight-"
FIT_COLUMN = "state-fit"
POOR_FIT = 0.5  # the cosine of a sample and its mixture, under which its weights leave much out


def state_name(label: int) -> str:
    return f"state-{label + 1}"


def group_name(label: int) -> str:
    return f"group-{label + 1}"


def states_table(
    samples: pd.Index,
    excluded: dict[str, str],
    verdict: str | None,
    *,
    labels: Iterable[int] = (),
    groups: Iterable[int] = (),
    **columns: Any,
) -> pd.DataFrame:
    """A row for every sample in id order, with STATE_COLUMNS.

    `labels` and `groups` number each of `samples` from 0, with -1 for a blank. `columns` are further columns, named
    without their prefix, and must include `note`. An `excluded` sample has only the verdict, and its reason as a note.
    """
    table = pd.DataFrame({f"state-{name}": values for name, values in columns.items()}, samples)
    table["state"] = _names(labels, state_name)
    table["state-group"] = _names(groups, group_name)
    everyone = pd.Index(sorted([*samples, *excluded]), object, name="sample-id")
    table = table.astype({"state-note": object}).reindex(everyone, columns=list(STATE_COLUMNS))
    table.loc[list(excluded), "state-note"] = list(excluded.values())
    return table.assign(**{"state-verdict": verdict})


def _names(numbers: Iterable[int], name_of: Callable[[int], str]) -> list[str | None] | None:
    """Without any numbers, None, which leaves the whole column blank."""
    names = [name_of(number) if number >= 0 else None for number in numbers]
    return names or None
