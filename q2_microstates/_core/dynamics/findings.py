"""The most stable state, and the clearest effects of an exposure."""

from typing import Literal, NamedTuple

import pandas as pd

from .results import ALL_SUBJECTS, LEVEL

# "beyond-trend": time does not explain it. "with-time": the shares changed, but time alone might have done that.
ChangeFinding = Literal["beyond-trend", "with-time", "unclear"]

RATE_LEVEL = 0.01  # strict, since the shares have had their test too
TIE_DECIMALS = 9  # of two states, one gains what the other loses


class Stablest(NamedTuple):
    state: str
    mean_stay: float  # NaN if no stay was seen to end
    low: float  # NaN if there is no interval
    high: float
    rivals: list[str]  # the states whose mean stays lie within that interval


class Change(NamedTuple):
    """The p-values are for all states at once, and are multiplied by the number of `comparisons` (Bonferroni)."""

    group: str
    reference: str
    level: str
    subjects: int  # that were seen at both levels
    state: str  # whose share moved most
    share_before: float
    share_during: float
    p_change: float
    p_value: float  # NaN where the exposure cannot be told from time
    comparisons: int

    @property
    def finding(self) -> ChangeFinding:
        if self.p_value <= LEVEL:
            return "beyond-trend"
        return "with-time" if self.p_change <= LEVEL else "unclear"


def stablest(stays: pd.DataFrame) -> Stablest | None:
    """The state with the longest mean stay, among those that several subjects show, if there are any.

    A state that was never left counts as if one stay had ended, so a brief glimpse of it does not win.
    """
    has_interval = stays["stay_ci_low"].notna()
    shown = stays[has_interval] if has_interval.any() else stays[stays["mean_stay"].notna()]
    if shown["mean_stay"].isna().all():
        return None
    best = shown.loc[shown["mean_stay"].fillna(shown["time_seen"]).idxmax()]
    rivals = shown["state"][(shown["mean_stay"] >= best["stay_ci_low"]) & (shown["state"] != best["state"])]
    return Stablest(best["state"], best["mean_stay"], best["stay_ci_low"], best["stay_ci_high"], rivals.tolist())


def clearest_changes(changes: pd.DataFrame) -> list[Change]:
    """One for each group or, without groups, for all subjects."""
    of_groups = changes[changes["group"] != ALL_SUBJECTS]
    return [_clearest(rows) for _, rows in (of_groups if len(of_groups) else changes).groupby("group", sort=False)]


def clearest_ratios(hazards: pd.DataFrame) -> dict[str, pd.Series]:
    """Group -> its clearest hazard ratio of the exposure beyond time, if that passes Bonferroni's correction.

    Shares follow a change of rates only gradually, so this can find an effect that they cannot tell from a trend.
    """
    rows = hazards[(hazards["comparison"] == "exposure") & hazards["adjusted_for_time"]].dropna(subset="p_value")
    is_clear = rows["p_value"] * rows.groupby("group")["p_value"].transform("size") <= RATE_LEVEL
    return {row["group"]: row for _, row in rows[is_clear].sort_values("p_value").drop_duplicates("group").iterrows()}


def _clearest(changes: pd.DataFrame) -> Change:
    pairs = changes[changes["state"] == ""]
    corrected = (pairs[["p_change", "p_value"]] * len(pairs)).clip(upper=1)
    best = pairs["p_value" if corrected["p_value"].min() <= LEVEL else "p_change"].fillna(1).idxmin()
    pair = pairs.loc[best]
    of_pair = changes[(changes["reference"] == pair["reference"]) & (changes["level"] == pair["level"])]
    moved = of_pair.loc[(of_pair["share_during"] - of_pair["share_before"]).abs().round(TIE_DECIMALS).idxmax()]
    shown = moved[["group", "reference", "level", "subjects", "state", "share_before", "share_during"]]
    return Change(**shown, **corrected.loc[best], comparisons=len(pairs))
