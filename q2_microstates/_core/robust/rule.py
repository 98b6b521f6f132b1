"""The rule that picks one partition from the scores, or none."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..results.decision import Candidate, Decision, Estimate
from ..results.scores import Scores
from ..settings import SUPPLIED, Rule, Score
from ..wording import LABELS
from .sample_size import selection_shortfall
from .shares import mean_and_error

MAX_RESAMPLES = 2000
CLOSE = 3  # standard errors
STABILITY_SCORES: tuple[Score, ...] = ("prediction_strength", "jaccard")

# (algorithm, metric, k, score, repeats) -> that score in each of the repeats
Resample = Callable[[str, str, int, str, range], np.ndarray]


class Lean(IntEnum):
    """How a score counts if it is close to its threshold."""

    FAILING = -1
    AS_MEASURED = 0
    PASSING = 1


class Outcome(NamedTuple):
    winner: Candidate | None
    lost: list[Candidate]  # all that outrank the winner, each with its fault


def decide(scores: Scores, rule: Rule, resample: Resample) -> Decision:
    """Apply the rule of García-Jiménez and Wilkinson (2019).

    A candidate is a k and two metrics, or the only metric. It passes if both silhouettes reach their threshold, no
    state is too small, and both prediction strengths or both Jaccard stabilities reach theirs. The passing candidate
    with the highest mean silhouette wins. With `rule.k`, one at that k wins regardless.

    A score within `CLOSE` standard errors of its threshold gets more repeats from `resample`, up to `MAX_RESAMPLES`.
    """
    judge = Judge(scores, rule, resample)
    _refuse_impossible(scores, rule, judge.ranked)
    winner, lost = judge.outcome(Lean.AS_MEASURED)
    alternative, close = _close_call(judge, winner)
    return Decision(
        rule=rule,
        algorithm=judge.algorithm,
        winner=winner,
        lost=tuple(lost),
        refined=tuple(judge.refined),
        close=tuple(close),
        alternative=alternative,
        scores_fingerprint=scores.fingerprint,
    )


class Judge:
    """Judges candidates, and resamples a score further whenever a judgement hangs on it."""

    def __init__(self, scores: Scores, rule: Rule, resample: Resample) -> None:
        self.scores = scores
        self.rule = rule
        self.resample = resample
        self.thresholds: dict[str, float] = dict(rule.thresholds.items())
        self.algorithm = rule.deciding(scores.grid.algorithms)
        self.silhouettes: dict[tuple[str, int], float] = {}  # by metric and k
        self.estimates: dict[tuple[str, int, str], Estimate] = {}  # by metric, k and score
        self.repeats: dict[tuple[str, int, str], np.ndarray] = {}  # of the estimates that were refined
        table = scores.table[scores.table.algorithm == self.algorithm].dropna(subset="silhouette")
        for row in table.to_dict("records"):
            metric, k = row["metric"], row["k"]
            self.silhouettes[metric, k] = row["silhouette"]
            for score in STABILITY_SCORES:
                mean, error = row[score], row[f"{score}_se"]
                self.estimates[metric, k, score] = Estimate(metric, k, score, mean, error, scores.grid.resamples)
        self.ranked = self._rank()

    @property
    def refined(self) -> list[Estimate]:
        return [estimate for estimate in self.estimates.values() if estimate.resamples > self.scores.grid.resamples]

    def outcome(self, lean: Lean) -> Outcome:
        lost: list[Candidate] = []
        for candidate in self.ranked:
            fault = self._shape_fault(candidate) or self._stability_fault(candidate, lean)
            if not fault:
                return Outcome(candidate, lost)
            lost.append(replace(candidate, fault=fault))
        return self._impose(lost) if self.rule.k else Outcome(None, lost)

    def passes_as_measured(self, candidate: Candidate) -> bool:
        """Without further resamples."""
        return not self._shape_fault(candidate) and self._is_stable(candidate, Lean.AS_MEASURED)

    def have_one_partition(self, first: Candidate | None, second: Candidate | None) -> bool:
        if first is None or second is None:
            return first is second
        return np.array_equal(self._labels(first), self._labels(second))

    def unsettled(self, candidate: Candidate) -> list[Estimate]:
        """The close scores on which the candidate's fate hangs."""
        if self._is_stable(candidate, Lean.FAILING):
            return []
        close = []
        for pair in self._pairs(candidate):
            if self._all_pass(pair, Lean.PASSING):
                close += [estimate for estimate in pair if not self._passes(estimate, Lean.FAILING)]
        return close

    def _rank(self) -> list[Candidate]:
        """Every candidate, the one with the highest mean silhouette first."""
        metrics = self.scores.grid.metrics
        candidates = []
        for k in [self.rule.k] if self.rule.k else self.scores.grid.ks:
            widths = {metric: self.silhouettes[metric, k] for metric in metrics if (metric, k) in self.silhouettes}
            widest_first = sorted(widths, key=widths.__getitem__, reverse=True)
            for pair in combinations(widest_first, min(2, len(metrics))):
                candidates.append(Candidate(k, pair, float(np.mean([widths[metric] for metric in pair]))))
        return sorted(candidates, key=lambda candidate: -candidate.silhouette)

    def _impose(self, failed: list[Candidate]) -> Outcome:
        """The best candidate without a state that is too small wins, or else the best of all."""
        for rank, candidate in enumerate(failed):
            if self._smallest_state(candidate) >= self.rule.min_state_size:
                return Outcome(candidate, failed[:rank])
        return Outcome(failed[0], [])

    def _shape_fault(self, candidate: Candidate) -> str:
        weaker_metric = candidate.metrics[-1]
        if (width := self.silhouettes[weaker_metric, candidate.k]) < self.rule.min_silhouette:
            return self._under_threshold("silhouette", weaker_metric, width)
        if (smallest := self._smallest_state(candidate)) < self.rule.min_state_size:
            return f"a state of only {smallest}, under the minimum of {self.rule.min_state_size} samples"
        return ""

    def _stability_fault(self, candidate: Candidate, lean: Lean) -> str:
        while open_scores := [each for each in self.unsettled(candidate) if each.resamples < MAX_RESAMPLES]:
            self._refine(min(open_scores, key=lambda estimate: estimate.resamples))
        if self._is_stable(candidate, lean):
            return ""
        weakest = [min(pair, key=lambda estimate: estimate.mean) for pair in self._pairs(candidate)]
        return "; ".join(self._under_threshold(each.score, each.metric, each.mean) for each in weakest)

    def _under_threshold(self, score: str, metric: str, value: float) -> str:
        shown = np.floor(value * 1000) / 1000  # so that 0.7499 never reads as 0.750
        where = "" if metric == SUPPLIED else f" on {LABELS[metric]}"
        return f"{LABELS[score]} {shown:.3f}{where}, under {self.thresholds[score]:g}"

    def _labels(self, candidate: Candidate) -> np.ndarray:
        return self.scores.labels(self.algorithm, candidate.metric, candidate.k)

    def _smallest_state(self, candidate: Candidate) -> int:
        return int(np.bincount(self._labels(candidate)).min())

    def _pairs(self, candidate: Candidate) -> list[list[Estimate]]:
        """The prediction strengths on the candidate's metrics, and the Jaccard stabilities."""
        return [
            [self.estimates[metric, candidate.k, score] for metric in candidate.metrics] for score in STABILITY_SCORES
        ]

    def _is_stable(self, candidate: Candidate, lean: Lean) -> bool:
        return any(self._all_pass(pair, lean) for pair in self._pairs(candidate))

    def _all_pass(self, estimates: list[Estimate], lean: Lean) -> bool:
        return all(self._passes(estimate, lean) for estimate in estimates)

    def _passes(self, estimate: Estimate, lean: Lean) -> bool:
        return estimate.mean + lean * CLOSE * estimate.error >= self.thresholds[estimate.score]

    def _refine(self, estimate: Estimate) -> None:
        """Double the resamples, for its twin too. The scores hold only means, so the first repeats are drawn again."""
        k = estimate.k
        score = estimate.score
        twins = self.scores.twins
        measured = twins.get(estimate.metric, estimate.metric)
        known = self.repeats.get((measured, k, score), np.empty(0))
        more = range(len(known), min(2 * estimate.resamples, MAX_RESAMPLES))
        repeats = np.concatenate([known, self.resample(self.algorithm, estimate.metric, k, score, more)])
        self.repeats[measured, k, score] = repeats
        mean, error = mean_and_error(repeats)
        for metric in self.scores.grid.metrics:
            if twins.get(metric, metric) == measured:
                self.estimates[metric, k, score] = Estimate(metric, k, score, mean, error, len(repeats))


