"""Shortest paths through the graph of neighbours, for Isomap."""

import numpy as np
from numpy import uint64
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from ..runtime.compiling import kernel
from .graphs import Metric, Neighbours, in_blocks, nearest_points

SHORTEST_LINK = 1e-12  # a sparse graph takes a length of 0 for no link
SOURCES = 64  # at a time, so that their lengths stay in the cache


def geodesics(points: np.ndarray, nearest: Neighbours, metric: Metric, sources: np.ndarray) -> np.ndarray:
    """The (source, point) lengths of the shortest paths.

    Bellman and Ford's method serves many sources with each vector instruction. SciPy's Dijkstra takes about twice
    as long, and holds the GIL.
    """
    graph = _connect(nearest.graph(nearest.distances + SHORTEST_LINK), points, metric)
    graph = graph.maximum(graph.T)
    order = breadth_first_order(graph, 0, return_predecessors=False)
    blocks = []
    for block in in_blocks(sources, SOURCES):
        lengths = np.full((len(points), len(block)), np.inf)
        lengths[block, np.arange(len(block))] = 0
        _shorten(lengths, graph.indptr, graph.indices, graph.data, order)
        blocks.append(lengths.T)
    return np.vstack(blocks)


def _connect(graph: sparse.csr_matrix, points: np.ndarray, metric: Metric) -> sparse.csr_matrix:
    """Join each part of a graph to the rest by its shortest link, until one part remains."""
    count, parts = connected_components(graph, directed=False)
    if count == 1:
        return graph
    links = sparse.lil_matrix(graph.shape)
    for part in np.argsort(np.bincount(parts), kind="stable")[:-1]:
        inside = np.flatnonzero(parts == part)
        outside = np.flatnonzero(parts != part)
        distances, nearest = map(np.ravel, nearest_points(points[inside], points[outside], 1, metric))
        links[inside[distances.argmin()], outside[nearest[distances.argmin()]]] = distances.min() + SHORTEST_LINK
    return _connect(graph + links.tocsr(), points, metric)


@kernel
def _shorten(lengths: np.ndarray, starts: np.ndarray, others: np.ndarray, links: np.ndarray, order: np.ndarray) -> None:
    """Shorten each (point, source) path by way of the point's neighbours, until none changes.

    Going up and down a breadth-first `order` takes a few sweeps, even along a chain.
    """
    size, width = lengths.shape
    changed = np.zeros(size, np.int64)  # when each point last changed
    visited = np.zeros(size, np.int64)
    best = np.empty(width)
    clock = 0
    is_changing = True
    while is_changing:
        is_changing = False
        for point in order:
            clock += 1
            for source in range(uint64(width)):
                best[source] = lengths[point, source]
            for entry in range(starts[point], starts[point + 1]):
                other, link = others[entry], links[entry]
                for source in range(uint64(width if changed[other] >= visited[point] else 0)):
                    best[source] = min(best[source], lengths[other, source] + link)
            visited[point] = clock
            shortened = 0
            for source in range(uint64(width)):
                shortened += best[source] < lengths[point, source]
                lengths[point, source] = best[source]
            if shortened:
                changed[point] = clock
                is_changing = True
        order = order[::-1].copy()
