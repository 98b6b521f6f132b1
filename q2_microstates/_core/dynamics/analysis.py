"""What count-transitions stores, and what plot-dynamics shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..runtime.progress import stage
from ..wording import counted, some
from .dwelling import dwell_times, find_stays
from .exposure import changes
from .group_tests import compare_groups, least_p_value
from .hazards import hazard_ratios
from .model_checks import find_faults
from .occupancy import occupancy, periods, subject_shares
from .rates import estimate_rates
from .results import ALL_SUBJECTS, Omission, Tracking, Transitions
from .schedules import in_shared_follow_up
from .transitions import estimate, subject_counts
from .visits import TIME_DECIMALS, UNKNOWN, Visits

BLANK_METADATA = (Omission.NO_SUBJECT, Omission.NO_TIME)  # what a user can fill in


@dataclass(frozen=True, kw_only=True)
class Movement:
    """How one set of subjects moves: all of them, or a group."""

    subjects: int  # that ever have a state
    transitions: pd.DataFrame
    mean_stays: pd.DataFrame
    occupancy: pd.DataFrame
    shares: np.ndarray  # of visits in each state, averaged over subjects
    curves: pd.DataFrame
    dwelling: pd.DataFrame


@dataclass(frozen=True, kw_only=True)
class Dynamics:
    visits: Visits
    tracking: Tracking
    min_stability: float
    counted: Transitions
    notes: list[str]  # those of `counted`, but for the blank samples, which a report lists itself
    steps: pd.DataFrame
    stays: pd.DataFrame
    movements: dict[str, Movement]  # of all subjects, and then of each group
    least_p_value: float  # that groups of these sizes could give
    period_width: float

    @property
    def overall(self) -> Movement:
        return self.movements[ALL_SUBJECTS]

    @property
    def is_unstable(self) -> np.ndarray:
        """For each visit: it has a state, and keeps it in too few bootstraps."""
        return (self.visits.table["stability"] < self.min_stability).to_numpy() & self.visits.has_state


@stage("Counting transitions")
def count(visits: Visits, tracking: Tracking) -> Transitions:
    """The probability and the rate of each ordered pair of states, for all subjects and then for each group.

    Groups and the levels of an exposure are compared. Every sample that is in no step gets its reason.
    """
    counts = subject_counts(visits)
    steps = visits.steps
    rates = {}
    tables = {}
    for name, is_member in visits.subject_sets.items():
        rates[name] = estimate_rates(steps[is_member[steps["subject"]]], visits.states)
        tables[name] = estimate(counts[is_member], visits.states, tracking).join(rates[name].pairs)
    overall = rates[ALL_SUBJECTS]
    faults = find_faults(steps, overall)
    omissions = _omissions(visits)
    return Transitions(
        table=by_group(tables),
        tests=compare_groups(visits, tracking),
        tracking=tracking,
        left_out={sample: omission.value for sample, omission in omissions.items()},
        notes=(*visits.notes, *_blank_metadata_notes(omissions), *_design_notes(visits), *faults.notes),
        stays=by_group({name: each.stays for name, each in rates.items()}),
        hazards=hazard_ratios(visits, tracking.random_seed),
        changes=changes(visits, tracking),
        deviance=overall.fit.deviance if overall.fit else None,
    )


@stage("Following the subjects")
def analyse(visits: Visits, tracking: Tracking, *, min_stability: float, is_days: bool) -> Dynamics:
    """What `count` gives, with occupancy over time and dwell times, for all subjects and for each group.

    A sample is unstable under `min_stability`. With `is_days`, occupancy is pooled by weeks or quarters, not by tens.
    """
    transitions = count(visits, tracking)
    shares = subject_shares(visits)
    stays = find_stays(visits)
    period, period_width = periods(visits.time, is_days=is_days)

    def movement(name: str, is_member: np.ndarray) -> Movement:
        subjects = int(shares[is_member].any(axis=1).sum())
        member_stays = stays[stays["subject"].isin(visits.groups.index[is_member])]
        curves, dwelling = dwell_times(member_stays, visits.states)
        return Movement(
            subjects=subjects,
            transitions=_of_group(transitions.table, name),
            mean_stays=_of_group(transitions.stays, name),
            occupancy=occupancy(visits, period, is_member),
            shares=shares[is_member].sum(axis=0) / (subjects or np.nan),
            curves=curves,
            dwelling=dwelling,
        )

    on_blanks = _blank_metadata_notes(_omissions(visits))
    group_sizes = visits.grouped_steps.groupby("group")["subject"].nunique()
    return Dynamics(
        visits=visits,
        tracking=tracking,
        min_stability=min_stability,
        counted=transitions,
        notes=[note for note in transitions.notes if note not in on_blanks],
        steps=list_steps(visits, min_stability),
        stays=stays,
        movements={name: movement(name, is_member) for name, is_member in visits.subject_sets.items()},
        least_p_value=least_p_value(group_sizes.tolist()),
        period_width=period_width,
    )


def list_steps(visits: Visits, min_stability: float) -> pd.DataFrame:
    """A row per step. Its stability is the lower of its samples'. A switch is `undone` if the next step returns."""
    ends = visits.ends
    table = visits.table.rename_axis("sample")
    before = table.iloc[ends - 1].reset_index()
    after = table.iloc[ends].reset_index()
    stability = np.fmin(before["stability"], after["stability"])
    next_state = np.roll(visits.state, -1)[ends]
    next_returns = visits.starts_step[ends] & (next_state == visits.state[ends - 1])
    shown = ["sample", "time", "state"]
    steps = pd.concat([after["subject"], before[shown].add_prefix("from_"), after[shown].add_prefix("to_")], axis=1)
    return steps.assign(
        gap=visits.gap[ends].round(TIME_DECIMALS),
        switch=visits.is_switch,
        undone=visits.is_switch & next_returns,
        stability=stability,
        unstable=stability < min_stability,
    )


