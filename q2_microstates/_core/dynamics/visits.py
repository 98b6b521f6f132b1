"""From samples to each subject's visits in order of time, and the steps between them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..labels.checks import lookalikes
from ..wording import counted, natural_order, some
from .results import ALL_SUBJECTS, Omission, Tracking

MOST_STATES = 40
MOST_GROUPS = 12
MOST_EXPOSURES = 6
UNKNOWN = -1
VISIT = ["subject", "time"]  # the columns that identify one
TIME_DECIMALS = 9  # differences of times are rounded, so that equal ones tie
GAP_MARGIN = 1e-8  # for rounding: 0.4 - 0.1 exceeds 0.3


@dataclass(frozen=True, kw_only=True)
class Visits:
    """A step joins two consecutive visits of a subject that both have a state, and lie at most `max_gap` apart."""

    table: pd.DataFrame  # a row per visit, by subject and time, with the samples' columns; the index is a sample
    states: list[str]
    groups: pd.Series  # subject -> group or NaN, for every subject in natural order
    left_out: dict[str, Omission]  # sample id -> why it gives no visit with a state
    subject: np.ndarray  # each visit's place in `groups`
    state: np.ndarray  # each visit's place in `states`, or UNKNOWN
    gap: np.ndarray  # the time since the subject's last visit, or NaN
    is_too_late: np.ndarray  # only `max_gap` keeps the visit from ending a step
    ends_step: np.ndarray
    exposures: list[str]  # the levels, in the order in which subjects meet them; empty without an exposure
    exposure: np.ndarray  # each visit's place in `exposures`, or UNKNOWN
    study_time: np.ndarray  # the time at which subjects are alike: as given or, for dates, since each one's first visit

    @cached_property
    def with_state(self) -> pd.DataFrame:
        """A row per visit with a state, by its place: subject, group, exposure and state as numbers, time and gap."""
        group = pd.Index(list(self.members), object).get_indexer(self.groups)
        columns = {
            "subject": self.subject,
            "group": group[self.subject],
            "exposure": self.exposure,
            "state": self.state,
            "time": self.study_time,
            "gap": self.gap,
        }
        return pd.DataFrame(columns)[self.has_state]

    @cached_property
    def steps(self) -> pd.DataFrame:
        """A row per step: its first `visit` as in `with_state`, its source and target states, and its own gap."""
        starts = self.with_state.loc[self.ends - 1].rename(columns={"state": "source"}).reset_index(names="visit")
        return starts.assign(target=self.state[self.ends], gap=self.gap[self.ends])

    @property
    def grouped_steps(self) -> pd.DataFrame:
        """The steps of the subjects whose group is known."""
        return self.steps[self.steps["group"] != UNKNOWN]

    @property
    def with_exposure(self) -> pd.DataFrame:
        """The rows of `with_state` whose exposure is known."""
        return self.with_state[self.with_state["exposure"] != UNKNOWN]

    @property
    def time(self) -> np.ndarray:
        return self.table["time"].to_numpy()

    @property
    def has_state(self) -> np.ndarray:
        return self.state != UNKNOWN

    @property
    def starts_step(self) -> np.ndarray:
        return np.roll(self.ends_step, -1)

    @property
    def ends(self) -> np.ndarray:
        """The visit at which each step ends. It starts at the one before."""
        return np.flatnonzero(self.ends_step)

    @property
    def is_switch(self) -> np.ndarray:
        """For each step."""
        return self.state[self.ends] != self.state[self.ends - 1]

    @cached_property
    def members(self) -> dict[str, np.ndarray]:
        """Group -> which subjects are in it."""
        return {name: (self.groups == name).to_numpy() for name in natural_order(self.groups.dropna())}

    @property
    def subject_sets(self) -> dict[str, np.ndarray]:
        """All subjects, and then each group."""
        return {ALL_SUBJECTS: np.ones(len(self.groups), bool)} | self.members

    @property
    def notes(self) -> list[str]:
        labels = {"subjects": self.groups.index, "groups": self.groups.dropna(), "exposures": self.exposures}
        return [note for kind, names in labels.items() for note in lookalikes(names, kind)]


def order_visits(samples: pd.DataFrame, tracking: Tracking, *, is_calendar: bool = False) -> Visits:
    """`samples` has the columns subject, time, state, stability, group and exposure, any of which may be blank."""
    states = _list_states(samples)
    samples = samples.sort_index()
    placed = samples.dropna(subset=VISIT)
    if placed.empty:
        raise ValueError("No sample has both a subject and a time. Fill in those columns, or choose others.")
    table, set_aside = _one_per_visit(placed, tracking)
    groups = _subject_groups(samples).reindex(natural_order(table["subject"].unique()))
    if states:
        _require_sequences(table, groups, is_grouped=samples["group"].notna().any())

    subject = groups.index.get_indexer(table["subject"])
    order = np.lexsort((table["time"], subject))
    subject = subject[order]
    table = table.iloc[order].drop(columns="group")
    state = pd.Index(states, object).get_indexer(table["state"])

    is_same_subject = np.diff(subject, prepend=-1) == 0
    gap = np.where(is_same_subject, np.diff(table["time"], prepend=np.nan), np.nan)
    is_pair = is_same_subject & (state != UNKNOWN) & (np.roll(state, 1) != UNKNOWN)
    longest_gap = np.inf if tracking.max_gap is None else tracking.max_gap * (1 + GAP_MARGIN)
    is_late = gap > longest_gap
    exposures = _list_exposures(table)
    return Visits(
        table=table,
        states=states,
        groups=groups,
        left_out=_blanks(samples) | dict.fromkeys(set_aside, Omission.REPLICATE),
        subject=subject,
        state=state,
        gap=gap,
        is_too_late=is_pair & is_late,
        ends_step=is_pair & ~is_late,
        exposures=exposures,
        exposure=pd.Index(exposures, object).get_indexer(table["exposure"]),
        study_time=(since_first_visit(table, table) if is_calendar else table)["time"].to_numpy(),
    )


def without_single_visits(visits: Visits) -> Visits:
    """The visits of the subjects that have at least two."""
    is_followed = np.bincount(visits.subject) > 1
    is_kept = is_followed[visits.subject]
    by_visit = {name: value[is_kept] for name, value in vars(visits).items() if isinstance(value, np.ndarray)}
    by_visit["subject"] = is_followed.cumsum()[by_visit["subject"]] - 1
    return replace(visits, table=visits.table[is_kept], groups=visits.groups[is_followed], **by_visit)


def since_first_visit(table: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """`table`, with each time counted from its subject's first in `samples`."""
    origins = table["subject"].map(samples.groupby("subject")["time"].min())
    return table.assign(time=(table["time"] - origins).round(TIME_DECIMALS))


