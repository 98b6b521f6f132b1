"""New names, a new order and merges of states, with what still holds of their verdict."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from ..labels.agreement import cross_table
from ..labels.caveats import caveats_in, with_caveats
from ..labels.choices import read_names, read_order
from ..labels.names import Names, every_name, with_names
from ..results.borders import Border
from ..results.states import States
from ..results.states_table import WEIGHT_PREFIX
from ..wording import natural_order
from .results import JOINED, PART_OF, states_of

PLACE = re.compile(r"^\d+:")  # in front of an id, from an earlier ordering
IN_PART = " (in part)"
OF_ONE_STATE = ("state-stability", "state-margin", "state-posterior")  # what says nothing of a merged state

Ids = Mapping[str, str]  # former id -> new id
Value = TypeVar("Value")


def rename(states: States, names: Sequence[str] = (), order: Sequence[str] = ()) -> States:
    """Give states the `names`, each as `id=name`, and put them in the `order`. States of one new name are merged.

    A name alone changes nothing else. A merged state has its members' ids joined by +. Reports and other plugins sort
    states by id, so an order that the ids do not give is written in front of them, as in 1:state-3.
    """
    current = every_name(states.table)
    if not current:
        raise ValueError("There are no states to rename: every sample's state is blank.")
    if not (names or order):
        raise ValueError("Give new `names`, an `order`, or both.")
    called = read_names(names, current)
    ids = _new_ids(called, read_order(order, called) if order else None)
    if any(state != new for state, new in ids.items()):
        states = _with_ids(states, ids)
    by_id = {ids[state]: name for state, name in called.items()}
    how = states.classifying
    return replace(
        states, table=with_names(states.table, by_id), classifying=how and replace(how, names=how.names | by_id)
    )


def _new_ids(names: Names, order: list[str] | None) -> dict[str, str]:
    ids: dict[str, str] = {}  # by name
    for name, members in _members(names).items():
        joined = "+".join(members)
        while len(members) > 1 and (joined in names or joined in ids.values()):
            joined += "+"
        ids[name] = joined
    if order and [ids[name] for name in order] != natural_order(ids.values()):
        was_ordered = all(map(PLACE.match, names))
        ids = {
            name: f"{place}:{PLACE.sub('', ids[name]) if was_ordered else ids[name]}"
            for place, name in enumerate(order, start=1)
        }
    return {state: ids[name] for state, name in names.items()}


def _members(targets: Mapping[str, str]) -> dict[str, list[str]]:
    """Each new name or id -> the former states that get it."""
    members = defaultdict(list)
    for state, target in targets.items():
        members[target].append(state)
    return dict(members)


def _with_ids(states: States, ids: Ids) -> States:
    merged = {new for new, members in _members(ids).items() if len(members) > 1}
    table = _relabelled(states.table, ids, merged)
    if merged:
        table = _without_lapsed_scores(table, table["state"].isin(merged))
        states = _without_records_of_the_partition(states)

    def by_new_id(values: Mapping[str, Value]) -> dict[str, Value]:
        return {ids.get(state, state): value for state, value in values.items() if ids.get(state) not in merged}

    finding = states.finding
    how = states.classifying
    judged = set(table["state"][table["state-verdict"].notna()])
    return replace(
        states,
        table=table,
        borders=tuple(kept for border in states.borders if (kept := _kept_border(border, ids, judged))),
        finding=finding and replace(finding, jaccards=by_new_id(finding.jaccards)),
        classifying=how and replace(how, limits=by_new_id(how.limits), names=by_new_id(how.names)),
        factoring=None,  # it goes by the model's ids
    )


def _without_records_of_the_partition(states: States) -> States:
    """Merged states are not what the rule chose, the model gave or the batches were compared with."""
    recurrence = states.recurrence and states.recurrence.without_states()
    return replace(states, decision=None, classifying=None, matches=None, recurrence=recurrence)


def _relabelled(table: pd.DataFrame, ids: Ids, merged: set[str]) -> pd.DataFrame:
    """Every column that holds ids has the new ones. Merged signatures add up their weights."""
    clauses = caveats_in(table)
    table = table.copy()
    for column in table.columns.intersection(["state", "state-nearest"]):
        table[column] = table[column].map(lambda state: ids.get(state, state)).astype(object)
    weights = {}
    for new, members in _members(ids).items():
        columns = [WEIGHT_PREFIX + state for state in members]
        if set(columns) <= set(table.select_dtypes("number")):
            weights[WEIGHT_PREFIX + new] = table[columns].sum(axis=1, skipna=False).clip(upper=1)
            table = table.drop(columns=columns)
    caveats = {
        new: dict.fromkeys(
            clause.removesuffix(IN_PART) + IN_PART if new in merged else clause
            for state in members
            for clause in clauses.get(state, ())
        )
        for new, members in _members(ids).items()
    }
    return with_caveats(table.assign(**weights), caveats)


def _without_lapsed_scores(table: pd.DataFrame, is_merged: pd.Series) -> pd.DataFrame:
    """Every silhouette lapses, since it compares a sample with all states. After a split, each parent has a verdict."""
    table = table.assign(**{"state-silhouette": np.nan})
    table.loc[is_merged, table.columns.intersection(OF_ONE_STATE)] = np.nan
    parents = table["state-parent"] if "state-parent" in table else pd.Series("", table.index)
    for parent in parents[is_merged].unique():
        is_within = parents == parent
        reaches_outside = table["state"][~is_within].isin(table["state"][is_within].dropna()).any()
        if reaches_outside or not _verdict_holds(table[is_within]):
            table.loc[is_within, "state-verdict"] = np.nan
    return table


def _verdict_holds(table: pd.DataFrame) -> bool:
    """Any cut of a continuum is one still. States stay discrete while a valley parts some of them from all others."""
    if table["state"].nunique() < 2:
        return False
    if not (table["state-verdict"] == "discrete").any():
        return True
    in_group = cross_table(table["state"], table["state-group"]).to_numpy() > 0
    return bool(connected_components(in_group @ in_group.T, return_labels=False) > 1)


def _kept_border(border: Border, ids: Ids, judged: set[str]) -> Border | None:
    """None for one that now lies within a state, unless a verdict rests on it. `judged` states still have one."""
    first, second = border.names
    touched = {ids.get(state, state) for state in (*states_of(first), *states_of(second))}
    is_decisive = border.is_decisive and touched <= judged
    if len(touched) < 2 and not is_decisive:
        return None
    counts = pd.DataFrame(border.counts).T.groupby(lambda state: ids.get(state, state), sort=False).sum()
    return replace(
        border,
        names=(_side(first, ids), _side(second, ids)),
        counts=counts.T.to_dict("list"),
        is_decisive=is_decisive,
    )


def _side(side: str, ids: Ids) -> str:
    """A side that holds only some members of a merged state holds part of it."""
    members = _members(ids)
    states = dict.fromkeys(ids.get(state, state) for state in states_of(side))
    whole = set(side.split(JOINED))
    return JOINED.join(new if whole.issuperset(members.get(new, [new])) else PART_OF + new for new in states)
