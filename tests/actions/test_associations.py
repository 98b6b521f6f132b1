import re

import numpy as np
import pandas as pd
import pytest
import qiime2
from qiime2.plugin import ValidationError

from tests.helpers import HOSTILE, column, states_artifact, table_artifact

DESIGN = {"subject_column": "subject", "time_column": "day"}


@pytest.fixture(scope="module")
def sheet(cohort):
    return cohort.metadata


@pytest.fixture(scope="module")
def states(sheet):
    return states_artifact(sheet.planted)


@pytest.fixture(scope="module")
def no_states(sheet):
    return states_artifact(pd.Series(None, sheet.index, object))


@pytest.fixture
def associate(run, states):
    return lambda sheet, states=states, **options: run("associate_states", states, qiime2.Metadata(sheet), **options)[0]


def rows(found):
    return found.view(pd.DataFrame).set_index("column")


def test_labels_typed_in_two_ways_and_the_archives_blanks_are_pointed_out(associate, sheet):
    typed = sheet.assign(birth=["Vaginal", "vaginal", "Cesarean"] * 40, diet=["milk", "formula", "not provided"] * 40)
    typed["subject"] = ["Ann", "ann", *sheet.subject[2:]]
    notes = rows(associate(typed, **DESIGN)).note
    assert "'Ann', 'ann'" in notes.subject
    assert "'Vaginal', 'vaginal'" in notes.birth
    assert "'not provided'" in notes.diet


def test_every_column_keeps_a_row_with_a_result_or_a_reason(associate, sheet, run, read):
    more = {
        "constant": "x",
        "empty": np.nan,
        "barcode": sheet.index,
        "alias": "p" + sheet.subject,
        "only_a": np.where(sheet.planted == "A", sheet.day, np.nan),
        "ph": [*(f"{4 + place % 9 / 10}" for place in range(119)), "not provided"],
        "plate": [f"plate-{place % 40}" for place in range(120)],
        "smoker": ["yes", "no", "NA"] * 40,
    }
    found = associate(sheet.assign(**more), **DESIGN)
    table = rows(found)
    assert set(table.index) == {*sheet, *more}
    assert set(table.p_value.dropna().index) == {"planted", "day", "ph", "plate", "smoker"}
    assert table.kind.ph == "numeric"
    assert table.left_out[["ph", "smoker"]].tolist() == [1, 40]
    notes = {
        "constant": "same value",
        "empty": "blank",
        "barcode": "120 values among 120 samples",
        "alias": "30 values among 30 subjects",
        "only_a": "are in A",
        "subject": "subject column",
        "ph": "'not provided'",
        "plate": "11 rarest",
        "smoker": "'NA'",
    }
    assert all(words in table.note[name] for name, words in notes.items())
    report = read(run("plot_associations", found, max_figures=2).visualization)
    assert re.search("associated with 1 of 5 .*planted", report.headline)
    assert all(note in report.text for note in table.note)
    assert sorted(path.stem for path in report.folder.glob("column-*.svg")) == ["column-1", "column-2"]
    drawn = report.table("column-1").query("state == category").set_index("state").samples.astype(int)
    assert drawn.to_dict() == sheet.planted.value_counts().to_dict()


def test_blanks_are_left_out_and_counted(associate, sheet, run, read):
    place = np.arange(len(sheet))
    holed = sheet.assign(
        subject=sheet.subject.mask(place == 2),
        day=sheet.day.mask(np.isin(place, [4, 5, 6])),
        planted=sheet.planted.mask(place >= 110),
        arm=place // 4 % 2,
    )
    found = associate(holed, states_artifact(sheet.planted.mask(place < 2)), **DESIGN)
    assert rows(found).left_out[["arm", "day", "planted"]].tolist() == [3, 6, 16]
    text = read(run("plot_associations", found).visualization).text
    for said in ("state is blank for 2 samples", "subject is blank for 1 sample ", "time is blank for 3 samples"):
        assert said in text


def test_missing_samples_stop_the_run_unless_ignored(associate, sheet):
    with pytest.raises(ValueError, match=f"{sheet.index[0]}.*ignore_missing_samples"):
        associate(sheet[1:], **DESIGN)
    assert rows(associate(sheet[1:], **DESIGN, ignore_missing_samples=True)).left_out.planted == 1
    assert rows(associate(sheet, states_artifact(sheet.planted[5:]), **DESIGN)).samples.planted == 115


def test_dates_and_numbered_subjects_change_nothing(associate, sheet, run, read):
    dates = (pd.Timestamp("2020-12-20") + pd.to_timedelta(sheet.day, "D")).dt.strftime("%Y-%m-%d")
    found = associate(sheet.assign(day=dates), **DESIGN)
    pd.testing.assert_frame_equal(rows(found), rows(associate(sheet[::-1], **DESIGN)))
    folder = read(run("plot_associations", found).visualization).folder
    assert "Days since 2020-12-20" in (folder / "column-2.svg").read_text()
    numbered = rows(associate(sheet.assign(subject=sheet.subject.str[-3:].astype(int)), **DESIGN))
    assert numbered.subjects.planted == 30


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"time_column": "day"}, "needs `subject_column`"),
        ({}, {"subject_column": "day", "time_column": "day"}, "two different columns"),
        ({}, {"subject_column": "subjects"}, "Did you mean 'subject'"),
        ({}, {}, "`subject_column` to 'subject'.*`independent_samples`"),
        ({}, DESIGN | {"independent_samples": True}, "that or `subject_column`"),
        ({"day": "03/04/2020"}, DESIGN, "year first"),
        ({"day": "day2"}, DESIGN, "'day2'"),
    ],
)
def test_a_faulty_design_is_refused(associate, sheet, change, options, message):
    with pytest.raises(ValueError, match=message):
        associate(sheet.assign(**change), **options)


