"""States against metadata, and against other labels."""

import qiime2
from qiime2.sdk.usage import Usage, UsageVariable

from .common import column_of, metadata_of, named, planted_states, run, states_of


def _associations(use: Usage) -> UsageVariable:
    inputs = {"states": states_of(use), "metadata": metadata_of(use), "subject_column": "subject", "time_column": "day"}
    return run(use, "associate_states", named("associations"), **inputs).associations


def repeated_measures(use: Usage) -> None:
    _associations(use).assert_has_line_matching("associations.tsv", r"planted\t[\d.]+\t0\.000")


def plot_tests(use: Usage) -> None:
    (report,) = run(use, "plot_associations", {"visualization": "report"}, associations=_associations(use))
    report.assert_output_type("Visualization")


def against_published_types(use: Usage) -> None:
    states = use.init_artifact_collection("labelings", lambda: qiime2.ResultCollection({"ours": planted_states()}))
    inputs = {"states": states, "metadata": column_of(use, "planted")}
    (report,) = run(use, "compare_states", {"visualization": "comparison"}, **inputs)
    report.assert_output_type("Visualization")
