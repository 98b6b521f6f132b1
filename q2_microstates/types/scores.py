"""MicrostateScores: every partition of a grid, with its scores."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from qiime2.plugin import DirectoryFormat, SemanticType, ValidationError, model

from .._core.results import CLUSTER_COLUMNS, SCORE_COLUMNS, SCORES, Scores, partition_name
from .._core.wording import as_labels
from .files import MicrostateRecordFormat, MicrostateTableFormat, read_fields, read_table, write_record, write_table

MicrostateScores = SemanticType("MicrostateScores")


class MicrostateScoresDirectoryFormat(DirectoryFormat):
    scores = model.File("scores.tsv", format=MicrostateTableFormat)
    clusters = model.File("clusters.tsv", format=MicrostateTableFormat)
    partitions = model.File("partitions.tsv", format=MicrostateTableFormat)
    taxa = model.File("taxa.tsv", format=MicrostateTableFormat, optional=True)
    subjects = model.File("subjects.tsv", format=MicrostateTableFormat, optional=True)
    settings = model.File("settings.json", format=MicrostateRecordFormat)

    def _validate_(self, level: str) -> None:
        if level == "max":
            _check(read_scores(self))


def write_scores(scores: Scores) -> MicrostateScoresDirectoryFormat:
    return fill(MicrostateScoresDirectoryFormat(), scores)


def fill(stored: DirectoryFormat, scores: Scores) -> DirectoryFormat:
    write_table(stored.path / "scores.tsv", scores.table, index=False)
    write_table(stored.path / "clusters.tsv", scores.clusters, index=False)
    write_table(stored.path / "partitions.tsv", scores.partitions)
    for name, pairs in (("taxa", scores.taxa), ("subjects", scores.subjects)):
        if pairs is not None:
            write_table(stored.path / f"{name}.tsv", pairs)
    write_record(
        stored.path / "settings.json",
        grid=scores.grid,
        preparation=scores.preparation,
        excluded=scores.excluded,
        twins=scores.twins,
        unfitted=scores.unfitted,
    )
    return stored


def read_scores(stored: MicrostateScoresDirectoryFormat) -> Scores:
    scores = read_fields(
        stored.path / "settings.json",
        Scores,
        table=scores_to_dataframe(stored),
        clusters=read_table(stored.path / "clusters.tsv", CLUSTER_COLUMNS),
        partitions=read_table(stored.path / "partitions.tsv", {"sample-id": str}, int).set_index("sample-id"),
        taxa=_read_pairs(stored.path / "taxa.tsv", "feature-id", "taxon"),
        subjects=_read_pairs(stored.path / "subjects.tsv", "sample-id", "subject"),
    )
    if scores.preparation and scores.preparation.level and scores.taxa is None:
        raise ValidationError("settings.json gives a level, but taxa.tsv is missing.")
    return scores if scores.subjects is None else replace(scores, subjects=as_labels(scores.subjects))


def _read_pairs(path: Path, key: str, value: str) -> pd.Series | None:
    return read_table(path, {key: str, value: str}).set_index(key)[value] if path.exists() else None


def scores_to_dataframe(stored: MicrostateScoresDirectoryFormat) -> pd.DataFrame:
    return read_table(stored.path / "scores.tsv", SCORE_COLUMNS)


def _check(scores: Scores) -> None:
    grid, samples = scores.grid, scores.partitions.index
    if len(scores.table) != len(grid.algorithms) * len(grid.metrics) * (grid.max_k - grid.min_k + 1):
        raise ValidationError("scores.tsv does not have a row for each algorithm, metric and k of settings.json.")
    if not (samples.is_unique and samples.is_monotonic_increasing):
        raise ValidationError("partitions.tsv must list each sample once, in id order.")
    if scores.subjects is not None and not (
        scores.subjects.index.is_unique and samples.isin(scores.subjects.index).all()
    ):
        raise ValidationError("subjects.tsv must list each sample of partitions.tsv once.")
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
