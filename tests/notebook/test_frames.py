import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from q2_microstates import find_states
from q2_microstates.notebook.frames import read_frame

QUICK = {"metrics": ["jsd"], "algorithms": ["pam"], "max_k": 3, "resamples": 4}
SPARSE = pd.SparseDtype(float, 0)


@pytest.fixture(scope="module")
def counts(cohort):
    return cohort.counts


@pytest.fixture(scope="module")
def expected(counts):
    return find_states(counts, **QUICK).states


@pytest.mark.parametrize(
    "change",
    [
        lambda counts: counts.astype(SPARSE),
        lambda counts: counts.astype({counts.columns[0]: SPARSE, counts.columns[1]: "uint16"}),
        lambda counts: counts.astype("Int64"),
        lambda counts: counts.astype(object),
        lambda counts: counts.div(counts.sum(axis=1), axis=0),
        lambda counts: counts.sample(frac=1, random_state=0),
        lambda counts: counts.set_axis(pd.CategoricalIndex(counts.index)),
    ],
    ids=["sparse", "partly-sparse", "nullable", "objects", "fractions", "shuffled", "categorical-ids"],
)
def test_any_form_of_a_table_gives_the_same_states_on_its_own_index(counts, expected, change):
    table = change(counts)
    before = table.copy()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        states = find_states(table, **QUICK).states
    pd.testing.assert_frame_equal(states, expected.loc[list(table.index)].set_axis(table.index), atol=1e-6)
    pd.testing.assert_frame_equal(table, before)


