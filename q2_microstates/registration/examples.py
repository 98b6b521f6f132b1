"""Usage examples, on a simulated cohort with three planted communities. The tests run each one."""

from typing import Any

import qiime2
import skbio
from qiime2.sdk.usage import Usage, UsageVariable
from scipy.spatial.distance import pdist

from .._core.simulation import SimulatedCohort, simulate_cohort


def _cohort() -> SimulatedCohort:
    return simulate_cohort(subjects=60, visits=3)


def _table(use: Usage) -> UsageVariable:
    return use.init_artifact("table", lambda: qiime2.Artifact.import_data("FeatureTable[Frequency]", _cohort().counts))


def _taxonomy(use: Usage) -> UsageVariable:
    return use.init_artifact(
        "taxonomy", lambda: qiime2.Artifact.import_data("FeatureData[Taxonomy]", _cohort().lineages)
    )


def _column(use: Usage, name: str) -> UsageVariable:
    return use.get_metadata_column(
        name, name, use.init_metadata("metadata", lambda: qiime2.Metadata(_cohort().metadata))
    )


def _run(use: Usage, action: str, outputs: dict[str, str], **inputs: Any) -> Any:
    return use.action(
        use.UsageAction("microstates", action), use.UsageInputs(**inputs), use.UsageOutputNames(**outputs)
    )


def _named(*outputs: str) -> dict[str, str]:
    return {name: name for name in outputs}


def _scored(use: Usage) -> dict[str, UsageVariable]:
    table = _table(use)
    return {"table": table, "scores": _run(use, "score_partitions", _named("scores"), table=table).scores}


def _assert_states(states: UsageVariable, expression: str) -> None:
    states.assert_has_line_matching("states.tsv", expression)


def find_states(use: Usage) -> None:
    results = _run(use, "identify_states", _named("states", "scores", "model", "report"), table=_table(use))
    _assert_states(results.states, "\tstate-3\t")


def repeated_measures(use: Usage) -> None:
    inputs = {"table": _table(use), "subjects": _column(use, "subject")}
    results = _run(use, "identify_states", _named("states", "scores", "model", "report"), **inputs)
    _assert_states(results.states, "\tstate-3\tdiscrete\tgroup-3\t")


def dominant_genera(use: Usage) -> None:
    inputs = {"table": _table(use), "taxonomy": _taxonomy(use), "level": 6, "taxa": "dominant"}
    results = _run(use, "identify_states", _named("states", "scores", "model", "report"), **inputs)
    results.model.assert_has_line_matching("medoids.tsv", r";g__Genus\d+\t")


def score_table(use: Usage) -> None:
    _scored(use)["scores"].assert_has_line_matching("scores.tsv", "hclust\thorn\t10\t")


def score_matrix(use: Usage) -> None:
    def hellinger() -> qiime2.Artifact:
        counts = _cohort().counts
        distances = pdist(counts.div(counts.sum(axis=1), axis=0) ** 0.5)
        return qiime2.Artifact.import_data("DistanceMatrix", skbio.DistanceMatrix(distances, counts.index))

    (scores,) = _run(
        use, "score_distances", _named("scores"), distance_matrix=use.init_artifact("distances", hellinger)
    )
    scores.assert_has_line_matching("scores.tsv", "pam\tsupplied\t3\t")


def stricter_silhouette(use: Usage) -> None:
    results = _run(use, "select_states", _named("states", "model"), **_scored(use), min_silhouette=0.5)
    _assert_states(results.states, "\tstate-3\t")


def impose_k(use: Usage) -> None:
    results = _run(use, "select_states", _named("states", "model"), **_scored(use), k=2)
    _assert_states(results.states, "k = 2 was imposed")


def report_with_metadata(use: Usage) -> None:
    scored = _scored(use)
    states, _ = _run(use, "select_states", _named("states", "model"), **scored)
    planted = _column(use, "planted")
    (report,) = _run(use, "report_states", {"visualization": "report"}, states=states, **scored, metadata=planted)
    report.assert_output_type("Visualization")


def plot_curves(use: Usage) -> None:
    (curves,) = _run(use, "plot_scores", {"visualization": "curves"}, scores=_scored(use)["scores"])
    curves.assert_output_type("Visualization")


def assess_genera(use: Usage) -> None:
    outputs = _named("states", "scores", "embeddings", "report")
    results = _run(use, "assess_structure", outputs, table=_table(use), taxonomy=_taxonomy(use), level=6)
    _assert_states(results.states, "\tdiscrete\tgroup-3\t")


def _structure(use: Usage) -> Any:
    return _run(use, "score_structure", _named("states", "scores", "embeddings"), table=_table(use))


def score_embeddings(use: Usage) -> None:
    _structure(use).scores.assert_has_line_matching("partitions.tsv", "\tumap\thdbscan\t.*\tsupported\t")


def report_embeddings(use: Usage) -> None:
    states, scores, _ = _structure(use)
    (report,) = _run(use, "report_structure", {"visualization": "report"}, states=states, scores=scores)
    report.assert_output_type("Visualization")


def embed_samples(use: Usage) -> None:
    (embedding,) = _run(use, "embed", _named("embedding"), table=_table(use), method="isomap")
    embedding.assert_has_line_matching("ordination.txt", "Site\t180\t3")


def map_by_metadata(use: Usage) -> None:
    table = _table(use)
    (embedding,) = _run(use, "embed", _named("embedding"), table=table, method="tsne", dimensions=2)
    inputs = {"embedding": embedding, "table": table, "metadata": _column(use, "planted")}
    (maps,) = _run(use, "plot_embedding", {"visualization": "maps"}, **inputs)
    maps.assert_output_type("Visualization")