def _list_states(samples: pd.DataFrame) -> list[str]:
    states = natural_order(samples["state"].dropna())
    if len(states) > MOST_STATES:
        raise ValueError(
            f"There are {len(states):,} states, and transitions are counted between at most {MOST_STATES}. "
            "Merge rare states, or check that these are the labels that you meant."
        )
    return states


def _list_exposures(table: pd.DataFrame) -> list[str]:
    """`table` has a row per visit, by subject and time."""
    firsts = table[["subject", "exposure"]].dropna().drop_duplicates()
    if firsts.empty:
        return []
    if not firsts["subject"].duplicated().any():
        raise ValueError(
            "The `exposure` column never changes within a subject. If it is fixed for each, give it as `groups`. A "
            "blank cell means that the exposure is unknown, so write a value such as no for the unexposed visits."
        )
    turn = firsts.groupby("subject").cumcount().groupby(firsts["exposure"]).mean()
    if len(turn) > MOST_EXPOSURES:
        raise ValueError(
            f"The `exposure` column has {len(turn):,} values, and at most {MOST_EXPOSURES} are compared. Merge them "
            "into phases, such as before and during."
        )
    return sorted(natural_order(turn.index), key=turn.__getitem__)


def _blanks(samples: pd.DataFrame) -> dict[str, Omission]:
    """What each incomplete sample lacks. Of several blanks, the last one listed here is named."""
    if_blank = {"state": Omission.NO_STATE, "time": Omission.NO_TIME, "subject": Omission.NO_SUBJECT}
    omissions: dict[str, Omission] = {}
    for column, omission in if_blank.items():
        omissions |= dict.fromkeys(samples.index[samples[column].isna()], omission)
    return omissions


