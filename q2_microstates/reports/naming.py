"""What a report calls each state, and the colour that it gives it.

Results know a state by its id, such as state-2. While a `Page` draws a figure or fills a template, these functions
turn ids into that page's names. Templates have them as filters. A state without a name keeps its id.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

import pandas as pd

from .._core.labels.names import Names
from .._core.verdict.results import JOINED, PART_OF, with_states_as
from .._core.wording import listed
from .style import colour

MOST_NAMED = 2  # states on one side of a border
STATE_COLUMNS = ("state", "from_state", "to_state", "signature", "outcome")  # of downloads

_NAMES: ContextVar[Names] = ContextVar("names")


@contextmanager
def calling(names: Names) -> Iterator[None]:
    token = _NAMES.set(names)
    try:
        yield
    finally:
        _NAMES.reset(token)


def name_of(state: str) -> str:
    """For a legend, an axis or a table."""
    return _NAMES.get({}).get(state, state)


def named(state: str) -> str:
    """For a sentence. The quotes keep a name such as “Mixed, led by Blautia and Dorea” in one piece."""
    name = name_of(state)
    return state if name == state else f"“{name}”"


def colours_of(states: Iterable[str]) -> dict[str, str]:
    """For states in their natural order."""
    return {state: colour(rank) for rank, state in enumerate(states)}


def members_of(side: str) -> list[tuple[str, bool]]:
    """The states on one side of a border, each with whether only a part of it lies there."""
    return [(member.removeprefix(PART_OF), member.startswith(PART_OF)) for member in side.split(JOINED)]


def sides_named(sides: tuple[str, str]) -> str:
    """Both sides of a border, for a sentence. The tables spell out a side of many states, or the rest of a state."""
    fewer, more = sorted(sides, key=lambda side: len(members_of(side)))
    others = members_of(more)
    is_simple = len(others) <= MOST_NAMED and set(others).isdisjoint(members_of(fewer))
    return f"{_side_named(fewer)} and {_side_named(more) if is_simple else 'the others'}"


def _side_named(side: str) -> str:
    first, *others = (with_states_as(member, named) for member in side.split(JOINED))
    return f"{first} (with {listed(others)})" if others else first


def with_state_names(table: pd.DataFrame, names: Names) -> pd.DataFrame:
    """A download in which the name stands beside each id of a state: `state-name` beside `state`, and so on."""
    return with_names_in(table, dict.fromkeys(STATE_COLUMNS, names))


def with_names_in(table: pd.DataFrame, names: Mapping[str, Names]) -> pd.DataFrame:
    """Each column that has `names` for its values, or such an index, is followed by them as `<column>-name`."""
    flat = table.reset_index(allow_duplicates=True) if table.index.name else table.copy()
    for column, called in names.items():
        if column not in flat or f"{column}-name" in flat:
            continue
        place = list(flat).index(column)  # the first, since a taxon may have any name
        ids = flat.iloc[:, place]
        has_name = ids.isin(called)
        if has_name.any():
            flat.insert(place + 1, f"{column}-name", ids.map(called).where(has_name, ids), allow_duplicates=True)
    return flat
