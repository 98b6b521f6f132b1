import inspect
import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import qiime2

from q2_microstates import find_states
from q2_microstates._core.constraints import CONSTRAINTS
from q2_microstates._core.simulation import simulate_cohort
from q2_microstates.notebook.options import is_allowed
from tests.helpers import column, table_artifact

QUICK = {"metrics": ["jsd", "horn"], "algorithms": ["pam"], "max_k": 4, "resamples": 10}
WITHOUT_QIIME = """
import sys
sys.modules.update(dict.fromkeys(["qiime2", "rachis", "q2_types", "biom", "skbio"]))  # importing these now fails
import pandas as pd
import q2_microstates

found = q2_microstates.find_states(pd.read_pickle("table.pickle"))
pd.to_pickle(found, "found.pickle")
print(found.write_report("report").as_posix())
"""


def assert_same(ours, theirs):
    pd.testing.assert_frame_equal(ours.states.sort_index(), theirs.states.view(pd.DataFrame), check_index_type=False)
    pd.testing.assert_frame_equal(ours.scores, theirs.scores.view(pd.DataFrame), check_dtype=False, atol=1e-12)


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_without_qiime_the_result_and_the_report_are_those_of_identify_states(cohort, found, read, tmp_path):
    cohort.counts.to_pickle(tmp_path / "table.pickle")
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_QIIME], text=True, cwd=tmp_path)
    ours, report = pd.read_pickle(tmp_path / "found.pickle"), read(found.report)
    assert_same(ours, found)
    assert repr(ours).startswith("<3 states in 120 samples of 80 features, verdict 'discrete'")
    assert printed == "report/index.html\n"
    assert files_of(tmp_path / "report").keys() == files_of(report.folder).keys()
    assert (tmp_path / "report" / "index.html").read_text(encoding="utf-8") == report.html


@pytest.mark.parametrize(
    "options",
    [
        {"level": 6, "taxa": "dominant", "dominant_share": 0.02, "k": 5, "random_seed": 7, "n_jobs": 2},
        {"max_samples": 100, "min_k": 3, "algorithms": ["pam", "hclust"], "decide_by": "hclust"},
        {"min_silhouette": 0.99, "accept_valleys": False},
    ],
    ids=["imposed", "subsampled", "none"],
)
def test_options_do_what_they_do_in_identify_states(run, cohort, options):
    counts, subjects = cohort.counts.copy(), cohort.metadata.subject.iloc[1:]
    counts.iloc[5] = 0
    options = QUICK | options | {"ignore_missing_samples": True}
    taxonomy = qiime2.Artifact.import_data("FeatureData[Taxonomy]", cohort.lineages)
    theirs = run("identify_states", table_artifact(counts), taxonomy, subjects=column(subjects), **options)
    ours = find_states(counts.iloc[::-1, ::-1], taxonomy.view(pd.DataFrame), subjects=subjects, **options)
    assert_same(ours, theirs)
    assert ours.verdict == theirs.states.view(pd.DataFrame)["state-verdict"].iloc[0]


def test_the_options_and_their_defaults_are_those_of_identify_states(plugin):
    signature = plugin.actions["identify_states"].signature
    theirs = {name: spec.default for name, spec in signature.parameters.items() if name != "num_partitions"}
    ours = [each for each in inspect.signature(find_states).parameters.values() if each.name not in signature.inputs]
    assert {option.name: option.default for option in ours} == theirs
    assert CONSTRAINTS.keys() == theirs.keys() - {"subjects", "batches"}
    assert all(name in find_states.__doc__ for name in theirs)


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_an_option_takes_what_qiime_takes(plugin, name):
    spec = plugin.actions["identify_states"].signature.parameters[name]
    numbers = [-2, -1, 0, 1, 2, 99, 100, 101, 10_000, 10_001, -1.01, -0.5, 0.0, 0.5, 1.0, 1.01, 2.0, np.inf]
    texts = ["", "3", "auto", "all", "dominant", "non-dominant", "pam", "hclust", "jsd", "PAM"]
    for value in [*numbers, *texts, ["jsd", "horn"], ["pam"], ["jsd", "unifrac"], [1]]:
        assert is_allowed(name, value) == (value in spec.qiime_type), value
    assert not is_allowed(name, np.nan)  # which slips through QIIME 2's ranges
    assert is_allowed(name, None) == (spec.default is None)
    assert is_allowed(name, True) == isinstance(spec.default, bool)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_jobs": -1}, "`n_jobs` is -1.*'auto'"),
        ({"metrics": "jsd"}, "`metrics` is 'jsd'.*list.*'rjsd'"),
        ({"min_jaccard": 75}, "`min_jaccard` is 75.*0 to 1"),
        ({"min_k": 5, "max_k": 3}, "is above max_k"),
        ({"algorithms": ["pam"], "decide_by": "hclust"}, "was not scored"),
    ],
)
def test_a_bad_option_is_refused_before_the_table_is_read(options, message):
    with pytest.raises(ValueError, match=message):
        find_states(None, **options)


