"""How a rule chose among scored partitions."""

from dataclasses import dataclass

import pandas as pd

from ..settings import Algorithm, Rule, Score


@dataclass(frozen=True)
class Estimate:
    """A resampled score of one metric and k."""

    metric: str
    k: int
    score: Score
    mean: float
    error: float  # the mean's standard error
    resamples: int


@dataclass(frozen=True)
class Candidate:
    """A k and a pair of metrics, the one with the higher silhouette first. Its partition is that metric's."""

    k: int
    metrics: tuple[str, ...]
    silhouette: float  # the mean over the metrics
    fault: str = ""  # why it does not pass the rule

    @property
    def metric(self) -> str:
        return self.metrics[0]


@dataclass(frozen=True)
class Decision:
    """How a rule chose among scored partitions."""

    rule: Rule
    algorithm: Algorithm
    winner: Candidate | None  # None where no candidate passes
    lost: tuple[Candidate, ...]  # all that outrank the winner
    refined: tuple[Estimate, ...]  # scores that got more resamples
    close: tuple[Estimate, ...]  # scores that stayed too close to call, and would change the answer
    alternative: Candidate | None  # the winner if they fell the other way
    scores_fingerprint: str

    def update(self, scores: pd.DataFrame) -> pd.DataFrame:
        """A table of scores, with the refined ones in place."""
        scores = scores.copy()
        is_deciding = scores.algorithm == self.algorithm
        for estimate in self.refined:
            row = is_deciding & (scores.metric == estimate.metric) & (scores.k == estimate.k)
            scores.loc[row, estimate.score] = estimate.mean
            scores.loc[row, f"{estimate.score}_se"] = estimate.error
        return scores
