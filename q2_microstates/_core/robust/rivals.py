"""Other numbers of states that the rule might as well have chosen."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..clustering import scoring
from ..results.decision import Candidate, Decision
from .rescoring import Rescorer
from .rule import Judge

NEARLY_AS_GOOD = 0.02  # in mean silhouette
OFTEN = 0.25  # of the subsamples
SUBSAMPLE_SHARE = 0.8
RESAMPLES_PER_SUBSAMPLE = 5  # so that the cost keeps in step with that of scoring
FEWEST_SUBSAMPLES = 5
MOST_CONTENDERS = 4  # the winner included
OUT_OF_REACH = 0.1  # a k this far behind in mean silhouette is not tried on subsamples


class Rival(NamedTuple):
    candidate: Candidate  # the best at its k that passes the rule
    chosen: int  # by how many subsamples


class Rivalry(NamedTuple):
    rivals: list[Rival]  # the best separated first
    subsamples: int
    winner_chosen: int  # by how many of them
    subsample_share: float = SUBSAMPLE_SHARE


def find_rivals(decision: Decision | None, rescorer: Rescorer) -> Rivalry | None:
    """The other k that pass the rule, and are nearly as well separated or often the best in subsamples.

    None if there is no such k, or if the rule did not choose k. Running the whole rule on each subsample would take
    many times as long as the search. So each is clustered anew on the winner's metrics only, and chooses by
    silhouette among the few best k that pass on all samples.
    """
    if not decision or not decision.winner or decision.rule.k:
        return None
    winner, *others = contenders_of(decision, rescorer)
    if not others:
        return None

    subsamples = max(FEWEST_SUBSAMPLES, rescorer.scores.grid.resamples // RESAMPLES_PER_SUBSAMPLE)
    chosen = Counter(choices_of_subsamples(decision, [winner, *others], rescorer, subsamples))
    rivals = [
        Rival(other, chosen[other.k])
        for other in others
        if winner.silhouette - other.silhouette <= NEARLY_AS_GOOD or chosen[other.k] >= OFTEN * subsamples
    ]
    return Rivalry(rivals, subsamples, chosen[winner.k]) if rivals else None


def contenders_of(decision: Decision, rescorer: Rescorer) -> list[Candidate]:
    """The best passing candidate of each k within reach, by the scores as they stand. The winner comes first."""
    refined = replace(rescorer.scores, table=decision.update(rescorer.scores.table))
    judge = Judge(refined, decision.rule, rescorer.resample)
    best = {decision.winner.k: decision.winner} if decision.winner else {}
    for candidate in filter(judge.passes_as_measured, judge.ranked):
        best.setdefault(candidate.k, candidate)
    leading = list(best.values())[:MOST_CONTENDERS]
    return [candidate for candidate in leading if leading[0].silhouette - candidate.silhouette < OUT_OF_REACH]


def choices_of_subsamples(decision: Decision, contenders: list[Candidate], rescorer: Rescorer, count: int) -> list[int]:
    """The k with the highest mean silhouette in each subsample, on the metrics of the first contender."""
    ks = np.array(sorted(candidate.k for candidate in contenders))
    widths = sum(_silhouettes(decision.algorithm, metric, ks, rescorer, count) for metric in contenders[0].metrics)
    return ks[np.argmax(widths, axis=1)].tolist()


def _silhouettes(algorithm: str, metric: str, ks: np.ndarray, rescorer: Rescorer, count: int) -> np.ndarray:
    """The (subsample, k) mean silhouettes on one metric, and minus infinity where a subsample cannot fill k."""
    rescorer.release(but=metric)  # each thread copies most of its matrix
    steps = rescorer.distances(metric).steps

    def score(repeat: int) -> list[float]:
        drawn = rescorer.resampler.share(repeat, SUBSAMPLE_SHARE)
        partitions = scoring.CLUSTER[algorithm](steps, drawn, scoring.NOBODY, ks)
        return [
            scoring.silhouettes(steps, labels).mean() if labels.max() + 1 == k else -np.inf
            for k, labels in zip(ks, partitions, strict=True)
        ]

    return np.array(rescorer.workers.map("Choosing k in subsamples", score, range(count)))
