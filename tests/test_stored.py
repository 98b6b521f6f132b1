"""Artifacts that users already hold must keep working. tests/stored/write.py wrote these on the oldest stack."""

import pandas as pd
import pytest
import qiime2
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.associations.results import Associations
from q2_microstates._core.dynamics.results import ALL_SUBJECTS, Transitions
from tests.helpers import table_artifact
from tests.stored.write import FOLDER, VISITS, load

NAMES = sorted({path.stem for path in FOLDER.glob("*.qza")} - {"table"})


def assert_planted(states):
    found = states.view(pd.DataFrame).state
    assert adjusted_rand_score(VISITS["metadata"].to_dataframe().planted[found.index], found) == 1


def test_every_type_has_a_stored_artifact(plugin):
    assert {str(load(name).type) for name in NAMES} == set(plugin.artifact_classes), "Add it to tests/stored/write.py."


@pytest.mark.parametrize("name", NAMES)
def test_it_validates_and_opens_as_every_view(plugin, name):
    artifact = load(name)
    artifact.validate("max")
    assert not artifact.view(pd.DataFrame).empty
    for source, view in plugin.transformers:
        if source is artifact.format:
            assert isinstance(artifact.view(view), view)


def test_states_hold_the_planted_communities():
    assert_planted(load("states"))
    assert set(load("states").view(qiime2.Metadata).to_dataframe()["state-verdict"]) == {"discrete"}


def test_scores_give_states(run):
    assert_planted(run("select_states", load("scores"), load("table")).states)


def test_a_part_merges_into_the_scores(run):
    (scores,) = run("_merge_scores", [load("part")])
    pd.testing.assert_frame_equal(scores.view(pd.DataFrame), load("scores").view(pd.DataFrame))


def test_a_model_classifies_through_synonyms(run):
    counts = load("table").view(pd.DataFrame)
    renamed = table_artifact(counts.rename(columns={"feature-001": "new-name"}))
    (states,) = run("classify_samples", renamed, load("model"), synonyms=load("synonyms"), decline=False)
    assert_planted(states)
    (same,) = run("classify_samples", load("table"), load("model"), decline=False)
    pd.testing.assert_frame_equal(states.view(pd.DataFrame), same.view(pd.DataFrame))


def test_transitions_count_every_step():
    assert load("transitions").view(pd.DataFrame)["count"].sum() == 20 * 2


def test_transitions_hold_their_rates_and_comparisons():
    stored = load("transitions-rates").view(Transitions)
    overall = stored.table[stored.table.group == ALL_SUBJECTS]
    assert overall["count"].sum() == 16 * 11
    assert overall.groupby("from_state").rate.sum(min_count=3).tolist() == pytest.approx([0, 0, 0], abs=1e-12)
    assert set(stored.stays.group) == set(stored.changes.group) == {ALL_SUBJECTS, "control", "treated"}
    assert set(stored.hazards.comparison) == {"groups", "exposure", "response"}


def test_associations_hold_their_odds_ratios_and_axes():
    stored = load("associations-odds").view(Associations)
    odds = stored.effects.query("column == 'ph'").set_index("state")
    assert odds.ci_high["state-1"] < 1 < odds.ci_low["state-3"]
    assert stored.adjusted_for == ("group",)
    assert stored.along_axes.effects.query("column == 'ph' and state == 'state-axis-1'").ci_low.item() > 0


def test_learning_spares_the_learners(run):
    assert_planted(run("score_structure", load("table"), learned=[load("learning")]).states)


@pytest.mark.parametrize(
    ("action", "names", "headline"),
    [
        ("plot_associations", ["associations"], "planted"),
        ("plot_associations", ["associations-odds"], "ph"),
        ("plot_mixtures", ["fits"], "2 "),
        ("report_structure", ["structure-states", "structure"], "2 "),
    ],
)
def test_it_makes_a_report(run, read, action, names, headline):
    assert headline in read(run(action, *map(load, names)).visualization).headline
