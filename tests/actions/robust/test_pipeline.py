import json

import biom
import numpy as np
import pandas as pd
import pytest
import qiime2
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.results.model import Model
from tests.helpers import frame, table_artifact

QUICK = {"resamples": 10, "max_k": 4}


def one_cloud(size=60):
    rng = np.random.default_rng(0)
    return frame([rng.multinomial(5000, shares) for shares in rng.dirichlet(np.full(40, 2.0), size)])


def test_finds_the_planted_communities_and_names_the_largest_first(found, cohort):
    states = found.states.view(pd.DataFrame).state
    assert adjusted_rand_score(cohort.metadata.planted[states.index], states) == 1
    assert list(states.value_counts().index) == ["state-1", "state-2", "state-3"]


def test_scores_the_whole_grid(found):
    scores = found.scores.view(pd.DataFrame)
    assert len(scores.groupby(["algorithm", "metric", "k"])) == len(scores) == 2 * 5 * 9
    assert scores[["silhouette", "prediction_strength", "jaccard"]].notna().all(axis=None)


def test_the_model_holds_each_states_profiles(found, cohort):
    model, states = found.model.view(Model), found.states.view(pd.DataFrame).state
    shares = cohort.counts.div(cohort.counts.sum(axis=1), axis=0)
    np.testing.assert_allclose(model.means, shares.groupby(states).mean())
    for state, medoid in model.medoids.iterrows():
        assert np.isclose(shares[states == state], medoid).all(axis=1).any()


def test_no_robust_states_is_a_successful_run(run, read):
    result = run("identify_states", table_artifact(one_cloud()), **QUICK)
    states = result.states.view(pd.DataFrame)
    assert len(states) == 60
    assert states.state.isna().all()
    assert (states["state-verdict"] == "none").all()
    assert result.model.view(Model).unusable_because == "no robust states were found"
    assert read(result.report).headline.startswith("No robust states")


def test_a_blank_control_is_no_state(run):
    counts = one_cloud().assign(contaminant=0.0)
    counts.loc["blank"] = [0] * 40 + [12]
    assert run("identify_states", table_artifact(counts), **QUICK).states.view(pd.DataFrame).state.isna().all()


def test_a_sample_without_reads_keeps_its_row_and_is_named(run, read, cohort):
    counts = cohort.counts.reindex([*cohort.counts.index, "empty"], fill_value=0)
    result = run("identify_states", table_artifact(counts), **QUICK)
    states = result.states.view(pd.DataFrame)
    assert list(states.index[states.state.isna()]) == ["empty"]
    assert states.loc["empty", "state-note"] == "no reads"
    assert "had no reads, and so no state: 'empty'" in read(result.report).text


def test_relative_frequencies_in_another_order_give_the_same_states(run, found, cohort):
    shares = cohort.counts.div(cohort.counts.sum(axis=1), axis=0).iloc[::-1, ::-1]
    other = run("identify_states", table_artifact(shares, "RelativeFrequency"), n_jobs=2)
    pd.testing.assert_frame_equal(other.states.view(pd.DataFrame), found.states.view(pd.DataFrame))


def test_ids_stay_as_typed(run, read, cohort, tmp_path):
    odd = ["001", "01", "1.10", "1.1", "1e3", "NA", "a b", 'say "a"']  # biom cannot read back an id such as échantillon
    counts = cohort.counts.rename(index=dict(zip(cohort.counts.index, odd, strict=False)))
    counts = counts.rename(columns=dict(zip(counts.columns, odd, strict=False)))
    result = run("identify_states", table_artifact(counts), **QUICK)
    reloaded = qiime2.Artifact.load(result.states.save(str(tmp_path / "states")))
    assert set(reloaded.view(pd.DataFrame).index) == set(reloaded.view(qiime2.Metadata).ids) == set(counts.index)
    assert set(result.model.view(pd.DataFrame).columns) == set(counts.columns)
    assert set(read(result.report).table("samples")["sample-id"]) == set(counts.index)


def test_an_id_that_metadata_cannot_hold_is_refused_before_the_work(run, cohort):
    with pytest.raises(ValueError, match=r"cannot hold the sample ids '#1'.*rename-ids"):
        run("identify_states", table_artifact(cohort.counts.rename(index={cohort.counts.index[0]: "#1"})))


def test_too_few_samples_are_an_error_and_not_a_finding(run):
    with pytest.raises(ValueError, match=r"Too few samples.*8 usable.*at least 10"):
        run("identify_states", table_artifact(one_cloud(8)))


def test_identical_samples_have_no_states(run, read):
    assert (
        "too few distinct profiles" in read(run("identify_states", table_artifact(frame(np.ones((20, 3))))).report).text
    )


def test_an_imposed_k_outside_the_range_is_scored_and_marked(run, read, table):
    result = run("identify_states", table, k=5, **QUICK)
    states = result.states.view(pd.DataFrame)
    assert states.state.nunique() == 5
    assert states["state-note"].str.contains("k = 5 was imposed").all()
    assert "imposed" in read(result.report).headline


def test_a_very_wide_table_stays_sparse(run, monkeypatch):
    rng = np.random.default_rng(0)
    features = rng.integers(100_000, size=(300, 40))
    features[:, :20] = np.arange(20) + 20 * (np.arange(300) % 2)[:, None]
    counts = rng.integers(20, 60, features.shape) * np.repeat([10, 1], 20)
    values = sparse.csr_matrix((counts.ravel(), (features.ravel(), np.repeat(range(300), 40))), (100_000, 300))
    table = biom.Table(values, [f"f{i}" for i in range(100_000)], [f"s{i}" for i in range(300)])
    artifact, toarray = qiime2.Artifact.import_data("FeatureTable[Frequency]", table), sparse.csr_array.toarray

    def small_toarray(matrix, *arguments, **options):
        assert matrix.shape[0] * matrix.shape[1] < 10**6
        return toarray(matrix, *arguments, **options)

    for kind in (sparse.csr_array, sparse.csr_matrix):
        monkeypatch.setattr(kind, "toarray", small_toarray)
    assert run("identify_states", artifact, **QUICK).states.view(pd.DataFrame).state.nunique() == 2


def test_artifacts_hold_versioned_plain_text(found, tmp_path):
    for name in ("states", "scores", "model"):
        artifact = getattr(found, name)
        artifact.validate("max")
        artifact.export_data(str(tmp_path / name))
        assert {file.suffix for file in (tmp_path / name).iterdir()} == {".tsv", ".json"}
    assert {json.loads(file.read_text())["format_version"] for file in tmp_path.glob("*/*.json")} == {1}
