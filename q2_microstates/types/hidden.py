"""What the tasks of a parallel run hand on: MicrostateScoresPart and MicrostateLearning."""

import json
from typing import Any

import numpy as np
import pandas as pd
from qiime2.plugin import DirectoryFormat, SemanticType, ValidationError, model

from .._core.manifold.results import LEARNERS, Learning, Trial
from .._core.results.scores import PARTITION_KEY, partition_name
from .._core.robust.shares import Part, repeat_columns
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
from .robust import check_scores, read_scores, write_scores_into
from .schema import Key, Record

MicrostateScoresPart = SemanticType("MicrostateScoresPart")
MicrostateLearning = SemanticType("MicrostateLearning")
FIT_COLUMNS = {"stage": str, "learner": str, "setting": str, "dimensions": int, "error": float, "failure": str}
LEARNING = Record(Learning, Key("estimates"), Key("source"), tables=("fits",))


class MicrostateScoresPartDirectoryFormat(DirectoryFormat):
    scores = model.File("scores.tsv", format=MicrostateTableFormat)
    clusters = model.File("clusters.tsv", format=MicrostateTableFormat)
    partitions = model.File("partitions.tsv", format=MicrostateTableFormat)
    taxa = model.File("taxa.tsv", format=MicrostateTableFormat, optional=True)
    subjects = model.File("subjects.tsv", format=MicrostateTableFormat, optional=True)
    repeats = model.File("repeats.tsv", format=MicrostateTableFormat)
    settings = model.File("settings.json", format=MicrostateRecordFormat)

    def _validate_(self, level: str) -> None:
        if level == "max":
            _check_part(read_part(self))


def write_part(part: Part) -> MicrostateScoresPartDirectoryFormat:
    stored = MicrostateScoresPartDirectoryFormat()
    write_scores_into(stored.path, part.scores)
    write_table(stored.path / "repeats.tsv", part.repeats)
    return stored


def read_part(stored: MicrostateScoresPartDirectoryFormat) -> Part:
    return Part(read_scores(stored), part_to_dataframe(stored))


def part_to_dataframe(stored: MicrostateScoresPartDirectoryFormat) -> pd.DataFrame:
    return read_table(stored.path / "repeats.tsv", {"repeat": int}, rest=float).set_index("repeat")


def _check_part(part: Part) -> None:
    check_scores(part.scores, ["silhouette"])
    table = part.scores.table
    scored = table.loc[table.note == "", list(PARTITION_KEY)].itertuples(index=False)
    expected = [name for key in scored for name in repeat_columns(partition_name(*key), key.k)]
    repeats = part.repeats
    if list(repeats) != expected:
        raise ValidationError("Line 1 of repeats.tsv does not name the partitions and clusters of scores.tsv.")
    require("repeats.tsv", ((repeats >= 0) & (repeats <= 1)).all(axis=1), "has a score that is not from 0 to 1")


class MicrostateLearningDirectoryFormat(DirectoryFormat):
    fits = model.File("fits.tsv", format=MicrostateTableFormat)
    points = model.File("points.tsv", format=MicrostateTableFormat)
    settings = model.File("settings.json", format=MicrostateRecordFormat)

    def _validate_(self, level: str) -> None:
        if level == "max":
            read_learning(self)


def write_learning(learning: Learning) -> MicrostateLearningDirectoryFormat:
    rows = []
    axes = {}
    for stage, fit in learning.fits:
        rows.append((stage, fit.learner, json.dumps(fit.setting), fit.dimensions, fit.error, fit.failure))
        if fit.points is not None:
            for axis, coordinates in enumerate(fit.points.T, start=1):
                axes[f"{_axis_prefix(stage, fit.learner)}{axis}"] = pd.Series(coordinates)
    stored = MicrostateLearningDirectoryFormat()
    write_table(stored.path / "fits.tsv", pd.DataFrame(rows, columns=list(FIT_COLUMNS)), index=False)
    write_table(stored.path / "points.tsv", pd.DataFrame(axes).rename_axis("point"))
    write_record(stored.path / "settings.json", LEARNING, learning)
    return stored


def read_learning(stored: MicrostateLearningDirectoryFormat) -> Learning:
    axes = read_table(stored.path / "points.tsv", {"point": int}, rest=float)
    table = learning_to_dataframe(stored)
    require("fits.tsv", table.learner.isin(LEARNERS), "has an unknown learner")
    rows = enumerate(table.itertuples(), start=FIRST_ROW_LINE)
    fits = [(row.stage, _read_trial(row, line, axes)) for line, row in rows]
    return read_record(stored.path / "settings.json", LEARNING, fits=fits)


def _read_trial(row: Any, line: int, axes: pd.DataFrame) -> Trial:
    """A row of fits.tsv, with its columns of points.tsv. Those of a stage with fewer points end in blanks."""
    coordinates = axes.filter(like=_axis_prefix(row.stage, row.learner)).dropna()
    keeps_no_points = row.stage == "search" or bool(row.failure)
    if coordinates.empty != keeps_no_points:
        raise ValidationError(f"Line {line} of fits.tsv does not agree with the columns of points.tsv.")
    try:
        setting = dict(json.loads(row.setting))
    except (TypeError, ValueError) as error:
        raise ValidationError(f"Line {line} of fits.tsv has a setting that is not a JSON object.") from error
    points = None if coordinates.empty else np.ascontiguousarray(coordinates)
    return Trial(row.learner, setting, row.dimensions, points=points, error=row.error, failure=row.failure)


def _axis_prefix(stage: str, learner: str) -> str:
    return f"{stage}:{learner}:"


def learning_to_dataframe(stored: MicrostateLearningDirectoryFormat) -> pd.DataFrame:
    return read_table(stored.path / "fits.tsv", FIT_COLUMNS)


PART_TRANSFORMERS = [write_part, read_part, part_to_dataframe]
LEARNING_TRANSFORMERS = [write_learning, read_learning, learning_to_dataframe]
