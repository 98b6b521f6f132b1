import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import qiime2
from scipy.spatial.distance import jensenshannon
from scipy.stats import dirichlet_multinomial

from q2_microstates._core.models.building import model_of_labels
from q2_microstates._core.results.model import Model
from q2_microstates._core.results.states import States
from q2_microstates._core.settings import Preparation
from q2_microstates._core.simulation import simulate_cohort
from tests.helpers import frame, profiles_of, states_artifact, table_artifact

TAXA = ["Lactobacillus_iners", "Lactobacillus_crispatus", "Gardnerella_vaginalis", "g_Bifidobacterium", "g_Prevotella"]
CENTROIDS = frame(
    [[0.02, 0.97, 0.01, 0, 0], [0.95, 0.02, 0.03, 0, 0], [0.15, 0, 0.6, 0, 0.25], [0.05, 0, 0, 0.95, 0]],
    ["I", "III", "IV-B", "IV-C3"],
    TAXA,
)
VAGINAL = frame(
    [[5, 990, 5, 0, 0], [900, 95, 5, 0, 0], [50, 0, 850, 0, 100], [380, 0, 450, 0, 170], [20, 0, 0, 980, 0]],
    ["crispatus", "iners", "gardnerella", "mixed", "bifidobacterium"],
    TAXA,
)
TYPES = {"crispatus": "I", "iners": "III", "gardnerella": "IV-B", "mixed": "IV-B", "bifidobacterium": "IV-C3"}


def taxonomy_artifact(lineages):
    return qiime2.Artifact.import_data("FeatureData[Taxonomy]", lineages.rename_axis("Feature ID").rename("Taxon"))


@pytest.fixture(scope="module")
def classify(run):
    def states(counts, model, **options):
        return run("classify_samples", table_artifact(counts), model, **options).states.view(pd.DataFrame)

    return states


@pytest.fixture(scope="module")
def reference(run):
    return run("build_model", table_artifact(CENTROIDS, "RelativeFrequency")).model


def test_centroids_classify_by_yue_clayton_with_unmatched_features_counted(classify, reference):
    rng = np.random.default_rng(0)
    shares = frame(rng.dirichlet(np.full(7, 0.5), 200), features=[*TAXA, "other-1", "other-2"])
    p, q = shares.to_numpy()[:, None], CENTROIDS.reindex(columns=shares.columns, fill_value=0).to_numpy()
    similarity = (p * q).sum(axis=2) / (((p - q) ** 2).sum(axis=2) + (p * q).sum(axis=2))
    found, ranked = classify(shares, reference, decline=False), np.sort(similarity)
    assert list(found.state) == list(CENTROIDS.index[similarity.argmax(axis=1)])
    np.testing.assert_allclose(found["state-distance"], 1 - ranked[:, -1], atol=1e-8)
    np.testing.assert_allclose(found["state-margin"], ranked[:, -1] - ranked[:, -2], atol=1e-8)
    np.testing.assert_allclose(found["state-matched-share"], shares[TAXA].sum(axis=1), atol=1e-8)
    assert found["state-largest-unmatched"].to_dict() == shares.drop(columns=TAXA).idxmax(axis=1).to_dict()


def test_order_and_scale_change_nothing(classify, found, cohort):
    percentages = 100 * cohort.counts.div(cohort.counts.sum(axis=1), axis=0)
    pd.testing.assert_frame_equal(
        classify(percentages.iloc[::-1, ::-1], found.model), classify(cohort.counts, found.model)
    )


