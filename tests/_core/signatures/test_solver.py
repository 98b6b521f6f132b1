import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cosine
from scipy.special import kl_div
from sklearn.decomposition import NMF

from q2_microstates._core.signatures.solver import Solver, mixtures_at
from q2_microstates._core.signatures.starts import Starts
from q2_microstates._core.signatures.weighing import weigh
from simulations.signatures import mix, random_signatures


def planted(seed, size):
    rng = np.random.default_rng(seed)
    mixed = mix(rng, random_signatures(rng, 2 + seed, taxa=60), size)
    return mixed.counts / mixed.counts.sum(axis=1, keepdims=True), mixed.signatures.T


@pytest.mark.parametrize("seed", range(3))
def test_a_fit_reports_its_plain_loss_and_is_as_good_as_scikit_learns(seed):
    shares, signatures = planted(seed, 80)
    k = signatures.shape[1]
    table = sparse.csr_array(shares)
    fit = Solver(table).fit(Starts(table).fresh(k, np.random.default_rng(seed)))
    assert fit.loss == pytest.approx(kl_div(shares, fit.weights @ fit.signatures.T).sum(), rel=1e-4)
    np.testing.assert_allclose(fit.signatures.sum(axis=0), 1, rtol=1e-5)

    theirs = NMF(k, beta_loss="kullback-leibler", solver="mu", init="random", max_iter=3000, random_state=seed)
    assert fit.loss <= 1.001 * kl_div(shares, theirs.fit_transform(shares) @ theirs.components_ + 1e-300).sum()


@pytest.mark.parametrize("seed", range(4))
def test_weights_are_the_optimum_that_scipy_finds_and_the_fit_is_the_cosine(seed):
    shares, signatures = planted(seed, 6)
    signatures = signatures + 1e-6
    known = signatures[:-10]  # the last ten features are unknown to the model
    scales = np.arange(signatures.shape[1]) + 1.0
    weights, fits = weigh(sparse.csr_array(shares), known, scales=scales)
    for sample, ours, fit in zip(shares, weights, fits, strict=True):
        amounts = minimize(
            lambda amounts, sample=sample: kl_div(sample[:-10], known @ amounts).sum(),
            np.full(len(scales), 0.2),
            bounds=[(1e-9, None)] * len(scales),
            tol=1e-13,
        ).x
        np.testing.assert_allclose(ours, amounts / scales / (amounts / scales).sum(), atol=2e-4)
        assert fit == pytest.approx(1 - cosine(sample, np.pad(known @ amounts, (0, 10))), abs=1e-4)


def test_mixtures_at_the_cells_of_a_table_are_those_of_the_dense_product():
    shares, signatures = planted(1, 20)
    weights = np.random.default_rng(0).random((20, 3))
    found = mixtures_at(sparse.csr_array(shares), weights, signatures).toarray()
    np.testing.assert_allclose(found, (shares > 0) * (weights @ signatures.T), rtol=1e-5, atol=1e-10)
