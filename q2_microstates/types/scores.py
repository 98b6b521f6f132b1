"""MicrostateScores: every partition of a grid, with its scores."""

import pandas as pd
from qiime2.plugin import DirectoryFormat, SemanticType, ValidationError, model

from .._core.results import CLUSTER_COLUMNS, SCORE_COLUMNS, SCORES, Scores, partition_name
from .._core.settings import Grid, Preparation
from .files import MicrostateRecordFormat, MicrostateTableFormat, read_record, read_table, write_record, write_table

MicrostateScores = SemanticType("MicrostateScores")


class MicrostateScoresDirectoryFormat(DirectoryFormat):
    scores = model.File("scores.tsv", format=MicrostateTableFormat)
    clusters = model.File("clusters.tsv", format=MicrostateTableFormat)
    partitions = model.File("partitions.tsv", format=MicrostateTableFormat)
    taxa = model.File("taxa.tsv", format=MicrostateTableFormat, optional=True)
    settings = model.File("settings.json", format=MicrostateRecordFormat)

    def _validate_(self, level: str) -> None:
        if level == "max":
            _check(read_scores(self))


def write_scores(scores: Scores) -> MicrostateScoresDirectoryFormat:
    stored = MicrostateScoresDirectoryFormat()
    write_table(stored.path / "scores.tsv", scores.table, index=False)
    write_table(stored.path / "clusters.tsv", scores.clusters, index=False)
    write_table(stored.path / "partitions.tsv", scores.partitions)
    if scores.taxa is not None:
        write_table(stored.path / "taxa.tsv", scores.taxa)
    write_record(
        stored.path / "settings.json",
        grid=scores.grid,
        preparation=scores.preparation,
        excluded=scores.excluded,
        twins=scores.twins,
    )
    return stored


def read_scores(stored: MicrostateScoresDirectoryFormat) -> Scores:
    record = read_record(stored.path / "settings.json")
    try:
        preparation = record["preparation"] and Preparation(**record["preparation"])
        grid, excluded, twins = Grid(**record["grid"]), record["excluded"], record["twins"]
    except (KeyError, TypeError) as error:
        raise ValidationError(f"settings.json lacks a field or has an unknown one: {error}") from error
    taxa = None
    if preparation and preparation.level:
        if not (stored.path / "taxa.tsv").exists():
            raise ValidationError("settings.json gives a level, but taxa.tsv is missing.")
        taxa = read_table(stored.path / "taxa.tsv", {"feature-id": str, "taxon": str}).set_index("feature-id").taxon
    return Scores(
        scores_to_dataframe(stored),
        read_table(stored.path / "clusters.tsv", CLUSTER_COLUMNS),
        read_table(stored.path / "partitions.tsv", {"sample-id": str}, int).set_index("sample-id"),
        grid,
        excluded,
        twins,
        preparation,
        taxa,
    )


def scores_to_dataframe(stored: MicrostateScoresDirectoryFormat) -> pd.DataFrame:
    return read_table(stored.path / "scores.tsv", SCORE_COLUMNS)


def _check(scores: Scores) -> None:
    grid, samples = scores.grid, scores.partitions.index
    if len(scores.table) != len(grid.algorithms) * len(grid.metrics) * (grid.max_k - grid.min_k + 1):
        raise ValidationError("scores.tsv does not have a row for each algorithm, metric and k of settings.json.")
    if not (samples.is_unique and samples.is_monotonic_increasing):
        raise ValidationError("partitions.tsv must list each sample once, in id order.")
    for line, row in enumerate(scores.table.to_dict("records"), start=2):
        if row["note"]:
            continue
        for score in SCORES:
            if not (-1 if score == "silhouette" else 0) <= row[score] <= 1:
                raise ValidationError(f"Line {line} of scores.tsv has the impossible {score} {row[score]}.")
        name = partition_name(row["algorithm"], row["metric"], row["k"])
        if set(scores.partitions.get(name, [])) != set(range(1, row["k"] + 1)):
            raise ValidationError(f"Line {line} of scores.tsv scores {name}, and partitions.tsv has no such partition.")


TRANSFORMERS = [write_scores, read_scores, scores_to_dataframe]