def test_numpy_numbers_and_auto_are_options_too(cohort):
    options = QUICK | {"k": np.int64(2), "min_silhouette": np.float32(0.25), "n_jobs": "auto"}
    assert find_states(cohort.counts, **options).states.state.nunique() == 2


def test_a_report_replaces_an_earlier_one_only_when_asked(cohort, tmp_path):
    folder, three = tmp_path / "new" / "report", find_states(cohort.counts, **QUICK)
    three.states.iloc[:, 0] = "edited"
    page = three.write_report(str(folder))
    assert "3 discrete states" in page.read_text(encoding="utf-8")
    (folder / "notes.tsv").write_text("mine")
    before = files_of(folder)

    none = pickle.loads(pickle.dumps(find_states(simulate_cohort(60, 1, [1]).counts, **QUICK)))
    for target, message in ((folder, "overwrite=True"), (page, "is a file")):
        with pytest.raises(FileExistsError, match=message):
            none.write_report(target)
    assert files_of(folder) == before
    assert "No robust states" in none.write_report(folder, overwrite=True).read_text(encoding="utf-8")
    assert "densities.svg" in before.keys() - files_of(folder).keys()
    assert (folder / "notes.tsv").read_text() == "mine"


@pytest.fixture(scope="module")
def in_notebook(cohort):
    return find_states(cohort.counts.iloc[:100], cohort.lineages, level=6, **QUICK)


def test_a_notebook_shows_the_answer_of_the_report_and_the_states(in_notebook, tmp_path):
    inline = in_notebook._repr_html_()
    headline = re.search(r"<h1>.*?</h1>", in_notebook.write_report(tmp_path).read_text(encoding="utf-8"), re.S)[0]
    assert headline in inline
    assert all(name in inline for name in in_notebook.names.values())
    assert not re.search("<(html|body|img|script|a) ?", inline)
    assert in_notebook.names == in_notebook.states.groupby("state")["state-name"].first().to_dict()
    borders = pd.read_csv(tmp_path / "borders.tsv", sep="\t")
    pd.testing.assert_frame_equal(in_notebook.borders, borders.drop(columns=["first-name", "second-name"]))

    figures = in_notebook.figures
    assert figures.keys() == {file.stem for file in tmp_path.glob("*.svg")}
    labels = [label.get_text().replace("\n", " ") for label in figures["composition"].axes[0].get_yticklabels()]
    assert labels == list(in_notebook.names.values())
    assert figures["pcoa"]._repr_png_().startswith(b"\x89PNG")


def test_new_samples_get_the_states_of_their_planted_communities(in_notebook, cohort):
    new = cohort.counts.iloc[:99:-1]
    classified = in_notebook.classify(new)
    state_of_community = in_notebook.states.groupby(cohort.metadata.planted)["state"].first()
    assert classified.index.equals(new.index)
    assert classified["state"].tolist() == state_of_community[cohort.metadata.planted[new.index]].tolist()
    assert classified["state-name"].tolist() == classified["state"].map(in_notebook.names).tolist()


def test_without_states_there_is_an_answer_but_nothing_to_classify_by(cohort):
    nothing = find_states(cohort.counts, min_silhouette=0.99, accept_valleys=False, **QUICK)
    assert "No robust states" in nothing._repr_html_()
    assert nothing.names == {}
    with pytest.raises(ValueError, match="no robust states were found"):
        nothing.classify(cohort.counts)


def test_a_blank_lineage_means_unassigned(run, cohort):
    is_leader = cohort.lineages.index.isin(cohort.counts.sum().nlargest(12).index)
    blank = cohort.lineages.mask(is_leader, "")
    expected = find_states(cohort.counts, cohort.lineages.mask(is_leader, "Unassigned"), **QUICK).states
    assert "led by unassigned reads" in set(expected["state-caveat"])
    pd.testing.assert_frame_equal(find_states(cohort.counts, blank, **QUICK).states, expected)

    taxonomy = qiime2.Artifact.import_data("FeatureData[Taxonomy]", blank.to_frame())
    (scores,) = run("score_partitions", table_artifact(cohort.counts), taxonomy, **QUICK)
    states = run("select_states", scores, table_artifact(cohort.counts)).states.view(pd.DataFrame)
    assert states["state-name"].to_dict() == expected["state-name"].to_dict()


def test_a_blank_lineage_does_not_make_an_id_another_studys(cohort):
    found = find_states(cohort.counts, cohort.lineages, **QUICK)
    blank = cohort.lineages.mask(cohort.lineages.index.isin(cohort.counts.sum().nlargest(6).index))
    assert found.classify(cohort.counts, blank)["state"].tolist() == found.states["state"].tolist()


def test_decline_is_true_or_false(in_notebook, cohort):
    with pytest.raises(ValueError, match="`decline` is 'no', but must be True or False"):
        in_notebook.classify(cohort.counts, decline="no")