def test_the_distance_is_that_to_the_medoid(run, classify, found, table, cohort):
    scores = run("score_partitions", table, metrics=["jsd"], max_k=3, resamples=5).scores
    model = run("select_states", scores, table, k=3).model
    medoids = model.view(pd.DataFrame)
    expected = [
        min(jensenshannon(row, medoid) ** 2 for medoid in medoids.to_numpy()) for row in cohort.counts.to_numpy()
    ]
    np.testing.assert_allclose(classify(cohort.counts, model)["state-distance"], expected, atol=1e-8)


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [("pam", {"level": 6, "taxa": "dominant"}), ("hclust", {"taxa": "non-dominant"}), ("hclust", {"level": 5})],
)
def test_a_model_gives_its_own_samples_their_states(run, classify, table, cohort, algorithm, options):
    taxonomy = taxonomy_artifact(cohort.lineages)
    grid = {"metrics": ["braycurtis"], "algorithms": [algorithm], "max_k": 8, "resamples": 2}
    scores = run("score_partitions", table, taxonomy, **grid, **options).scores
    states, model = run("select_states", scores, table, k=8)
    again = classify(cohort.counts, model, taxonomy=taxonomy)
    assert (again.state == states.view(pd.DataFrame).state).mean() >= 0.95
    assert (again["state-matched-share"] == 1).all()


def test_a_model_of_valleys_gives_its_own_samples_their_states(run, classify, found, table, cohort):
    states, model = run("select_states", found.scores, table, min_silhouette=1.0)
    assert model.view(Model).algorithm == "valleys"
    assert (classify(cohort.counts, model).state == states.view(pd.DataFrame).state).mean() >= 0.95


def test_exemplars_let_a_state_have_two_parts(run, classify):
    rng = np.random.default_rng(0)
    shares = frame(np.vstack([rng.dirichlet(alpha, 60) for alpha in ([90, 5, 5], [5, 90, 5], [45, 45, 10])]))
    labels = pd.Series(["a:1"] * 120 + ["b"] * 60, shares.index)
    model = run("build_model", table_artifact(shares.iloc[::2]), states_artifact(labels)).model
    model.validate("max")
    assert len(model.view(Model).exemplars)
    assert (classify(shares.iloc[1::2], model).state == labels.iloc[1::2]).mean() >= 0.9


def test_another_community_is_declined_unless_the_user_insists(classify, cohort, found):
    others = simulate_cohort(subjects=10, visits=2, seed=7).counts
    others[cohort.counts.mean().nlargest(10).index] = 1  # or else the two may share a leading taxon by chance
    declined = classify(others, found.model)
    assert declined.state.isna().all()
    assert declined["state-note"].str.startswith("too far").all()
    forced = classify(others, found.model, decline=False)
    assert forced.state.equals(declined["state-nearest"])
    assert forced["state-note"].equals(declined["state-note"])
    assert classify(others, found.model, max_distance=1.0).state.notna().all()


def test_every_declined_sample_keeps_its_row_and_reason(classify, reference):
    counts = frame([[0, 0], [0, 9], [3, 7], [9, 1]], ["001", "01", "NA", "a b"], [TAXA[0], "g__Bacteroides"])
    counts = counts.reindex(columns=[*TAXA, "g__Bacteroides"], fill_value=0).astype(float)
    counts.loc["a b", TAXA[1:]] = 0.1  # so that the table lacks none of the model's features
    found = classify(counts, reference)
    assert found.state.fillna("").to_dict() == {"001": "", "01": "", "NA": "", "a b": "III"}
    assert found["state-note"]["001"] == "no reads"
    assert re.match(r"too little matched:.*30\.0%.*Bacteroides", found["state-note"]["NA"])
    assert classify(counts, reference, min_matched_share=0.2).state["NA"] == "III"
    assert classify(counts, reference, decline=False).state.isna().tolist() == [True, True, False, False]


@pytest.mark.parametrize("name", ["g_Bifidobacterium", "Bifidobacterium sp003585735", "x"])
def test_gardnerella_under_another_name_moves_no_sample(classify, reference, name):
    renamed = VAGINAL.T.rename(index={TAXA[2]: name}).groupby(level=0).sum().T
    found = classify(renamed, reference)
    assert found.state[["gardnerella", "mixed"]].isna().all()
    assert "would be IV-B" in found["state-note"]["mixed"]
    assert list(found.state[["crispatus", "iners"]]) == ["I", "III"]
    assert classify(renamed, reference, decline=False).state["mixed"] != "IV-B"


