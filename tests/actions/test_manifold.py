import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
import qiime2
import qiime2.sdk
import skbio
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.manifold import learners
from q2_microstates._core.manifold.results import LEARNERS, Structure
from simulations import families
from simulations.controls import control, recover
from tests.helpers import column, frame, table_artifact


@pytest.fixture(scope="module")
def awkward(cohort):
    """With the three genera, hostile names, dominated samples, a duplicate and an empty sample."""
    counts = cohort.counts.copy()
    names = ["g__Bacteroides", "g__Prevotella", "g__Ruminococcus", "<script>", "$x_1$", "=1+1"]
    counts = counts.rename(columns=dict(zip(counts.sum().nlargest(6).index, names, strict=True)))
    counts.iloc[:3, 0] = [10**5, 10**6, 10**7]
    counts.loc["001"], counts.loc["NA"] = 2 * counts.iloc[50], 0
    return counts


@pytest.fixture(scope="module")
def assessed(run, awkward):
    return run("assess_structure", table_artifact(awkward), n_jobs=2)


def test_planted_communities_are_discrete_and_every_sample_keeps_its_row(assessed, awkward, cohort):
    states = assessed.states.view(pd.DataFrame)
    assert set(states.index) == set(awkward.index)
    assert set(states["state-verdict"]) == {"discrete"}
    assert (states.state.isna() == states["state-note"].notna()).all()
    assert states.loc["NA", "state-note"] == "no reads"
    assert states.loc["001"].equals(states.loc[awkward.index[50]])
    groups = states["state-group"].reindex(cohort.counts.index[3:]).dropna()
    assert adjusted_rand_score(cohort.metadata.planted[groups.index], groups) > 0.9


def test_every_representation_is_clustered_with_and_without_dominated_samples(assessed):
    assessed.scores.validate("max")
    partitions, structure = assessed.scores.view(pd.DataFrame), assessed.scores.view(Structure)
    representations = {*LEARNERS, "pca", "genera", "manhattan", "euclidean", "braycurtis", "rjsd"}
    for _, rows in partitions.groupby(["samples", "clusterer"]):
        assert set(rows.representation) == representations
    assert set(partitions.clusterer) == {"pam", "spectral", "hdbscan", "genus-rule"}
    assert (structure.dominated, structure.main.points, structure.undominated.points) == (3, 120, 117)
    best, supported = partitions.iloc[structure.best], partitions.query("samples == 'all' and grade == 'supported'")
    assert (best.grade, best.entropy) == ("supported", pytest.approx(supported.entropy.max()))


def test_the_report_has_the_papers_figures_and_keeps_text_as_text(assessed, read):
    report = read(assessed.report)
    assert "discrete" in report.headline
    assert re.search(r"grade\b[^.]*\bsupported", report.text)
    links = set(re.findall(r'(?:href|src)="(?!data:|#)([^"]*)"', report.html))
    assert links == {file.name for file in report.folder.iterdir()} - {"index.html"}
    figures = {"components", "quality", "partitions", "compactness", "density", "genera", "umap-taxa", "tsne-regions"}
    assert {f"{name}.svg" for name in figures} <= links
    assert "$x_1$" in (report.folder / "umap-regions.svg").read_text()
    for file in report.folder.iterdir():
        assert not re.search(r"(^|\t)\"?=1" if file.suffix == ".tsv" else "<script>", file.read_text("latin-1"), re.M)


def test_order_scale_and_threads_change_nothing(run, assessed, awkward):
    shares = awkward.div(awkward.sum(axis=1).clip(1), axis=0).iloc[::-1, ::-1]
    states, scores, _ = run("score_structure", table_artifact(shares, "RelativeFrequency"), check_dominance=False)
    pd.testing.assert_frame_equal(states.view(pd.DataFrame), assessed.states.view(pd.DataFrame))
    pd.testing.assert_frame_equal(
        scores.view(pd.DataFrame), assessed.scores.view(pd.DataFrame).query("samples == 'all'")
    )


