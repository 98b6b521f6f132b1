import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.plugin import ValidationError

from q2_microstates._core.results.model import Model
from q2_microstates.types.signatures import read_signatures
from simulations.signatures import dirichlet, mix, random_signatures
from tests.helpers import HOSTILE, figure_text, frame, table_artifact

GUT = "Bacteria;Firmicutes;Clostridia;Lachnospirales;Lachnospiraceae;"
PUBLISHED = pd.DataFrame(
    {"ES_one": [20, 10, 4, 0, 2, 4], "ES_two": [0, 1, 0, 8, 0.5, 0.5]},
    [GUT + genus for genus in ("Blautia", "Dorea", "", "Roseburia", "Anaerostipes", "CAG-95")],
)


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    table = frame(mix(rng, random_signatures(rng, 3), 120, dirichlet).counts)
    names = dict(zip(table.sum().nlargest(3).index, HOSTILE, strict=True))
    return pd.concat([table, frame(np.zeros((1, 120)), ["empty"])]).rename(columns=names)


@pytest.fixture(scope="module")
def weighed(run, counts):
    return run("find_signatures", table_artifact(counts), max_k=4)


def weights_of(states):
    return states.view(pd.DataFrame).filter(like="weight-")


def test_states_are_metadata_with_weights_a_fit_and_the_leading_signature(weighed):
    weighed.states.validate()
    weighed.model.validate()
    table = weighed.states.view(qiime2.Metadata).to_dataframe()
    assert set(table.pop("state-verdict")) in ({"continuum"}, {"undetermined"})
    assert table.loc["empty"].dropna().to_dict() == {"state-note": "no reads"}
    weights = weights_of(weighed.states).drop("empty")
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert (weights.idxmax(axis=1) == "weight-" + table.state.drop("empty")).all()
    assert table["state-fit"].drop("empty").between(0.5, 1).all()


def test_the_report_gives_the_number_and_keeps_names_as_text(weighed, read):
    report = read(weighed.report)
    assert report.headline == "The 120 samples are described as mixtures of 3 signatures."
    assert "The choice of 3 signatures is firm : 10 of 10" in report.text
    assert "1 sample had no reads" in report.text
    assert "<script>" not in report.html
    assert all(name in figure_text(report.folder / "composition.svg") for name in HOSTILE)
    assert len(report.table("samples")) == 120


def test_the_report_of_one_community_says_so(run, read):
    rng = np.random.default_rng(1)
    table = table_artifact(frame(mix(rng, random_signatures(rng, 1), 30).counts))
    assert read(run("find_signatures", table, max_k=3).report).headline == "One signature describes the 30 samples."


def test_a_model_gives_its_own_samples_their_weights_alone_or_together(run, weighed, counts):
    for samples in (counts.index, counts.index[:1]):
        (states,) = run("classify_samples", table_artifact(counts.loc[samples]), weighed.model)
        pd.testing.assert_frame_equal(
            weights_of(states), weights_of(weighed.states).loc[weights_of(states).index], atol=1e-5
        )


def test_a_sample_of_another_community_is_declined_and_has_no_weights(run, read, weighed, counts):
    rare = counts.sum().loc[lambda totals: totals > 0].nsmallest(5).index
    strangers = pd.DataFrame({"other": dict.fromkeys(rare, 100), "unknown": {"new": 90, rare[0]: 10}}).T.fillna(0)
    (states,) = run("classify_samples", table_artifact(strangers), weighed.model)
    assert states.view(pd.DataFrame)["state-reason"].tolist() == ["too far", "too little matched"]
    assert weights_of(states).isna().all(axis=None)
    assert "mixture of the model’s 3 signatures" in read(run("report_classification", states).visualization).text

    (forced,) = run("classify_samples", table_artifact(strangers), weighed.model, decline=False)
    np.testing.assert_allclose(weights_of(forced).sum(axis=1), 1)


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    path = tmp_path_factory.mktemp("signatures") / "published.tsv"
    PUBLISHED.to_csv(path, sep="\t", index_label="Genus")
    return qiime2.Artifact.import_data("MicrostateModel", str(path), "MicrostateSignaturesFormat")


def classify_exact_mixture(run, imported, change, **options):
    """A sample that is 0.3 and 0.7 of the published columns, with its taxa changed."""
    sample = change(PUBLISHED @ [0.3, 0.7]).to_frame("sample").T
    return run("classify_samples", table_artifact(sample), imported, **options).states.view(pd.DataFrame).iloc[0]


