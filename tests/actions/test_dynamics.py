import re
import xml.etree.ElementTree as ET
import zipfile

import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.plugin import ValidationError

from q2_microstates._core.dynamics.results import ALL_SUBJECTS, Omission, Transitions
from q2_microstates.actions.adapters.timelines import read_events
from q2_microstates.reports.figures import timeline
from simulations.chains import COMMON, samples_of, walk
from simulations.rates import Design, follow
from tests.helpers import column

COLUMNS = {"subjects": "subject", "times": "time"}
COLUMN_PARAMETERS = ("subjects", "times", "groups", "exposure", "events")


@pytest.fixture
def samples():
    return samples_of(walk(np.random.default_rng(0), COMMON, 12, 6))


def given(samples, sheet=None, **options):
    """The arguments of either action. Options name their columns of the sheet."""
    states = samples[["state", "stability"]].rename(columns={"stability": "state-stability"})
    sheet = (samples if sheet is None else sheet).drop(columns=["state", "stability"])
    metadata = qiime2.Metadata(sheet)
    arguments = COLUMNS | options
    columns = {name: metadata.get_column(arguments[name]) for name in COLUMN_PARAMETERS if name in arguments}
    return arguments | columns | {"states": qiime2.Artifact.import_data("SampleData[StateAssignment]", states)}


@pytest.fixture
def count(run):
    return lambda *tables, **options: run("count_transitions", **given(*tables, **options)).transitions


@pytest.fixture
def plot(run, read):
    return lambda *tables, **options: read(run("plot_dynamics", **given(*tables, **options)).visualization)


def as_dates(days):
    return (pd.Timestamp("2020-12-20") + pd.to_timedelta(days, "D")).dt.strftime("%Y-%m-%d")


def figure_text(report, name):
    return [node.text for node in ET.parse(report.folder / f"{name}.svg").findall(".//{*}text")]


def test_dates_numbered_subjects_extra_rows_and_order_change_nothing(count, samples):
    samples = samples.drop(samples.index[3::7])
    expected = count(samples, max_gap=7).view(pd.DataFrame)
    assert list(expected)[:6] == ["from_state", "to_state", "count", "probability", "ci_low", "ci_high"]
    assert expected["count"].sum() == (samples.groupby("subject").time.diff() == 7).sum()
    sheet = samples.assign(time=as_dates(samples.time), subject=samples.subject.str[1:].astype(int))
    sheet.loc["extra"] = sheet.iloc[0].to_dict() | {"time": "unknown"}
    pd.testing.assert_frame_equal(count(samples[::-1], sheet, max_gap=7).view(pd.DataFrame), expected)


def test_missing_samples_stop_the_run_or_are_recorded(count, samples):
    with pytest.raises(ValueError, match=r"missing from the metadata column 'subject': 's0'.*ignore_missing_samples"):
        count(samples, samples[1:])
    result = count(samples, samples[1:], ignore_missing_samples=True)
    assert result.view(Transitions).left_out == {"s0": Omission.NO_SUBJECT.value}
    assert result.view(pd.DataFrame).note.str.contains("subject.*'s0'").all()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"time": "03/04/2020"}, {}, "day or the month first"),
        ({"subject": lambda samples: samples.index}, {}, "No subject was sampled at two times"),
        ({"state": lambda samples: samples.index}, {}, "72 states.*at most 40"),
        ({"time": 1}, {}, "replicate_handling"),
        ({"time": [0, 0, 1, 1, 2, 2] * 12}, {"replicate_handling": "drop"}, "No visit has a state"),
        (
            {"state": ["A"] * 6 + [np.nan] * 66, "group": [np.nan] * 6 + ["x"] * 66},
            {"groups": "group"},
            "blank for every subject that has a state",
        ),
        ({}, {"groups": "time"}, "changes within 12 subjects.*exposure"),
        ({}, {"exposure": "group"}, "never changes within a subject.*groups"),
        ({"dose": range(72)}, {"exposure": "dose"}, "72 values.*at most 6"),
        ({"group": ["x\0"] + ["x"] * 71}, {"groups": "group"}, "'s0'.*invisible"),
        ({"group": "NA"}, {"groups": "group"}, "Leave an unknown value blank"),
        ({"group": np.nan}, {"groups": "group"}, "blank for every sample"),
    ],
)
def test_bad_input_gives_the_cause(count, samples, change, options, message):
    with pytest.raises(ValueError, match=message):
        count(samples.assign(**change), **options)


def test_each_group_is_counted_alone_and_compared(count, samples):
    samples.loc[samples.group == "treated", "state"] = ["state-1", "state-2", "state-3"] * 12
    samples.loc[(samples.subject == "p0") | (samples.time == 7), "group"] = np.nan
    result = count(samples, groups="group")
    table = result.view(pd.DataFrame)
    assert table.groupby("group")["count"].sum().to_dict() == {ALL_SUBJECTS: 60, "control": 25, "treated": 30}
    assert table[(table.group == "treated") & (table["count"] > 0)].probability.tolist() == [1, 1, 1]
    assert table.group_p_value.max() < 0.01
    assert table.group[0] == ALL_SUBJECTS
    assert "group is blank for 1 subject ('p0')" in table.note[0]
    assert result.view(qiime2.Metadata).id_count == 27


