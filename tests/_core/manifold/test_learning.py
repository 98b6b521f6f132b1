import dataclasses
import hashlib

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import subspace_angles
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist, squareform
from sklearn import manifold
from sklearn.datasets import make_blobs, make_swiss_roll
from sklearn.neighbors import KernelDensity, KNeighborsRegressor, LocalOutlierFactor

from q2_microstates._core.manifold import (
    autoencoder,
    coranking,
    dimension,
    grids,
    learners,
    maps,
    projections,
    quality,
    search,
    tsne,
)
from q2_microstates._core.manifold.dimension import estimate_dimension
from q2_microstates._core.manifold.graphs import Neighbours
from q2_microstates._core.manifold.learning import fingerprint
from q2_microstates._core.manifold.preprocessing import Cloud
from q2_microstates._core.manifold.results import Options
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.tables.resampling import Resampler
from tests.helpers import frame, profiles_of


def space_of(points):
    return learners.Space(points, 0, lambda: None)


@pytest.fixture(scope="module")
def roll():
    points = make_swiss_roll(280, noise=0.1, random_state=0)[0] / 100
    return space_of(points - points.mean(axis=0))


def test_filtering_merges_duplicates_and_keeps_shares_as_they_are():
    rng = np.random.default_rng(0)
    counts = np.c_[rng.integers(1000, 9000, (150, 3)), np.eye(150)[0] * 5000, np.full(150, 2)]
    cloud = Cloud.of(profiles_of(frame(np.r_[counts, 3 * counts[:2]], features=[*"abc", "rare", "steady"])))
    assert (list(cloud.taxa), list(cloud.points.iloc[-2:])) == ([*"abc"], [0, 1])
    np.testing.assert_allclose(cloud.values, (counts / counts.sum(axis=1)[:, None])[:, :3])


def test_a_sample_of_dropped_taxa_alone_is_no_point():
    counts = np.c_[np.random.default_rng(0).integers(1, 99, (150, 3)), np.zeros(150)]
    cloud = Cloud.of(profiles_of(frame(np.r_[counts, [[0, 0, 0, 9]]])))
    assert (cloud.emptied, len(cloud.points)) == (("s0150",), 150)


def test_components_hold_99_percent_and_loadings_come_from_those():
    points = np.random.default_rng(0).normal(size=(5000, 5)) * [10, 5, 2, 0.5, 0.1]
    cloud = Cloud(points, [*"abcde"], None)
    assert cloud.components.shape[1] == 3
    np.testing.assert_allclose(cloud.loadings, [10, 5, 2, 0, 0], rtol=0.03, atol=0.03)


@pytest.mark.parametrize("dimensions", [1, 2, 3, 5])
def test_the_dimension_of_a_sphere_is_recovered(dimensions):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(1500, dimensions + 1))
    points = points / np.linalg.norm(points, axis=1)[:, None] @ np.linalg.qr(rng.normal(size=(12, dimensions + 1)))[0].T
    assert estimate_dimension(Neighbours.of(points, 220), 0) == pytest.approx(dimensions, rel=0.1)


def test_the_dimension_equals_the_formula_on_each_bootstrap():
    points = np.random.default_rng(0).normal(size=(40, 3))
    bootstraps = [Resampler(np.arange(40), 0).bootstrap(repeat) for repeat in range(dimension.BOOTSTRAPS)]
    means = []
    for drawn in bootstraps:
        nearest = np.sort(squareform(pdist(points[drawn])))[:, 1:]
        for k in range(5, len(drawn), 5):
            means.append(np.mean((k - 2) / np.log(nearest[:, k - 1, None] / nearest[:, :k]).sum(axis=1)))
    assert estimate_dimension(Neighbours.of(points, 220), 0) == pytest.approx(np.median(means))


def plain_coranking(original, embedding, is_ranking):
    size = len(original)
    high, low = (squareform(pdist(each)).argsort().argsort()[is_ranking] for each in (original, embedding))
    matrix = np.zeros((size, size))
    np.add.at(matrix, (high, low), 1)
    kept = np.array([matrix[1 : k + 1, 1 : k + 1].sum() / (k * len(high)) for k in range(1, size)])
    best = np.argmax(kept - np.arange(1, size) / (size - 1)) + 1
    return kept[:best].mean(), kept[best:].mean()


