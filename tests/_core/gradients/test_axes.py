import numpy as np
import pandas as pd
import pytest
import skbio
from scipy.spatial.distance import cdist, pdist, squareform

from q2_microstates import find_states
from q2_microstates._core.gradients.axes import sample_axes
from q2_microstates._core.results.states_table import AXIS_COLUMNS
from q2_microstates._core.robust.analysis import select
from q2_microstates._core.robust.grid import score_grid
from q2_microstates._core.robust.rescoring import Rescorer
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.settings import METRICS, SUPPLIED, Grid, Rule
from q2_microstates._core.tables.cohort import Cohort
from q2_microstates._core.tables.distances import distances_between, distances_to
from simulations import families
from tests.helpers import cohort_of, frame, profiles_of

QUICK = {"algorithms": ("pam",), "max_k": 3, "resamples": 5}


def assert_equal_but_for_signs(ours, theirs, tolerance):
    signs = np.sign((ours * theirs).sum(axis=0))
    np.testing.assert_allclose(ours, theirs * signs, atol=tolerance * np.abs(theirs).max())


@pytest.mark.parametrize("k", [None, 2])
def test_every_sample_with_reads_has_scikit_bios_coordinates(k):
    counts = frame(families.three_way(np.random.default_rng(0), 60).counts)
    counts.iloc[0] = 0
    found = find_states(counts[::-1], metrics=["rjsd"], k=k, **QUICK)
    assert (found.verdict == "none") == (k is None)
    ours = found.states.sort_index()[list(AXIS_COLUMNS)].to_numpy()
    theirs = skbio.stats.ordination.pcoa(skbio.DistanceMatrix(pdist(counts[1:], "jensenshannon")), "eigh", 2)
    assert np.isnan(ours[0]).all()
    assert_equal_but_for_signs(ours[1:], theirs.samples.to_numpy(), 1e-3)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_a_matrix_of_any_scale_gives_back_its_plane(scale):
    points = scale * np.random.default_rng(0).normal(size=(40, 2)) * [3, 1]
    cohort = Cohort.of_matrix(squareform(pdist(points)), pd.Index([f"s{i:02}" for i in range(40)]))
    scores = score_grid(cohort, Grid(metrics=(SUPPLIED,), **QUICK), Workers())
    table = select(Rescorer(cohort, scores, Workers()), Rule())[0].table
    np.testing.assert_allclose(pdist(table[list(AXIS_COLUMNS)]), pdist(points), atol=1e-4 * scale)


def test_samples_outside_the_subsample_lie_where_gowers_formula_puts_them(monkeypatch):
    monkeypatch.setattr("q2_microstates._core.tables.profiles.BLOCK", 70)
    cohort = cohort_of(frame(families.three_way(np.random.default_rng(1), 600).counts)).at_most(400, None, 0)
    ours = sample_axes(cohort, "braycurtis", cohort.matrix("braycurtis", Workers()), Workers(2))

    fitted, rest = cohort.profiles.values.toarray(), cohort.rest.values.toarray()
    known = ours.loc[cohort.samples].to_numpy()
    excess = (cdist(fitted, fitted, "braycurtis") ** 2).mean(axis=0) - cdist(rest, fitted, "braycurtis") ** 2
    expected = excess @ known / (2 * (known**2).sum(axis=0))
    np.testing.assert_allclose(ours.loc[cohort.rest.samples], expected, atol=0.05 * np.abs(known).max())


@pytest.mark.parametrize("metric", METRICS)
def test_distances_between_rows_are_those_to_centres(metric):
    values = profiles_of(frame(families.gradient(np.random.default_rng(0), 30).counts), taxa="dominant").values
    expected = distances_to(values[5:], values[:5].toarray(), metric).T
    np.testing.assert_allclose(distances_between(values[:5], values[5:], metric), expected, atol=1e-8)
