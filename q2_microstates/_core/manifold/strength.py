"""Prediction strength, the usual one and the paper's. Both carry labels over by a vote of the nearest points."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..clustering.scoring import weakest_pairs
from ..labels.agreement import count_pairs
from ..runtime.compiling import kernel
from ..tables.resampling import Resampler
from .representation import Representation
from .results import NOISE
from .screening import Rejection, screen

FOLDS = 3  # of the paper's prediction strength
SPLITS = 5  # of the usual one
VOTERS = 5


class Poll(NamedTuple):
    """Who votes on some points. It holds no labels, so partitions can share it."""

    samples: np.ndarray
    voters: np.ndarray  # (sample, rank)
    weights: np.ndarray  # likewise

    @classmethod
    def of(cls, representation: Representation, voters: np.ndarray, samples: np.ndarray) -> "Poll":
        """Each sample's five nearest voters count by inverse distance, or in a distance matrix equally."""
        distances, positions = representation.nearest(samples, voters, min(VOTERS, len(voters)))
        weights = np.ones(distances.shape) if representation.points is None else 1 / (distances + 1e-9)
        return cls(samples, voters[positions], weights)

    def vote(self, labels: np.ndarray) -> np.ndarray:
        """The label that wins each sample's vote."""
        return _winners(labels, self.voters, self.weights)


@kernel
def _winners(labels: np.ndarray, voters: np.ndarray, weights: np.ndarray) -> np.ndarray:
    winners = np.empty(len(voters), labels.dtype)
    tally = np.zeros(labels.max() + 1)
    for row in range(len(voters)):
        for rank in range(voters.shape[1]):
            tally[labels[voters[row, rank]]] += weights[row, rank]
        winners[row] = tally.argmax()
        tally[:] = 0
    return winners


def fold_polls(representation: Representation, members: np.ndarray, seed: int) -> list[Poll]:
    """The members in random folds, on each of which the others vote."""
    folds = np.random.default_rng(seed).permutation(len(members)) % FOLDS
    return [Poll.of(representation, members[folds != fold], members[folds == fold]) for fold in range(FOLDS)]


def vote_strength(labels: np.ndarray, polls: list[Poll]) -> float:
    """The paper's prediction strength. Nothing is clustered again, so it says only how smooth the borders are.

    `polls` are the `fold_polls` of the clustered points. A fold's score is the least, over its clusters of n points,
    of m(m − 1) / n(n − 1), where m of them get the commonest vote. The folds' scores are averaged.
    """
    clusters = labels.max() + 1
    weakest = []
    for poll in polls:
        table = count_pairs(labels[poll.samples], poll.vote(labels), (clusters, clusters))
        table = table[table.sum(axis=1) > 1]
        sizes = table.sum(axis=1)
        largest = table.max(axis=1)
        weakest.append((largest * (largest - 1) / (sizes * (sizes - 1))).min(initial=1))
    return float(np.mean(weakest))


def prediction_strength(
    representation: Representation, recluster: Callable[[np.ndarray], np.ndarray], seed: int
) -> float:
    """The least share of a cluster's pairs that the other half keeps together (Tibshirani and Walther 2005).

    `recluster` labels each half of a split, and the vote carries labels over. A split with a rejected half scores 0.
    """
    size = representation.size

    def one(halves: tuple[np.ndarray, np.ndarray]) -> float:
        labels = np.full(size, NOISE, np.int16)
        for half in halves:
            screened = screen(recluster(half))
            if isinstance(screened, Rejection):
                return 0
            labels[half] = screened
        first, second = (half[labels[half] >= 0] for half in halves)
        strengths = []
        for held_out, voters in ((first, second), (second, first)):
            predicted = labels.copy()
            predicted[held_out] = Poll.of(representation, voters, held_out).vote(labels)
            strengths.append(weakest_pairs(labels[None], predicted[None], held_out, int(labels.max()) + 1))
        return float(np.mean(strengths))

    return float(np.mean([one(Resampler(np.arange(size), seed).halves(repeat)) for repeat in range(SPLITS)]))
