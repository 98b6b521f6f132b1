import json
from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse, special, stats
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.mixtures import search
from q2_microstates._core.mixtures.fitting import Mixture, climb
from q2_microstates._core.mixtures.likelihood import posteriors
from q2_microstates._core.mixtures.results import Options
from q2_microstates._core.mixtures.tallies import Tallies
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.simulation import simulate_cohort

CASES = json.loads((Path(__file__).parents[2] / "recorded" / "mixtures.json").read_text())["cases"]


def mixture_at(counts, alphas, weights):
    return Mixture.at(Tallies.of(sparse.csr_array(counts, dtype=float)), np.log(np.column_stack([alphas, weights])))


def fitted(counts, max_k, workers=None, **options):
    found = search.Search(sparse.csr_array(counts, dtype=float), Options(**options), workers or Workers())
    return list(found.fits(max_k))


def random_case(seed):
    """Counts on both sides of the switch to Stirling's series, an unseen feature, and alphas of every size.

    With the seed, the tallies grow from one block to several, and the components from 1 to 10.
    """
    rng, shape, k = np.random.default_rng(seed), (25 * (seed + 1), 6), seed + 1
    counts = rng.poisson(10 ** rng.uniform(-1, [1, 1, 1.3, 2, 5, 0], shape)) * (rng.random(shape) < 0.7)
    counts[:, 0] += 1
    counts[:, 5] = 0
    return counts, 10 ** rng.uniform(-5, 3, (k, 6)), rng.dirichlet(np.ones(k))


