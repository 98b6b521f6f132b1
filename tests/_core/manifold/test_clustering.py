import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn import cluster as stock
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score, silhouette_score
from sklearn.neighbors import KNeighborsClassifier

from q2_microstates._core.clustering.kmeans import kmeans
from q2_microstates._core.manifold import compactness, representation, screening, strength
from q2_microstates._core.manifold.clusterers import Family, cluster
from q2_microstates._core.manifold.dbcv import core_distances, dbcv
from q2_microstates._core.manifold.genera import genus_rule, genus_shares
from q2_microstates._core.manifold.grading import Scores, grade, score
from q2_microstates._core.manifold.representation import Representation
from q2_microstates._core.manifold.survey import Survey
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.tables.distances import point_distances

RECORDED = json.loads((Path(__file__).parents[2] / "recorded" / "dbcv.json").read_text())


def represent(points, as_matrix=False):
    distances = point_distances(points, "euclidean", Workers())
    return Representation.of(distances, points.shape[1], Workers(), points=None if as_matrix else points)


def labels_of(points, clusterer, parameter, variant, as_matrix=False):
    return cluster(represent(points, as_matrix), Family(clusterer, parameter, [variant]), np.arange(len(points)), 0)[0]


def dbcv_of(points, labels):
    view = represent(points)
    (cores,) = core_distances(view.distances.steps, labels[None], points.shape[1], view.is_distinct, Workers())
    return dbcv(view, labels, cores)


@pytest.mark.parametrize("case", RECORDED["cases"], ids=lambda case: f"{case['dbcv']:.2f}")
@pytest.mark.parametrize("known", [1, 8, 1000])
def test_dbcv_equals_rs_however_many_neighbours_are_known(case, known, monkeypatch):
    monkeypatch.setattr(representation, "KNOWN", known)
    labels = np.array(case["labels"])
    assert dbcv_of(np.array(case["points"]), labels) * (labels >= 0).mean() == pytest.approx(case["dbcv"], abs=1e-6)


def test_dbcv_merges_coincident_points_and_is_undefined_for_a_lone_one():
    points, labels = make_blobs(60, centers=2, random_state=0)
    assert dbcv_of(np.r_[points, points], np.r_[labels, labels]) == pytest.approx(dbcv_of(points, labels))
    assert np.isnan(dbcv_of(points, np.r_[2, labels[1:]]))


@pytest.mark.parametrize("power", [1, 2, 9, 700])
def test_core_distances_equal_the_formula_even_beside_a_point_of_another_cluster(power):
    rng = np.random.default_rng(power)
    points = rng.normal(size=(150, 3))
    points[75:] = points[:75] + 1e-6
    labellings = rng.integers(-1, 3, (4, 150))
    steps = represent(points).distances.steps
    expected = np.full(labellings.shape, np.nan)
    for row, point in np.argwhere(labellings >= 0):
        others = steps[point, (labellings[row] == labellings[row, point]) & (np.arange(150) != point)].astype(float)
        expected[row, point] = np.exp(-logsumexp(-power * np.log(others), b=1 / len(others)) / power)
    np.testing.assert_allclose(core_distances(steps, labellings, power, np.ones(150, bool), Workers(2)), expected)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("samples", "size"), [(1, 5), (1, 20), (5, 10), (10, 25)])
def test_hdbscan_equals_scikit_learns(seed, samples, size):
    points, _ = make_blobs(300, 3, centers=5, cluster_std=[0.5, 1, 1, 1.5, 2], random_state=seed)
    ours, theirs = labels_of(points, "hdbscan", samples, size), stock.HDBSCAN(size, samples + 1).fit_predict(points)
    # Beyond one neighbour, edges tie, and their order moves a point here and there.
    assert adjusted_rand_score(ours, theirs) >= (1 if samples == 1 else 0.95)


@pytest.mark.parametrize("seed", range(4))
def test_kmeans_is_as_good_as_scikit_learns(seed):
    points, _ = make_blobs(300, 4, centers=6, cluster_std=3, random_state=seed)
    labels = kmeans(points, 5, 0)
    cost = sum(((points[labels == label] - points[labels == label].mean(axis=0)) ** 2).sum() for label in range(5))
    assert cost <= 1.01 * stock.KMeans(5, n_init=10, random_state=0).fit(points).inertia_


def test_spectral_clustering_agrees_with_scikit_learns():
    points, _ = make_blobs(300, 3, centers=4, cluster_std=2.5, random_state=1)
    by_graph = stock.SpectralClustering(4, affinity="nearest_neighbors", n_neighbors=25, random_state=0).fit_predict(
        points
    )
    assert adjusted_rand_score(labels_of(points, "spectral", 25, 4), by_graph) > 0.98
    affinity = np.exp(-np.linalg.norm(points[:, None] - points, axis=2))
    by_matrix = stock.SpectralClustering(4, affinity="precomputed", random_state=0).fit_predict(affinity)
    assert adjusted_rand_score(labels_of(points, "spectral", 1, 4, as_matrix=True), by_matrix) > 0.98


def test_spectral_clustering_finds_every_part_of_a_broken_graph():
    points, truth = make_blobs(280, centers=100 * np.eye(7), random_state=0)
    assert adjusted_rand_score(labels_of(points, "spectral", 15, 7), truth) == 1


