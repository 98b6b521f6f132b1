"""HDBSCAN's choice of clusters."""

import numpy as np

from ..runtime.compiling import kernel


def hdbscan(parents: np.ndarray, weights: np.ndarray, min_size: int) -> np.ndarray:
    """The clusters of most excess of mass (Campello et al. 2013) in a spanning tree, never just one; -1 for noise."""
    return _excess_of_mass(parents, 1 / weights.clip(0.5), np.argsort(weights[1:], kind="stable") + 1, min_size)


@kernel
def _excess_of_mass(parents: np.ndarray, densities: np.ndarray, order: np.ndarray, min_size: int) -> np.ndarray:
    """Merge from the densest edge on. Where two clusters meet, each takes its members unless its parts hold more."""
    size = len(parents)
    # Each part is a linked list.
    root = np.arange(size)
    following = np.full(size, -1)
    last = np.arange(size)
    sizes = np.ones(size, np.int64)
    labels = np.full(size, -1)
    mass = np.zeros(size)  # the sum of the densities at which a part's members joined
    below = np.zeros(size)  # the excess of mass of the clusters chosen within a part
    for edge in order:
        small = root[edge]
        large = root[parents[edge]]
        density = densities[edge]
        if sizes[small] > sizes[large]:
            small, large = large, small
        if sizes[small] >= min_size:
            for part in (small, large):
                excess = mass[part] - sizes[part] * density
                member = part
                while member >= 0 and excess >= below[part]:
                    labels[member] = part
                    member = following[member]
                below[part] = max(below[part], excess)
            below[large] += below[small]
        sizes[large] += sizes[small]
        is_growing = sizes[small] < min_size <= sizes[large] - sizes[small]
        mass[large] = mass[large] + sizes[small] * density if is_growing else sizes[large] * density
        following[last[large]] = small
        last[large] = last[small]
        member = small
        while member >= 0:
            root[member] = large
            member = following[member]
    return labels
