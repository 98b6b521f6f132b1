"""rename-states."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from q2_microstates._core.labels.imported import imported_states
from q2_microstates._core.results.states import States
from q2_microstates._core.verdict.renaming import rename
from tests.helpers import HOSTILE, figure_text, names_of, states_artifact


@pytest.fixture(scope="module")
def states(found):
    return found.states.view(States)


def labelled(labels, **columns):
    table = imported_states(pd.Series(list(labels), [f"s{row}" for row in range(len(labels))])).table
    return States(table.assign(**{name.replace("_", "-"): values for name, values in columns.items()}))


def test_a_name_changes_nothing_else(run, found, states):
    names = [f"state-{number}={name}" for number, name in enumerate(HOSTILE, start=1)]
    (renamed,) = run("rename_states", found.states, names=names)
    assert list(names_of(renamed).values()) == HOSTILE
    after = renamed.view(States)
    pd.testing.assert_frame_equal(after.table.drop(columns="state-name"), states.table.drop(columns="state-name"))
    assert (after.decision, after.finding, after.borders) == (states.decision, states.finding, states.borders)


def test_names_that_look_like_numbers_stay_text(run):
    given = states_artifact(pd.Series({"s1": "a", "s2": "b"}))
    assert names_of(run("rename_states", given, names=["a=01", "b=1.10"])[0]) == {"a": "01", "b": "1.10"}


def test_reports_follow_the_order_and_keep_the_evidence(run, read, found, table, states):
    names = ["state-1=Zebra", "state-2=Ant", "state-3=Moth"]
    (renamed,) = run("rename_states", found.states, names=names, order=["Moth", "state-1"])
    assert names_of(renamed) == {"1:state-3": "Moth", "2:state-1": "Zebra", "3:state-2": "Ant"}
    report = read(run("report_states", renamed, found.scores, table)[0])
    assert report.headline == read(found.report).headline
    assert "Moth Zebra Ant" in figure_text(report.folder / "composition.svg")
    assert float(report.table("states").jaccard[0]) == pytest.approx(states.finding.jaccards["state-3"])
    assert len(report.table("borders")) == len(states.borders)
    again = rename(renamed.view(States), order=["Ant"]).table
    assert set(again.state) == {"1:state-2", "2:state-3", "3:state-1"}


def test_a_merge_keeps_what_still_holds(run, read, found, table, states):
    (renamed,) = run("rename_states", found.states, names=["state-2=Rest", "state-3=Rest"])
    after, before = renamed.view(States), states.table
    is_merged = before.state != "state-1"
    assert set(after.table.state[is_merged]) == {"state-2+state-3"}
    assert set(after.table["state-verdict"]) == {"discrete"}
    assert after.table["state-group"].equals(before["state-group"])
    assert after.table["state-stability"].equals(before["state-stability"].mask(is_merged))
    assert after.table["state-silhouette"].isna().all()
    assert after.finding.jaccards == {"state-1": states.finding.jaccards["state-1"]}
    assert after.decision is None
    totals = {(border.p_value, border.window): np.sum(list(border.counts.values())) for border in states.borders}
    assert after.borders
    for border in after.borders:
        assert border.counts.keys() <= {"state-1", "state-2+state-3"}
        assert np.sum(list(border.counts.values())) == pytest.approx(totals[border.p_value, border.window])
    assert "States were merged" in read(run("report_states", renamed, found.scores, table)[0]).text


def test_a_border_that_lies_within_a_merged_state_goes(states):
    sides = [("state-1", "state-2"), ("state-2", "state-3"), ("state-1", "state-2 + state-3")]
    borders = tuple(replace(states.borders[0], names=names, is_decisive=False) for names in sides)
    after = rename(replace(states, borders=borders), ["state-2=x", "state-3=x"])
    expected = [("state-1", "part of state-2+state-3"), ("state-1", "state-2+state-3")]
    assert [border.names for border in after.borders] == expected


@pytest.mark.parametrize(
    ("verdict", "groups", "merged", "holds"),
    [
        ("discrete", "112", "ab", True),
        ("discrete", "112", "bc", False),  # no valley parts a from b
        ("discrete", "123", "bc", True),
        ("continuum", "111", "bc", True),
        ("continuum", "111", "abc", False),
    ],
)
def test_the_verdict_stays_only_where_it_holds(verdict, groups, merged, holds):
    before = labelled("abc", state_verdict=verdict, state_group=list(groups))
    after = rename(before, [f"{state}=one" for state in merged]).table
    assert set(after["state-verdict"].dropna()) == ({verdict} if holds else set())


def test_after_a_split_only_the_parents_that_are_touched_lose_their_verdict():
    before = labelled("abcdef", state_verdict="continuum", state_parent=list("112233"))
    after = rename(before, ["b=x", "c=x"]).table
    assert after["state-verdict"].notna().tolist() == [False] * 4 + [True] * 2


def test_a_merged_state_keeps_its_members_caveats_and_adds_up_their_weights():
    weights = {"weight_a": [0.5, 0.2, 0.1], "weight_b": [0.3, 0.7, 0.1], "weight_c": [0.2, 0.1, 0.8]}
    before = labelled("abc", state_caveat=["follows a batch", None, "follows read depth"], **weights)
    after = rename(before, ["a=x", "b=x"]).table
    assert after["state-caveat"].tolist() == ["follows a batch (in part)"] * 2 + ["follows read depth"]
    assert after.filter(like="weight-").to_dict("list") == {
        "weight-a+b": pytest.approx([0.8, 0.9, 0.2]),
        "weight-c": [0.2, 0.1, 0.8],
    }


def test_labels_may_hold_the_signs_that_renaming_uses():
    after = rename(labelled(["a", "b", "a+b", "k=1"]), ["a=x", "b = x", "k=1=k=2"]).table
    assert after.state.nunique() == 3
    assert after["state-name"].tolist() == ["x", "x", "a+b", "k=2"]


@pytest.mark.parametrize(
    ("names", "order", "message"),
    [
        ([], [], "Give new `names`"),
        (["d=x"], [], "The states are 'a', 'b', 'c'"),
        (["x"], [], "an equals sign"),
        (["a= "], [], "blank"),
        (["a=x\ty"], [], "invisible"),
        (["a=x", "a=y"], [], "both 'x' and 'y'"),
        (["a=b"], [], "to merge the states, add 'b=b'"),
        ([], ["d"], "no state's id"),
        ([], ["a", "a"], "twice"),
    ],
)
def test_unclear_wishes_are_refused(names, order, message):
    with pytest.raises(ValueError, match=message):
        rename(labelled("abc"), names, order)
