"""What the report of classified samples shows."""

from dataclasses import dataclass

import pandas as pd

from ..models.limits import usual_cap
from ..models.valencia import TYPE_OF_SUBTYPE, is_valencia
from ..results.model import SIGNATURE_ALGORITHMS
from ..results.states import Classifying, States
from ..tables.names import readable_name
from ..wording import natural_order
from .reasons import DECIMALS, stored_reasons

TRANSLATING_WAYS = ("translation", "wider taxon")


@dataclass(frozen=True)
class Review:
    samples: pd.DataFrame
    how: Classifying
    per_state: pd.DataFrame
    reasons: pd.DataFrame  # a row per Reason: how many samples are declined, and how many labelled all the same
    matches: pd.DataFrame
    unmatched: pd.DataFrame  # taxon -> its features and its mean share, the largest first
    loose: pd.DataFrame  # the same for each taxon and the feature of another name that it was taken for
    translated: pd.DataFrame  # and for those that took the table of names

    @property
    def labelled(self) -> int:
        return int(self.per_state["samples"].sum())

    @property
    def types(self) -> dict[str, str]:
        """Sub-type -> type, in a model that has both."""
        return TYPE_OF_SUBTYPE if is_valencia(self.how.limits) else {}

    @property
    def type_sizes(self) -> pd.Series:
        return self.per_state["samples"].groupby(self.types).sum()

    @property
    def has_weights(self) -> bool:
        return self.how.algorithm in SIGNATURE_ALGORITHMS

    @property
    def declined_notes(self) -> pd.Series:
        return self.samples["state-note"][self.samples["state"].isna()]

    @property
    def unmatched_share(self) -> float:
        """Of a sample, on average."""
        return float(self.unmatched["share"].sum())

    @property
    def wide_states(self) -> list[str]:
        """Those so diffuse that their limit is the cap or more. Centroids, which have no spread, all get the cap."""
        if self.how.checks_typicality:  # which declines what a wide limit lets in
            return []
        excess = (self.per_state["limit"] - usual_cap(self.how.metric)).round(DECIMALS)
        return list(excess.index[excess >= 0]) if excess.any() else []


def review(states: States) -> Review:
    """Count the classified samples by state and by reason, and sum their features by how they were matched."""
    if states.classifying is None or states.matches is None:
        raise ValueError(
            "These states were not made by classify-samples, or were edited since. "
            "For other states, use describe-states or report-states."
        )
    taxa = _taxa(states.matches)
    return Review(
        samples=states.table,
        how=states.classifying,
        per_state=_per_state(states.table, states.classifying.limits),
        reasons=_count_reasons(states.table, states.classifying),
        matches=states.matches,
        unmatched=taxa[taxa["way"] == ""],
        loose=taxa[~taxa["way"].isin(["", "id", *TRANSLATING_WAYS])],
        translated=taxa[taxa["way"].isin(TRANSLATING_WAYS)].replace({"target": _sums(states.classifying)}),
    )


def _sums(how: Classifying) -> dict[str, str]:
    """Each of the model's features that was summed -> what a reader should see in its place."""
    return {
        part: f"{taxon}, as the sum of {len(parts)} features" for taxon, parts in how.summed.items() for part in parts
    }


def _per_state(samples: pd.DataFrame, limits: dict[str, float]) -> pd.DataFrame:
    by_state = samples.groupby("state")
    counts = {"samples": by_state.size(), "declined": samples["state-nearest"][samples["state"].isna()].value_counts()}
    per_state = pd.DataFrame(counts, pd.Index(natural_order(limits), name="state")).fillna(0).astype(int)
    return per_state.assign(
        distance=by_state["state-distance"].median(), margin=by_state["state-margin"].median(), limit=pd.Series(limits)
    )


def _count_reasons(samples: pd.DataFrame, how: Classifying) -> pd.DataFrame:
    """The reason that declines the most samples comes first."""
    is_blank = samples["state"].isna()
    outcomes = pd.DataFrame({"declined": is_blank, "labelled": ~is_blank})
    counts = outcomes.groupby(stored_reasons(samples, how)).sum()
    return counts.sort_values("declined", ascending=False, kind="stable")


def _taxa(matches: pd.DataFrame) -> pd.DataFrame:
    """The features of one taxon that were matched alike, summed. The largest share comes first."""
    features = matches.rename(columns={"model-feature": "target", "matched-by": "way"})
    features["taxon"] = features["lineage"].where(features["lineage"] != "", features["feature"])
    taxa = features.groupby(["taxon", "target", "way"])["mean-share"].agg(features="size", share="sum").reset_index()
    taxa["name"] = taxa["taxon"].map(readable_name)
    return taxa.sort_values("share", ascending=False, kind="stable")
