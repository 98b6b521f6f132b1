"""The findings that the report of plot-dynamics puts into words."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

from ..labels.agreement import cross_table
from ..labels.caveats import caveats_in
from .analysis import Dynamics
from .findings import Change, Stablest, clearest_changes, clearest_ratios, stablest
from .results import LEVEL, Omission, p_value_of
from .schedules import have_unlike_gaps
from .visits import Visits

FEW_SUBJECTS = 10  # with fewer, intervals are wide however many visits there are

# "untested": there are no two states, or no two groups with steps at the same times.
# "too-few": no outcome could have been significant.
GroupFinding = Literal["untested", "too-few", "differ", "unclear"]


@dataclass(frozen=True, kw_only=True)
class Steps:
    count: int
    subjects: int  # that have a step
    subjects_without: int
    median_gap: float
    shortest_gap: float
    longest_gap: float

    @property
    def gaps_vary(self) -> bool:
        return self.shortest_gap < self.longest_gap

    @property
    def has_few_subjects(self) -> bool:
        return self.subjects < FEW_SUBJECTS


class Switch(NamedTuple):
    from_state: str
    to_state: str
    times: int


@dataclass(frozen=True, kw_only=True)
class Firmness:
    """How often switches involve an unstable sample. A step is rated if either of its samples has a stability."""

    rated: int
    unrated: int
    unstable: int
    unstable_share: float  # of the rated switches
    unstable_share_without_switch: float | None  # of the other rated steps, if there are any


@dataclass(frozen=True, kw_only=True)
class Switches:
    count: int
    subjects: int  # that ever switch
    share: float  # of the steps
    commonest: Switch | None  # None in a tie
    undone: int
    undone_share: float
    firmness: Firmness | None  # None if no switch is rated


class LateGaps(NamedTuple):
    """Those that only `max_gap` keeps from being steps."""

    number: int
    shortest: float


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A part is None where there is nothing of its kind."""

    steps: Steps | None
    switches: Switches | None
    late_gaps: LateGaps | None
    left_out: dict[Omission, list[str]]  # sample ids
    stablest: Stablest | None
    group_finding: GroupFinding
    group_p_value: float  # of the test of all rates, or NaN
    occupancy_p_value: float
    are_schedules_alike: bool  # so that the groups' counts of steps and stays can be compared by eye
    changes: list[Change]
    clear_ratios: dict[str, pd.Series]  # group -> a row of the hazard ratios
    response_p_value: float  # of the test that groups respond alike to the exposure, or NaN
    slices: list[str]  # the states that are divisions of a continuum
    are_all_slices: bool
    is_split: bool  # the states are parts of other states
    caveats: dict[str, list[str]]  # state -> its words in state-caveat

    @property
    def does_occupancy_differ(self) -> bool:
        return self.occupancy_p_value <= LEVEL

    @property
    def do_responses_differ(self) -> bool:
        return self.response_p_value <= LEVEL


def summarise(dynamics: Dynamics, assigned: pd.DataFrame) -> Summary:
    """`assigned` is the table of the states that were followed, with a row per sample."""
    visits = dynamics.visits
    tests = dynamics.counted.tests
    late = visits.gap[visits.is_too_late]
    group_p_value = p_value_of(tests, "transitions")
    sliced = set(assigned["state"][assigned["state-verdict"] == "continuum"])  # each split has its own verdict
    slices = [state for state in visits.states if state in sliced]
    return Summary(
        steps=_steps(dynamics.steps, len(visits.groups)),
        switches=_switches(dynamics.steps),
        late_gaps=LateGaps(len(late), late.min()) if len(late) else None,
        left_out=_samples_by_omission(visits),
        stablest=stablest(dynamics.overall.mean_stays),
        group_finding=_group_finding(dynamics, group_p_value),
        group_p_value=group_p_value,
        occupancy_p_value=p_value_of(tests, "occupancy"),
        are_schedules_alike=not have_unlike_gaps(visits.grouped_steps, "group"),
        changes=clearest_changes(dynamics.counted.changes),
        clear_ratios=clearest_ratios(dynamics.counted.hazards),
        response_p_value=p_value_of(tests, "response"),
        slices=slices,
        are_all_slices=slices == visits.states,
        is_split="state-parent" in assigned,
        caveats=caveats_in(assigned),
    )


def _steps(steps: pd.DataFrame, all_subjects: int) -> Steps | None:
    if steps.empty:
        return None
    gaps = steps["gap"]
    subjects = steps["subject"].nunique()
    return Steps(
        count=len(steps),
        subjects=subjects,
        subjects_without=all_subjects - subjects,
        median_gap=gaps.median(),
        shortest_gap=gaps.min(),
        longest_gap=gaps.max(),
    )


def _switches(steps: pd.DataFrame) -> Switches | None:
    switches = steps[steps["switch"]]
    if switches.empty:
        return None
    return Switches(
        count=len(switches),
        subjects=switches["subject"].nunique(),
        share=len(switches) / len(steps),
        commonest=_commonest(switches),
        undone=int(switches["undone"].sum()),
        undone_share=switches["undone"].mean(),
        firmness=_firmness(steps),
    )


def _commonest(switches: pd.DataFrame) -> Switch | None:
    counts = cross_table(switches["from_state"], switches["to_state"]).stack()
    if (counts == counts.max()).sum() > 1:
        return None
    from_state, to_state = counts.idxmax()
    return Switch(from_state, to_state, int(counts.max()))


def _firmness(steps: pd.DataFrame) -> Firmness | None:
    rated = steps.dropna(subset="stability")
    with_switch = rated["unstable"][rated["switch"]]
    without_switch = rated["unstable"][~rated["switch"]]
    if with_switch.empty:
        return None
    return Firmness(
        rated=len(with_switch),
        unrated=int(steps["switch"].sum()) - len(with_switch),
        unstable=int(with_switch.sum()),
        unstable_share=with_switch.mean(),
        unstable_share_without_switch=None if without_switch.empty else without_switch.mean(),
    )


def _samples_by_omission(visits: Visits) -> dict[Omission, list[str]]:
    samples: dict[Omission, list[str]] = {omission: [] for omission in Omission}
    for sample, omission in sorted(visits.left_out.items()):
        samples[omission].append(sample)
    return {omission: ids for omission, ids in samples.items() if ids}


def _group_finding(dynamics: Dynamics, p_value: float) -> GroupFinding:
    if pd.isna(p_value):
        return "untested"
    if dynamics.least_p_value > LEVEL:
        return "too-few"
    return "differ" if p_value <= LEVEL else "unclear"
