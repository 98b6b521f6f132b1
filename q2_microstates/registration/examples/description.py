"""Describing states, and looking within them."""

from functools import cache

import qiime2
from qiime2.sdk import PluginManager
from qiime2.sdk.usage import Usage

from .common import assert_states, cohort, column_of, named, run, states_of, table_of, taxonomy_of


def import_labels(use: Usage) -> None:
    (states,) = run(use, "states_from_labels", named("states"), labels=column_of(use, "planted"))
    assert_states(states, r"simulated-001-01\t[ABC]\t")


def describe_genera(use: Usage) -> None:
    inputs = {"states": states_of(use), "table": table_of(use), "taxonomy": taxonomy_of(use), "level": 6}
    outputs = {"visualization": "description"}
    (description,) = run(use, "describe_states", outputs, **inputs, subjects=column_of(use, "subject"))
    description.assert_has_line_matching("states.tsv", r"state-3\t.*Genus\d+")


def split_lumped_states(use: Usage) -> None:
    labels = cohort().metadata.planted.map({"A": "A", "B": "BC", "C": "BC"}).to_frame("state")
    lumped = use.init_artifact("lumped", lambda: qiime2.Artifact.import_data("SampleData[StateAssignment]", labels))
    (finer,) = run(use, "split_states", named("finer_states"), table=table_of(use), states=lumped)
    assert_states(finer, r"\tBC\.2\tdiscrete\t")
    assert_states(finer, r"\tA\t.*not split")


def compare_six_subsets(use: Usage) -> None:
    inputs = {"table": table_of(use), "taxonomy": taxonomy_of(use)}
    results = run(use, "compare_taxa_subsets", named("states", "report"), **inputs)
    results.report.assert_has_line_matching("subsets.tsv", "genus-dominant\t.*\t3\tdiscrete\t")


def report_two_levels(use: Usage) -> None:
    @cache
    def at_two_levels() -> dict[str, qiime2.ResultCollection]:
        identify = PluginManager().plugins["microstates"].actions["identify_states"]
        table = qiime2.Artifact.import_data("FeatureTable[Frequency]", cohort().counts)
        taxonomy = qiime2.Artifact.import_data("FeatureData[Taxonomy]", cohort().lineages)
        runs = {name: identify(table, taxonomy, level=level) for name, level in (("family", 5), ("genus", 6))}
        return {
            "states": qiime2.ResultCollection({name: each.states for name, each in runs.items()}),
            "scores": qiime2.ResultCollection({name: each.scores for name, each in runs.items()}),
        }

    use.comment("The collections hold the states and scores of identify-states at levels 5 (family) and 6 (genus).")
    inputs = {"table": table_of(use), "taxonomy": taxonomy_of(use)}
    both = {
        "states": use.init_artifact_collection("states", lambda: at_two_levels()["states"]),
        "scores": use.init_artifact_collection("scores", lambda: at_two_levels()["scores"]),
    }
    (report,) = run(use, "report_taxa_subsets", {"visualization": "report"}, **both, **inputs)
    report.assert_has_line_matching("agreement.tsv", "genus\t1.0\t1.0")
