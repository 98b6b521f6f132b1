import re

import pandas as pd
import pytest
import qiime2

from tests.helpers import HOSTILE, column, figure_text, names_of, table_artifact


def test_opens_with_the_answer_and_lists_every_sample(found, read):
    report, states = read(found.report), found.states.view(pd.DataFrame).state
    assert re.match(r"The 120 samples fall into 3 \w+ states", report.headline)
    assert report.table("samples").set_index("sample-id").state.to_dict() == states.to_dict()
    assert report.table("states").set_index("state").samples.astype(int).to_dict() == states.value_counts().to_dict()
    assert "chosen" in figure_text(report.folder / "scores.svg")


def test_every_link_is_a_file_of_the_report(found, read):
    report = read(found.report)
    links = set(re.findall(r'(?:href|src)="(?!data:|#)([^"]*)"', report.html))
    assert links == {file.name for file in report.folder.iterdir()} - {"index.html"}


def test_users_text_stays_text(run, read, cohort):
    counts = cohort.counts.rename(index=dict(zip(cohort.counts.index, HOSTILE, strict=False)))
    counts = counts.rename(columns=dict(zip(counts.sum().nlargest(3).index, HOSTILE, strict=True)))
    table = table_artifact(counts)
    states, scores, *_ = run("identify_states", table, resamples=10)
    values = pd.Series(HOSTILE * 40, counts.index, name="=cmd|<b>")
    report = read(run("report_states", states, scores, table, metadata=column(values)).visualization)

    assert "<script>" not in report.html
    assert all(text in report.text for text in HOSTILE)
    assert "$x_1$ (40)" in figure_text(report.folder / "pcoa-metadata.svg")
    for file in report.folder.glob("*.tsv"):
        assert not re.search(r"(^|\t)\"?=", file.read_text(), re.M)
    assert "'=1+1" in set(report.table("samples")["sample-id"])


def test_missing_metadata_is_refused_unless_ignored(run, read, found, table, cohort):
    days = column(cohort.metadata.day.iloc[2:])
    with pytest.raises(ValueError, match=r"'simulated-001-01', 'simulated-001-02'.*ignore_missing_samples"):
        run("report_states", found.states, found.scores, table, metadata=days)
    (report,) = run("report_states", found.states, found.scores, table, metadata=days, ignore_missing_samples=True)
    assert "blank for 2 samples" in read(report).text


def test_leading_taxa_are_named_and_unassigned_reads_are_flagged(run, read, found, table, cohort):
    states = found.states.view(pd.DataFrame).state
    leaders = cohort.counts.groupby(states).mean().idxmax(axis=1)
    lineages = cohort.lineages.mask(cohort.lineages.index == leaders["state-2"], "Unassigned")
    taxonomy = qiime2.Artifact.import_data("FeatureData[Taxonomy]", lineages)
    text = read(run("report_states", found.states, found.scores, table, taxonomy=taxonomy).visualization).text
    assert " ".join(field[3:] for field in lineages[leaders["state-1"]].split("; ")[-2:]) in text
    assert f"The largest part of “{names_of(found.states)['state-2']}” is unassigned reads" in text


def test_each_state_has_a_name_and_its_composition(found, read, cohort):
    report, states = read(found.report), found.states.view(pd.DataFrame).state
    means = cohort.counts.div(cohort.counts.sum(axis=1), axis=0).groupby(states).mean()
    shown = report.table("composition").set_index("state").drop(columns="state-name").astype(float)
    pd.testing.assert_frame_equal(shown.iloc[:, :-1], means[shown.columns[:-1]], check_names=False)
    for state, name in report.table("states").set_index("state")["name"].items():
        assert means.loc[state].idxmax() in name
        assert name in report.text


def test_sizes_count_the_samples_outside_a_subsample_too(run, read, table):
    report = read(run("identify_states", table, max_samples=100, resamples=5, max_k=3).report)
    assert report.table("states").samples.astype(int).sum() == 120
    assert report.headline.startswith("The 120 samples")


def test_imported_labels_are_reported_as_such(run, read, found, table, cohort):
    labels = qiime2.Artifact.import_data("SampleData[StateAssignment]", cohort.metadata.planted.to_frame("state"))
    assert "3 imported states" in read(run("report_states", labels, found.scores, table).visualization).headline


def test_states_renamed_after_an_export_count_as_imported(run, read, found, table, tmp_path):
    found.states.export_data(str(tmp_path))
    (tmp_path / "states.tsv").write_text((tmp_path / "states.tsv").read_text().replace("state-1", "Lactobacillus"))
    renamed = qiime2.Artifact.import_data(found.states.type, str(tmp_path), found.states.format)
    assert "3 imported states" in read(run("report_states", renamed, found.scores, table).visualization).headline


def test_a_taxonomy_of_other_features_is_refused(run, found, table, cohort):
    taxonomy = qiime2.Artifact.import_data("FeatureData[Taxonomy]", cohort.lineages.add_prefix("other-"))
    with pytest.raises(ValueError, match="The taxonomy lacks these features"):
        run("report_states", found.states, found.scores, table, taxonomy=taxonomy)


def test_states_of_another_run_are_refused(run, found, table):
    (scores,) = run("score_partitions", table, resamples=5)
    with pytest.raises(ValueError, match="selected from other scores"):
        run("report_states", found.states, scores, table)


def test_the_curves_alone_come_with_their_data(run, read, found):
    report = read(run("plot_scores", found.scores).visualization)
    assert "into 3 clusters" in report.headline
    assert list(report.table("scores").jaccard.astype(float)) == pytest.approx(found.scores.view(pd.DataFrame).jaccard)


def test_the_first_screen_says_what_to_do_and_what_was_analysed_without_jargon(found, read):
    first_screen = read(found.report).text.partition("The states")[0]
    assert "may report them as community types" in first_screen
    assert "qiime microstates describe-states" in first_screen
    assert "Analysed: 120 samples" in first_screen
    assert not {"PAM", "silhouette", "Jaccard", "Morisita–Horn"} & set(first_screen.split())


def test_only_the_algorithm_that_decides_is_held_against_the_thresholds(found, read):
    report = read(found.report)
    assert "does not decide" in figure_text(report.folder / "scores.svg")
    assert "✗" not in report.text