@pytest.mark.parametrize(("exact_up_to", "rows"), [(300, 300), (299, 100)])
@pytest.mark.parametrize("seed", range(3))
def test_q_local_and_global_equal_a_plain_coranking_matrix(seed, exact_up_to, rows, monkeypatch):
    monkeypatch.setattr(coranking, "EXACT_UP_TO", exact_up_to)
    monkeypatch.setattr(coranking, "SAMPLED_ROWS", 100)
    is_ranking = np.isin(np.arange(300), np.random.default_rng(0).choice(300, rows, replace=False))
    points = np.random.default_rng(seed).normal(size=(300, 6))
    embeddings = [points[:, :3], points[:, 1:]]
    subsets = [np.ones(300, bool), points[:, 5] < 1]
    expected = [
        [plain_coranking(points[subset], each[subset], is_ranking[subset]) for subset in subsets] for each in embeddings
    ]
    np.testing.assert_allclose(coranking.corankings(points, embeddings, [subsets, subsets], Workers(2)), expected)


def test_outliers_come_in_scikit_learns_order():
    points = np.random.default_rng(0).standard_t(3, size=(200, 4))
    expected = LocalOutlierFactor(30).fit(points).negative_outlier_factor_.argsort()
    assert list(quality.by_outlier_factor(points)) == list(expected)


def test_reconstruction_equals_leaving_one_out():
    target = np.random.default_rng(0).random((40, 6))
    others = [np.arange(40) != i for i in range(40)]
    estimates = [
        KNeighborsRegressor(weights="distance").fit(target[o, :2], target[o]).predict(target[~o, :2])[0] for o in others
    ]
    expected = np.abs(target - estimates).sum(axis=1) / target.sum(axis=1)
    np.testing.assert_allclose(quality.reconstruction_errors(target[:, :2], target), expected, rtol=1e-5)


def test_two_rounds_discard_the_worst():
    target = np.random.default_rng(0).random((400, 3)) + 1
    embedding = target.copy()
    embedding[:5] = 3 - target[:5] + 5
    target[:5] /= 20
    kept = quality.survivors(embedding, target)
    assert (len(kept), kept.min() >= 5) == (361, True)


@pytest.mark.parametrize(("dimensions", "size"), [(2, 2 * tsne.LANES + 9), (3, tsne.LANES), (4, 25), (7, 25)])
def test_tsnes_gradient_passes_finite_differences(dimensions, size):
    rng = np.random.default_rng(0)
    joint, axes = tsne.affinities(Neighbours.of(rng.normal(size=(size, 5)), 24), 4), rng.normal(size=(dimensions, size))
    p, freedom = squareform(joint.toarray()), max(dimensions - 1, 1)

    def divergence(flat):
        q = (1 + pdist(flat.reshape(axes.shape).T, "sqeuclidean") / freedom) ** (-(freedom + 1) / 2)
        return -2 * p @ np.log(q / (2 * q.sum()))

    pairs = sparse.tril(joint, -1, "csr")
    arguments = tsne.padded(axes), pairs.indptr, pairs.indices, pairs.data
    _, total = tsne.gradient(*arguments, 1.0)
    ours, _ = tsne.gradient(*arguments, total)
    np.testing.assert_allclose(ours[:, :size].ravel(), approx_fprime(axes.ravel(), divergence, 1e-7), atol=1e-6)
    assert not ours[:, size:].any()


def test_the_autoencoders_gradient_passes_finite_differences():
    rng, widths = np.random.default_rng(0), (3, 4, 3, 2, 3, 4, 3)
    clean, values, slopes = rng.normal(size=(6, 3)), rng.normal(size=79), np.zeros(79)

    def loss(values):
        return quality.relative_errors(
            clean, autoencoder.forward(autoencoder.as_layers(values, widths), clean)[-1]
        ).mean()

    layers = autoencoder.as_layers(values, widths)
    autoencoder.backward(layers, autoencoder.forward(layers, clean), clean, autoencoder.as_layers(slopes, widths))
    np.testing.assert_allclose(slopes, approx_fprime(values, loss, 1e-7), atol=1e-5)


def test_a_far_outlier_does_not_merge_dense_regions():
    points, _ = make_blobs([200, 200], centers=[(0, 0), (20, 0)], random_state=0)
    assert maps.density(np.r_[points, [[5000, 5000]]]).regions.max() == 2


def test_tsnes_affinities_have_the_perplexity():
    angles = np.arange(100) * 2 * np.pi / 100  # on a ring, every point's weights are symmetric already
    rows = 100 * tsne.affinities(Neighbours.of(np.c_[np.cos(angles), np.sin(angles)], 99), 10).toarray()
    assert np.exp(-np.sum(rows * np.log(rows + 1e-300), axis=1)) == pytest.approx(10, rel=1e-3)


