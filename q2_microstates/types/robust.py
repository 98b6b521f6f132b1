"""MicrostateScores: every partition of a grid, with its scores."""

from collections.abc import Sequence
from itertools import product, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
from qiime2.plugin import DirectoryFormat, SemanticType, ValidationError, model

from .._core.results.scores import CLUSTER_COLUMNS, PARTITION_KEY, SCORE_COLUMNS, SCORES, Scores, partition_name
from .._core.settings import Grid
from .._core.wording import as_labels
from .files import (
    FIRST_ROW_LINE,
    MicrostateRecordFormat,
    MicrostateTableFormat,
    read_record,
    read_table,
    require,
    write_record,
    write_table,
)
from .records import PREPARATION
from .schema import TUPLE, Key, OrNone, Record

MicrostateScores = SemanticType("MicrostateScores")

GRID = Record(
    Grid,
    Key("metrics", TUPLE),
    Key("algorithms", TUPLE),
    Key("min_k"),
    Key("max_k"),
    Key("resamples"),
    Key("random_seed"),
    Key("max_samples"),
)
SETTINGS = Record(
    Scores,
    Key("grid", GRID),
    Key("preparation", OrNone(PREPARATION)),
    Key("excluded"),
    Key("twins"),
    Key("unfitted"),
    Key("lineages", default={}),
    tables=("table", "clusters", "partitions", "taxa", "subjects"),
)


class MicrostateScoresDirectoryFormat(DirectoryFormat):
    scores = model.File("scores.tsv", format=MicrostateTableFormat)
    clusters = model.File("clusters.tsv", format=MicrostateTableFormat)
    partitions = model.File("partitions.tsv", format=MicrostateTableFormat)
    taxa = model.File("taxa.tsv", format=MicrostateTableFormat, optional=True)
    subjects = model.File("subjects.tsv", format=MicrostateTableFormat, optional=True)
    settings = model.File("settings.json", format=MicrostateRecordFormat)

    def _validate_(self, level: str) -> None:
        if level == "max":
            check_scores(read_scores(self), SCORES)


def write_scores(scores: Scores) -> MicrostateScoresDirectoryFormat:
    stored = MicrostateScoresDirectoryFormat()
    write_scores_into(stored.path, scores)
    return stored


def write_scores_into(folder: Path, scores: Scores) -> None:
    write_table(folder / "scores.tsv", scores.table, index=False)
    write_table(folder / "clusters.tsv", scores.clusters, index=False)
    write_table(folder / "partitions.tsv", scores.partitions)
    if scores.taxa is not None:
        write_table(folder / "taxa.tsv", scores.taxa)
    if scores.subjects is not None:
        write_table(folder / "subjects.tsv", scores.subjects)
    write_record(folder / "settings.json", SETTINGS, scores)


def read_scores(stored: MicrostateScoresDirectoryFormat) -> Scores:
    subjects = _read_pairs(stored.path / "subjects.tsv", "sample-id", "subject")
    scores = read_record(
        stored.path / "settings.json",
        SETTINGS,
        table=scores_to_dataframe(stored),
        clusters=read_table(stored.path / "clusters.tsv", CLUSTER_COLUMNS),
        partitions=read_table(stored.path / "partitions.tsv", {"sample-id": str}, rest=int).set_index("sample-id"),
        taxa=_read_pairs(stored.path / "taxa.tsv", "feature-id", "taxon"),
        subjects=None if subjects is None else as_labels(subjects),
    )
    if scores.preparation and scores.preparation.level and scores.taxa is None:
        raise ValidationError("settings.json gives a level, but taxa.tsv is missing.")
    return scores


def _read_pairs(path: Path, key: str, value: str) -> pd.Series | None:
    return read_table(path, {key: str, value: str}).set_index(key)[value] if path.exists() else None


def scores_to_dataframe(stored: MicrostateScoresDirectoryFormat) -> pd.DataFrame:
    return read_table(stored.path / "scores.tsv", SCORE_COLUMNS)


def check_scores(scores: Scores, measured: Sequence[str]) -> None:
    """Refuse files that contradict each other. `measured` names the scores that a partition must have."""
    _check_grid(scores)
    _check_ids(scores)
    _check_partitions(scores, measured)


def _check_grid(scores: Scores) -> None:
    grid = scores.grid
    keys = product(grid.algorithms, grid.metrics, range(grid.min_k, grid.max_k + 1))
    rows = scores.table[list(PARTITION_KEY)].itertuples(index=False, name=None)
    is_in_turn = [row == key for row, key in zip_longest(rows, keys)]
    require("scores.tsv", is_in_turn, "does not hold the next algorithm, metric and k of settings.json")


def _check_ids(scores: Scores) -> None:
    samples = scores.partitions.index
    is_ascending = np.r_[True, samples[1:] > samples[:-1]]
    require("partitions.tsv", is_ascending, "repeats a sample, or is out of id order")
    if scores.subjects is not None:
        require("subjects.tsv", ~scores.subjects.index.duplicated(), "repeats a sample")
        require("partitions.tsv", samples.isin(scores.subjects.index), "has a sample that subjects.tsv lacks")
    if scores.taxa is not None:
        require("taxa.tsv", ~scores.taxa.index.duplicated(), "repeats a feature")


def _check_partitions(scores: Scores, measured: Sequence[str]) -> None:
    sizes = []
    for line, row in enumerate(scores.table.to_dict("records"), start=FIRST_ROW_LINE):
        if row["note"]:  # this k was skipped
            continue
        for score in measured:
            lowest = -1 if score == "silhouette" else 0
            if not lowest <= row[score] <= 1:
                raise ValidationError(f"Line {line} of scores.tsv has the impossible {score} {row[score]}.")
        name = partition_name(row["algorithm"], row["metric"], row["k"])
        if name not in scores.partitions:
            raise ValidationError(f"Line {line} of scores.tsv scores {name}, and partitions.tsv has no such partition.")
        labels = scores.partitions[name]
        require("partitions.tsv", labels.between(1, row["k"]), f"has a cluster that {name} cannot have")
        sizes += np.bincount(labels, minlength=row["k"] + 1)[1:].tolist()
    is_counted = [size == counted and size != 0 for size, counted in zip_longest(scores.clusters["size"], sizes)]
    require("clusters.tsv", is_counted, "does not give the size of the next cluster of partitions.tsv")


TRANSFORMERS = [write_scores, read_scores, scores_to_dataframe]