@pytest.mark.parametrize(
    "change",
    [
        lambda taxa: taxa,
        lambda taxa: taxa.rename({GUT + "Dorea": GUT + "Dorea_A", GUT: GUT + "Oliverpabstia"}),
        lambda taxa: taxa.drop(GUT + "CAG-95"),
        lambda taxa: taxa.rename(lambda taxon: taxon + ";some species" if taxon != GUT else taxon + ";"),
    ],
    ids=["as published", "relatives", "a taxon that the table lacks", "species"],
)
def test_imported_signatures_give_weights_in_their_published_scale(run, imported, change):
    imported.validate()
    row = classify_exact_mixture(run, imported, change)
    assert row[["weight-ES_one", "weight-ES_two", "state-fit"]].tolist() == pytest.approx([0.3, 0.7, 1], abs=1e-4)
    assert row["state"] == "ES_two"


def test_the_rest_of_an_imported_signature_does_not_pass_for_the_whole(run, imported):
    row = classify_exact_mixture(run, imported, lambda taxa: taxa.drop([GUT + "Roseburia", GUT]))
    assert row["weight-ES_two"] < 0.01


def test_reads_named_only_to_their_family_stand_for_its_genera_that_the_table_lacks(run, imported):
    """The model's own rest of that family is all of ES_one."""
    row = classify_exact_mixture(
        run, imported, lambda taxa: taxa.groupby(lambda name: name.removesuffix("Roseburia")).sum()
    )
    assert row[["weight-ES_two", "state-fit"]].tolist() == pytest.approx([0.7, 1], abs=1e-4)


def test_exact_names_match_no_relatives(run, imported):
    row = classify_exact_mixture(run, imported, lambda taxa: taxa.rename({GUT: GUT + "New"}), exact_names=True)
    assert row["state-largest-unmatched"] == "New"


def test_a_model_without_a_scale_is_refused(imported):
    model = imported.view(Model)
    model.states["ES_one"]["scale"] = 0
    with pytest.raises(ValidationError, match="gives 'ES_one' the scale 0"):
        qiime2.Artifact.import_data("MicrostateModel", model).validate()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("state,a,b,c\none,1,2,3\ntwo,3,2,1", "Transpose it"),
        ("a,0.5,0.1\nb,0.2,0.3\nc,0.3,0.6", "Line 1 holds abundances"),
        ("one,two\n0.5,0.1\n0.2,0.3\n0.3,0.6", "The first column holds abundances"),
        ("taxon,one,One\na,1,2\nb,2,1", "More than one column is named 'one'"),
        ("taxon,one,NA\na,1,2\nb,2,1", "'NA' would be read as a blank"),
        ("taxon,one,two\na,1,0\nb,2,0", "'two' has only zeros"),
        ("taxon,one,two\na,1,2\na,2,1", "More than one row is named 'a'"),
        ("taxon,one,two\na,1,-2\nb,2,1", "Line 2 has '-2' for 'two'"),
    ],
)
def test_a_faulty_sheet_of_signatures_is_refused_with_the_cause(tmp_path, text, fault):
    (tmp_path / "sheet.csv").write_text(text)
    with pytest.raises(ValidationError, match=fault):
        read_signatures(tmp_path / "sheet.csv")


def test_the_lesser_taxa_of_an_imported_signature_do_not_pass_for_it(run, tmp_path):
    path = tmp_path / "infants.csv"
    path.write_text("taxon,milk,adult\nBifidobacterium,70,0\nStreptococcus,20,0\nVeillonella,10,0\nBlautia,0,100")
    model = qiime2.Artifact.import_data("MicrostateModel", str(path), "MicrostateSignaturesFormat")
    samples = {"gut": [500, 300, 100, 100], "mouth": [0, 700, 290, 10]}
    counts = pd.DataFrame(samples, ["Bifidobacterium", "Streptococcus", "Veillonella", "Blautia"]).T
    states = run("classify_samples", table_artifact(counts), model).states.view(pd.DataFrame)
    assert states["state"].fillna("").to_dict() == {"gut": "milk", "mouth": ""}
    assert states.loc["mouth", "state-note"].startswith("atypical: it lacks most")


@pytest.mark.parametrize(("strays", "labelled"), [(4, 0), (25, 1)])
def test_a_few_strays_with_a_signature_of_their_own_do_not_let_their_site_in(run, strays, labelled):
    rng = np.random.default_rng(0)
    own, other = np.kron(np.eye(2), rng.dirichlet(np.ones(30))) + 1e-4

    def draw(centre, size, precision):
        return [rng.multinomial(5000, rng.dirichlet(precision * centre)) for _ in range(size)]

    fitted = frame(draw(own, 200, 200) + draw(other, strays, 20))
    model = run("find_signatures", table_artifact(fitted), k=2, max_k=2).model
    (states,) = run("classify_samples", table_artifact(frame(draw(own, 50, 200) + draw(other, 50, 20))), model)
    has_state = states.view(pd.DataFrame).state.notna()
    assert has_state[:50].mean() > 0.9
    assert has_state[50:].mean() == pytest.approx(labelled, abs=0.15)