def _close_call(judge: Judge, winner: Candidate | None) -> tuple[Candidate | None, list[Estimate]]:
    """If leaning all close scores one way changes the partition: what would win then, and the scores that decide it."""
    generous = judge.outcome(Lean.PASSING).winner
    if generous and not judge.have_one_partition(generous, winner):
        return generous, judge.unsettled(generous)
    strict = judge.outcome(Lean.FAILING).winner
    if winner and not judge.have_one_partition(strict, winner):
        return strict, judge.unsettled(winner)
    return None, []


def _refuse_impossible(scores: Scores, rule: Rule, ranked: list[Candidate]) -> None:
    """An input that cannot give states is an error, never the finding that there are none."""
    grid = scores.grid
    samples = len(scores.partitions)
    if rule.k and rule.k not in grid.ks:
        raise ValueError(
            f"k = {rule.k} was not scored: the scores cover {grid.min_k} to {grid.max_k}. "
            "Choose one of those, or score again with another `min_k` or `max_k`."
        )
    if rule.k and not ranked:
        note = scores.table.note[scores.table.k == rule.k].max()
        raise ValueError(f"k = {rule.k} cannot be imposed on these {samples} samples ({note}). Choose a smaller k.")
    k = rule.k or grid.min_k
    if shortfall := selection_shortfall(samples, k, rule.min_state_size):
        purpose = f"selecting {k} states of {rule.min_state_size} or more"
        raise ValueError(shortfall.refusal(purpose, "lower `min_state_size`", scores.excluded))
