"""Screening a partition, and its scores. Labels cover a whole representation, with NOISE for points left out."""

from collections.abc import Callable
from enum import Enum

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ..clustering.linkage import cluster_sums
from ..clustering.scoring import weakest_pairs
from ..labels.agreement import count_pairs
from ..tables.resampling import Resampler
from .representation import Representation
from .results import NOISE

MOST_NOISE = 0.4
TINY = 0.01  # a cluster with at most this share of the clustered points counts as noise
LEAST_KEPT = 0.5
FOLDS = 3  # of the paper's prediction strength
SPLITS = 5  # of the usual one
VOTERS = 5


class Rejection(Enum):
    """Why a partition is not even scored, with its note for the reader."""

    NOISY = f"over {MOST_NOISE:.0%} noise"
    UNDIVIDED = f"fewer than two clusters above {TINY:.0%}"
    FRAGMENTED = "under half of the points in clusters"


def screen(labels: np.ndarray) -> np.ndarray | Rejection:
    """Labels without tiny clusters, numbered by first appearance; or why the partition is rejected."""
    if (labels < 0).mean() > MOST_NOISE:
        return Rejection.NOISY
    sizes = np.bincount(labels[labels >= 0])
    is_kept = (labels >= 0) & (sizes > TINY * sizes.sum())[labels]
    screened = np.full(len(labels), NOISE, np.int16)
    screened[is_kept] = pd.factorize(labels[is_kept])[0]
    if screened.max() < 1:
        return Rejection.UNDIVIDED
    return screened if is_kept.mean() >= LEAST_KEPT else Rejection.FRAGMENTED


def davies_bouldin(representation: Representation, labels: np.ndarray) -> float:
    """The mean over clusters i of the largest (s_i + s_j) / d_ij (Davies and Bouldin 1979). Lower is better.

    s is a cluster's mean distance to its centre, and d that between centres: centroids, or in a matrix medoids.
    """
    steps = representation.distances.steps
    points = representation.points
    clusters = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    if points is None:
        sums = cluster_sums(steps, np.flatnonzero(labels >= 0), labels, len(clusters))
        medoids = [members[sums[label, members].argmin()] for label, members in enumerate(clusters)]
        spreads = [steps[medoid, members].mean() for medoid, members in zip(medoids, clusters, strict=True)]
        apart = steps[np.ix_(medoids, medoids)].astype(float)
    else:
        centres = np.array([points[members].mean(axis=0) for members in clusters])
        spreads = [cdist([centre], points[members]).mean() for centre, members in zip(centres, clusters, strict=True)]
        apart = cdist(centres, centres)
    np.fill_diagonal(apart, np.inf)
    return float((np.add.outer(spreads, spreads) / apart.clip(1e-30)).max(axis=1).mean())


def vote(representation: Representation, labels: np.ndarray, voters: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Labels for `samples` from their five nearest voters: by inverse distance, or in a distance matrix equally."""
    distances, positions = representation.nearest(samples, voters, min(VOTERS, len(voters)))
    weights = np.ones(distances.shape) if representation.points is None else 1 / (distances + 1e-9)
    clusters = int(labels.max()) + 1
    cells = clusters * np.arange(len(samples))[:, None] + labels[voters][positions]  # of a (sample, cluster) tally
    tally = np.bincount(cells.ravel(), weights.ravel(), clusters * len(samples)).reshape(-1, clusters)
    predicted = np.full(len(labels), NOISE, np.int16)
    predicted[samples] = tally.argmax(axis=1)
    return predicted


def vote_strength(representation: Representation, labels: np.ndarray, seed: int) -> float:
    """The paper's prediction strength. Nothing is clustered again, so it says only how smooth the borders are.

    Each fold is labelled by the vote of the others. Its score is the least, over its clusters of n points, of
    m(m − 1) / n(n − 1), where m of them get the commonest vote. The folds' scores are averaged.
    """
    members = np.flatnonzero(labels >= 0)
    weakest = []
    folds = np.random.default_rng(seed).permutation(len(members)) % FOLDS
    for fold in range(FOLDS):
        held_out = members[folds == fold]
        predicted = vote(representation, labels, members[folds != fold], held_out)
        table = count_pairs(labels[held_out], predicted[held_out], (labels.max() + 1, labels.max() + 1))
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
            predicted = vote(representation, labels, voters, held_out)
            strengths.append(weakest_pairs(labels[None], predicted[None], held_out, int(labels.max()) + 1))
        return float(np.mean(strengths))

    return float(np.mean([one(Resampler(np.arange(size), seed).halves(repeat)) for repeat in range(SPLITS)]))