def test_a_curved_gradient_is_not_discrete_though_embeddings_tear_it(run, read):
    result = run("assess_structure", table_artifact(frame(families.turnover(np.random.default_rng(0), 200).counts)))
    assert set(result.states.view(pd.DataFrame)["state-verdict"]) <= {"continuum", "undetermined"}
    report = read(result.report)
    assert "skipped" in report.text
    assert not (report.folder / "genera.svg").exists()


def test_one_community_has_no_states(run, read):
    result = run(
        "assess_structure", table_artifact(frame(families.one_community(np.random.default_rng(0), 150).counts))
    )
    assert set(result.states.view(pd.DataFrame)["state-verdict"]) == {"none"}
    assert read(result.report).headline.startswith("No robust states")


def test_a_small_positive_control_passes():
    assert min(recover(control(3, 39, size=300)).agreement.values()) > 0.7


@pytest.mark.parametrize(("dimensions", "method"), [(2, "tsne"), (3, "umap")])
def test_an_embedding_opens_in_emperor(run, table, cohort, dimensions, method):
    (embedding,) = run("embed", table, method, dimensions=dimensions)
    points = embedding.view(skbio.OrdinationResults).samples
    assert list(points.index) == list(cohort.counts.index)
    assert points.shape[1] == dimensions
    plot = qiime2.sdk.PluginManager().plugins["emperor"].actions["plot"]
    assert str(plot(embedding, qiime2.Metadata(cohort.metadata)).visualization.type) == "Visualization"


def test_the_intrinsic_embedding_is_that_of_the_assessment(run, assessed, awkward):
    (embedding,) = run("embed", table_artifact(awkward.drop("NA")), "lle", dimensions="intrinsic")
    ours, theirs = (each.view(skbio.OrdinationResults).samples for each in (embedding, assessed.embeddings["lle"]))
    assert ours.shape[1] == assessed.scores.view(Structure).main.dimensions
    pd.testing.assert_frame_equal(ours, theirs)


def test_a_full_search_tries_the_papers_grid_and_a_quick_one_part_of_it(run, table, monkeypatch):
    isomap = learners.isomap
    tried = []

    def recording(space, dimensions, **setting):
        tried.append((setting["neighbours"], setting["metric"]))
        return isomap(space, dimensions, **setting)

    monkeypatch.setattr(learners, "isomap", recording)
    run("embed", table, "isomap")
    quick = set(tried)
    tried.clear()
    (embedding,) = run("embed", table, "isomap", search="full")
    assert set(tried) == set(product([5, 10, 15, 25], ["manhattan", "euclidean"]))
    assert set() < quick < set(tried)
    assert embedding.view(skbio.OrdinationResults).samples.shape == (120, 3)


def test_a_map_is_coloured_by_states_taxa_and_metadata(run, read, assessed, awkward):
    batch = column(pd.Series(np.arange(len(awkward)) % 2, awkward.index, name="batch"))
    embedding, table = assessed.embeddings["umap-map"], table_artifact(awkward)
    report = read(run("plot_embedding", embedding, assessed.states, table, metadata=batch).visualization)
    assert list(report.table("map-1"))[-2:] == ["state", "state-name"]
    assert report.table("map-2").columns[-1] == "batch"
    assert "Bacteroides" in report.table("map-taxa")
    assert read(run("plot_embedding", embedding).visualization).headline == report.headline


def test_bad_input_is_refused(run, awkward, cohort, assessed, found):
    with pytest.raises(ValueError, match="do not come from these scores"):
        run("report_structure", found.states, assessed.scores)
    with pytest.raises(ValueError, match="no place in an embedding: 'NA'"):
        run("embed", table_artifact(awkward), "isomap")
    with pytest.raises(ValueError, match=r"found 19 distinct profiles.*at least 20"):
        run("assess_structure", table_artifact(cohort.counts.iloc[:19]))
    with pytest.raises(ValueError, match="Only 0 of the 200 taxa"):
        run("assess_structure", table_artifact(frame(np.eye(200))))
