"""SampleData[StateAssignment]: each sample's state, as a QIIME 2 metadata file, and how the states were chosen."""

import csv
import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import qiime2
from pandas.api.types import is_numeric_dtype
from q2_types.sample_data import SampleData
from qiime2.metadata import MetadataFileError
from qiime2.plugin import SemanticType, TextFileFormat, ValidationError, model

from .._core.labels.imported import blank_states
from .._core.missing import means_missing
from .._core.results.fingerprints import labels_fingerprint
from .._core.results.states import MATCH_COLUMNS, States
from .._core.results.states_table import STATE_COLUMNS, VERDICTS
from .._core.verdict.results import borders_table
from .._core.wording import as_labels, some
from .decisions import LABELS_KEY, STATES
from .files import (
    MicrostateRecordFormat,
    MicrostateTableFormat,
    load_record,
    read_json,
    read_table,
    write_json,
    write_table,
)

StateAssignment = SemanticType("StateAssignment", variant_of=SampleData.field["type"])

HEAD_LINES = 200  # that the quick validation reads
RANGES = {"state-silhouette": (-1, 1), "state-stability": (0, 1)}


class MicrostateAssignmentFormat(TextFileFormat):
    """A QIIME 2 metadata file with a `state` column."""

    def _validate_(self, level: str) -> None:
        with open(self.path, "rb") as file:
            head = b"".join(islice(file, HEAD_LINES))
        is_whole_file = len(head) == self.path.stat().st_size
        ends_within_quotes = head.count(b'"') % 2 == 1
        if level == "max" or is_whole_file or ends_within_quotes:
            _load(self.path)
            return
        with TemporaryDirectory() as folder:
            shortened = Path(folder) / self.path.name
            shortened.write_bytes(head)
            _load(shortened)


class MicrostateAssignmentDirectoryFormat(model.SingleFileDirectoryFormatBase):
    # The single-file base lets a lone TSV import without --input-format, but would refuse the second file.
    validate = model.DirectoryFormat.validate

    file = model.File("states.tsv", format=MicrostateAssignmentFormat)
    decision = model.File("decision.json", format=MicrostateRecordFormat, optional=True)
    borders = model.File("borders.tsv", format=MicrostateTableFormat, optional=True)  # for users; read from the JSON
    matches = model.File("matches.tsv", format=MicrostateTableFormat, optional=True)

    def _validate_(self, level: str) -> None:
        if level == "max":
            read_states(self)