def _require_sequences(table: pd.DataFrame, groups: pd.Series, *, is_grouped: bool) -> None:
    if len(groups) == len(table):
        raise ValueError(
            f"No subject was sampled at two times: the metadata gives {counted(len(groups), 'subject')} and as many "
            "visits. Check `subjects` and `times`."
        )
    followed = table["subject"][table["state"].notna()]
    if followed.empty:
        raise ValueError(
            "No visit has a state: every sample with one lacks a subject or a time, or is a replicate that was set "
            "aside. Fill in those columns, or change `replicate_handling`."
        )
    if is_grouped and followed.map(groups).isna().all():
        raise ValueError("The `groups` column is blank for every subject that has a state. Choose another, or none.")


def _one_per_visit(samples: pd.DataFrame, tracking: Tracking) -> tuple[pd.DataFrame, pd.Index]:
    """One sample for each subject and time, and the ids of the others with a state, which are set aside."""
    labelled = samples.dropna(subset="state")
    tied = labelled[labelled.duplicated(VISIT, keep=False)]
    chosen = _choose_replicates(tied, tracking) if len(tied) else tied
    set_aside = tied.index.difference(chosen.index)
    # A visit whose samples are all set aside stays, without a state, and so breaks the sequence.
    table = samples.assign(state=samples["state"].mask(samples.index.isin(set_aside)))
    return table.sort_values("state", kind="stable", na_position="last").drop_duplicates(VISIT), set_aside


def _choose_replicates(tied: pd.DataFrame, tracking: Tracking) -> pd.DataFrame:
    if tracking.replicate_handling == "error":
        first = tied[(tied[VISIT] == tied[VISIT].iloc[0]).all(axis=1)]
        raise ValueError(
            f"Subject {first['subject'].iloc[0]!r} has the samples {some(first.index)} at one time, so their order is "
            f"unknown ({counted(len(tied.drop_duplicates(VISIT)), 'such visit')} in all). Set `replicate_handling` to "
            "majority, random or drop. If they are from different body sites, make each site a subject of its own."
        )
    if tracking.replicate_handling == "random":
        return tied.sample(frac=1, random_state=np.random.default_rng(tracking.random_seed)).drop_duplicates(VISIT)
    if tracking.replicate_handling == "majority":
        votes = tied.groupby([*VISIT, "state"])["state"].transform("size")
        voters = tied.groupby(VISIT)["state"].transform("size")
        return tied[2 * votes > voters].drop_duplicates(VISIT)
    return tied.iloc[:0]


def _subject_groups(samples: pd.DataFrame) -> pd.Series:
    """Subject -> group, for the subjects that have one in any sample."""
    pairs = samples[["subject", "group"]].dropna().drop_duplicates()
    changing = pairs["subject"][pairs["subject"].duplicated()].unique()
    if len(changing):
        values = pairs["group"][pairs["subject"] == changing[0]]
        raise ValueError(
            f"The `groups` column changes within {counted(len(changing), 'subject')}: {changing[0]!r} has "
            f"{some(values)}. Groups compare whole subjects. For a column that changes over time, use "
            "`exposure`."
        )
    if (count := pairs["group"].nunique()) > MOST_GROUPS:
        raise ValueError(
            f"The `groups` column has {count:,} values, and at most {MOST_GROUPS} groups are compared. Merge some, or "
            "use associate-states for a numeric trait."
        )
    if (pairs["group"] == ALL_SUBJECTS).any():
        raise ValueError(f"The `groups` column has {ALL_SUBJECTS!r}, which names the result for everyone. Rename it.")
    return pairs.set_index("subject")["group"].astype(object)
