"""What the laboratory made is not a community type: near-empty samples, read depth, batches and caveats."""

import numpy as np
import pandas as pd
import pytest
import qiime2
from sklearn.metrics import adjusted_rand_score

from q2_microstates import find_states
from q2_microstates._core.results.model import Model
from tests.helpers import column, frame, states_artifact, table_artifact

QUICK = {"resamples": 5, "max_k": 3, "metrics": ["jsd", "horn"], "algorithms": ["pam"]}
BLANKS = [f"blank{number}" for number in range(12)]
NOTE = "too few reads (under 500)"


def draw(centres, depths=5000, precision=100):
    """A sample around each row of `centres`."""
    rng = np.random.default_rng(0)
    shares = np.array([rng.dirichlet(precision * centre / centre.sum() + 1e-9) for centre in centres])
    return frame(rng.multinomial(depths, shares))


def communities(count, features=20):
    return np.random.default_rng(1).dirichlet(np.ones(features), count)


def table_of(result):
    return result[0].view(pd.DataFrame)


def caveats_of(table):
    return table.dropna(subset="state-caveat").groupby("state")["state-caveat"].first().to_dict()


@pytest.fixture(scope="module")
def clean():
    """Two communities, of 48 and 32 samples."""
    return draw(communities(2)[[0] * 48 + [1] * 32])


@pytest.fixture(scope="module")
def with_blanks(clean):
    blanks = pd.DataFrame({"Ralstonia": range(25, 37), "Bradyrhizobium": 10}, BLANKS)
    return pd.concat([clean, blanks]).fillna(0)


@pytest.mark.parametrize(
    "action", ["identify_states", "fit_mixtures", "find_signatures", "split_states", "classify_samples"]
)
def test_blanks_get_no_state_unless_min_reads_lets_them(run, clean, with_blanks, action):
    labels = pd.Series("all", with_blanks.index)
    given = {
        "identify_states": lambda: QUICK,
        "fit_mixtures": lambda: {"max_k": 3, "starts": 2},
        "find_signatures": lambda: {"k": 2, "max_k": 2},
        "split_states": lambda: {"states": states_artifact(labels), "resamples": 5, "max_k": 3},
        "classify_samples": lambda: {
            "model": run("build_model", table_artifact(with_blanks), states_artifact(labels), min_reads=0).model,
            "decline": False,
        },
    }[action]()
    states = table_of(run(action, table_artifact(with_blanks), **given))
    assert states.state[BLANKS].isna().all()
    assert set(states["state-note"][BLANKS]) == {NOTE}
    assert states.state[clean.index].notna().all()
    assert table_of(run(action, table_artifact(with_blanks), min_reads=0, **given)).state.notna().all()


def test_blanks_change_nothing_else_and_the_report_names_them(clean, with_blanks, tmp_path):
    found = find_states(with_blanks, **QUICK)
    pd.testing.assert_frame_equal(found.states.drop(BLANKS), find_states(clean, **QUICK).states)
    assert f"12 samples had {NOTE}" in found.write_report(tmp_path).read_text(encoding="utf-8")
    assert find_states(with_blanks, min_reads=40, **QUICK).states.state.isna().sum() == 5


def test_blanks_shape_no_model(run, with_blanks):
    model = run("build_model", table_artifact(with_blanks), states_artifact(pd.Series("all", with_blanks.index))).model
    assert model.view(Model).means.Ralstonia.item() == 0


def test_blanks_have_no_state_in_any_subset_of_the_taxa(run, with_blanks):
    found = run("compare_taxa_subsets", table_artifact(with_blanks), resamples=3, max_k=2, metrics=["jsd"])
    for states in found.states.values():
        assert set(states.view(pd.DataFrame)["state-note"][BLANKS]) == {NOTE}


def test_one_community_at_two_depths_is_not_discrete(run):
    counts = draw(communities(1, 2000)[[0] * 120], np.tile([500, 50_000], 60), precision=2000)
    assert find_states(counts + 1e-3, **QUICK).verdict == "discrete"  # these are no counts, so cannot be thinned
    assert find_states(counts, **QUICK).verdict != "discrete"
    assert "discrete" not in set(table_of(run("identify_states", table_artifact(counts), **QUICK))["state-verdict"])


def test_two_communities_that_follow_depth_stay_discrete():
    found = find_states(draw(communities(2)[[0, 1] * 40], np.tile([500, 50_000], 40)), **QUICK)
    assert found.verdict == "discrete"
    assert set(found.states["state-caveat"]) == {"follows read depth"}