def test_integer_ids_count_as_text_and_come_back_as_integers(cohort, counts):
    numbered, subjects = pd.DataFrame(counts.to_numpy()), pd.Series(np.arange(120) // 4)
    lineages = dict(enumerate(cohort.lineages))
    ours = find_states(numbered, lineages, level=6, subjects=subjects, **QUICK)
    as_text = numbered.rename(index=str, columns=str)
    theirs = find_states(as_text, lineages, level=6, subjects=subjects.rename(str).astype(str).to_dict(), **QUICK)
    pd.testing.assert_frame_equal(ours.states, theirs.states.set_axis(numbered.index))
    pd.testing.assert_frame_equal(ours.scores, theirs.scores)


def test_awkward_ids_stay_as_they_are(counts):
    ids = ["001", "01", "1.10", "1.1", "1e3", "NA", "a b", "échantillon", "#1", *counts.index[9:]]
    states = find_states(counts.set_axis(ids), **QUICK).states
    assert list(states.index) == ids
    assert states.state.notna().all()


def test_a_sparse_table_stays_sparse():
    rows = np.random.default_rng(0).integers(20_000, size=2000)
    columns = (sparse.csc_array(([1.0], ([row], [0])), (20_000, 1)) for row in rows)
    table = pd.DataFrame(dict(enumerate(map(pd.arrays.SparseArray.from_spmatrix, columns))))
    tracemalloc.start()
    read = read_frame(table)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert read.values.nnz == 2000
    assert peak < table.size  # an eighth of the dense table


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda counts: counts.to_numpy(), "is a ndarray, but must be a pandas DataFrame"),
        (lambda counts: counts.iloc[:0], "The table is empty"),
        (lambda counts: counts.iloc[:, :0], "The table is empty"),
        (lambda counts: counts.iloc[:4], "Too few samples"),
        (lambda counts: counts.iloc[[0, 0, 1]], "repeats the sample ids 'simulated-001-01'"),
        (lambda counts: counts.iloc[:2].set_axis([1, "1"]), "repeats the sample ids '1'"),
        (lambda counts: counts.iloc[:, [0, 0, 1]], "repeats the feature ids 'feature-001'"),
        (lambda counts: counts.iloc[:2].set_axis(["a", np.nan]), "rows have a blank id, at position 1"),
        (lambda counts: counts.set_index("feature-001", append=True), "rows have 2 levels of ids"),
        (lambda counts: counts.reset_index(), r"set_index\('sample-id'\)"),
        (lambda counts: counts.assign(**{"Unnamed: 0": range(120)}), "'Unnamed: 0' is named like ids"),
        (lambda counts: counts.assign(diet="vegan", ill=True, on=pd.Timestamp(0)), "abundances: 'diet', 'ill', 'on'"),
        (lambda counts: counts.assign(site=pd.Categorical([1] * 120)), "abundances: 'site'"),
        (lambda counts: counts.astype(str), r"astype\(float\)"),
        (lambda counts: counts.assign(new=np.nan), "'simulated-001-01' has the value nan for feature 'new'"),
        (lambda counts: counts.assign(new=pd.array([None] * 120, "Int64")), "the value nan for feature 'new'"),
        (lambda counts: counts.astype(pd.SparseDtype(float)), r"leaves out cells as nan.*fillna\(0\)"),
        (lambda counts: counts - 1, "Log-ratios"),
    ],
)
def test_a_table_that_is_not_one_of_abundances_is_refused(counts, change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        find_states(change(counts), **QUICK)


def test_a_sparse_table_with_blank_gaps_is_mended_as_the_message_says(counts, expected):
    table = counts.where(counts > 0).astype(pd.SparseDtype(float))
    pd.testing.assert_frame_equal(find_states(table.fillna(0).astype(SPARSE), **QUICK).states, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda cohort: {"subjects": "subject"}, "`subjects` is a str, but must be a Series or a dict by sample id"),
        (lambda cohort: {"subjects": list(cohort.metadata.subject)}, "`subjects` is a list"),
        (lambda cohort: {"subjects": cohort.metadata.subject.iloc[1:]}, "'simulated-001-01'.*ignore_missing_samples"),
        (lambda cohort: {"subjects": cohort.metadata.subject.reset_index(drop=True)}, "check that the ids match"),
        (lambda cohort: {"subjects": {}}, "check that the ids match"),
        (lambda cohort: {"subjects": cohort.metadata.day / 10}, "decimal numbers.*dtype=str"),
        (lambda cohort: {"subjects": cohort.counts["feature-001"]}, "'feature-001' is still in the table"),
        (lambda cohort: {"subjects": pd.Series(["a", "b"], ["s", "s"])}, "two values for 's'"),
        (lambda cohort: {"taxonomy": cohort.lineages.str.split(";", expand=True)}, "`taxonomy` is a DataFrame"),
        (lambda cohort: {"taxonomy": cohort.lineages.str.split(";")}, "a lineage is text"),
        (lambda cohort: {"taxonomy": cohort.lineages.iloc[1:], "level": 6}, "lacks these features.*'feature-001'"),
        (lambda cohort: {"level": 6}, "`level` needs lineages"),
    ],
)
def test_subjects_and_lineages_that_do_not_fit_are_refused(cohort, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        find_states(cohort.counts, **options(cohort), **QUICK)


def test_subjects_may_be_categories_padded_or_listed_twice(cohort):
    def scores(subjects):
        return find_states(cohort.counts, subjects=subjects, **QUICK).scores

    subjects = cohort.metadata.subject
    for same in (subjects.astype("category"), subjects + ["", " "] * 60, pd.concat([subjects, subjects])):
        pd.testing.assert_frame_equal(scores(same), scores(subjects))


def test_a_transposed_table_is_refused_where_ids_prove_it(cohort):
    for options in ({"subjects": cohort.metadata.subject}, {"taxonomy": cohort.lineages}):
        with pytest.raises(ValueError, match=r"looks transposed.*table\.T"):
            find_states(cohort.counts.T, **options, **QUICK)


def test_a_table_that_looks_transposed_is_refused(cohort, counts):
    looks = {"equal totals": counts.T / counts.sum(axis=1), "named like features": counts.T.set_axis(cohort.lineages)}
    for sign, table in looks.items():
        with pytest.raises(ValueError, match=f"looks transposed.*{sign}"):
            find_states(table, **QUICK)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (pd.DataFrame(), "The distance matrix is empty"),
        (pd.DataFrame([[0, "0,5"], ["0,5", 0]], list("ab"), list("ab")), "something other than numbers.*'0,5'"),
    ],
)
def test_a_matrix_without_distances_is_refused(matrix, message):
    with pytest.raises(ValueError, match=message):
        find_states(distance_matrix=matrix)