def test_asvs_with_a_gtdb_taxonomy_need_a_synonym_only_with_exact_names(classify, reference):
    species = ["Lactobacillus iners", "Lactobacillus crispatus", "Bifidobacterium vaginale", "Bifidobacterium breve"]
    lineages = [f"d__Bacteria; g__{name.split()[0]}; s__{name}" for name in (*species, "Prevotella bivia")]
    asvs = VAGINAL.set_axis([f"asv{number}" for number in range(5)], axis=1)
    taxonomy = taxonomy_artifact(pd.Series(lineages, asvs.columns))
    assert classify(asvs, reference, taxonomy=taxonomy).state.to_dict() == TYPES
    assert classify(asvs, reference, taxonomy=taxonomy, exact_names=True).state.isna().all()
    pairs = pd.DataFrame({"feature": [species[2]], "model-feature": [TAXA[2]]})
    synonyms = qiime2.Artifact.import_data("MicrostateSynonyms", pairs)
    found = classify(asvs, reference, taxonomy=taxonomy, synonyms=synonyms, exact_names=True)
    assert found.state.dropna().to_dict() == {"gardnerella": "IV-B"}


def test_a_model_of_genera_takes_plain_names_and_asks_for_a_taxonomy(run, classify, table, cohort):
    labels, taxonomy = cohort.metadata.planted, taxonomy_artifact(cohort.lineages)
    model = run("build_model", table, states_artifact(labels), taxonomy, level=6).model
    genera = cohort.counts.T.groupby(cohort.lineages.str.extract(r"g__(\w+)")[0]).sum().T
    assert classify(genera, model).state.to_dict() == labels.to_dict()
    with pytest.raises(ValueError, match="Give the table's `taxonomy`"):
        classify(cohort.counts, model)


def test_stacked_ranks_need_a_level(classify, reference):
    stacked = frame([[100, 100, 100]], ["s"], ["k__B", "k__B|g__Lactobacillus", "k__B|g__Lactobacillus|s__iners"])
    with pytest.raises(ValueError, match="stacks several"):
        classify(stacked, reference)
    assert classify(stacked, reference, level=3).state["s"] == "III"


def test_a_mixture_picks_by_posterior_and_needs_counts(classify):
    rng, alphas, weights = np.random.default_rng(0), np.array([[2.0, 1, 1], [20, 30, 10]]), [0.3, 0.7]
    counts = frame([rng.multinomial(40, rng.dirichlet(alphas[row % 2])) for row in range(80)])
    joint = np.array([dirichlet_multinomial.pmf(counts.astype(int), alpha, 40) for alpha in alphas]).T * weights
    states = {name: {"weight": w, "precision": a.sum()} for name, w, a in zip("AB", weights, alphas, strict=True)}
    means = pd.DataFrame(alphas / alphas.sum(axis=1, keepdims=True), list(states), counts.columns)
    labels = pd.Series(means.index[joint.argmax(axis=1)], counts.index)
    fitted = model_of_labels(Model("jsd", "mixture", Preparation(), states, means=means), labels, profiles_of(counts))
    model = qiime2.Artifact.import_data("MicrostateModel", fitted)
    found = classify(counts, model)
    assert found.state.to_dict() == labels.to_dict()
    np.testing.assert_allclose(found["state-posterior"], joint.max(axis=1) / joint.sum(axis=1))
    with pytest.raises(ValueError, match=r"needs read counts.*build-model"):
        classify(counts / 40, model)


def test_centroids_grouped_by_states_give_the_group_of_the_nearest(run, classify, reference):
    groups = pd.Series(["lactobacilli", "lactobacilli", "other", "other"], CENTROIDS.index)
    model = run("build_model", table_artifact(CENTROIDS), states_artifact(groups)).model
    model.validate("max")
    shares = frame(np.random.default_rng(0).dirichlet(np.full(5, 0.3), 300), features=TAXA)
    assert classify(shares, model).state.equals(classify(shares, reference).state.map(groups))