def scores_of(points, labellings, as_matrix=False):
    return score(represent(points, as_matrix), np.array(labellings, np.int16), 0, Workers(2))


def test_silhouettes_and_davies_bouldin_equal_scikit_learns_without_the_noise():
    points, truth = make_blobs(2 * compactness.STRIP + 7, centers=4, random_state=0)
    places = np.arange(len(points))
    labellings = [truth, np.where(places % 5, truth % 2, -1), np.where(places, truth, 4), places % 70]
    for labels, scores in zip(labellings, scores_of(points, labellings), strict=True):
        clustered = points[labels >= 0], labels[labels >= 0]
        assert scores.silhouette == pytest.approx(silhouette_score(*clustered))
        assert scores.davies_bouldin == pytest.approx(davies_bouldin_score(*clustered))


def test_davies_bouldin_uses_medoids_in_a_matrix():
    line = np.array([[0.0], [1], [5], [7], [10], [11], [12]])
    (scores,) = scores_of(line, [[0, 0, 0, -1, 1, 1, 1]], as_matrix=True)
    assert scores.davies_bouldin == pytest.approx((5 / 3 + 2 / 3) / 10)


def test_noise_takes_no_part_in_the_papers_strength():
    points, truth = make_blobs(150, centers=3, cluster_std=3, random_state=0)
    _, with_noise = scores_of(points, [truth, np.r_[truth[:120], [-1] * 30]])
    (without,) = scores_of(points[:120], [truth[:120]])
    assert with_noise.vote_strength == without.vote_strength < 1


@pytest.mark.parametrize(("as_matrix", "weights"), [(False, "distance"), (True, "uniform")])
def test_the_vote_equals_scikit_learns(as_matrix, weights):
    points, labels = make_blobs(120, centers=3, cluster_std=4, random_state=0)
    ours = strength.Poll.of(represent(points, as_matrix), np.arange(80), np.arange(80, 120)).vote(labels)
    assert list(ours) == list(KNeighborsClassifier(weights=weights).fit(points[:80], labels[:80]).predict(points[80:]))


def test_neighbours_are_found_beyond_those_that_are_known():
    line = represent(np.arange(200.0)[:, None])
    assert line.nearest(np.array([0, 190]), np.arange(150, 200), 3).indices.tolist() == [[0, 1, 2], [39, 41, 38]]


def test_a_bisected_cloud_passes_only_the_papers_strength():
    points = np.random.default_rng(0).normal(size=(600, 2))
    cloud = represent(points)
    assert scores_of(points, [points[:, 0] > 0])[0].vote_strength > 0.8
    assert strength.prediction_strength(cloud, lambda half: kmeans(points[half], 2, 0), 0) < 0.8
    assert strength.prediction_strength(cloud, lambda half: np.zeros(len(half), int), 0) == 0


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([41, 30, 29], screening.Rejection.NOISY),
        ([0, 99, 1], screening.Rejection.UNDIVIDED),
        ([0, 20, 20, *[1] * 60], screening.Rejection.FRAGMENTED),
        ([38, 20, 20, *[0] * 3, 22], 62),
        ([0, 98, 100, 2], 198),
    ],
)
def test_screening(sizes, expected):
    screened = screening.screen(np.repeat(np.arange(len(sizes)) - 1, sizes))
    outcome = screened if isinstance(screened, screening.Rejection) else (screened >= 0).sum()
    assert outcome == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "supported"),
        ({"dbcv": 0}, "partial"),
        ({"prediction_strength": 0.8}, "partial"),
        ({"davies_bouldin": 0.61}, "partial"),
        ({"silhouette": 0.49, "prediction_strength": np.nan}, "none"),
        ({"second_share": 0.049}, "none"),
        ({"second_size": 4}, "none"),
        ({"coverage": 0.9}, "excluded"),
        ({"dbcv": np.nan}, "excluded"),
    ],
)
def test_grades(change, expected):
    barely_supported = Scores(
        k=2,
        coverage=0.91,
        second_share=0.05,
        second_size=5,
        entropy=0.2,
        silhouette=0.5,
        davies_bouldin=0.6,
        dbcv=0.1,
        dbcv_with_noise=0.091,
        vote_strength=1,
        prediction_strength=0.81,
    )
    assert grade(barely_supported._replace(**change)).grade == expected


def test_two_moons_have_density_support_alone():
    points, truth = make_moons(400, noise=0.04, random_state=0)
    graded = Survey("moons", represent(points), 0).partitions(None, Workers(2))
    right = [each for each in graded if each.labels is not None and adjusted_rand_score(each.labels, truth) == 1]
    assert {each.clusterer for each in right if each.grading.supports == ("density",)} == {"spectral", "hdbscan"}
    assert len(graded) == 8 + 32 + 18


def test_the_genus_rule():
    lineages = ["g__Bacteroides; s__x", "f__P;g__Prevotella_9", "Segatella", "g__Ruminococcus_E", "g__Blautia"]
    values = np.array([[0.3, 0, 0, 0.01, 0.5], [0.1, 0.03, 0.03, 0, 0], [0.1, 0, 0, 0.05, 0], [0.3, 0.3, 0, 0, 0]])
    assert list(genus_rule(genus_shares(values, lineages))) == [0, 1, 2, -1]
    assert genus_shares(values[:, 1:], lineages[1:]) is None