def test_the_report_warns_of_an_unused_subject_or_time_column(associate, sheet, run, read):
    warnings = {"separate evidence": {"independent_samples": True}, "order of visits": {"subject_column": "subject"}}
    for warning, options in warnings.items():
        assert warning in read(run("plot_associations", associate(sheet, **options)).visualization).text


@pytest.mark.parametrize(
    ("action", "options"),
    [
        ("identify_states", {"max_k": 3, "resamples": 10}),
        ("fit_mixtures", {"k": 2, "starts": 1}),
        ("split_states", {"max_k": 2, "resamples": 10, "within": ["A"]}),
    ],
)
def test_states_remember_repeated_subjects_but_not_who(
    associate, cohort, sheet, states, run, tmp_path, action, options
):
    inputs = [table_artifact(cohort.counts), *([states] if action == "split_states" else [])]
    found = run(action, *inputs, subjects=column(sheet.subject), **options)[0]
    with pytest.raises(ValueError, match=r"found with `subjects`.*`subject_column`"):
        associate(sheet[["planted"]], found)
    assert rows(associate(sheet[["planted"]], found, independent_samples=True)).q_value.planted < 0.01
    first_visits = sheet.drop_duplicates("subject")
    assert rows(associate(first_visits, found, ignore_missing_samples=True)).samples.planted == 30
    found.export_data(str(tmp_path))
    assert sheet.subject.iloc[0] not in (tmp_path / "decision.json").read_text()


def test_states_found_with_one_sample_a_subject_are_not_refused(associate, cohort, sheet, run):
    single = sheet.assign(subject=sheet.index)
    found = run("fit_mixtures", table_artifact(cohort.counts), subjects=column(single.subject), k=2, starts=1).states
    assert rows(associate(single, found)).q_value.planted < 0.01


def test_too_few_subjects_are_not_reported_as_no_association(associate, sheet, run, read):
    few = sheet[:16].assign(arm=["a"] * 8 + ["b"] * 8)
    found = associate(few[["subject", "arm"]], states_artifact(few.arm), subject_column="subject")
    assert "too little data" in read(run("plot_associations", found).visualization).headline


def test_no_states_is_an_ordinary_result(associate, sheet, no_states, states, run, read):
    found = associate(sheet, no_states, **DESIGN)
    assert rows(found).note.tolist() == ["There are no states."] * 3
    assert "no states" in read(run("plot_associations", found).visualization).headline
    report = read(run("compare_states", {"a": no_states, "b": states}).visualization)
    assert "nothing to compare" in report.headline
    assert "“a” has no states" in report.text


def test_odd_names_stay_text(associate, run, read):
    ids = pd.Index(["001", "01", "1.10", "1.1", "1e3", "NA", "a b", "échantillon"], name="id")
    labels = pd.Series([*HOSTILE, *HOSTILE, *HOSTILE[:2]], ids, name=HOSTILE[0])
    found = associate(pd.DataFrame(dict.fromkeys([*HOSTILE, "NA", "001"], labels)), states_artifact(labels))
    assert set(rows(found).index) == {*HOSTILE, "NA", "001"}
    plotted = read(run("plot_associations", found).visualization)
    compared = read(run("compare_states", [states_artifact(labels)], column(labels)).visualization)
    for report, figure in ((plotted, "column-1"), (compared, "flows")):
        assert "<script>" not in report.html
        assert "$x_1$" in (report.folder / f"{figure}.svg").read_text()
        assert "'=1+1" in report.table(figure).to_numpy()
    assert set(compared.table("samples")["sample-id"]) == set(ids)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("associations.tsv", "planted\t", "subject\t", "Line 3 of associations.tsv repeats"),
        ("associations.tsv", "\t0.0001\t", "\t7\t", "Line 2 .* p_value"),
        ("associations.tsv", "q_value", "fdr", "lacks the column 'q_value'"),
        ("breakdown.tsv", "\tA\t", "\tZ\t", "Line 2 of breakdown.tsv has a state"),
        ("design.json", '"permutations"', '"draws"', "design.json"),
    ],
)
def test_damage_is_refused(associate, sheet, tmp_path, file, old, new, message):
    associate(sheet, independent_samples=True).export_data(str(tmp_path))
    qiime2.Artifact.import_data("MicrostateAssociations", str(tmp_path))
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new, 1))
    with pytest.raises(ValidationError, match=message):
        qiime2.Artifact.import_data("MicrostateAssociations", str(tmp_path))
