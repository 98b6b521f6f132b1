"""One run of the framework on a cloud: discard, cluster and grade."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ..runtime.workers import Workers
from ..tables.distances import distance_matrices, point_distances
from ..tables.profiles import Profiles, scale_rows
from ..verdict.grouping import largest_first
from . import quality
from .genera import genus_rule
from .preprocessing import Cloud
from .representation import Representation
from .results import DISCARDED, NOISE, PASSING, Analysis, Support, Trial
from .survey import Partition, Survey

ENTROPY_DIGITS = 9  # so that partitions with the same sizes in another order tie


@dataclass(frozen=True)
class Run:
    sizes: Analysis
    fits: list[Trial]  # each learner's best
    vectors: dict[str, np.ndarray]  # representation -> all points' coordinates
    kept: dict[str, np.ndarray]  # learner -> the points that were not discarded
    partitions: list[Partition]

    def best(self) -> int | None:
        """The place of the partition that gives the states: the most even supported one, or else partial one."""
        for grade in PASSING:
            if places := [place for place, each in enumerate(self.partitions) if each.grading.grade == grade]:
                return max(places, key=self._evenness)
        return None

    def best_with(self, support: Support) -> int | None:
        """The place of the most even passing partition that has this support."""
        places = [
            place
            for place, partition in enumerate(self.partitions)
            if partition.grading.grade in PASSING and support in partition.grading.supports
        ]
        return max(places, key=self._evenness, default=None)

    def _evenness(self, place: int) -> tuple[float, float]:
        scores = self.partitions[place].scores
        assert scores
        return round(scores.entropy, ENTROPY_DIGITS), scores.coverage

    def labels(self, partition: Partition) -> np.ndarray:
        """For every point of the cloud: its cluster, with the largest as 0, or else NOISE or DISCARDED."""
        assert partition.labels is not None
        members = self.kept.get(partition.representation, np.arange(self.sizes.points))
        is_clustered = partition.labels >= 0
        labels = np.full(self.sizes.points, DISCARDED, np.int16)
        labels[members] = NOISE
        labels[members[is_clustered]] = largest_first(partition.labels[is_clustered])
        return labels


def run_once(
    cloud: Cloud, genera: np.ndarray | None, fits: list[Trial], estimate: float, seed: int, workers: Workers
) -> Run:
    """Cluster every representation of a cloud, and grade the partitions.

    Takes the (point, 3) shares of the classic genera, each learner's best fit, and the intrinsic dimension.
    """
    vectors = {fit.learner: fit.points for fit in fits if fit.points is not None}
    survivors = workers.map(
        "Discarding outliers", lambda points: quality.survivors(points, cloud.values), vectors.values()
    )
    kept = dict(zip(vectors, survivors, strict=True))
    vectors["pca"] = cloud.components
    if genera is not None:
        vectors["genera"] = genera

    everyone = np.arange(len(cloud.values))
    clustered = {name: points[kept.get(name, everyone)] for name, points in vectors.items()}
    partitions = []
    for name, representation in _representations(cloud, clustered, workers):
        enterotypes = None if genera is None else genus_rule(genera[kept.get(name, everyone)])
        partitions += Survey(name, representation, seed).partitions(enterotypes, workers)
        del representation  # before the next is made
    sizes = Analysis(len(cloud.values), len(cloud.taxa), cloud.components.shape[1], estimate, fits[0].dimensions)
    return Run(sizes, fits, vectors, kept, partitions)


def _representations(
    cloud: Cloud, vectors: dict[str, np.ndarray], workers: Workers
) -> Iterator[tuple[str, Representation]]:
    """Each set of vectors, and then four distances between the abundances. One at a time, since each holds a matrix."""
    for name, points in vectors.items():
        yield (
            name,
            Representation.of(point_distances(points, "euclidean", workers), points.shape[1], workers, points=points),
        )
    size, taxa = cloud.values.shape
    for name, metric in (("manhattan", "cityblock"), ("euclidean", "euclidean")):
        yield name, Representation.of(point_distances(cloud.values, metric, workers), taxa, workers)
    if cloud.values.min() >= 0:  # the paper's positive controls are signed
        rows = scale_rows(sparse.csr_array(cloud.values))
        profiles = Profiles(rows, pd.RangeIndex(size), cloud.taxa, cloud.taxa[:0], {}, np.ones(size))
        for name in ("braycurtis", "rjsd"):
            yield name, Representation.of(next(distance_matrices(profiles, [name], workers))[1], taxa, workers)