@pytest.mark.parametrize("seed", range(10))
def test_the_likelihood_and_prior_are_scipys(seed):
    counts, alphas, weights = random_case(seed)
    each = [stats.dirichlet_multinomial.logpmf(counts, alpha, counts.sum(axis=1)) for alpha in alphas]
    joint = np.log(weights) + np.column_stack(each)
    prior = (stats.gamma.logpdf(alphas, 0.1, scale=10) + np.log(alphas)).sum()
    mixture = mixture_at(counts, alphas, weights)
    assert mixture.cost == pytest.approx(-special.logsumexp(joint, axis=1).sum() - prior, abs=1e-6)
    assert mixture.posteriors == pytest.approx(special.softmax(joint, axis=1), abs=1e-8)
    assert posteriors(sparse.csr_array(counts), alphas, weights) == pytest.approx(mixture.posteriors, abs=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_the_derivatives_are_scipys(seed):
    counts, alphas, _ = random_case(seed)
    shares = np.random.default_rng(seed).dirichlet(np.ones(len(alphas)), len(counts))
    found = Tallies.of(sparse.csr_array(counts, dtype=float)).derivatives(alphas, shares)
    x, a = (np.column_stack([each, each.sum(axis=1)]) for each in (counts, alphas))
    for order, sign in enumerate((1, -1)):
        terms = special.polygamma(order, a + x[:, None]) - special.polygamma(order, a)
        assert found[order] == pytest.approx(sign * np.einsum("sc,scf->cf", shares, terms), rel=1e-7)


@pytest.mark.parametrize("case", CASES)
def test_rs_parameters_get_rs_scores(case):
    for theirs in case["fits"]:
        ours = mixture_at(case["counts"], theirs["alphas"], theirs["weights"])
        assert [ours.cost, ours.aic, ours.bic] == pytest.approx([theirs[n] for n in ("NLE", "AIC", "BIC")], abs=1e-4)
        assert ours.posteriors == pytest.approx(np.array(theirs["posteriors"]), abs=1e-3)


@pytest.mark.parametrize("case", CASES)
def test_the_search_does_as_well_as_r(case):
    ours, theirs = fitted(case["counts"], len(case["fits"])), case["fits"]
    assert all(fit.cost < other["NLE"] + 1e-3 for fit, other in zip(ours, theirs, strict=True))
    assert ours[0].alphas == pytest.approx(np.array(theirs[0]["alphas"]), rel=1e-3)
    # Only at k = 1: above it, this release of R leaves the posteriors out of part of its Hessian.
    assert ours[0].laplace == pytest.approx(theirs[0]["Laplace"], abs=0.01)


def test_laplace_is_that_of_a_numerical_hessian():
    counts = np.array(CASES[0]["counts"])
    fit, (samples, features) = fitted(counts, 3)[-1].largest_first(), counts.shape
    steps, log_determinant = 1e-3 * np.eye(features), np.log(samples / np.sort(fit.weights)[:-1]).sum()
    for alphas, shares in zip(fit.alphas, fit.posteriors.T, strict=True):

        def cost(shift, alphas=alphas, shares=shares):
            at = alphas * np.exp(shift)
            likelihoods = stats.dirichlet_multinomial.logpmf(counts, at, counts.sum(axis=1))
            return -shares @ likelihoods - 0.1 * (np.log(at) - at).sum()

        assert np.abs([cost(a) - cost(-a) for a in steps]).max() / 2e-3 < 0.02
        hessian = [[cost(a + b) - cost(a - b) - cost(b - a) + cost(-a - b) for a in steps] for b in steps]
        log_determinant += np.linalg.slogdet(np.array(hessian) / 4e-6)[1]
    expected = fit.cost + (log_determinant - (3 * features + 2) * np.log(2 * np.pi)) / 2
    assert fit.laplace == pytest.approx(expected, abs=0.02)


def test_components_that_differ_only_in_spread_are_recovered():
    rng, centre, precisions = np.random.default_rng(0), np.arange(1, 21) / 210, np.repeat([15, 120], [140, 60])
    fits = fitted([rng.multinomial(3000, rng.dirichlet(each * centre)) for each in precisions], 3, starts=8)
    best = min(fits, key=lambda fit: fit.laplace).largest_first()
    assert best.weights == pytest.approx([0.7, 0.3], abs=0.02)
    assert best.alphas.sum(axis=1) == pytest.approx([15, 120], rel=0.15)


def test_a_climb_gives_up_only_on_a_goal_that_it_cannot_reach():
    counts = np.array(CASES[0]["counts"])
    start = mixture_at(counts, np.random.default_rng(0).uniform(0.5, 2, (3, counts.shape[1])), np.ones(3))

    def climbed(goal):
        rounds = []
        return climb(start, tolerance=1e-6, check=lambda: rounds.append(1), goal=goal).cost, len(rounds)

    cost, rounds = climbed(np.inf)
    assert climbed(cost + search.CLEAR_LEAD) == (cost, rounds)
    assert climbed(cost - 1000)[1] < rounds / 2


@pytest.mark.parametrize("features", [15, 1000])
def test_a_search_on_part_of_a_table_ends_at_a_mode_of_the_whole(monkeypatch, features):
    cohort = simulate_cohort(50, 4)
    whole = fitted(cohort.counts, 3, starts=4)[-1]
    monkeypatch.setattr(search, "SEARCHED_SAMPLES", 60)
    monkeypatch.setattr(search, "SEARCHED_FEATURES", features)
    reduced = fitted(cohort.counts, 3, starts=4)[-1]
    assert reduced.laplace == pytest.approx(whole.laplace, abs=0.01)
    assert adjusted_rand_score(reduced.labels, cohort.metadata.planted) == 1


def test_a_fit_depends_on_neither_max_k_nor_threads():
    first, second = fitted(CASES[0]["counts"], 4), fitted(CASES[0]["counts"], 5, Workers(3))
    assert [fit.laplace for fit in first] == [fit.laplace for fit in second[:4]]


def test_an_interrupted_search_stops():
    workers = Workers(on_progress=lambda stage, share: share > 0 and workers.stopping.set())
    with pytest.raises(CancelledError):
        search.fit_every_k(sparse.csr_array(CASES[0]["counts"], dtype=float), 3, Options(), workers)


def test_the_whole_search_is_one_stage_that_ends_once():
    shown = []
    workers = Workers(on_progress=lambda stage, share: shown.append((stage, share)))
    search.fit_every_k(sparse.csr_array(CASES[0]["counts"], dtype=float), 3, Options(), workers)
    stages, shares = zip(*shown, strict=True)
    assert len(set(stages)) == 1
    assert list(shares) == sorted(shares)
    assert shares[0] == 0 < shares[-2] < shares[-1] == 1


def test_a_search_on_rounded_counts_ends_at_a_mode_of_the_exact_ones(monkeypatch):
    counts = simulate_cohort(50, 4).counts
    exact = fitted(counts, 3, starts=4)[-1]
    monkeypatch.setattr(search, "MOST_UNROUNDED", 0)
    assert fitted(counts, 3, starts=4)[-1].laplace == pytest.approx(exact.laplace, abs=0.01)
