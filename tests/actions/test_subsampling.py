import numpy as np
import pandas as pd
import pytest
import qiime2
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.simulation import simulate_cohort
from q2_microstates._core.tables.resampling import subsample
from tests.helpers import column, table_artifact


@pytest.fixture(scope="module")
def large():
    cohort = simulate_cohort(subjects=300, visits=2, shares=(0.34, 0.33, 0.33), seed=5)
    cohort.counts.iloc[7] = 0
    return cohort


def check_placed(states, cohort, fitted):
    assert list(states.index) == list(cohort.counts.index)
    assert states["state-note"].str.contains("outside the subsample").sum() == 599 - fitted
    assert states["state-note"].iloc[7] == "no reads"
    states = states.dropna(subset="state")
    assert len(states) > 570
    assert adjusted_rand_score(cohort.metadata.planted[states.index], states["state-group"]) > 0.95
    for name in ("state", "state-group"):
        assert states[name].value_counts().sort_index().is_monotonic_decreasing
    assert (states["state-verdict"] == "discrete").all()


@pytest.mark.parametrize("options", [{}, {"decide_by": "hclust"}, {"min_silhouette": 0.99}], ids=str)
def test_a_large_table_is_fitted_on_a_subsample_and_the_rest_are_placed(run, read, large, options):
    found = run("identify_states", table_artifact(large.counts), max_samples=150, resamples=10, **options)
    check_placed(found.states.view(pd.DataFrame), large, 150)
    report = read(found.report)
    assert "The 599 samples fall into 3 discrete states" in report.headline
    assert "left out 449 samples" in report.text
    assert "a random subsample of 150 samples" in report.text
    assert report.table("states").samples.astype(int).sum() == 599


def test_subjects_are_drawn_whole_and_any_order_gives_the_same_states(run, large):
    options = {"subjects": column(large.metadata.subject), "max_samples": 250, "resamples": 5}
    states, shuffled = (
        run("identify_states", table_artifact(counts), **options).states.view(pd.DataFrame)
        for counts in (large.counts, large.counts.sample(frac=1, random_state=0))
    )
    pd.testing.assert_frame_equal(states, shuffled)
    is_fitted = states.dropna(subset="state")["state-silhouette"].notna()
    assert 249 <= is_fitted.sum() <= 250
    assert set(is_fitted.groupby(large.metadata.subject).mean()) == {0, 1}


def test_without_states_every_sample_still_has_its_row(run, large):
    found = run(
        "identify_states", table_artifact(large.counts), max_samples=100, min_silhouette=1.0, accept_valleys=False
    )
    states = found.states.view(pd.DataFrame)
    assert len(states) == 600
    assert states.state.isna().all()


def test_scores_of_a_subsample_refuse_another_table(run, large):
    (scores,) = run("score_partitions", table_artifact(large.counts), max_samples=100, resamples=2)
    with pytest.raises(ValueError, match="a subsample of 599 other samples"):
        run("select_states", scores, table_artifact(large.counts.iloc[:-1]))


def test_assess_structure_places_the_rest_too(run, read, large):
    found = run("assess_structure", table_artifact(large.counts), max_samples=150, check_dominance=False)
    check_placed(found.states.view(pd.DataFrame), large, 150)
    report = read(found.report)
    labelled = found.states.view(pd.DataFrame).state.count()
    assert report.headline.startswith(f"{labelled} of the 599 samples fall into")
    assert f"{599 - labelled} of the 599 samples have no state" in report.text
    assert "No state: no reads 1 " in report.text
    assert "blank 449" not in report.text


@pytest.mark.parametrize("seed", range(5))
def test_a_few_long_series_are_thinned_and_no_subject_is_lost(seed):
    subjects = pd.Series(np.repeat(np.arange(30), np.random.default_rng(seed).integers(1, 400, 30)))
    drawn = subsample(subjects.index, subjects, 500, seed)
    assert len(np.unique(drawn)) == 500
    shares = subjects[drawn].value_counts() - subjects.value_counts() * 500 / len(subjects)
    assert (shares.abs() < 2).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_subject_too_large_to_fit_does_not_end_the_draw(seed):
    subjects = pd.Series(np.r_[np.repeat(np.arange(400), 2), np.full(1000, 400)])
    drawn = subsample(subjects.index, subjects, 600, seed)
    assert list(subjects[drawn].value_counts()) == [2] * 300


@pytest.mark.parametrize("seed", range(5))
def test_blank_subjects_keep_their_share_and_crowd_out_no_subject(seed):
    subjects = pd.Series(np.r_[np.repeat(np.arange(30), 50), np.full(500, np.nan)])
    drawn = subjects[subsample(subjects.index, subjects, 400, seed)]
    assert drawn.index.is_unique
    assert drawn.isna().sum() == 100
    assert list(drawn.value_counts()) == [10] * 30


def test_the_steps_agree_with_the_pipeline_on_a_collapsed_subset_with_blank_subjects(run, read, large):
    table, taxonomy = table_artifact(large.counts), qiime2.Artifact.import_data("FeatureData[Taxonomy]", large.lineages)
    subjects = column(large.metadata.subject.mask(np.arange(600) % 7 == 0))
    options = {"level": 6, "taxa": "dominant", "max_samples": 240, "resamples": 5, "max_k": 4, "subjects": subjects}
    found = run("identify_states", table, taxonomy, k=2, num_partitions=2, **options)
    (scores,) = run("score_partitions", table, taxonomy, **options)
    states, _ = run("select_states", scores, table, k=2)
    assert read(run("report_states", states, scores, table).visualization).headline == read(found.report).headline
    states = states.view(pd.DataFrame)
    pd.testing.assert_frame_equal(states, found.states.view(pd.DataFrame))
    states = states.dropna(subset="state")
    assert len(states) == 599
    assert states["state-note"].str.startswith("k = 2 was imposed").all()
    # One state lumps two groups, and the placed samples find theirs about as well as the fitted ones.
    placed, fitted = (own["state-group"] for _, own in states.groupby(states["state-silhouette"].notna()))
    assert placed.nunique() == 3
    scores = [adjusted_rand_score(large.metadata.planted[groups.index], groups) for groups in (placed, fitted)]
    assert scores[0] > scores[1] - 0.05
