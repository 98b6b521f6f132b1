import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.plugin import ValidationError
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.mixtures import counts as limits
from q2_microstates._core.mixtures.judging import judge_states
from q2_microstates._core.mixtures.likelihood import posteriors
from q2_microstates._core.mixtures.results import Fits, Options
from q2_microstates._core.results.model import Model
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.simulation import simulate_cohort
from q2_microstates._core.tables.resampling import subsample
from tests.helpers import column, frame, profiles_of, table_artifact


@pytest.fixture(scope="module")
def fit(run):
    def fit(counts, **options):
        return run("fit_mixtures", table_artifact(counts), **{"max_k": 4, "starts": 4} | options)

    return fit


@pytest.fixture(scope="module")
def mixed(fit, cohort):
    return fit(cohort.counts)


@pytest.fixture
def plot(run, read):
    return lambda results: read(run("plot_mixtures", results.fits).visualization)


def states_of(results):
    return results.states.view(pd.DataFrame)


def cloud():
    return simulate_cohort(30, 2, shares=[1], features=30).counts


def test_planted_states_are_found(mixed, cohort):
    states, fits = states_of(mixed), mixed.fits.view(pd.DataFrame)
    assert adjusted_rand_score(states.state, cohort.metadata.planted) == 1
    assert list(states.state.value_counts().index) == ["state-1", "state-2", "state-3"]
    assert set(states["state-verdict"]) == {"discrete"}
    assert list(fits.k) == [1, 2, 3, 4]
    assert fits.set_index("k")[["laplace", "aic", "bic"]].idxmin().tolist() == [3, 3, 3]
    for artifact in mixed:
        artifact.validate("max")


@pytest.mark.parametrize(("second_best", "is_close"), [(109.9, True), (110, False)])
def test_a_k_that_cannot_be_chosen_is_neither_best_nor_runner_up(mixed, second_best, is_close):
    table = pd.DataFrame({"k": [1, 2, 3, 4], "laplace": [second_best, 100, 50, np.nan], "note": ["", "", "a", "b"]})
    fits = replace(mixed.fits.view(Fits), table=table)
    assert fits.best_by("laplace") == 2
    assert fits.runner_up == (1, pytest.approx(second_best - 100))
    assert fits.runner_up.is_close == is_close
    assert fits.barred == (3, "a")


def test_the_model_gives_the_posteriors_again(mixed, cohort):
    model, stored = mixed.model.view(Model), mixed.fits.view(qiime2.Metadata).to_dataframe()
    about = pd.DataFrame(model.states).T
    counts = sparse.csr_array(cohort.counts[model.means.columns])
    assert list(stored) == [f"probability-{state}" for state in about.index]
    assert about.precision.tolist() == pytest.approx([60] * 3, rel=0.15)
    assert posteriors(counts, model.means.mul(about.precision, axis=0), about.weight) == pytest.approx(stored.values)


def test_classifying_gives_the_fitted_samples_their_own_states(run, mixed, table):
    classified = states_of(run("classify_samples", table=table, model=mixed.model)).state
    assert classified.notna().mean() >= 0.95
    assert (classified == states_of(mixed).state)[classified.notna()].all()


def test_a_gradient_is_cut_up_but_called_a_continuum(fit, plot):
    rng = np.random.default_rng(1)
    ends = rng.dirichlet(np.ones(15), 2)
    results = fit(frame([rng.multinomial(2000, rng.dirichlet(200 * ([t, 1 - t] @ ends))) for t in rng.random(300)]))
    assert set(states_of(results)["state-verdict"]) == {"continuum"}
    assert "Raise max_k" in plot(results).text


def test_one_cloud_and_controls_give_no_states(fit, plot):
    counts = cloud()
    counts.loc["empty"], counts.loc["control"] = 0, 5000 * (counts.sum() == counts.sum().min())
    results = fit(counts)
    states, report = states_of(results), plot(results)
    assert states.state.isna().all()
    assert set(states["state-verdict"]) == {"none"}
    assert states["state-note"]["empty"] == "no reads"
    assert "no states" in results.model.view(Model).unusable_because
    assert re.search(r"No states.* 61 ", report.headline)
    assert re.search(r"no reads[^.]*'empty'", report.text)
    results.fits.validate("max")


def test_an_imposed_k_is_marked(fit, plot, cohort):
    results = fit(cohort.counts, k=5, max_k=2)
    assert states_of(results).state.nunique() == 5
    assert set(states_of(results)["state-note"]) == {"k = 5 was imposed"}
    assert re.search(r"120 .* 5 imposed .* 3 discrete", plot(results).headline)


def test_order_threads_and_unseen_features_change_nothing(fit, mixed, cohort):
    other = fit(cohort.counts.assign(unseen=0).iloc[::-1, ::-1], n_jobs=2)
    assert other.fits.view(pd.DataFrame).equals(mixed.fits.view(pd.DataFrame))
    assert states_of(other).equals(states_of(mixed))


def test_level_equals_a_collapsed_table(fit, cohort):
    taxonomy = qiime2.Artifact.import_data("FeatureData[Taxonomy]", cohort.lineages)
    families = cohort.counts.T.groupby(cohort.lineages.str.split("; ").str[:5].str.join(";")).sum().T
    collapsed = fit(cohort.counts, taxonomy=taxonomy, level=5)
    assert collapsed.fits.view(pd.DataFrame).equals(fit(families).fits.view(pd.DataFrame))
    assert collapsed.model.view(Model).preparation.level == 5


