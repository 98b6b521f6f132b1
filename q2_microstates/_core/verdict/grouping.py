"""Searching a table for the groups that valleys part. The search never sees the states, so it serves every method."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..clustering.kmeans import kmeans
from ..labels.agreement import count_pairs
from ..results.borders import Reading
from ..runtime.workers import one_blas_thread
from .reading import read
from .region import Crossing, Region, Terrain
from .results import LIKELY, MIN_GROUP_SUBJECTS

CLUSTERS_IN_GROUP = 3  # that a bootstrap is clustered into, for each group
MOST_CLUSTERED = 1000  # of a bootstrap's samples


class Examined(NamedTuple):
    crossing: Crossing
    reading: Reading


@dataclass(frozen=True)
class Grouping:
    terrain: Terrain
    whole: Region
    groups: np.ndarray  # sample -> group; all 0 unless the table is discrete
    firm_groups: np.ndarray  # the same without the cuts at valleys that are only likely
    decisive: tuple[Examined, ...]  # the valleys that part the groups, or else the nearest thing to one, if any

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1

    def regroup(self, labels: np.ndarray, drawn: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Every sample's group in a bootstrap, as numbered in `labels`.

        A search of each bootstrap would take too long. So k-means cuts it into small clusters in the principal
        coordinates, and each cluster goes to the group that most of its samples had.
        """
        points = self.whole.landscape.coordinates
        drawn = drawn[:: 1 + len(drawn) // MOST_CLUSTERED]
        k = min(CLUSTERS_IN_GROUP * self.count, len(drawn))
        found, clusters = np.unique(kmeans(points[drawn], k, seed=0), return_inverse=True)
        centres = np.array([points[drawn[clusters == cluster]].mean(axis=0) for cluster in range(len(found))])
        group_of_cluster = count_pairs(clusters, labels[drawn], (len(found), self.count)).argmax(axis=1)
        nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        return group_of_cluster[nearest].astype(np.int16)


@one_blas_thread
def search(terrain: Terrain, *, min_size: int = 1) -> Grouping:
    """Cut the table at its clearest valley, and then each part again, into groups of at least `min_size` samples.

    The first cut makes the table discrete, and needs a valley. A likely valley is enough for the further ones.
    """
    everyone = np.arange(len(terrain.subjects))
    whole = Region(terrain, everyone)
    groups, firm_groups = np.zeros((2, len(everyone)), np.int16)
    if terrain.count_subjects(everyone) < MIN_GROUP_SUBJECTS:
        return Grouping(terrain, whole, groups, firm_groups, ())
    crossings = whole.crossings(or_else_the_clearest=True)
    first_cut = _find_cut(terrain, crossings, ("valley",), min_size)
    if first_cut is None:
        return Grouping(terrain, whole, groups, firm_groups, _nearest_to_a_valley(terrain, crossings))

    cuts = [first_cut]
    for cut in cuts:  # which grows as further cuts are found
        groups[cut.crossing.parts[1]] = groups.max() + 1
        if cut.reading == "valley":
            firm_groups[cut.crossing.parts[1]] = firm_groups.max() + 1
        for part in cut.crossing.parts:
            if terrain.count_subjects(part) >= MIN_GROUP_SUBJECTS:
                further = _find_cut(terrain, Region(terrain, part).crossings(), ("valley", "likely"), min_size)
                if further:
                    cuts.append(further)
    return Grouping(terrain, whole, groups, firm_groups, tuple(cuts))


def largest_first(labels: np.ndarray, *, weights: np.ndarray | None = None) -> np.ndarray:
    """Renumber the labels by their sizes, or by the sums of their samples' weights."""
    sizes = np.bincount(labels, weights).round()
    return np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int16)[labels]


def _find_cut(
    terrain: Terrain, crossings: list[Crossing], readings: tuple[Reading, ...], min_size: int
) -> Examined | None:
    """The first crossing that has one of these readings, and parts of at least `min_size` samples."""
    large_enough = (crossing for crossing in crossings if min(map(len, crossing.parts)) >= min_size)
    examined = (Examined(crossing, read(terrain, crossing)) for crossing in large_enough)
    return next((each for each in examined if each.reading in readings), None)


def _nearest_to_a_valley(terrain: Terrain, crossings: list[Crossing]) -> tuple[Examined, ...]:
    """The clearest crossing with enough subjects, unless a few subjects stand apart beyond a likely valley."""
    suspects = [crossing for crossing in crossings if crossing.dip.counts.p_value <= LIKELY]
    ranked = suspects or [crossing for crossing in crossings if crossing.has_enough_subjects]
    return tuple(Examined(crossing, read(terrain, crossing)) for crossing in ranked[:1])
