"""The spanning tree of mutual reachability, on which HDBSCAN and DBCV stand. It is grown without a second matrix."""

import numpy as np
from numpy import uint64

from ..runtime.compiling import kernel

TIDYING = 64  # a growing tree drops its own members from the candidates after this many


@kernel
def spanning_tree(steps: np.ndarray, members: np.ndarray, cores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Prim's tree from the first member: each member's parent among them, and the weight of that edge.

    Ties abound, and DBCV hangs on them. As in R's dbscan, the first candidate wins and a parent yields only to a
    strictly better one.
    """
    size = len(members)
    parents = np.zeros(size, np.int64)
    weights = np.zeros(size)
    # The candidates: each one's position among the members, its sample, its core, and its best edge to the tree.
    positions = np.arange(size)
    samples = members.astype(np.uint32)
    floors = cores.copy()
    waiting = np.full(size, np.inf)
    links = np.zeros(size, np.int64)
    distances = np.empty(size, np.uint32)
    chosen = 0
    for grown in range(1, size):
        newest = positions[chosen]
        floors[chosen] = waiting[chosen] = np.inf
        if grown % TIDYING == 0:
            left = np.flatnonzero(floors < np.inf)
            positions, samples, floors = positions[left], samples[left], floors[left]
            waiting, links = waiting[left], links[left]
        row = steps[members[newest]]
        for o in range(uint64(len(samples))):
            distances[o] = row[samples[o]]
        chosen = _offer(distances, cores[newest], newest, floors, waiting, links)
        parents[positions[chosen]] = links[chosen]
        weights[positions[chosen]] = waiting[chosen]
    return parents, weights


@kernel
def _offer(
    distances: np.ndarray,
    core: float,
    newest: int,
    floors: np.ndarray,
    waiting: np.ndarray,
    links: np.ndarray,
) -> int:
    """Offer each candidate its edge to the newest member of the tree, and give the first with the lightest edge."""
    least = np.int64(2**63 - 1)
    for o in range(uint64(len(waiting))):
        weight = max(np.float64(distances[o]), core, floors[o])
        # No write is behind a branch, so that the loop vectorises.
        link = newest if weight < waiting[o] else links[o]
        weight = min(waiting[o], weight)
        links[o] = link
        waiting[o] = weight
        least = min(least, np.float64(weight).view(np.int64))  # weights are not negative, so their bits order alike
    first = len(waiting)
    for place in range(len(waiting)):
        first = min(first, place if np.float64(waiting[place]).view(np.int64) == least else len(waiting))
    return first
