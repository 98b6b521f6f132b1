"""A model declines communities that it does not know, and its own far samples are marked."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import qiime2
from scipy import sparse

from q2_microstates import find_states
from q2_microstates._core.models.outliers import FAR
from q2_microstates._core.models.typicality import find_bounds
from q2_microstates._core.results.model import Model
from tests.helpers import column, frame, states_artifact, table_artifact

# Both sites have all 60 taxa. The first is diffuse, and the second is rich in five that the first holds in traces.
DIFFUSE = np.r_[np.full(20, 0.15), np.full(40, 0.004)]
OTHER_SITE = np.r_[np.full(10, 0.8), np.full(10, 0.01), np.full(5, 10.0), np.full(35, 0.01)]
RARE_STATE = np.r_[np.full(57, 0.01), np.full(3, 30.0)]
STRAY = "s0000"


def draw(alphas, size, seed, reads=5000):
    rng = np.random.default_rng(seed)
    return np.array([rng.multinomial(reads, rng.dirichlet(alphas)) for _ in range(size)])


def classified(run, counts, model, **options):
    return run("classify_samples", table_artifact(frame(counts)), model, **options).states.view(pd.DataFrame)


def built(run, counts, labels="site", metric="jsd"):
    counts = frame(counts)
    states = states_artifact(pd.Series(labels, counts.index))
    return run("build_model", table_artifact(counts), states, metric=metric, min_reads=0).model


def test_a_diffuse_model_declines_another_site_that_lies_within_its_limit(run, read):
    model = built(run, draw(DIFFUSE, 200, seed=0))
    assert classified(run, draw(DIFFUSE, 200, seed=1), model).state.notna().mean() >= 0.93

    others = draw(OTHER_SITE, 50, seed=2)
    (states,) = run("classify_samples", table_artifact(frame(others)), model)
    assert states.view(pd.DataFrame).state.isna().all()
    atypical = (states.view(pd.DataFrame)["state-reason"] == "atypical").sum()
    assert atypical > 10
    assert f"Atypical: {atypical} declined" in read(run("report_classification", states).visualization).text
    assert classified(run, others, model, decline=False).state.notna().all()
    assert classified(run, others, model, max_distance=1.0).state.notna().all()


def test_near_empty_samples_do_not_open_a_model_to_another_site(run):
    blanks = draw(np.ones(60), 40, seed=3, reads=1)
    model = built(run, np.vstack([draw(DIFFUSE, 160, seed=0), blanks]))
    assert classified(run, draw(OTHER_SITE, 50, seed=2), model).state.notna().mean() <= 0.05


def test_a_state_of_near_empty_samples_does_not_vouch_for_another_site(run):
    counts = np.vstack([draw(DIFFUSE, 200, seed=0), draw(OTHER_SITE, 12, seed=3, reads=20)])
    model = built(run, counts, ["site"] * 200 + ["stray reads"] * 12)
    assert classified(run, draw(OTHER_SITE, 50, seed=2), model).state.notna().mean() <= 0.25


def test_a_rare_state_keeps_its_samples(run):
    counts = np.vstack([draw(DIFFUSE, 200, seed=0), draw(RARE_STATE, 6, seed=1)])
    model = built(run, counts, ["common"] * 200 + ["rare"] * 6)
    assert (classified(run, draw(RARE_STATE, 30, seed=2), model).state == "rare").all()


def test_centroids_decline_a_sample_that_shares_only_their_leading_taxon(run):
    centroids = frame([[0.9, 0.1, 0, 0], [0, 0, 0.5, 0.5]], ["A", "B"], list("wxyz")).reindex(columns=list("tuvwxyz"))
    model = run("build_model", table_artifact(centroids.fillna(0.001), "RelativeFrequency")).model
    counts = frame([[200, 200, 200, 400, 1, 1, 1], [50, 50, 50, 750, 100, 1, 1]], features=list("tuvwxyz"))
    found = run("classify_samples", table_artifact(counts), model).states.view(pd.DataFrame)
    assert found["state-reason"].fillna(found.state).tolist() == ["atypical", "A"]


def test_a_model_without_bounds_declines_what_is_both_foreign_and_far(run, tmp_path):
    built(run, draw(DIFFUSE, 200, seed=0)).export_data(str(tmp_path))
    record = json.loads((tmp_path / "model.json").read_text())
    for key in ("foreign_share", "max_foreign_share", "min_typicality"):
        del record["states"]["site"][key]
    record["states"]["site"]["limit"] = 0.69
    (tmp_path / "model.json").write_text(json.dumps(record))
    model = qiime2.Artifact.import_data("MicrostateModel", str(tmp_path))
    assert classified(run, draw(DIFFUSE, 50, seed=1), model).state.notna().mean() >= 0.93
    assert set(classified(run, draw(OTHER_SITE, 50, seed=2), model)["state-reason"]) == {"atypical"}


def test_the_bounds_are_those_of_leaving_each_sample_out():
    shares = draw(DIFFUSE, 41, seed=0) / 5000
    rests = [np.delete(shares, row, axis=0).mean(axis=0) for row in range(41)]
    foreign = np.maximum(shares - 3 * np.array(rests), 0).sum(axis=1)
    typicality = (np.sqrt(shares) * rests).sum(axis=1)
    model = Model("jsd", "centroids", means=frame([shares.mean(axis=0)]))
    (bounds,) = find_bounds(model, sparse.csr_array(shares), np.zeros(41, int), np.full(41, 5000))
    assert bounds["max_foreign_share"] == pytest.approx(0.5 - np.median(foreign))
    assert bounds["min_typicality"] == pytest.approx(np.sort(typicality)[2])


@pytest.fixture(scope="module")
def with_a_stray():
    """Two tight communities, and one sample that has 1% of the first."""
    counts = np.vstack([draw([90, 8, 2, 1, 0.01], 100, seed=0), draw([2, 8, 90, 1, 0.01], 100, seed=1)])
    counts[0] = [50, 0, 0, 0, 4950]
    return frame(counts)


def far_samples(states):
    far = states[states["state-reason"] == FAR]
    assert far["state-note"].str.contains(FAR).all()
    return list(far.index)


def test_a_far_sample_keeps_its_state_and_is_marked(run, read, with_a_stray):
    results = run("identify_states", table_artifact(with_a_stray), max_k=3, k=2, resamples=10)
    states = results.states.view(pd.DataFrame)
    assert far_samples(states) == [STRAY]
    assert states.state.notna().all()
    assert "imposed" in states["state-note"][STRAY]
    assert "1 sample is unlike the rest of its state" in read(results.report).text


def test_a_far_sample_is_marked_within_a_subsample_and_outside_it(with_a_stray):
    is_outside = set()
    for seed in range(5):
        states = find_states(with_a_stray, max_k=2, k=2, resamples=5, max_samples=100, random_seed=seed).states
        assert STRAY in far_samples(states)
        is_outside.add("outside" in states["state-note"][STRAY])
    assert is_outside == {True, False}


def test_a_mixture_marks_a_far_sample(run, read, with_a_stray):
    results = run("fit_mixtures", table_artifact(with_a_stray), max_k=2, k=2)
    assert far_samples(results.states.view(pd.DataFrame)) == [STRAY]
    assert "1 sample is unlike the rest of its state" in read(run("plot_mixtures", results.fits).visualization).text


def test_the_size_of_blocks_changes_no_state_or_mark(with_a_stray, monkeypatch):
    options = {"max_k": 2, "k": 2, "resamples": 5, "max_samples": 100}
    at_once = find_states(with_a_stray, **options).states
    monkeypatch.setattr("q2_microstates._core.tables.profiles.BLOCK", 7)
    pd.testing.assert_frame_equal(find_states(with_a_stray, **options).states, at_once)


def holds(artifact, text, folder):
    with zipfile.ZipFile(artifact.save(str(folder / "saved"))) as archive:
        return any(text.encode() in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("action", ["identify_states", "fit_mixtures", "build_model"])
def test_a_model_that_is_exported_and_imported_holds_no_id(run, with_a_stray, tmp_path, action):
    counts = with_a_stray.rename(index=lambda sample: f"PRIVATE-{sample}")
    subjects = column(pd.Series([f"PRIVATE-{row // 2}" for row in range(len(counts))], counts.index, name="subject"))
    table = table_artifact(counts)
    if action == "build_model":
        states = run("identify_states", table, subjects=subjects, max_k=2, resamples=5).states
        model = run(action, table, states).model
    else:
        model = run(action, table, subjects=subjects, max_k=2).model
    assert holds(model, "PRIVATE", tmp_path), "in its provenance"

    model.export_data(str(tmp_path / "files"))
    shared = qiime2.Artifact.import_data("MicrostateModel", str(tmp_path / "files"))
    assert not holds(shared, "PRIVATE", tmp_path)
    assert classified(run, counts.to_numpy(), shared).equals(classified(run, counts.to_numpy(), model))


def numbered_by_abundance(seed):
    """A study of two states in 300 features, and its labels."""
    rng = np.random.default_rng(seed)
    common = rng.lognormal(0, 1.5, 300)
    centres = common * rng.lognormal(0, 0.7, (2, 300))
    counts = np.vstack([draw(100 * centre / centre.sum(), 40, seed) for centre in centres])
    ids = [f"ASV{number}" for number in range(1, 301)]
    table = frame(counts[:, np.argsort(-counts.sum(axis=0))], features=ids)
    return table, pd.Series(np.repeat(["a", "b"], 40), table.index)


def test_serial_ids_of_another_study_are_declined_without_any_taxonomy(run):
    counts, labels = numbered_by_abundance(0)
    model = run("build_model", table_artifact(counts[::2]), states_artifact(labels[::2])).model

    def states_of(table, **options):
        return run("classify_samples", table_artifact(table), model, **options).states.view(pd.DataFrame)

    assert (states_of(counts[1::2]).state == labels[1::2]).mean() > 0.9
    other, _ = numbered_by_abundance(1)
    assert states_of(other, exact_names=True).state.notna().mean() > 0.5
    declined = states_of(other)
    assert declined.state.isna().all()
    assert declined["state-note"].str.contains("ids such as ASV1 seem to be another study's").mean() > 0.5