def test_labels_may_be_blank_or_numbers(run, table, cohort):
    labels = cohort.metadata.planted.map({"A": 1, "B": 10, "C": None})
    means = run("build_model", table, states_artifact(labels)).model.view(Model).means
    shares = cohort.counts.div(cohort.counts.sum(axis=1), axis=0)
    assert list(means.index) == ["1", "10"]
    np.testing.assert_allclose(means, shares.groupby(labels).mean())


def test_no_states_give_a_model_that_is_refused(run, classify, table, cohort):
    model = run("build_model", table, states_artifact(pd.Series(None, cohort.counts.index, object))).model
    with pytest.raises(ValueError, match="no sample had a state"):
        classify(cohort.counts, model)


def test_faulty_requests_for_a_model_are_refused(run, table, cohort):
    some_states = states_artifact(cohort.metadata.planted[5:])
    with pytest.raises(ValueError, match="missing from the states"):
        run("build_model", table, some_states)
    model = run("build_model", table, some_states, ignore_missing_samples=True).model.view(Model)
    assert sum(state["size"] for state in model.states.values()) == len(cohort.counts) - 5
    with pytest.raises(ValueError, match="states 'empty' has enough reads"):
        run("build_model", table_artifact(frame([[1, 2], [0, 0]], ["full", "empty"])))
    with pytest.raises(ValueError, match="named 'NA' would be read as a blank"):
        run("build_model", table_artifact(frame([[1, 2], [2, 1]], ["A", "NA"])))
    with pytest.raises(ValueError, match="each of the table's 300 samples"):
        run("build_model", table_artifact(frame(np.ones((300, 2)))))


def test_labels_that_composition_cannot_tell_apart_get_a_warning(run):
    counts = frame(np.ones((20, 3)))
    with pytest.warns(UserWarning, match="Only 50%"):
        run("build_model", table_artifact(counts), states_artifact(pd.Series(["a", "b"] * 10, counts.index)))


def test_the_report_lists_the_unmatched_and_keeps_text_as_text(run, read, reference):
    counts = VAGINAL.rename(columns={TAXA[2]: "<script>x", TAXA[4]: "=1+1", TAXA[0]: "L. iners"})
    (states,) = run("classify_samples", table_artifact(counts), reference)
    assert list(states.view(States).matches["feature"][:2]) == ["<script>x", "=1+1"]
    report = read(run("report_classification", states).visualization)
    assert re.findall(r"\d+", report.headline) == ["2", "5", "3"]
    assert "<script>" not in report.html
    assert "<script>x 1 26.2%" in report.text
    assert "L. iners Lactobacillus_iners name" in report.text
    assert report.table("matches")["feature"][1] == "'=1+1"


@pytest.mark.parametrize("value", [0, 1])
def test_the_report_renders_where_all_are_declined(run, read, reference, value):
    (states,) = run("classify_samples", table_artifact(frame(np.full((2, 2), value))), reference)
    assert "declines all 2" in read(run("report_classification", states).visualization).headline


def test_the_report_warns_of_limits_that_refuse_next_to_nothing(run, read, reference):
    def text(model):
        """As for results of version 0.1, which went by the limits alone."""
        found = run("classify_samples", table_artifact(VAGINAL), model).states.view(States)
        older = replace(found, classifying=replace(found.classifying, checks_typicality=False))
        states = qiime2.Artifact.import_data("SampleData[StateAssignment]", older)
        return read(run("report_classification", states).visualization).text

    diffuse = frame(np.random.default_rng(0).dirichlet(np.full(100, 0.02), 40))
    model = run("build_model", table_artifact(diffuse), states_artifact(pd.Series("skin", diffuse.index))).model
    assert re.search(r"limit of skin.*max_distance", text(model))
    assert "max_distance" not in text(reference)


def test_the_report_refuses_other_states(run, found):
    with pytest.raises(ValueError, match="not made by classify-samples"):
        run("report_classification", found.states)
