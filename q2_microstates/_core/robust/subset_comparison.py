"""The states of several subsets of the taxa, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from ..description.caveats import find_caveats
from ..gradients.axes import map_metric, map_samples
from ..labels.agreement import adjusted_rand
from ..labels.caveats import Clauses, caveats_in, joined
from ..labels.names import Names, names_in
from ..results.caveats import Caveats
from ..results.decision import Decision
from ..results.scores import SCORES, Scores
from ..results.states import States
from ..settings import Rule, Taxa
from ..tables.lineages import rank_in_words
from ..tables.pcoa import exceed_the_whole
from .rescoring import Rescorer
from .summary import candidate_scores, refuse_other_run

MAP_SAMPLES = 2000
SAME = 0.8  # the adjusted Rand index from which states at the same k are nearly the same
SIMILAR = 0.4  # and that from which any states agree in part

# How the states of a subset compare with those of all taxa, the closest first.
Match = Literal["same", "partial", "other", "none"]
MATCHES: tuple[Match, ...] = get_args(Match)
Answer = Literal["no-states", "only-in-subsets", "nothing-to-compare", "lost", "come-back"]


@dataclass(frozen=True)
class Subset:
    row: dict[str, Any]  # of the table that compares the subsets
    labels: pd.Series
    coordinates: pd.DataFrame
    explained: np.ndarray
    caveats: Caveats
    clauses: Clauses  # those caveats, and any others of the states' table
    names: Names
    excluded: dict[str, str]
    rule: Rule
    rank: str  # that its level gave, as in genus level; blank for features


@dataclass(frozen=True)
class Comparison:
    subsets: dict[str, Subset]
    table: pd.DataFrame  # a row per subset
    agreement: pd.DataFrame  # adjusted Rand indices, blank where either subset has no states
    reference: str | None  # the first subset with all taxa

    @property
    def k(self) -> int:
        """The reference's number of states."""
        return self.table.k[self.reference] if self.reference else 0

    @property
    def with_states(self) -> list[str]:
        return list(self.table.index[self.table.k > 0])

    @property
    def parts(self) -> list[tuple[Taxa, Match]]:
        """The dominant and the non-dominant taxa at the reference's level, each with its match. The best is first."""
        if not self.reference:
            return []
        peers = self.table[(self.table.level == self.table.level[self.reference]) & (self.table.subset != "all")]
        peers = peers.drop_duplicates("subset")
        return sorted(zip(peers.subset, peers.match, strict=True), key=lambda pair: MATCHES.index(pair[1]))

    @property
    def answer(self) -> Answer:
        """Whether the states of all taxa come back from the dominant or the non-dominant ones alone."""
        if not self.with_states:
            return "no-states"
        if not self.k:
            return "only-in-subsets"
        if not self.parts:
            return "nothing-to-compare"
        _, best_match = self.parts[0]
        return "come-back" if best_match in ("same", "partial") else "lost"

    @property
    def others_by_match(self) -> dict[Match, list[str]]:
        """The subsets other than the reference, the closest first."""
        matches = self.table.match[self.table.index != self.reference]
        return {match: list(matches.index[matches == match]) for match in MATCHES if match in matches.values}

    @property
    def first(self) -> Subset:
        """It stands for the settings and the subjects, which the subsets share."""
        return next(iter(self.subsets.values()))

    @property
    def most_fitted(self) -> int:
        return self.table.fitted_samples.max()

    @property
    def is_subsampled(self) -> bool:
        return (self.table.fitted_samples < self.table.samples).any()

    @property
    def maps_are_subsampled(self) -> bool:
        return self.most_fitted > MAP_SAMPLES

    @property
    def has_discrete_states(self) -> bool:
        return (self.table.verdict == "discrete").any()

    @property
    def axes_exceed_the_whole(self) -> bool:
        return any(exceed_the_whole(subset.explained) for subset in self.subsets.values())


def read_subset(states: States, rescorer: Rescorer, taxonomy: Mapping[str, str]) -> Subset:
    """What the comparison needs of one subset's run."""
    scores = rescorer.scores
    cohort = rescorer.cohort
    decision = states.decision
    assert cohort.profiles
    assert scores.preparation
    if decision is None:
        raise ValueError("These states were not selected from scores. Compare imported labels with compare-states.")
    refuse_other_run(states, scores)
    labels = states.table["state"]
    metric = map_metric(states, scores)
    columns_with_reads = [profiles.values.indices for profiles in (cohort.profiles, cohort.rest) if profiles]
    row = {
        "level": str(scores.preparation.level or "features"),
        "subset": scores.preparation.taxa,
        "dominant_share": scores.preparation.dominant_share,
        "taxa": len(np.unique(np.concatenate(columns_with_reads))),
        "share": cohort.profiles.totals.mean(),
        "samples": len(labels) - len(scores.excluded),
        "fitted_samples": len(cohort.samples),
        "k": labels.nunique(),
        "verdict": states.table["state-verdict"].iloc[0],
        "found_by": states.finding.method if states.finding else "",
        "metric": metric,
        "passes_rule": bool(decision.winner and not decision.winner.fault),
        **_best_scores(decision, scores),
    }
    shown = cohort.at_most(MAP_SAMPLES, None, scores.grid.random_seed)
    coordinates, explained = map_samples(shown.matrix(metric, rescorer.workers), shown.samples)
    caveats = find_caveats(labels, scores.subjects, cohort.profiles, taxonomy)
    return Subset(
        row=row,
        labels=labels,
        coordinates=coordinates,
        explained=explained,
        caveats=caveats,
        clauses=joined(caveats.clauses, caveats_in(states.table)),
        names=names_in(states.table),
        excluded=scores.excluded,
        rule=decision.rule,
        rank=rank_in_words(cohort.profiles.features, level) if (level := scores.preparation.level) else "",
    )


def _best_scores(decision: Decision, scores: Scores) -> dict[str, Any]:
    """Those of the winner or, where the rule accepts nothing, of its best separated partition."""
    best = decision.winner or next(iter(decision.lost), None)
    if best is None:
        return {"scored_k": 0, "scored_metric": "", **dict.fromkeys(SCORES, np.nan)}
    values = candidate_scores(decision, best, scores).loc[best.metric, list(SCORES)]
    return {"scored_k": best.k, "scored_metric": best.metric, **values.to_dict()}


def compare_subsets(subsets: dict[str, Subset]) -> Comparison:
    """Compare every two subsets by the adjusted Rand index (Hubert and Arabie 1985), and match each to all taxa."""
    names = pd.Index(subsets, name="name")
    table = pd.DataFrame([subset.row for subset in subsets.values()], names)
    agreement = pd.DataFrame(np.nan, names, names)
    for first, second in combinations_with_replacement(subsets, 2):
        index = adjusted_rand(subsets[first].labels, subsets[second].labels)
        agreement.loc[first, second] = agreement.loc[second, first] = index

    reference = next(iter(names[table.subset == "all"]), None)
    table["adjusted_rand"] = agreement[reference] if reference else np.nan
    reference_k = table.k[reference] if reference else 0
    table["match"] = [_match(row.adjusted_rand, row.k, reference_k) for row in table.itertuples()]
    return Comparison(subsets, table, agreement, reference)


def _match(agreement: float, k: int, reference_k: int) -> Match:
    if agreement >= SAME and k == reference_k:
        return "same"
    if agreement >= SIMILAR:
        return "partial"
    return "other" if k else "none"