def by_group(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The tables of all subjects and of any groups in one. With groups, a `group` column leads it."""
    if len(tables) == 1:
        return tables[ALL_SUBJECTS]
    return pd.concat(tables, names=["group", None]).reset_index("group").reset_index(drop=True)


def _of_group(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if "group" not in table:
        return table
    return table[table["group"] == name].drop(columns="group").reset_index(drop=True)


def _design_notes(visits: Visits) -> list[str]:
    """Who is in no comparison of groups or of exposures."""
    notes = []
    ungrouped = visits.groups.index[visits.groups.isna()]
    if visits.members and len(ungrouped):
        notes.append(
            f"The group is blank for {counted(len(ungrouped), 'subject')} ({some(ungrouped)}), counted only in the "
            "result for all subjects."
        )
    grouped = visits.grouped_steps
    if grouped["group"].nunique() > 1 and in_shared_follow_up(grouped).empty:
        notes.append(
            "The groups were followed at different times, so a difference between them cannot be told from a change "
            "over time. If they only joined the study at different times, set `from_first_visit` to compare them."
        )
    unknown = visits.table.index[visits.has_state & (visits.exposure == UNKNOWN)]
    if visits.exposures and len(unknown):
        notes.append(
            f"The exposure is blank for {counted(len(unknown), 'sample')} ({some(unknown)}), left out of its effects."
        )
    return notes


def _omissions(visits: Visits) -> dict[str, Omission]:
    """Why each sample is in no step, by sample id."""
    is_alone = ~(visits.starts_step | visits.ends_step)
    omissions = dict.fromkeys(visits.table.index[is_alone], Omission.NO_NEIGHBOUR) | visits.left_out
    return dict(sorted(omissions.items()))


def _blank_metadata_notes(omissions: dict[str, Omission]) -> list[str]:
    notes = []
    for blank in BLANK_METADATA:
        if samples := [sample for sample, omission in omissions.items() if omission is blank]:
            notes.append(f"Left out, with {blank.value}: {counted(len(samples), 'sample')} ({some(samples)}).")
    return notes
