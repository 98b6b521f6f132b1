"""The spanning tree of mutual reachability, on which HDBSCAN and DBCV stand. It is grown without a second matrix."""

import numpy as np
from numpy import uint32, uint64

from ..runtime.compiling import kernel

TIDYING = 64  # a growing tree drops its own members from the candidates after this many
FAR = uint32(2**32 - 1)  # the weight of an edge that is not there


@kernel
def spanning_tree(steps: np.ndarray, members: np.ndarray, cores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Prim's tree from the first member: each member's parent among them, and the weight of that edge.

    Distances, `cores` and weights are whole steps, of which a vector holds twice as many as of floats.
    Ties abound, and DBCV hangs on them. As in R's dbscan, the first candidate wins and a parent yields only to a
    strictly better one.
    """
    size = len(members)
    parents = np.zeros(size, np.int64)
    weights = np.zeros(size, uint32)
    # The candidates: each one's position among the members, its sample, its core, and its best edge to the tree.
    candidates = np.zeros((5, size), uint32)
    positions, samples, floors = candidates[0], candidates[1], candidates[2]
    waiting, links = candidates[3], candidates[4]
    for o in range(size):
        positions[o], samples[o], floors[o], waiting[o] = o, members[o], cores[o], FAR
    distances = np.empty(size, uint32)
    count = uint64(size)
    unsettled = positions.copy()
    chosen = np.int64(0)
    for grown in range(1, size):
        newest = positions[chosen]
        core = floors[chosen]
        floors[chosen] = waiting[chosen] = FAR
        if grown % TIDYING == 0:
            count = _drop_joined(candidates, floors, count)
            unsettled = _unsettled(floors, waiting, count)
        row = steps[members[newest]]
        for o in unsettled:
            distances[o] = row[samples[o]]
        chosen = _offer(distances, core, newest, floors, waiting, links, count)
        parents[positions[chosen]] = links[chosen]
        weights[positions[chosen]] = waiting[chosen]
    return parents, weights


@kernel
def _drop_joined(candidates: np.ndarray, floors: np.ndarray, count: np.uint64) -> np.uint64:
    """Move those of the first `count` candidates that are outside the tree to the front, and give their number."""
    left = uint64(0)
    for o in range(count):
        is_outside = floors[o] != FAR
        for field in range(len(candidates)):
            candidates[field, left] = candidates[field, o]
        left += uint64(is_outside)
    return left


@kernel
def _unsettled(floors: np.ndarray, waiting: np.ndarray, count: np.uint64) -> np.ndarray:
    """The candidates whose distances are worth the slow reading. Any other has an edge as light as its core."""
    places = np.empty(count, uint32)
    found = 0
    for o in range(count):
        places[found] = o
        found += waiting[o] > floors[o]
    return places[:found]


@kernel
def _offer(
    distances: np.ndarray,
    core: np.uint32,
    newest: np.uint32,
    floors: np.ndarray,
    waiting: np.ndarray,
    links: np.ndarray,
    count: np.uint64,
) -> np.int64:
    """Offer each candidate its edge to the newest member of the tree, and give the first with the lightest edge."""
    least = FAR
    for o in range(count):
        weight = max(distances[o], core, floors[o])
        # No write is behind a branch, so that the loop vectorises.
        link = newest if weight < waiting[o] else links[o]
        weight = min(waiting[o], weight)
        links[o] = link
        waiting[o] = weight
        least = min(least, weight)
    first = FAR
    for o in range(count):
        first = min(first, uint32(o) if waiting[o] == least else FAR)
    return np.int64(first)