@pytest.mark.parametrize("options", [{}, {"groups": "group"}])
def test_no_states(count, plot, samples, options):
    result = count(samples.assign(state=np.nan), **options)
    result.validate()
    assert result.view(pd.DataFrame).empty
    report = plot(samples.assign(state=np.nan), **options)
    assert "no states" in report.headline
    assert not list(report.folder.glob("*.svg"))


def test_labels_and_ids_stay_text(count, samples):
    samples = samples.rename({"s0": "001", "s1": "NA", "s2": "échantillon"})
    samples["state"] = samples.state.map({"state-1": "10", "state-2": "02", "state-3": "1.10"}).mask(samples.time < 15)
    result = count(samples).view(Transitions)
    assert result.table.to_state[:3].tolist() == ["1.10", "02", "10"]
    assert {"001", "NA", "échantillon"} <= set(result.left_out)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("count", -1, "Line 4 .* negative count"),
        ("probability", 0.99, "Line 4 .* not its count's share"),
        ("ci_high", 1.5, "Line 4 .* interval"),
        ("to_state", "state-1", "Line 4 .* repeats"),
    ],
)
def test_damage_is_refused_with_its_line(count, samples, tmp_path, column, value, message):
    count(samples).export_data(str(tmp_path))
    table = pd.read_csv(tmp_path / "transitions.tsv", sep="\t")
    table.loc[2, column] = value
    table.to_csv(tmp_path / "transitions.tsv", sep="\t", index=False)
    with pytest.raises(ValidationError, match=message):
        qiime2.Artifact.import_data("MicrostateTransitions", str(tmp_path))


def test_the_report_shows_the_counted_transitions(count, plot, samples):
    is_switch = (samples.state != samples.state.shift()) & (samples.time > 0)
    samples["stability"] = np.where(samples.index == is_switch.idxmax(), 0.4, 1)
    report = plot(samples)
    switchers = samples.subject[is_switch].nunique()
    assert re.search(f"{switchers} of 12 subjects.* {is_switch.sum()} of 60 steps", report.headline)
    unstable = 1 + is_switch.shift(-1)[is_switch.idxmax()]
    assert re.search(rf"{unstable} of {is_switch.sum()} switches[^.]*unstable", report.text)
    shown = pd.read_csv(report.folder / "transitions.tsv", sep="\t")
    pd.testing.assert_frame_equal(shown, count(samples).view(pd.DataFrame))
    assert f"{shown.ci_low[1]:.2f}–{shown.ci_high[1]:.2f}" in figure_text(report, "transitions")
    assert all((report.folder / link).exists() for link in re.findall(r'(?:src|href)="([\w.-]+)"', report.html))


def test_users_text_stays_text_with_groups_events_and_dates(plot, samples):
    samples["state"] = samples.state.replace({"state-1": "<script>a", "state-2": "$x_1$", "state-3": "=1+1"})
    samples.loc["s8", "state"] = np.nan
    sheet = samples.assign(time=as_dates(samples.time), dose=np.where(samples.time == 14, "<b>drug", "no"))
    sheet["group"] = sheet.group.replace("control", "<i>none").mask(samples.subject == "p0")
    report = plot(samples, sheet, groups="group", events="dose")
    assert not re.search("<script>|<i>|<b>drug", report.html)
    assert {"<script>a", "$x_1$", "<b>drug", "no state", "No group (1 subject)"} <= set(figure_text(report, "timeline"))
    assert "'=1+1" in set(report.table("steps").to_state)
    assert set(report.table("events").time) == {"2021-01-03"}
    assert report.table("left-out").to_numpy().tolist() == [["s8", Omission.NO_STATE.value]]
    assert "'s8'" in report.text
    assert re.search("median[^.]* 7 days", report.text)
    assert "Differences by group" in report.text
    assert "no state-stability" in report.text


def test_events_need_no_sample(samples):
    sheet = samples[["subject", "time"]].assign(dose=0.0)
    sheet.loc["s1", "dose"] = 250
    sheet.loc["between"], sheet.loc["stranger"] = ("p3", 9, 1), ("someone", 9, 1)
    events = read_events(samples, subjects=column(sheet.subject), times=column(sheet.time), events=column(sheet.dose))
    assert events.to_numpy().tolist() == [["p0", 7, "dose"], ["p3", 9, "dose"]]


def test_time_from_the_first_visit_and_a_gap_that_leaves_no_step(plot, samples):
    late = samples.assign(time=as_dates(samples.time + 40 * samples.subject.str[1:].astype(int)))
    report = plot(samples, late, from_first_visit=True, max_gap=1)
    assert set(report.table("occupancy").time.astype(float)) == {0, 7, 14, 21, 28, 35}
    assert "no transitions" in report.headline
    assert not (report.folder / "transitions.svg").exists()
    assert re.search("shortest[^.]* 7 days", report.text)


