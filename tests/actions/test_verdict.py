import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.results.scores import Scores
from q2_microstates._core.results.states import States
from simulations import families
from tests.helpers import column, frame, names_of, table_artifact

QUICK = {"resamples": 20, "algorithms": ["pam"]}


def test_discrete_states_have_groups_and_stabilities(found, read):
    states = found.states.view(pd.DataFrame)
    assert set(states["state-verdict"]) == {"discrete"}
    assert states["state-group"].equals(states.state.str.replace("state", "group"))
    assert states["state-stability"].between(0.9, 1).all()
    report = read(found.report)
    assert report.headline == "The 120 samples fall into 3 discrete states."
    assert "k = 2 to 10" in report.text.partition("Methods, for your paper")[2]


def test_a_states_jaccard_is_that_of_its_scored_cluster(run, found, table):
    states = run("select_states", found.scores, table, k=5).states.view(States)
    scored = found.scores.view(Scores).clusters.query(
        f"algorithm == 'pam' and metric == '{states.finding.metric}' and k == 5"
    )
    assert sorted(states.finding.jaccards.values()) == pytest.approx(sorted(scored.jaccard))
    assert states.table["state-group"].nunique() == 3
    assert states.table["state-stability"].min() < 0.9


def test_a_gradient_keeps_its_labels_as_divisions_of_a_continuum(run, read):
    counts = frame(families.gradient(np.random.default_rng(0), 500).counts)
    result = run("identify_states", table_artifact(counts), **QUICK)
    states = result.states.view(pd.DataFrame)
    assert states.state.notna().all()
    assert set(zip(states["state-verdict"], states["state-group"], strict=True)) == {("continuum", "group-1")}
    assert read(result.report).headline.endswith("are divisions of a continuum.")


def test_valleys_find_the_states_that_the_rule_misses(run, read):
    simulated = families.WITH_GAPS["6 equal, noisiest"](np.random.default_rng(0), 240)
    table = table_artifact(frame(simulated.counts))
    result = run("identify_states", table, **QUICK)
    states = result.states.view(pd.DataFrame)
    assert adjusted_rand_score(simulated.planted, states.state) > 0.95
    assert set(states["state-note"]) == {"found by density valleys"}
    assert states["state-silhouette"].mean() < 0.25
    assert states["state-stability"].mean() > 0.9
    assert len(result.model.view(pd.DataFrame)) == 6
    assert "The valley test found these states" in read(result.report).text
    published, _ = run("select_states", result.scores, table, accept_valleys=False)
    assert set(published.view(pd.DataFrame)["state-verdict"]) == {"none"}


def test_the_report_says_where_k_lumps_groups(run, read, found, table, cohort):
    states, _ = run("select_states", found.scores, table, k=2)
    groups = states.view(pd.DataFrame)["state-group"]
    assert adjusted_rand_score(cohort.metadata.planted[groups.index], groups) > 0.9
    lumping = names_of(states)["state-1"]
    report = read(run("report_states", states, found.scores, table)[0])
    assert f"A density valley runs through “{lumping}”" in report.text
    smaller_part = groups[states.view(pd.DataFrame).state == "state-1"].value_counts().min()
    assert f"each lies within one group, but for {smaller_part} samples in all" in report.text


def test_few_subjects_are_described_and_never_discrete(run, read, found, table, cohort):
    numbered = cohort.metadata.planted.map({"A": 1, "B": 2, "C": 3}).rename("person")
    result = run("identify_states", table, subjects=column(numbered))
    states = result.states.view(pd.DataFrame)
    assert states.state.equals(found.states.view(pd.DataFrame).state)
    assert set(states["state-verdict"]) == {"undetermined"}
    report = read(result.report)
    assert set(report.table("borders").reading) == {"too few subjects"}
    assert report.table("borders").valley_ratio.astype(float).max() < 0.1
    assert "only describes them" in report.text
    assert f"“{names_of(result.states)['state-1']}” is one subject" in report.text


def test_borders_are_in_the_states_the_report_and_the_methods(found, read, tmp_path):
    found.states.export_data(str(tmp_path))
    borders = pd.read_csv(tmp_path / "borders.tsv", sep="\t")
    assert list(borders) == ["first", "second", "valley_ratio", "ci_low", "ci_high", "p_value", "reading"]
    pairs = {frozenset(pair) for pair in zip(borders["first"], borders.second, strict=True)}
    assert pairs >= {frozenset(pair) for pair in combinations(["state-1", "state-2", "state-3"], 2)}
    assert borders.valley_ratio.between(borders.ci_low, borders.ci_high).all()
    assert set(borders.reading) == {"valley"}
    report = read(found.report)
    assert len(report.table("borders")) == len(borders)
    assert f"to {borders.ci_high[0]:.0%}" in report.text.partition("Methods, for your paper")[2]


def test_an_undetermined_verdict_says_how_many_samples_would_settle_it(run, read):
    simulated = families.planted(np.random.default_rng(0), 14, [1, 1], precision=(200, 200))
    result = run("identify_states", table_artifact(frame(simulated.counts)), **QUICK)
    assert set(result.states.view(pd.DataFrame)["state-verdict"]) == {"undetermined"}
    text = read(result.report).text
    assert "towards discrete states" in text
    assert 14 < int(re.search(r"about (\d+) samples would settle", text)[1]) < 60


def test_subjects_that_are_missing_are_refused_unless_ignored_and_counted(run, read, table, cohort):
    subjects = column(cohort.metadata.subject.iloc[3:])
    with pytest.raises(ValueError, match=r"missing from the metadata: 'simulated-001-01'.*ignore_missing_samples"):
        run("identify_states", table, subjects=subjects)
    result = run("identify_states", table, subjects=subjects, ignore_missing_samples=True, **QUICK)
    assert result.states.view(pd.DataFrame).state.notna().all()
    text = read(result.report).text
    assert "The subject is blank for 3 samples" in text
    assert "20 bootstraps of the subjects" in text


@pytest.mark.parametrize(("value", "message"), [("n/a", "Leave an unknown subject blank"), (1.5, "#q2:types")])
def test_ambiguous_subjects_are_refused(run, table, cohort, value, message):
    with pytest.raises(ValueError, match=message):
        run("score_partitions", table, subjects=column(pd.Series(value, cohort.counts.index, name="subject")))


def test_valleys_may_find_fewer_states_than_min_k(run, read, cohort):
    two = frame(cohort.counts.groupby(cohort.metadata.planted).first().to_numpy()[:2].repeat(20, axis=0))
    assert "fewer states than min_k" in read(run("identify_states", table_artifact(two), min_k=3, **QUICK).report).text


def test_a_state_that_follows_read_depth_is_flagged(run, read, cohort):
    counts = cohort.counts.mul(np.where(cohort.metadata.planted == "C", 1, 10), axis=0)
    result = run("identify_states", table_artifact(counts), **QUICK)
    assert f"“{names_of(result.states)['state-3']}” follows read depth" in read(result.report).text
