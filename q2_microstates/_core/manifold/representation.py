"""One view of the points that is clustered: an embedding, the components, the genera or a distance matrix."""

from dataclasses import dataclass

import numpy as np

from ..runtime.compiling import kernel
from ..runtime.workers import Workers
from ..tables.distances import Distances
from .graphs import Neighbours, in_blocks

KNOWN = 50  # neighbours of each point, found once
BLOCK = 64  # rows at a time
PLACE_BITS = 31  # the last bits of a sorting key hold its place in the row


@dataclass(frozen=True)
class Representation:
    distances: Distances
    neighbours: Neighbours  # the KNOWN ones, with distances in steps
    dimensions: int
    points: np.ndarray | None  # None for a distance matrix

    @classmethod
    def of(
        cls, distances: Distances, dimensions: int, workers: Workers, *, points: np.ndarray | None = None
    ) -> "Representation":
        everyone = np.arange(len(distances.steps))
        count = min(KNOWN, len(everyone) - 1)
        found = workers.map(
            "Nearest neighbours",
            lambda block: _nearest(distances.steps, block, everyone, count),
            in_blocks(everyone, BLOCK),
        )
        return cls(distances, Neighbours(*map(np.concatenate, zip(*found, strict=True))), dimensions, points)

    @property
    def size(self) -> int:
        return len(self.distances.steps)

    @property
    def is_distinct(self) -> np.ndarray:
        """Whether a point coincides with no earlier one."""
        return (self.neighbours.distances[:, 0] > 0) | (self.neighbours.indices[:, 0] > np.arange(self.size))

    def nearest(self, samples: np.ndarray, among: np.ndarray, count: int) -> Neighbours:
        """Each sample's nearest others in the ascending `among`, by their positions there."""
        distances, positions, is_complete = _known_among(*self.neighbours, samples, among, count)
        for rows in in_blocks(np.flatnonzero(~is_complete), BLOCK):
            distances[rows], positions[rows] = _nearest(self.distances.steps, samples[rows], among, count)
        return Neighbours(distances, positions)


@kernel
def _known_among(
    known_distances: np.ndarray, known: np.ndarray, samples: np.ndarray, among: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distances and positions of each sample's first known neighbours in `among`, and whether there are enough."""
    distances = np.empty((len(samples), count))
    positions = np.empty((len(samples), count), np.int64)
    is_complete = np.zeros(len(samples), np.bool_)
    position = np.full(len(known), -1)
    for place, sample in enumerate(among):
        position[sample] = place
    for row, sample in enumerate(samples):
        found = 0
        for rank, neighbour in enumerate(known[sample]):
            distances[row, found] = known_distances[sample, rank]
            positions[row, found] = position[neighbour]
            found += position[neighbour] >= 0
            if found == count:
                is_complete[row] = True
                break
    return distances, positions, is_complete


def _nearest(steps: np.ndarray, samples: np.ndarray, among: np.ndarray, count: int) -> Neighbours:
    """As `Representation.nearest`, from the whole rows. Of equally near ones, the first wins."""
    keys = _sorting_keys(steps, samples, among)
    keys.partition(count - 1)
    distances, positions = np.divmod(np.sort(keys[:, :count]), 2**PLACE_BITS)
    return Neighbours(distances.astype(float), positions)


@kernel
def _sorting_keys(steps: np.ndarray, samples: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The (sample, among) distances, each with its place. A sample's own comes last."""
    keys = np.empty((len(samples), len(among)), np.int64)
    for row, sample in enumerate(samples):
        for place, other in enumerate(among):
            distance = np.int64(steps[sample, np.uint64(other)])
            keys[row, place] = (2**32 - 1 if other == sample else distance) << PLACE_BITS | place
    return keys
