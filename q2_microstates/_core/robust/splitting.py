"""Finer states within each state."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from ..description.caveats import owned_states
from ..description.composition import compose
from ..labels.caveats import Clauses, caveats_in, joined, with_caveats
from ..labels.checks import has_repeats
from ..labels.names import Names, names_in, with_names
from ..results.borders import Border
from ..results.states import States
from ..results.states_table import AXIS_COLUMNS, STATE_COLUMNS
from ..runtime.workers import Workers
from ..settings import Grid, Preparation, Rule
from ..tables.profiles import Profiles
from ..verdict.results import with_new_ids
from ..wording import natural_order, some
from .analysis import score_profiles, states_and_model
from .sample_size import Shortfall, find_shortfall

NOTES = {
    "discrete": "a part of {parent}, in which density valleys part {groups} groups",
    "continuum": "a slice of {parent}: no deep density valley parts its {k} slices",
    "undetermined": "a part of {parent}, in which a density valley was neither shown nor ruled out",
}


def split(
    states: pd.DataFrame,
    profiles: Profiles,
    preparation: Preparation,
    grid: Grid,
    rule: Rule,
    subjects: pd.Series | None,
    workers: Workers,
    *,
    within: Collection[str] = (),
    discrete_only: bool = False,
    batches: pd.Series | None = None,
    taxonomy: Mapping[str, str] | None = None,
) -> States:
    """Run the whole method on the samples of each state in `within`, or of every state.

    `states` and the result have a row per sample. The parts of a state I are I.1, I.2 and so on, and have a verdict
    of their own. A state that is not split stays whole, with the reason in its note.
    """
    parents = states["state"].reindex(profiles.samples)
    names = natural_order(parents.dropna())
    _refuse_unknown(within, names)
    members = parents.groupby(parents).groups
    shortfalls = {name: find_shortfall(members[name], subjects, grid, rule) for name in within or names}
    _refuse_if_all_fall_short(shortfalls)

    table = _unsplit(states, profiles)
    separator = _separator(states["state"].dropna())
    borders: list[Border] = []
    for name in names:
        samples = members[name]
        if name not in shortfalls:
            table.loc[samples, "state-note"] = "not examined: not chosen"
            continue
        if shortfall := shortfalls[name]:
            table.loc[samples, "state-note"] = f"not examined: {shortfall.phrase}"
            continue
        their_subjects = None if subjects is None else subjects[samples]
        their_profiles = replace(profiles.only(profiles.samples.get_indexer(samples)), excluded={})
        rescorer = score_profiles(their_profiles, preparation, grid, their_subjects, workers, taxonomy=taxonomy)
        finer, _ = states_and_model(rescorer, rule, batches=batches)
        found = finer.table
        verdict = found["state-verdict"].iloc[0]
        if verdict == "none":
            table.loc[samples, "state-note"] = "not split: no robust finer states"
        elif discrete_only and verdict != "discrete":
            count = found["state"].nunique()
            table.loc[samples, "state-note"] = f"not split: the verdict on its {count} parts is {verdict}"
        else:
            prefix = name + separator
            parts = _as_parts(found, name, prefix, their_subjects)
            table.loc[samples, list(STATE_COLUMNS)] = parts.loc[samples, list(STATE_COLUMNS)]
            borders += [with_new_ids(border, partial(_part_id, prefix)) for border in finer.borders]
    table = with_caveats(table, _with_inherited(table, caveats_in(states)))
    table = with_names(table, _names(table, names_in(states), profiles, taxonomy or {}))
    return States(table, has_repeats=has_repeats(subjects), borders=tuple(borders))


def _names(table: pd.DataFrame, of_parents: Names, profiles: Profiles, taxonomy: Mapping[str, str]) -> Names:
    """Parts are named by their taxa, and a state that stays whole keeps what it was called."""
    is_part = table["state"] != table["state-parent"]
    by_taxa = compose(table["state"], profiles, taxonomy).names
    return {**of_parents, **{part: by_taxa[part] for part in table["state"][is_part].dropna().unique()}}


def _with_inherited(table: pd.DataFrame, of_parents: Clauses) -> Clauses:
    """What speaks against a state speaks against its parts too."""
    pairs = table[["state", "state-parent"]].dropna().drop_duplicates().to_numpy()
    return joined({state: of_parents.get(parent, ()) for state, parent in pairs}, caveats_in(table))


def _refuse_unknown(within: Collection[str], names: list[str]) -> None:
    if unknown := sorted(set(within) - set(names)):
        choices = f"Choose from {some(names, 20)}" if names else "There are no states, so leave it out"
        raise ValueError(f"`within` has {some(unknown)}, which is the state of no sample in the table. {choices}.")


def _refuse_if_all_fall_short(shortfalls: dict[str, Shortfall | None]) -> None:
    short = {name: shortfall for name, shortfall in shortfalls.items() if shortfall}
    if short and len(short) == len(shortfalls):
        largest = max(short, key=lambda name: short[name].samples)
        raise ValueError(
            f"No state can be split: the largest, {largest!r}, has {short[largest].phrase}. "
            "Add samples, or lower `min_k` or `min_state_size`."
        )


def _unsplit(states: pd.DataFrame, profiles: Profiles) -> pd.DataFrame:
    """Every state whole, and every blank with its reason. Of earlier results, only the map still holds."""
    states = states.reindex(sorted({*states.index, *profiles.samples, *profiles.excluded}))
    parents = states["state"]
    kept = parents.where(states.index.isin(profiles.samples))

    # The note of a sample that has a state and is in the table is written later.
    why_blank = states["state-note"].where(states["state-note"].notna(), "it had no state to split")
    notes = why_blank.where(parents.isna(), "not in the table")
    notes.loc[list(profiles.excluded)] = list(profiles.excluded.values())

    verdict = "none" if kept.isna().all() else None
    columns = {"state": kept, "state-verdict": verdict, "state-group": kept, "state-note": notes}
    table = pd.DataFrame(columns, dtype=object).reindex(columns=list(STATE_COLUMNS))
    table = table.astype({"state-caveat": object, "state-name": object})
    table["state-parent"] = parents
    return table.join(states.filter(AXIS_COLUMNS))


def _separator(labels: Iterable[str]) -> str:
    """A dot, or more where a part of 1 could take the name of a state 1.1."""
    names = set(labels)
    separator = "."
    while any(name.startswith(parent + separator) for parent in names for name in names):
        separator += "."
    return separator


def _part_id(prefix: str, state: str) -> str:
    return prefix + state.removeprefix("state-")


def _as_parts(found: pd.DataFrame, parent: str, prefix: str, subjects: pd.Series | None) -> pd.DataFrame:
    """The states that were found within `parent`, named after it. They stay one group unless they are discrete."""
    parts = found.copy()
    parts["state"] = found["state"].map(partial(_part_id, prefix))
    if found["state-verdict"].iloc[0] == "discrete":
        parts["state-group"] = found["state-group"].map(lambda group: prefix + group, na_action="ignore")
    else:
        parts["state-group"] = parent
    parts["state-note"] = _part_notes(found, parent, subjects)
    return parts


def _part_notes(found: pd.DataFrame, parent: str, subjects: pd.Series | None) -> list[str]:
    template = NOTES[found["state-verdict"].iloc[0]]
    shared = [template.format(parent=parent, k=found["state"].nunique(), groups=found["state-group"].nunique())]
    of_one_subject = {} if subjects is None else owned_states(found["state"], subjects)

    notes = []
    for state, earlier_note in zip(found["state"], found["state-note"], strict=True):
        clauses = list(shared)
        if state in of_one_subject:
            clauses.append("mostly one subject")
        if pd.notna(earlier_note):
            clauses.append(earlier_note)
        notes.append("; ".join(clauses))
    return notes
