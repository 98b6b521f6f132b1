"""associate-states with covariates, and with axes or weights in place of states."""

import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.plugin import ValidationError
from scipy.special import softmax

from q2_microstates._core.associations.results import Associations
from tests.helpers import figure_text, states_artifact

SIZE = 400


@pytest.fixture(scope="module")
def sheet():
    """`level` rises with the site and the drug. `weight` goes only with the site, and `coin` with nothing."""
    rng = np.random.default_rng(0)
    site, drug = rng.integers(3, size=SIZE), rng.integers(2, size=SIZE)
    columns = {
        "site": np.array(list("xyz"))[site],
        "arm": np.where(drug, "drug", "placebo"),
        "weight": 70 + 8 * (site + rng.normal(size=SIZE)),
        "coin": rng.choice(["heads", "tails"], SIZE),
        "level": site + drug + rng.normal(size=SIZE),
    }
    return pd.DataFrame(columns, pd.Index([f"s{number}" for number in range(SIZE)], name="sample-id"))


@pytest.fixture(scope="module")
def labels(sheet):
    return (sheet.level > 1.5).map({False: "low", True: "top"})


@pytest.fixture(scope="module")
def axes(sheet):
    return {"state-axis-1": sheet.level, "state-axis-2": np.random.default_rng(1).normal(size=SIZE)}


@pytest.fixture
def associate(run, sheet, labels):
    def associate(states=None, changes=None, **options):
        metadata = qiime2.Metadata(sheet.drop(columns="level").assign(**changes or {}))
        return run("associate_states", states or states_artifact(labels), metadata, permutations=999, **options)[0]

    return associate


@pytest.fixture
def plot(run, read):
    return lambda found: read(run("plot_associations", found, max_figures=3).visualization)


def test_the_report_says_what_goes_with_what_and_sets_aside_what_is_explained(associate, plot, sheet, labels):
    report = plot(associate())
    assert report.headline.endswith("2 of 4 tested columns: site and arm.")
    assert "site explains the association of weight" in report.text
    assert "No covariates were adjusted for" in report.text

    counts = pd.crosstab(sheet.arm, labels)
    cells = counts + 0.5
    expected = cells.top.drug * cells.low.placebo / (cells.low.drug * cells.top.placebo)
    assert f"top is commoner where arm is “drug” than where it is “placebo” (odds ratio {expected:.2f}," in report.text
    forest = figure_text(report.folder / "forest.svg")
    assert "arm: drug against placebo" in forest
    assert f"{expected:.2f} (" in forest
    assert "weight" not in forest

    characteristics = report.table("characteristics").set_index(["column", "category"]).top
    assert characteristics["arm", "drug"] == f"{counts.top.drug} ({counts.top.drug / counts.top.sum():.0%})"
    assert characteristics["weight", ""].startswith(f"{sheet.weight[labels == 'top'].median():.3g} (")


def test_adjusting_reaches_the_tests_the_odds_and_the_methods(associate, plot, sheet, tmp_path):
    found = associate(changes={"site": sheet.site.mask(np.arange(SIZE) < 7)}, adjust_for=["site"], columns=["weight"])
    (row,) = found.view(pd.DataFrame).itertuples()
    assert (row.column, row.left_out) == ("weight", 7)
    assert row.p_value > 0.05
    found.export_data(str(tmp_path / "out"))
    odds = pd.read_csv(tmp_path / "out" / "odds.tsv", sep="\t")
    assert list(odds)[:7] == ["column", "category", "state", "odds_ratio", "ci_low", "ci_high", "p_value"]
    assert ((odds.ci_low < 1) & (odds.ci_high > 1)).tolist() == [True, True]
    report = plot(found)
    assert report.headline.startswith("After adjusting for site, no association")
    assert "estimates were adjusted for site" in report.text
    assert "site is blank for 7 samples" in report.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["wieght"]}, "Did you mean 'weight'"),
        ({"adjust_for": ["Site"]}, "Did you mean 'site'"),
        ({"adjust_for": ["site"], "subject_column": "site"}, "allow for already"),
        ({"adjust_for": ["empty"], "changes": {"empty": np.nan}}, "blank for every sample"),
        ({"adjust_for": ["tube"], "changes": {"tube": lambda sheet: sheet.index}}, "400 categories"),
    ],
)
def test_faulty_choices_are_refused(associate, options, message):
    with pytest.raises(ValueError, match=message):
        associate(**options)


def test_without_states_the_axes_are_tested(associate, plot, labels, axes):
    states = states_artifact(pd.Series(None, labels.index, object), **axes)
    report = plot(associate(states))
    assert "positions on the map are associated with 2 of 4 tested columns: site and arm" in report.headline
    assert "state-axis-1 is higher where arm is “drug”" in report.text
    assert "state-axis-2 is" not in report.text
    adjusted = plot(associate(states, adjust_for=["site"]))
    assert adjusted.headline.endswith("1 of 3 tested columns: arm.")
    row = adjusted.table("differences").query("column == 'arm' and outcome == 'state-axis-1'").iloc[0]
    assert 0.5 < float(row.ci_low) < 1 < float(row.ci_high) < 1.5


def test_the_thirds_of_long_numbers_keep_their_own_names(associate, plot, labels, axes):
    states = states_artifact(pd.Series(None, labels.index, object), **axes)
    found = associate(states, {"collected": 20200301 + np.arange(SIZE) % 24}, columns=["collected"])
    thirds = found.view(Associations).breakdown.category.unique()
    assert list(thirds) == ["20200301 to 20200308", "20200309 to 20200316", "20200317 to 20200324"]
    assert "collected" in plot(found).text


def test_the_weights_of_signatures_are_tested(associate, plot, sheet, labels):
    noise = np.random.default_rng(1).normal(size=SIZE)
    shares = softmax(np.column_stack([sheet.level, noise, -noise]), axis=1)
    weights = {f"weight-{name}": column for name, column in zip("abc", shares.T, strict=True)}
    leaders = labels.map({"top": "a", "low": "b"})
    about = {"state-name": "rich in " + leaders, "state-caveat": leaders.map({"a": "follows read depth"})}
    report = plot(associate(states_artifact(leaders, **weights, **about)))
    assert "Caveat on “rich in a”: follows read depth" in report.text
    assert "weights are associated with 2 of 4 tested columns: site and arm" in report.headline
    assert "the weight of “rich in a” is higher where arm is “drug”" in report.text
    row = report.table("differences").query("column == 'arm' and outcome == 'weight-a'").iloc[0]
    means = pd.Series(shares[:, 0], sheet.index).groupby(sheet.arm).mean()
    assert float(row.difference) == pytest.approx(means.drug - means.placebo)


def test_a_continuum_gets_the_axes_beside_its_states(associate, plot, labels, axes, tmp_path):
    def states(verdict):
        return states_artifact(labels, **axes, **{"state-verdict": verdict})

    assert "Along the gradient" not in plot(associate(states("discrete"))).text
    found = associate(states("continuum"))
    report = plot(found)
    assert report.headline.startswith("The states are associated")
    assert "state-axis-1 is higher where arm is “drug”" in report.text.partition("Along the gradient")[2]

    found.export_data(str(tmp_path / "out"))
    (tmp_path / "out" / "axes" / "design.json").unlink()
    with pytest.raises(ValidationError, match="axes must hold"):
        qiime2.Artifact.import_data("MicrostateAssociations", str(tmp_path / "out"))
