import re

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.helpers import column, states_artifact


@pytest.fixture(scope="module")
def sheet(cohort):
    return cohort.metadata


@pytest.fixture(scope="module")
def states(sheet):
    return states_artifact(sheet.planted)


def test_comparison_counts_blank_and_absent_samples(sheet, states, run, read):
    other = sheet.planted.replace({"A": "x", "B": "y", "C": "y"})[4:].mask(
        lambda labels: labels.index.isin(sheet.index[4:7])
    )
    published = sheet.planted.map({"A": 3, "B": 2, "C": 1}).rename("cst")
    report = read(
        run("compare_states", {"ours": states, "other": states_artifact(other)}, column(published)).visualization
    )
    assert "“ours” and “cst” agree most" in report.headline
    assert "they have an adjusted Rand index of 1.000" in report.text
    pair = report.table("agreement").iloc[0]
    assert float(pair.adjusted_rand) == pytest.approx(adjusted_rand_score(sheet.planted[7:], other[3:]))
    assert (pair.samples, pair.blank, pair.absent) == ("113", "3", "4")
    assert re.search("3 samples blank.* 4 absent", report.text)
    expected = pd.crosstab(sheet.planted, other).to_numpy()
    assert (report.table("cross-table-1").iloc[:, 1:].astype(int).to_numpy() == expected).all()
    assert int(pair.matched) == expected.max(axis=0).sum()
    assert report.table("flows").astype({"samples": int}).groupby("from_labeling").samples.sum().tolist() == [120, 120]


def test_comparison_with_a_column_that_lacks_samples(sheet, states, run, read):
    with pytest.raises(ValueError, match="ignore_missing_samples"):
        run("compare_states", [states], column(sheet.subject[2:]))
    report = read(run("compare_states", [states], column(sheet.subject[2:]), True).visualization)
    assert "“input 1” and “subject”" in report.headline
    assert report.table("agreement").absent.tolist() == ["2"]
    assert "7 rarer labels" in (report.folder / "flows.svg").read_text()


def test_comparisons_that_cannot_be_made_say_why(sheet, states, run, read):
    with pytest.raises(ValueError, match="from 2 to 12 labelings, not 1"):
        run("compare_states", [states])
    with pytest.raises(ValueError, match="'barcode': 120 distinct labels"):
        run("compare_states", [states], column(sheet.index.to_series(name="barcode")))
    strangers, alike = (
        states_artifact(sheet.planted.add_prefix("x").rename_axis("id")),
        states_artifact(sheet.planted.str[:0] + "A"),
    )
    assert "share no sample id" in read(run("compare_states", [states, strangers]).visualization).text
    assert "cannot be measured" in read(run("compare_states", [alike, alike]).visualization).headline
