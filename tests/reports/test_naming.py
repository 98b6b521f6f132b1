import pandas as pd
import pytest

from q2_microstates.reports.naming import calling, sides_named, with_state_names

NAMES = {"a": "Alpha", "b": "Beta"}


def test_the_name_follows_each_id_and_no_column_is_lost():
    steps = pd.DataFrame({"from_state": ["a", "c", ""], "to_state": ["b", "a", None], "gap": [1, 2, 3]})
    named = with_state_names(steps, NAMES)
    assert named.fillna("").to_dict("list") == {
        "from_state": ["a", "c", ""],
        "from_state-name": ["Alpha", "c", ""],
        "to_state": ["b", "a", ""],
        "to_state-name": ["Beta", "Alpha", ""],
        "gap": [1, 2, 3],
    }
    assert list(named) == ["from_state", "from_state-name", "to_state", "to_state-name", "gap"]
    assert list(steps) == ["from_state", "to_state", "gap"]


def test_states_in_the_index_are_named_and_a_taxon_called_state_is_not():
    shares = pd.DataFrame({"state": [0.5, 0.1]}, pd.Index(["b", "a"], name="state"))
    assert with_state_names(shares, NAMES).to_numpy().tolist() == [["b", "Beta", 0.5], ["a", "Alpha", 0.1]]


def test_names_that_a_table_has_are_not_repeated():
    table = pd.DataFrame({"state": ["a"], "state-name": ["Alpha"]})
    assert list(with_state_names(table, NAMES)) == ["state", "state-name"]


def test_metadata_that_is_called_state_gets_no_names():
    assert list(with_state_names(pd.DataFrame({"state": ["Ohio", "Utah"]}), NAMES)) == ["state"]


@pytest.mark.parametrize(
    ("sides", "words"),
    [
        (("a", "b"), "“Alpha” and “Beta”"),
        (("a + part of b", "c"), "c and “Alpha” (with part of “Beta”)"),
        (("a + part of b", "part of b"), "part of “Beta” and the others"),
        (("c + d + e", "a + b"), "“Alpha” (with “Beta”) and the others"),
    ],
)
def test_the_sides_of_a_border_read_as_words(sides, words):
    with calling(NAMES):
        assert sides_named(sides) == words
