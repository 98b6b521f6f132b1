"""The column state-caveat, which carries what speaks against a state to every later result."""

from collections.abc import Iterable, Mapping

import pandas as pd

from ..wording import natural_order

COLUMN = "state-caveat"
SEPARATOR = "; "

Clauses = Mapping[str, Iterable[str]]  # state -> its caveats


def with_caveats(table: pd.DataFrame, clauses: Clauses) -> pd.DataFrame:
    """A table of states, in which each sample has the caveats of its state."""
    texts = {state: SEPARATOR.join(caveats) or None for state, caveats in clauses.items()}
    return table.assign(**{COLUMN: table["state"].map(texts).astype(object)})


def joined(first: Clauses, second: Clauses) -> dict[str, list[str]]:
    """Each state's caveats from both, without repeats."""
    states = natural_order([*first, *second])
    return {state: list(dict.fromkeys([*first.get(state, ()), *second.get(state, ())])) for state in states}


def caveats_in(table: pd.DataFrame, besides: Clauses | None = None) -> dict[str, list[str]]:
    """The caveats that a table of states holds, for the states that have any. Those in `besides` are left out."""
    marked = table[["state", COLUMN]].dropna().drop_duplicates()
    texts = marked[COLUMN].groupby(marked["state"]).agg(SEPARATOR.join)
    found = {}
    for state in natural_order(texts.index):
        known = set((besides or {}).get(state, ()))
        if clauses := [clause for clause in dict.fromkeys(texts[state].split(SEPARATOR)) if clause not in known]:
            found[state] = clauses
    return found
