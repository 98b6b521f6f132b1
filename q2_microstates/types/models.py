"""MicrostateModel: what it takes to give new samples the same states."""

from pathlib import Path

import pandas as pd
from qiime2.plugin import DirectoryFormat, SemanticType, ValidationError, model

from .._core.results.model import MIXTURE, MODEL_METRICS, SIGNATURE_ALGORITHMS, SIGNATURE_METRIC, Model
from .files import (
    MicrostateRecordFormat,
    MicrostateTableFormat,
    read_numbers,
    read_record,
    require_shares,
    write_record,
    write_table,
)
from .records import PREPARATION
from .schema import TUPLE, Key, OrNone, Record

MicrostateModel = SemanticType("MicrostateModel")

STATE_BOUNDS = ("foreign_share", "max_foreign_share", "min_typicality")  # centroids and older models have none

MODEL = Record(
    Model,
    Key("metric"),
    Key("algorithm"),
    Key("preparation", OrNone(PREPARATION)),
    Key("states"),
    Key("ignored_features", TUPLE),
    Key("unusable_because"),
    Key("agreement"),
    Key("lineages", default={}),
    Key("caveats", default={}),
    Key("names", default={}),
    tables=("medoids", "means", "exemplars"),
)


class MicrostateModelDirectoryFormat(DirectoryFormat):
    description = model.File("model.json", format=MicrostateRecordFormat)
    medoids = model.File("medoids.tsv", format=MicrostateTableFormat)
    means = model.File("means.tsv", format=MicrostateTableFormat)
    exemplars = model.File("exemplars.tsv", format=MicrostateTableFormat, optional=True)

    def _validate_(self, level: str) -> None:
        if level == "max":
            _check(read_model(self))


def write_model(fitted: Model) -> MicrostateModelDirectoryFormat:
    stored = MicrostateModelDirectoryFormat()
    _write_profiles(stored.path / "medoids.tsv", fitted.medoids)
    _write_profiles(stored.path / "means.tsv", fitted.means)
    if len(fitted.exemplars):
        # A state may have several, and no two columns may share a name.
        numbered = [f"{number}:{state}" for number, state in enumerate(fitted.exemplars.index, start=1)]
        _write_profiles(stored.path / "exemplars.tsv", fitted.exemplars.set_axis(numbered))
    write_record(stored.path / "model.json", MODEL, fitted)
    return stored


def read_model(stored: MicrostateModelDirectoryFormat) -> Model:
    return read_record(
        stored.path / "model.json",
        MODEL,
        medoids=_read_profiles(stored.path / "medoids.tsv"),
        means=_read_profiles(stored.path / "means.tsv"),
        exemplars=_read_exemplars(stored.path / "exemplars.tsv"),
    )


def model_to_dataframe(stored: MicrostateModelDirectoryFormat) -> pd.DataFrame:
    """Each state's medoid profile."""
    return read_model(stored).medoids


def _write_profiles(path: Path, profiles: pd.DataFrame) -> None:
    write_table(path, profiles.T.rename_axis("feature-id"))


def _read_profiles(path: Path) -> pd.DataFrame:
    return read_numbers(path, "feature-id").T.rename_axis("state")


def _read_exemplars(path: Path) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame()
    return _read_profiles(path).rename(index=lambda numbered: numbered.partition(":")[2])


def _check(fitted: Model) -> None:
    states = [] if fitted.unusable_because else list(fitted.states)
    for state in states:
        _check_state(fitted, state)
    metrics = (SIGNATURE_METRIC,) if fitted.algorithm in SIGNATURE_ALGORITHMS else MODEL_METRICS
    if states and fitted.metric not in metrics:
        raise ValidationError(f"model.json has the metric {fitted.metric!r}. Give one of {', '.join(metrics)}.")
    features = fitted.medoids.columns
    for file, profiles in (("medoids.tsv", fitted.medoids), ("means.tsv", fitted.means)):
        _check_profiles(file, profiles, features, has_the_states=list(profiles.index) == states)
    if len(fitted.exemplars):
        _check_profiles(
            "exemplars.tsv", fitted.exemplars, features, has_the_states=fitted.exemplars.index.isin(states).all()
        )


def _check_state(fitted: Model, state: str) -> None:
    needed: tuple[str, ...] = ("limit", "weight", "precision") if fitted.algorithm == MIXTURE else ("limit",)
    if any(key in measures for measures in fitted.states.values() for key in STATE_BOUNDS):
        needed += ("size", *STATE_BOUNDS)
    if "mean_weight" in fitted.states[state]:
        needed += ("mean_weight", *STATE_BOUNDS)
    for key in needed:
        value = fitted.states[state].get(key)
        if not (isinstance(value, int | float) and value >= 0):
            raise ValidationError(f"model.json gives {state!r} the {key} {value!r}, not a number of 0 or more.")
    scale = fitted.states[state].get("scale")
    if fitted.algorithm in SIGNATURE_ALGORITHMS and not (isinstance(scale, int | float) and scale > 0):
        raise ValidationError(f"model.json gives {state!r} the scale {scale!r}, not a number above 0.")


def _check_profiles(file: str, profiles: pd.DataFrame, features: pd.Index, *, has_the_states: bool) -> None:
    if not has_the_states:
        raise ValidationError(f"The columns of {file} are not the states of model.json.")
    if not profiles.columns.equals(features) or profiles.columns.has_duplicates:
        raise ValidationError(f"{file} must list the features of medoids.tsv, each once and in that order.")
    require_shares(file, profiles.T)
    empty = profiles.index[~profiles.any(axis=1)]
    if len(empty):
        raise ValidationError(f"{file} has only zeros for {empty[0]!r}.")


TRANSFORMERS = [write_model, read_model, model_to_dataframe]
