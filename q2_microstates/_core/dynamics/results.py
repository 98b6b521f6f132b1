"""The settings and the stored result. Loading the plugin imports this module."""

from dataclasses import dataclass

import pandas as pd

REPLICATE_HANDLINGS = ("error", "majority", "random", "drop")
TRANSITION_COLUMNS = {
    "from_state": str,
    "to_state": str,
    "count": int,
    "probability": float,
    "ci_low": float,
    "ci_high": float,
    "subjects": int,
}
TEST_COLUMNS = {"test": str, "from_state": str, "statistic": float, "p_value": float, "q_value": float}


@dataclass(frozen=True)
class Tracking:
    """How samples become steps, and how those are resampled."""

    max_gap: float | None = None
    replicate_handling: str = "error"
    resamples: int = 1000
    permutations: int = 999
    random_seed: int = 0


@dataclass(frozen=True)
class Transitions:
    table: pd.DataFrame  # a row per ordered pair of states, and per group if there are groups
    tests: pd.DataFrame  # of the differences between groups; empty without groups
    tracking: Tracking
    left_out: dict[str, str]  # sample id -> why it is in no step
    notes: tuple[str, ...] = ()  # what to check in the metadata