def test_a_subsample_gives_the_verdict_and_all_get_groups(fit, plot):
    cohort = simulate_cohort(75, 2, features=30)
    results = fit(cohort.counts, k=2, max_k=2, max_samples=100, subjects=column(cohort.metadata.subject))
    states = states_of(results)
    assert states["state-silhouette"].count() == 100
    assert adjusted_rand_score(states["state-group"], cohort.metadata.planted) == 1
    methods = plot(results).text.partition("Methods, for your paper")[2]
    assert re.search(r"subsample of 100.*3 discrete groups", methods)


def test_a_state_outside_the_subsample_is_untested():
    profiles = profiles_of(simulate_cohort(75, 2, shares=[1], features=30).counts)
    labels = np.ones(150, int)
    labels[subsample(profiles.samples, None, 100, 0)] = 0
    evidence = judge_states(profiles, labels, None, Options(max_samples=100), Workers())
    assert evidence.states.verdict == "undetermined"
    assert evidence.states.table["state-group"][profiles.samples].isna().tolist() == (labels == 1).tolist()


def test_k_is_capped_at_the_distinct_profiles(fit, plot):
    counts = frame((5 + 90 * np.eye(3)).repeat(4, axis=1)[np.arange(10) % 3] * np.arange(1, 11)[:, None])
    results = fit(counts, min_state_size=2)
    assert results.fits.view(pd.DataFrame).note.tolist() == ["", "", "", "skipped: too few distinct profiles"]
    assert states_of(results).state.value_counts().tolist() == [4, 3, 3]
    assert "too few distinct profiles" in plot(results).text
    identical = fit(frame([[3, 4]] * 10))
    assert identical.fits.view(Fits).runner_up is None
    assert "log units" not in plot(identical).text
    with pytest.raises(ValueError, match="`k` is 4, but the table has 3 distinct profiles"):
        fit(counts, k=4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda counts: counts.div(counts.sum(axis=1), axis=0),
            "'simulated-001-01' has the value 0.* needs read counts",
        ),
        (lambda counts: counts - 1, "has the value -1 for feature"),
        (lambda counts: counts[:9], "found 9 usable samples.* at least 10"),
        (lambda counts: counts * 0, "found 0 usable samples"),
        (lambda counts: counts.iloc[:, :1] + 1, "All reads belong to 'feature-001'"),
    ],
)
def test_unfit_tables_are_refused(fit, change, message):
    with pytest.raises(ValueError, match=message):
        fit(change(cloud()))


def test_too_wide_a_table_is_refused_with_the_remedy(fit, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARAMETERS", 100)
    with pytest.raises(ValueError, match=r"the limit is 100\. Collapse the table"):
        fit(cloud())


def test_users_text_stays_text(fit, plot):
    counts = simulate_cohort(20, 2, shares=[0.5, 0.5], features=12).counts
    ids, taxa = ["001", "01", "1.10", "1.1", "1e3", "NA", "a b", "=1+1"], ["<script>x", "$x_1$", "=2+2", "NA", "007"]
    counts.index, counts.columns = [*ids, *counts.index[8:]], [*taxa, *counts.columns[5:]]
    results = fit(counts, k=2, subjects=column(pd.Series(np.arange(40) % 4, counts.index, name="subject")))
    fits, report = results.fits.view(Fits), plot(results)
    assert list(fits.posteriors.index) == list(states_of(results).index) == sorted(counts.index)
    assert list(fits.profiles.taxon) == sorted(counts.columns)
    assert "<script>" not in report.html
    assert "only 4 subjects" in report.text
    assert {"<script>x", "$x_1$"} <= set(ElementTree.parse(report.folder / "profiles.svg").getroot().itertext())
    assert "'=1+1" in set(report.table("posteriors")["sample-id"])


def test_the_report_gives_the_answer_and_every_download(mixed, plot):
    report = plot(mixed)
    assert re.search(r"120 .* 3 discrete", report.headline)
    assert "best for k = 3" in report.text
    linked = set(re.findall(r'(?:href|src)="([^":]+)"', report.html))
    assert linked == {file.name for file in report.folder.iterdir()} - {"index.html"}


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("findings.json", '"k": 3', '"k": 9', "a k that fits.tsv"),
        ("findings.json", '"verdict"', '"answer"', "lacks a field"),
        ("fits.tsv", r"\n2\t[^\t]*", r"\n2\t", "Line 3 of fits.tsv"),
        ("components.tsv", r"\t1\.0\t", r"\t2.0\t", "Line 2 of components.tsv"),
        ("posteriors.tsv", r"001-02\t", r"001-02\t7", "Line 3 of posteriors.tsv"),
        ("profiles.tsv", "state-3", "state-9", "a column for each of 3"),
        ("samples.tsv", r"\tstate-\d", r"\tstate-7", "Line 2 of samples.tsv"),
    ],
)
def test_damaged_fits_are_refused(mixed, tmp_path, file, old, new, message):
    mixed.fits.export_data(str(tmp_path))
    (tmp_path / file).write_text(re.sub(old, new, (tmp_path / file).read_text(), count=1))
    with pytest.raises(ValidationError, match=message):
        qiime2.Artifact.import_data(mixed.fits.type, str(tmp_path), mixed.fits.format).validate("max")


def test_a_table_typed_as_proportions_is_refused_with_the_reason(run, cohort):
    shares = cohort.counts.div(cohort.counts.sum(axis=1), axis=0)
    with pytest.raises(ValueError, match="weighs each sample by its depth"):
        run("fit_mixtures", table_artifact(shares, "RelativeFrequency"))
