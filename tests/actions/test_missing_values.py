"""Words for a missing value are blank wherever labels come in."""

import pandas as pd
import pytest
import qiime2

from q2_microstates._core.missing import read_values
from q2_microstates._core.results.model import Model
from q2_microstates._core.results.states import States
from tests.helpers import column, states_artifact, table_artifact

WORDS = ["NA", "not provided", "Unknown", "missing: not collected", "Not_Applicable", "restricted access"]


@pytest.fixture(scope="module")
def labels(cohort):
    labels = cohort.metadata.planted.copy()
    labels.iloc[: 4 * len(WORDS)] = WORDS * 4
    return labels


@pytest.fixture(scope="module")
def older_states(labels):
    """As release 0.1.0 stored them: with the words as states."""
    return qiime2.Artifact.import_data("SampleData[StateAssignment]", States(labels.to_frame("state")))


def test_they_are_blank_in_new_states_with_the_word_in_the_note(run, labels, tmp_path):
    path = qiime2.Metadata(labels.to_frame("state")).save(str(tmp_path / "states.tsv"))
    from_file = qiime2.Artifact.import_data("SampleData[StateAssignment]", path)
    for states in (run("states_from_labels", column(labels)).states, states_artifact(labels), from_file):
        table = states.view(pd.DataFrame).loc[labels.index]
        assert table.state.isna().equals(labels.isin(WORDS))
        assert all(repr(labels[sample]) in note for sample, note in table["state-note"][table.state.isna()].items())


def test_older_states_open_whole(older_states, labels):
    older_states.validate("max")
    assert older_states.view(pd.DataFrame).state.to_dict() == labels.to_dict()


def test_no_action_counts_them_as_states(run, read, cohort, labels, older_states):
    real = set(labels) - set(WORDS)
    table = table_artifact(cohort.counts)
    assert set(run("build_model", table, older_states).model.view(Model).states) == real
    compared = read(run("compare_states", [older_states], column(labels)).visualization)
    assert set(compared.table("samples").iloc[:, 1:].stack()) == real | {""}
    described = read(run("describe_states", older_states, table, batches=column(labels)).visualization)
    assert not any(word in described.text for word in WORDS[1:])
    (found,) = run("associate_states", older_states, qiime2.Metadata(cohort.metadata), subject_column="subject")
    assert found.view(pd.DataFrame).set_index("column").left_out.planted == labels.isin(WORDS).sum()


def test_they_leave_numbers_numbers_and_labels_labels():
    assert read_values(pd.Series(["4.5", "not provided", "7"])).dropna().tolist() == [4.5, 7]
    assert read_values(pd.Series(["01", "NA", "1"])).dropna().tolist() == ["01", "1"]
    assert read_values(pd.Series(["none", "unknown", "unknown cause"])).dropna().tolist() == ["none", "unknown cause"]