def test_a_subject_typed_in_two_ways_is_pointed_out(count, plot, samples):
    assert "note" not in count(samples).view(pd.DataFrame)
    samples.loc["s1", "subject"] = "P0."
    notice = "'P0.', 'p0'"
    assert notice in plot(samples, max_gap=1).text
    with pytest.warns(UserWarning, match=notice):
        assert notice in count(samples).view(qiime2.Metadata).to_dataframe().note.iloc[0]


def test_split_states_keep_their_own_verdicts(run, read, samples):
    names = {"state-1": "I.1", "state-2": "II.1", "state-3": "II.2"}
    verdicts = {"state-1": "discrete", "state-2": "continuum", "state-3": "continuum"}
    samples.loc["s0", "state"] = "state-1"
    table = pd.DataFrame({"state": samples.state.map(names), "state-verdict": samples.state.map(verdicts)})
    table = table.assign(**{"state-stability": 0.9, "state-parent": table.state.str[:-2]})
    states = qiime2.Artifact.import_data("SampleData[StateAssignment]", table)
    report = read(run("plot_dynamics", **given(samples) | {"states": states}).visualization)
    assert re.search(r"(?<!I\.1, )II\.1 and II\.2 [^.]*continuum", report.text)
    assert "within its parent" in report.text


def test_one_subject_in_one_state(plot, samples):
    report = plot(samples[:6].assign(state="only"), groups="group")
    assert re.search("No subject.* 5 steps", report.headline)
    assert "only 1 subject" in report.text
    assert "were not compared" in report.text
    assert "0.00–1.00" not in figure_text(report, "transitions")


def test_many_subjects_and_states_and_a_group_without_states(plot, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_DRAWN", 100)
    samples = samples_of(walk(np.random.default_rng(0), 0.78 * np.eye(22) + 0.01, 500, 4))
    samples["state"] = samples.state.mask(samples.group == "treated")
    report = plot(samples, groups="group")
    assert "500 subjects" in figure_text(report, "timeline")
    assert len(report.table("timeline")) == 2000


@pytest.mark.parametrize("action", ["count_transitions", "plot_dynamics"])
def test_no_unused_column_reaches_the_provenance(run, samples, tmp_path, action):
    (result,) = run(action, **given(samples.assign(diagnosis="confidential"), groups="group"))
    with zipfile.ZipFile(result.save(str(tmp_path / "result"))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert any(b"treated" in content for name, content in files.items() if "provenance" in name)
    assert not [name for name, content in files.items() if b"confidential" in content or b"diagnosis" in content]


def test_an_exposure_is_stored_and_reported_for_each_group(count, plot):
    samples = follow(np.random.default_rng(0), Design(subjects=(25, 25), exposed_from=(3, 9), pull=(1, 30)))
    samples["exposure"] = samples.exposure.replace("during", "<u>diet")
    options = {"groups": "group", "exposure": "exposure"}
    stored = count(samples, **options).view(Transitions)
    report = plot(samples, **options)
    change = stored.changes.set_index(["group", "state"]).loc["treated", "state-3"]
    assert re.search(f"treated[^.]*state-3 was {change.share_before:.0%}[^.]*{change.share_during:.0%}", report.text)
    assert "The groups respond differently" in report.text
    assert "<u>" not in report.html
    assert "<u>diet" in figure_text(report, "timeline")
    assert set(stored.hazards.comparison) == {"groups", "exposure", "response"}
    assert stored.hazards.adjusted_for_time.dtype == bool
    overall = stored.stays[stored.stays.group == ALL_SUBJECTS].set_index("state")
    assert f"most stable state is {overall.mean_stay.idxmax()}" in report.text


def test_counted_steps_are_not_drawn_by_group_where_schedules_differ(plot):
    report = plot(follow(np.random.default_rng(0), Design(visits=(13, 7), weeks_apart=(1, 2))), groups="group")
    assert "group: treated" in figure_text(report, "diagram")
    assert "treated" not in " ".join(figure_text(report, "transitions"))


def test_subjects_with_one_visit_stay_off_the_timeline(plot, samples):
    report = plot(samples[(samples.subject != "p3") | (samples.time == 0)])
    assert {"p2", "p3", "p4"} & set(figure_text(report, "timeline")) == {"p2", "p4"}
    assert "p3" in set(report.table("timeline").subject)


@pytest.mark.parametrize("has_states", [True, False])
def test_the_weights_of_signatures_are_drawn(run, read, samples, has_states):
    weight = np.random.default_rng(0).random(len(samples))
    table = pd.DataFrame({"weight-firm": weight, "weight-prev": 1 - weight}, samples.index)
    table.insert(0, "state", np.where(weight > 0.5, "firm", "prev") if has_states else np.nan)
    states = qiime2.Artifact.import_data("SampleData[StateAssignment]", table)
    report = read(run("plot_dynamics", **given(samples) | {"states": states}).visualization)
    means = report.table("mean-weights").query("signature == 'firm'").weight.astype(float)
    assert means.tolist() == pytest.approx(table["weight-firm"].groupby(samples.time).mean().tolist())
    assert {"firm", "prev"} <= set(figure_text(report, "weights"))
