import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_microstates.actions.adapters.metadata import read_sheet, sample_times, subject_labels


def sheet_of(values):
    samples = pd.Index([f"s{i}" for i in range(len(values))], name="id")
    return read_sheet(qiime2.Metadata(pd.DataFrame({"Visit": values}, samples)), samples, ignore_missing_samples=False)


@pytest.mark.parametrize(
    ("values", "steps"),
    [
        ([10, 2, np.nan], [0, -8, np.nan]),
        (["10", "-2.5", np.nan], [0, -12.5, np.nan]),
        (["2020-02-28", "2020-03-01", np.nan, "2021-02-28"], [0, 2, np.nan, 366]),
        (["2020-02-28", "2020-02-28T06:00", "2020-02-29 12:00:00"], [0, 0.25, 1.5]),
        (["2020-03-28T12:00+01:00", "2020-03-28T11:00Z", "2020-03-29T13:00:00+0200"], [0, 0, 1]),
        (["2020/12/31", "2021/1/2", "2021-02"], [0, 2, 32]),
        ([20201231, 20210101, np.nan], [0, 1, np.nan]),
        ([2020, 2021], [0, 1]),
        ([-28, -14, -1, 0, 7], [0, 14, 27, 28, 35]),
        ([-999, -950, 0], [0, 49, 999]),
        ([-99, -60, -30, 0, 7], [0, 39, 69, 99, 106]),
        ([0, 99], [0, 99]),
        ([0, 730, 999], [0, 730, 999]),
        ([1.2, 2.2, 3.2], [0, 1, 2]),
        ([2019.25, 2019.5, 2020.0], [0, 0.25, 0.75]),
    ],
)
def test_times_are_numbers_or_days(values, steps):
    times = sample_times(sheet_of(values), "Visit")
    np.testing.assert_allclose(times - times.iloc[0], steps, atol=1e-9)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["03/04/2020", "13/04/2020"], "'03/04/2020' for sample 's0'.*day or the month first.*year first"),
        (["2020-04-03", "3.4.20"], "'3.4.20' for sample 's1'.*day or the month first"),
        (["1", "day2"], "'day2' for sample 's1'.*neither a number nor.*without a unit"),
        (["1", "1,5"], "'1,5'.*such as 2 or 2.5"),
        (["1", "inf"], "'inf'"),
        (["1", "NA"], "'NA'.*Leave an unknown time blank"),
        (["2020-04-03", "2020"], "'2020'.*holds dates"),
        (["2020-04-03", "2021-02-29"], "'2021-02-29'.*not a valid ISO date"),
        (["2020-04-03T10:00Z", "2020-04-03T11:00"], "Give every time a zone"),
        ([28022021, 3032021, 14042021], "'28022021'.*DDMMYYYY.*2020-04-03"),
        (["12252020", "01042021"], "MMDDYYYY"),
        ([113018, 121418, 10419], "MMDDYY"),
        ([11519, 20119, 21519, 30119], "MMDDYY"),
        ([191230, 200106], "YYMMDD"),
        ([201911, 202002], "YYYYMM"),
        ([10.2019, 12.2019, 2.2020], "MM.YYYY"),
        ([2019.11, 2019.12, 2020.01], "YYYY.MM"),
        ([28022021, 3032021, 14042021, 31022021], "DDMMYYYY"),
        ([20201231, 20210101, 0], "'0'.*holds dates"),
        ([-14, 0, 2000, -999], "'-999' for 's3'.*missing value.*blank"),
        ([0, 365, 9999], "'9999' for 's2'.*missing value"),
        ([1, 2, 3, 99], "'99' for 's3'.*missing value"),
        (["2020-04-03", "1900-01-01"], "'1900-01-01' for 's1'.*missing value"),
        ([np.nan, np.nan], "blank for every sample"),
    ],
)
def test_unclear_times_are_refused_with_the_cause(values, message):
    with pytest.raises(ValueError, match=message):
        sample_times(sheet_of(values), "Visit")


@pytest.mark.parametrize("origin", [-400, 0, 10_100, 18_000, 40_100, 41_100, 43_800])
def test_real_days_pass_from_any_origin(origin):
    """Ages in days, and the serial dates of R and of spreadsheets, have as many digits as 1/05/06."""
    rng = np.random.default_rng(0)
    for span in (10, 100, 1000, 3000):
        days = origin + rng.choice(span, 8, replace=False)
        np.testing.assert_array_equal(sample_times(sheet_of(days), "Visit"), days)


def test_numbered_subjects_are_text():
    assert subject_labels(sheet_of([1, 20, np.nan]), "Visit").fillna("blank").tolist() == ["1", "20", "blank"]


@pytest.mark.parametrize("reader", [subject_labels, sample_times])
@pytest.mark.parametrize(("name", "hint"), [("visits", "Did you mean 'Visit'"), ("host", "Choose one of 'Visit'")])
def test_an_unknown_column_is_named(reader, name, hint):
    with pytest.raises(ValueError, match=f"'{name}', but the metadata has no such column. {hint}"):
        reader(sheet_of([1]), name)


def test_the_sheet_follows_the_samples():
    metadata, samples = qiime2.Metadata(sheet_of([1, 2, 3])), pd.Index(["s2", "new", "s0"])
    np.testing.assert_array_equal(read_sheet(metadata, samples, ignore_missing_samples=True).Visit, [3, np.nan, 1])
    with pytest.raises(ValueError, match=r"missing from the metadata: 'new'.*ignore_missing_samples"):
        read_sheet(metadata, samples, ignore_missing_samples=False)