@pytest.mark.parametrize(
    "action", ["find_states", "identify_states", "fit_mixtures", "find_signatures", "split_states"]
)
def test_a_valley_counts_only_within_batches(run, clean, action):
    def states_with(batches):
        if action == "find_states":
            return find_states(clean, batches=batches, **QUICK).states
        given = {
            "identify_states": QUICK,
            "fit_mixtures": {"max_k": 2, "starts": 2},
            "find_signatures": {"k": 2, "max_k": 2},
            "split_states": {"states": states_artifact(pd.Series("all", clean.index)), "resamples": 5, "max_k": 2},
        }[action]
        return table_of(run(action, table_artifact(clean), batches=column(batches), **given))

    confounded = states_with(pd.Series([1] * 48 + [2] * 32, clean.index, name="run"))
    assert set(confounded["state-verdict"]) == {"undetermined"}
    assert set(confounded["state-caveat"]) == {"follows a batch"}
    crossed = states_with(pd.Series([1, 2] * 40, clean.index, name="run"))
    assert set(crossed["state-verdict"]) == {"discrete"}
    assert crossed["state-caveat"].isna().all()
    assert adjusted_rand_score(crossed.state, [0] * 48 + [1] * 32) == 1


def test_the_manifold_framework_leaves_out_blanks_and_heeds_batches(run, read, with_blanks):
    counts = with_blanks.add_prefix("d__Bacteria;g__")
    batches = column(pd.Series([1] * 48 + [2] * 44, counts.index, name="run"))
    found = run("assess_structure", table_artifact(counts), batches=batches, level=6, check_dominance=False)
    states = table_of(found)
    assert set(states["state-note"][BLANKS]) == {NOTE}
    assert set(states["state-verdict"]) == {"undetermined"}
    assert set(caveats_of(states).values()) == {"follows a batch"}
    assert "genus level" in read(found.report).text


def test_samples_of_an_unknown_batch_are_not_one_batch(clean):
    batches = pd.Series(["a"] * 20 + ["not provided"] * 58 + ["b"] * 2, clean.index)
    assert find_states(clean, batches=batches, **QUICK).verdict == "undetermined"


def test_unfit_batches_are_refused(run, clean):
    with pytest.raises(ValueError, match="no two samples in the same batch"):
        find_states(clean, batches=clean.index.to_series(), **QUICK)
    with pytest.raises(ValueError, match="missing from the metadata: 's0000'"):
        run("identify_states", table_artifact(clean), batches=column(pd.Series("a", clean.index[1:], name="run")))


@pytest.fixture(scope="module")
def host_led(run, clean):
    """The smaller state is led by chloroplasts, and two subjects give it."""
    counts = clean.assign(ASV=[0] * 48 + [5000] * 32)
    lineages = pd.Series({"ASV": "d__Bacteria; p__Cyanobacteria; c__Cyanobacteriia; o__Chloroplast"}, name="Taxon")
    taxonomy = qiime2.Artifact.import_data("FeatureData[Taxonomy]", lineages.rename_axis("Feature ID"))
    subjects = pd.Series([f"p{row // 2}" for row in range(48)] + ["Ann", "Bob"] * 16, clean.index, name="who")
    found = run("identify_states", table_artifact(counts), taxonomy, subjects=column(subjects), **QUICK)
    in_notebook = find_states(counts, lineages, subjects=subjects, **QUICK)
    return table_artifact(counts), subjects, found, in_notebook


CAVEAT = "mostly one or two subjects; follows read depth; led by host reads"


def test_caveats_are_in_the_states(read, host_led):
    *_, found, in_notebook = host_led
    expected = {"state-1": "follows read depth", "state-2": CAVEAT}
    assert caveats_of(table_of(found)) == caveats_of(in_notebook.states) == expected
    assert "“Chloroplast-dominated” is led by host reads" in read(found.report).text


def test_caveats_reach_every_later_report(run, read, host_led):
    table, subjects, found, _ = host_led
    times = subjects.groupby(subjects).cumcount().rename("day")
    sheet = qiime2.Metadata(pd.DataFrame({"who": subjects, "day": times}).rename_axis("sample-id"))
    associations = run("associate_states", found.states, sheet, subject_column="who", permutations=99).associations
    models = (found.model, run("build_model", table, found.states).model)
    reports = [
        run("plot_associations", associations),
        run("plot_dynamics", found.states, subjects=column(subjects), times=column(times), resamples=100),
        run("compare_states", {"ours": found.states}, metadata=column(subjects)),
        *(run("report_classification", run("classify_samples", table, model).states) for model in models),
    ]
    for (report,) in reports:
        assert CAVEAT in read(report).text
    described = read(run("describe_states", found.states, table).visualization).text
    assert "mostly one or two subjects; led by host reads" in described  # it finds the depth itself
    finer = table_of(run("split_states", table, found.states, resamples=3, max_k=2, metrics=["jsd"]))
    assert finer["state-caveat"][finer["state-parent"] == "state-2"].str.startswith(CAVEAT).all()


def test_runs_that_share_no_feature_have_a_caveat(clean):
    merged = pd.concat([clean[::2], clean[1::2].add_suffix("-trimmed")]).fillna(0)
    assert set(find_states(merged, k=4, **QUICK).states["state-caveat"]) == {
        "shares almost no feature with another state"
    }
