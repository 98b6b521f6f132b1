"""MicrostateModel: what it takes to give new samples the same states."""

import pandas as pd
from qiime2.plugin import DirectoryFormat, SemanticType, ValidationError, model

from .._core.results import Model
from .files import MicrostateRecordFormat, MicrostateTableFormat, read_fields, read_table, write_record, write_table

MicrostateModel = SemanticType("MicrostateModel")
PROFILES = ("medoids", "means")


class MicrostateModelDirectoryFormat(DirectoryFormat):
    description = model.File("model.json", format=MicrostateRecordFormat)
    medoids = model.File("medoids.tsv", format=MicrostateTableFormat)
    means = model.File("means.tsv", format=MicrostateTableFormat)

    def _validate_(self, level: str) -> None:
        if level == "max":
            _check(read_model(self))


def write_model(fitted: Model) -> MicrostateModelDirectoryFormat:
    stored, fields = MicrostateModelDirectoryFormat(), dict(vars(fitted))
    for name in PROFILES:
        write_table(stored.path / f"{name}.tsv", fields.pop(name).T.rename_axis("feature-id"))
    write_record(stored.path / "model.json", **fields)
    return stored


def read_model(stored: MicrostateModelDirectoryFormat) -> Model:
    tables = {name: read_table(stored.path / f"{name}.tsv", {"feature-id": str}, float) for name in PROFILES}
    profiles = {name: table.set_index("feature-id").T.rename_axis("state") for name, table in tables.items()}
    return read_fields(stored.path / "model.json", Model, **profiles)


def model_to_dataframe(stored: MicrostateModelDirectoryFormat) -> pd.DataFrame:
    """Each state's medoid profile."""
    return read_model(stored).medoids


def _check(fitted: Model) -> None:
    for name in PROFILES:
        profiles = getattr(fitted, name)
        if list(profiles.index) != ([] if fitted.unusable_because else list(fitted.states)):
            raise ValidationError(f"The columns of {name}.tsv are not the states of model.json.")
        is_sound = ((profiles >= 0) & (profiles <= 1 + 1e-9)).all().to_numpy()
        if not is_sound.all():
            raise ValidationError(f"Line {is_sound.argmin() + 2} of {name}.tsv has a share that is not from 0 to 1.")


TRANSFORMERS = [write_model, read_model, model_to_dataframe]