@contextmanager
def _quietly() -> Iterator[None]:
    """QIIME 2's own metadata code sets off pandas' warnings on blank columns, and users can do nothing about it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        yield


def write_states(states: States) -> MicrostateAssignmentDirectoryFormat:
    stored = MicrostateAssignmentDirectoryFormat()
    with _quietly():
        table = _standardise(states.table)
    _save(table, stored.path / "states.tsv")
    write_json(stored.path / "decision.json", STATES.dump(states) | {LABELS_KEY: labels_fingerprint(table)})
    if states.borders or states.decision:
        write_table(stored.path / "borders.tsv", borders_table(states.borders), index=False)
    if states.matches is not None:
        write_table(stored.path / "matches.tsv", states.matches, index=False)
    return stored


def read_states(stored: MicrostateAssignmentDirectoryFormat) -> States:
    table = states_to_dataframe(stored)
    decision_path = stored.path / "decision.json"
    if not decision_path.exists():
        return States(table)
    record = read_json(decision_path)
    described_labels = record.pop(LABELS_KEY, None)
    matches_path = stored.path / "matches.tsv"
    matches = read_table(matches_path, MATCH_COLUMNS) if matches_path.exists() else None
    states = load_record(decision_path.name, STATES, record, table=table, matches=matches)
    # Labels that were edited after an export are no longer those that the record describes.
    return states if described_labels == labels_fingerprint(table) else States(table, has_repeats=states.has_repeats)


def states_to_dataframe(stored: MicrostateAssignmentDirectoryFormat) -> pd.DataFrame:
    return _load(stored.path / "states.tsv")


def states_to_metadata(stored: MicrostateAssignmentDirectoryFormat) -> qiime2.Metadata:
    return qiime2.Metadata(states_to_dataframe(stored))


def file_to_states(file: MicrostateAssignmentFormat) -> MicrostateAssignmentDirectoryFormat:
    return _import(_load(file.path))


def dataframe_to_states(table: pd.DataFrame) -> MicrostateAssignmentDirectoryFormat:
    with _quietly():
        return metadata_to_states(qiime2.Metadata(_standardise(table)))


def metadata_to_states(metadata: qiime2.Metadata) -> MicrostateAssignmentDirectoryFormat:
    with _quietly():
        return _import(_standardise(metadata.to_dataframe()))


def _import(table: pd.DataFrame) -> MicrostateAssignmentDirectoryFormat:
    """Words for a missing value are blanked here and not on reading, so that older artifacts open as they are."""
    return write_states(States(blank_states(table, means_missing(table["state"]))))


def _save(table: pd.DataFrame, path: Path) -> None:
    """As `Metadata.save`, which takes several times as long as classifying the samples."""
    kinds = ["numeric" if is_numeric_dtype(column) else "categorical" for _, column in table.items()]
    columns = [_cells(column) for _, column in table.items()]
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([["sample-id", *table.columns], ["#q2:types", *kinds]])
        writer.writerows(zip(table.index, *columns, strict=True))


def _cells(column: pd.Series) -> Iterable[str]:
    if is_numeric_dtype(column):
        return ["" if math.isnan(number) else f"{number:.15g}" for number in column.tolist()]
    return column.to_numpy(na_value="")


@_quietly()
def _load(path: Path) -> pd.DataFrame:
    try:
        metadata = qiime2.Metadata.load(str(path))
        # Read labels that look like numbers again as text, so that 01 and 1.10 stay as they are.
        numeric = [name for name, column in metadata.columns.items() if column.type == "numeric"]
        if labels := [name for name in numeric if STATE_COLUMNS.get(name.lower()) == "categorical"]:
            metadata = qiime2.Metadata.load(str(path), column_types=dict.fromkeys(labels, "categorical"))
    except MetadataFileError as error:
        raise ValidationError(str(error)) from error
    return _standardise(metadata.to_dataframe(), path)


def _standardise(table: pd.DataFrame, path: Path | None = None) -> pd.DataFrame:
    """Check the table, and give it every standard column, typed, ahead of any others."""
    table = table.rename(columns=lambda name: name.lower() if str(name).lower() in STATE_COLUMNS else name)
    if list(table.columns).count("state") != 1:
        raise ValidationError(
            f"One column must be named 'state', and the columns are {some(table.columns, 10)}. Rename one."
        )
    others = [name for name in table.columns if name not in STATE_COLUMNS]
    table = table.reindex(columns=[*STATE_COLUMNS, *others]).rename_axis("sample-id")
    for name, kind in STATE_COLUMNS.items():
        table[name] = _as_text(table[name]) if kind == "categorical" else _as_numbers(table[name], path)
    _check_labels(table["state"], table["state-verdict"], path)
    return table


def _as_text(column: pd.Series) -> pd.Series:
    return as_labels(column) if column.notna().any() else pd.Series(np.nan, column.index, object)


def _as_numbers(column: pd.Series, path: Path | None) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    low, high = RANGES[column.name]
    _refuse(path, column, column.notna() & ~numbers.between(low, high), f"Give a number from {low} to {high}")
    return numbers


def _check_labels(state: pd.Series, verdict: pd.Series, path: Path | None) -> None:
    _refuse(path, verdict, verdict.notna() & ~verdict.isin(VERDICTS), f"Give one of {', '.join(VERDICTS)}")
    _refuse(path, state, state.notna() & (verdict == "none"), "But its state-verdict is 'none'. Correct that")


def _refuse(path: Path | None, column: pd.Series, is_wrong: pd.Series, remedy: str) -> None:
    """Stop at the first wrong cell, with its line if the table came from the file at `path`."""
    if is_wrong.any():
        sample, value = next(column[is_wrong].items())
        lines = path.read_text(encoding="utf-8-sig").splitlines() if path else []
        ids = [line.partition("\t")[0].strip(' "') for line in lines]
        where = f" on line {ids.index(sample) + 1}" if sample in ids else ""
        raise ValidationError(
            f"Sample {sample!r} has {str(value)!r} as its {column.name}{where}. {remedy}, or leave it blank."
        )


TRANSFORMERS = [
    write_states,
    read_states,
    states_to_dataframe,
    states_to_metadata,
    file_to_states,
    dataframe_to_states,
    metadata_to_states,
]
