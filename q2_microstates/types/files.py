"""The two kinds of file in every artifact: tab-separated tables, and JSON with a format version."""

import csv
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from itertools import islice
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from qiime2.plugin import TextFileFormat, ValidationError

FORMAT_VERSION = 1


class MicrostateTableFormat(TextFileFormat):
    """A tab-separated table with a header, in UTF-8."""

    def _validate_(self, level: str) -> None:
        with open(self.path, "rb") as file:
            rows = csv.reader(map(bytes.decode, file), delimiter="\t")
            try:
                if not (header := next(rows, None)):
                    raise ValidationError("Line 1 should hold the column names, but is empty.")
                for row in islice(rows, 5 if level == "min" else None):
                    if len(row) != len(header):
                        raise ValidationError(
                            f"Line {rows.line_num} has {len(row)} cells, and the header {len(header)}."
                        )
            except UnicodeDecodeError as error:
                raise ValidationError(f"Line {rows.line_num + 1} is not UTF-8 text. Save the file as that.") from error
            except csv.Error as error:
                raise ValidationError(f"Line {rows.line_num} cannot be read: {error}.") from error


class MicrostateRecordFormat(TextFileFormat):
    """A JSON object with a `format_version`."""

    def _validate_(self, level: str) -> None:
        read_record(self.path)


def write_record(path: Path, **fields: Any) -> None:
    def plain(value: Any) -> Any:
        return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value.item()

    text = json.dumps({"format_version": FORMAT_VERSION} | fields, indent=1, ensure_ascii=False, default=plain)
    path.write_text(text + "\n", encoding="utf-8")


def read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValidationError(f"{path.name} is not valid JSON: {error}") from error
    version = record.pop("format_version", None) if isinstance(record, dict) else None
    if version != FORMAT_VERSION:
        raise ValidationError(
            f"{path.name} has format version {version}, and this q2-microstates reads version {FORMAT_VERSION}. "
            "If a newer release wrote it, upgrade the plugin."
        )
    return record


def read_fields(path: Path, kind: type, **others: Any) -> Any:
    return revive(read_record(path), path, kind, **others)


def revive(record: dict[str, Any], path: Path, kind: type, **others: Any) -> Any:
    """A dataclass, from the fields of the record at `path` and the `others` that tables hold."""
    try:
        return _revive(kind, record, **others)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValidationError(f"{path.name} lacks a field, or has an unknown or a faulty one: {error}") from error


def _revive(kind: Any, value: Any, /, **others: Any) -> Any:
    """JSON has neither dataclasses nor tuples."""
    if isinstance(kind, UnionType):
        return None if value is None else _revive(get_args(kind)[0], value)
    if get_origin(kind) is tuple:
        return tuple(_revive(get_args(kind)[0], item) for item in value)
    if isinstance(kind, type) and is_dataclass(kind):
        kinds = get_type_hints(kind)
        return kind(**{name: _revive(kinds[name], field) for name, field in value.items()}, **others)
    return value


def write_table(path: Path, table: pd.DataFrame | pd.Series, index: bool = True) -> None:
    table.to_csv(path, sep="\t", index=index, lineterminator="\n")


def read_table(path: Path, columns: Mapping[str, type], rest: type = str) -> pd.DataFrame:
    """Text stays text, so that ids such as 001 and NA survive. Columns not in `columns` have the type `rest`."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        header = next(csv.reader(file, delimiter="\t"))
    if missing := [name for name in columns if name not in header]:
        raise ValidationError(f"Line 1 of {path.name} lacks the column {missing[0]!r}.")
    if twice := [name for name, count in Counter(header).items() if count > 1]:
        raise ValidationError(f"Line 1 of {path.name} names the column {twice[0]!r} twice.")
    types = dict.fromkeys(header, rest) | dict(columns)
    blanks = {name: [""] for name, kind in types.items() if kind is float}
    try:
        return pd.read_csv(
            path, sep="\t", dtype=types, keep_default_na=False, na_values=blanks, float_precision="round_trip"
        )
    except (OverflowError, ValueError) as error:
        _require_numbers(path, types)
        raise ValidationError(f"{path.name} cannot be read: {error}") from error


def _require_numbers(path: Path, types: Mapping[str, type]) -> None:
    """pandas does not say where a faulty cell is."""
    for name, cells in pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False).items():
        numbers = pd.to_numeric(cells, errors="coerce")
        if types.get(name) is float:
            require(path.name, numbers.notna() | (cells == ""), f"has a value of {name!r} that is not a number")
        elif types.get(name) is int:
            is_whole = (numbers % 1 == 0) & (numbers.abs() < 2**63)
            require(path.name, is_whole, f"has a value of {name!r} that is not a whole number")


def require(file: str, is_sound: ArrayLike, fault: str) -> None:
    """Refuse a table at its first row that is not sound."""
    if not np.all(is_sound):
        raise ValidationError(f"Line {np.argmin(is_sound) + 2} of {file} {fault}.")
