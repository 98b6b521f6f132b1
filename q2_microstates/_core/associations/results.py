"""What associate-states finds. Loading the plugin imports this."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import pandas as pd

from ..results.states_table import WEIGHT_PREFIX

# What was set against the metadata: states, the axes of the map where there are none, or the weights of signatures.
ResponseKind = Literal["states", "axes", "weights"]
RESPONSE_KINDS: tuple[ResponseKind, ...] = get_args(ResponseKind)

DEFAULT_PERMUTATIONS = 9999
LEVEL = 0.05
BY_SAMPLE = "samples"  # the `test` of a column whose samples counted as independent
PERCENTILES = {"p5": 5, "p25": 25, "median": 50, "p75": 75, "p95": 95}
P_COLUMNS = ("p_value", "q_value", "p_between", "p_within", "p_beyond_time", "smallest_p")
ASSOCIATION_COLUMNS = (
    {"column": str, "effect_size": float}
    | dict.fromkeys(P_COLUMNS, float)
    | {"kind": str, "test": str, "samples": int, "left_out": int, "subjects": float, "note": str, "explained_by": str}
)
BREAKDOWN_COLUMNS = {"column": str, "state": str, "category": str, "samples": int} | dict.fromkeys(PERCENTILES, float)
EFFECT_COLUMNS = (
    {"column": str, "category": str, "state": str}
    | dict.fromkeys(("estimate", "ci_low", "ci_high", "p_value"), float)
    | {"reference": str, "unit": float}
)
# The name of the effects' file, and what it calls their columns.
EFFECT_FILES = {
    "odds": {"estimate": "odds_ratio"},
    "differences": {"state": "outcome", "estimate": "difference"},
}


@dataclass(frozen=True, kw_only=True)
class Associations:
    table: pd.DataFrame  # a row per metadata column, the most significant first
    breakdown: pd.DataFrame  # a row per tested column and state, and per category where it has those
    effects: pd.DataFrame  # likewise: odds ratios of states, or differences in a numeric response
    response: ResponseKind
    states: tuple[str, ...]  # in natural order; for a numeric response, its columns
    descriptions: dict[str, str] = field(default_factory=dict)  # of those, such as Prevotella-dominated
    sizes: dict[str, int]  # state -> its samples that could be tested
    steps: dict[str, float]  # numeric column -> a round difference in it, for which reports give its effects
    samples: int
    without_state: int
    without_subject: int  # of the samples with a state
    without_covariate: int  # of those with a state and a subject
    without_time: int  # of those with all three
    subject_column: str | None
    time_column: str | None
    adjusted_for: tuple[str, ...]
    likely_subject_column: str | None = None  # only in artifacts of 0.1.0, which tested such sheets without subjects
    permutations: int
    random_seed: int
    time_origin: str | None = None  # where times are dates, the day from which they count
    caveats: dict[str, list[str]] = field(default_factory=dict)  # state -> its words in state-caveat
    along_axes: "Associations | None" = None  # the same tests of the map's axes, where the states divide a continuum

    @property
    def state_names(self) -> dict[str, str]:
        """`descriptions` by the id of each state or signature, where they go by the column of its weight."""
        prefix = WEIGHT_PREFIX if self.response == "weights" else ""
        return {outcome.removeprefix(prefix): name for outcome, name in self.descriptions.items()}

    @property
    def effects_name(self) -> str:
        return "odds" if self.response == "states" else "differences"

    @property
    def named_effects(self) -> pd.DataFrame:
        """`effects`, with the columns' names in its file."""
        return self.effects.rename(columns=EFFECT_FILES[self.effects_name])
