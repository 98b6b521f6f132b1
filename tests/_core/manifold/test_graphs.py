import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from q2_microstates._core.manifold import learners, trials
from q2_microstates._core.manifold.geodesics import geodesics
from q2_microstates._core.manifold.graphs import Neighbours
from q2_microstates._core.manifold.results import Trial
from q2_microstates._core.runtime.workers import Workers


@pytest.mark.parametrize("dimensions", [3, 41])
@pytest.mark.parametrize(("metric", "scipys"), [("euclidean", "euclidean"), ("manhattan", "cityblock")])
@pytest.mark.parametrize("count", [1, 7, 400])
def test_neighbours_are_the_nearest_others_also_among_duplicates(dimensions, metric, scipys, count):
    points = np.random.default_rng(count).normal(size=(301, dimensions))
    points[:4] = points[4]
    distances = cdist(points, points, scipys) + np.diag(np.full(301, np.inf))
    found = Neighbours.of(points, count, metric)
    np.testing.assert_allclose(found.distances, np.sort(distances)[:, : min(count, 300)], atol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(distances, found.indices, 1), found.distances, atol=1e-12)


def test_neighbours_are_found_where_most_shares_are_zero():
    """On the oldest stack, where the CPU takes subnormal numbers for zero, a balanced tree crashes on these."""
    rng = np.random.default_rng(0)
    points = rng.random((200, 3)) * (rng.random((200, 3)) < 0.3)
    np.testing.assert_allclose(Neighbours.of(points, 5).distances, np.sort(cdist(points, points))[:, 1:6])


@pytest.mark.parametrize("dimensions", [1, 2, 9])
def test_geodesics_equal_dijkstras(dimensions):
    rng = np.random.default_rng(0)
    points = rng.random((400, dimensions))
    nearest = Neighbours.of(points, 15)
    sources = rng.permutation(400)[:70]
    expected = dijkstra(nearest.graph(nearest.distances), directed=False, indices=sources)
    np.testing.assert_allclose(geodesics(points, nearest, "euclidean", sources), expected, atol=1e-9)


def test_an_embedding_without_finite_neighbours_is_recorded_as_a_failure(monkeypatch):
    space = learners.Space(np.random.default_rng(0).normal(size=(90, 30)), 0, lambda: None)
    monkeypatch.setattr(learners, "tsne", lambda space, dimensions: np.full((90, dimensions), np.nan))
    (fit,) = trials.run(space, [Trial("tsne", {}, 20)], Workers())
    assert (fit.failure, fit.points) == ("it diverged", None)