@pytest.mark.parametrize(
    ("learner", "setting", "stock"),
    [
        ("isomap", {"neighbours": 10, "metric": "manhattan"}, manifold.Isomap(n_neighbors=10, p=1)),
        (
            "lle",
            {"neighbours": 12, "regularisation": 1e-3},
            manifold.LocallyLinearEmbedding(n_neighbors=12, eigen_solver="dense"),
        ),
        (
            "lle",
            {"neighbours": 20},
            manifold.LocallyLinearEmbedding(n_neighbors=20, method="ltsa", eigen_solver="dense"),
        ),
        ("spectral", {"neighbours": 10}, manifold.SpectralEmbedding(n_neighbors=10, random_state=0)),
        ("spectral", {"gamma": 1e-4}, manifold.SpectralEmbedding(affinity="rbf", gamma=1e-4, random_state=0)),
    ],
)
def test_linear_algebra_learners_equal_scikit_learns(roll, learner, setting, stock):
    ours = getattr(learners, learner)(roll, 2, **setting)
    assert subspace_angles(ours, stock.fit_transform(roll.points)).max() < 0.01


@pytest.mark.parametrize(
    ("learner", "setting"),
    [
        ("autoencoder", {}),
        ("tsne", {"perplexity": 10, "exaggeration": 10}),
        ("umap", {"neighbours": 10, "min_dist": 0.5}),
    ],
)
def test_nonlinear_learners_reconstruct_better_than_pca(roll, learner, setting):
    points = projections.principal_axes(roll.points)
    ours = getattr(learners, learner)(space_of(points), 2, **setting)
    assert quality.median_error(ours, points) < quality.median_error(points[:, :2], points)


def test_isomap_joins_a_broken_graph():
    points, truth = make_blobs(90, 3, centers=50 * np.eye(3), random_state=0)
    nearest = Neighbours.of(learners.isomap(space_of(points), 2, neighbours=5, metric="euclidean"), 1).indices[:, 0]
    assert list(truth[nearest]) == list(truth)


def test_a_failed_setting_is_recorded_and_the_rest_go_on():
    space = space_of(np.random.default_rng(0).normal(size=(40, 14)))
    (best,), trials = search.best_embeddings(space, ["lle"], 10, "full", Workers(2))
    assert {trial.setting["neighbours"] for trial in trials} == {10, 13}  # shrunk to fit
    assert [grids.describe(trial.setting) for trial in trials if trial.failure] == ["neighbours 10, LTSA"]
    assert best.error == min(trial.error for trial in trials if not trial.failure)


def test_a_quick_search_of_a_large_table_embeds_all_of_it(roll, monkeypatch):
    monkeypatch.setattr(search, "QUICK_SAMPLES", 100)
    (best,), trials = search.best_embeddings(roll, ["isomap"], 2, "quick", Workers())
    assert (len(best.points), {len(trial.points) for trial in trials}) == (280, {100})


def test_the_fingerprint_is_that_of_format_version_1():
    cloud = Cloud(np.eye(2), None, None)
    text = b"Options(level=6, search='full', check_dominance=False, random_seed=7, max_samples=500)"
    options = Options(level=6, search="full", check_dominance=False, random_seed=7, max_samples=500)
    assert fingerprint(cloud, options) == hashlib.sha256(np.eye(2).tobytes() + text).hexdigest()


@pytest.mark.parametrize("option", [field.name for field in dataclasses.fields(Options)])
def test_every_option_is_in_the_fingerprint(option):
    cloud = Cloud(np.eye(2), None, None)
    assert fingerprint(cloud, Options(**{option: "changed"})) != fingerprint(cloud, Options())


def test_lmnn_finds_the_axis_that_pca_misses():
    rng, labels = np.random.default_rng(0), np.arange(200) % 2
    points = np.c_[rng.normal(0, 5, (200, 3)), rng.normal(labels, 0.05)]
    assert (labels[Neighbours.of(projections.large_margin_map(points, labels), 1).indices[:, 0]] == labels).all()


def test_density_equals_scikit_learns_and_finds_the_regions():
    points, truth = make_blobs([300, 250], centers=[(0, 0), (12, 0)], random_state=0)
    found = maps.density(points)
    stock = KernelDensity(bandwidth=np.median(np.sort(squareform(pdist(points)))[:, 1:101])).fit(points)
    np.testing.assert_allclose(
        found.values[:, 70], np.exp(stock.score_samples(np.c_[found.xs, np.full(150, found.ys[70])])), atol=1e-9
    )
    assert (found.regions > 0).mean() == pytest.approx(0.3, abs=0.01)
    assert set(zip(found.regions, truth, strict=True)) == {(0, 0), (0, 1), (1, 0), (2, 1)}
