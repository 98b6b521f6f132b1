"""MicrostateFits: the Dirichlet-multinomial mixtures of fit-mixtures."""

import pandas as pd
import qiime2
from qiime2.plugin import DirectoryFormat, SemanticType, ValidationError, model

from .._core.mixtures.results import COMPONENT_COLUMNS, CRITERIA, FIT_COLUMNS, OVERALL, Fits, Options
from .._core.results.states_table import VERDICTS
from .files import (
    MicrostateRecordFormat,
    MicrostateTableFormat,
    read_numbers,
    read_record,
    read_table,
    require,
    require_shares,
    write_record,
    write_table,
)
from .records import BORDER, CAVEATS
from .schema import TUPLE, Key, Record, TupleOf

MicrostateFits = SemanticType("MicrostateFits")

OPTIONS = Record(
    Options,
    Key("level"),
    Key("max_k"),
    Key("k"),
    Key("starts"),
    Key("min_state_size"),
    Key("max_samples"),
    Key("random_seed"),
)
FINDINGS = Record(
    Fits,
    Key("options", OPTIONS),
    Key("k"),
    Key("verdict"),
    Key("borders", TupleOf(BORDER)),
    Key("caveats", CAVEATS),
    Key("excluded"),
    Key("unseen_features"),
    Key("explained", TUPLE),
    Key("names", default={}),
    Key("far_samples", default=0),
    tables=("table", "components", "posteriors", "profiles", "samples"),
)
PROFILE_COLUMNS = {"feature-id": str, "taxon": str}  # and a column of shares for each component
SAMPLE_COLUMNS = {"sample-id": str, "state": str, "state-group": str, "PCo1": float, "PCo2": float}


class MicrostateFitsDirectoryFormat(DirectoryFormat):
    fits = model.File("fits.tsv", format=MicrostateTableFormat)
    components = model.File("components.tsv", format=MicrostateTableFormat)
    posteriors = model.File("posteriors.tsv", format=MicrostateTableFormat)
    profiles = model.File("profiles.tsv", format=MicrostateTableFormat)
    samples = model.File("samples.tsv", format=MicrostateTableFormat)
    findings = model.File("findings.json", format=MicrostateRecordFormat)

    def _validate_(self, level: str) -> None:
        if level == "max":
            _check(read_fits(self))


def write_fits(fits: Fits) -> MicrostateFitsDirectoryFormat:
    stored = MicrostateFitsDirectoryFormat()
    write_table(stored.path / "fits.tsv", fits.table, index=False)
    write_table(stored.path / "components.tsv", fits.components, index=False)
    write_table(stored.path / "posteriors.tsv", fits.posteriors)
    write_table(stored.path / "profiles.tsv", fits.profiles)
    write_table(stored.path / "samples.tsv", fits.samples)
    write_record(stored.path / "findings.json", FINDINGS, fits)
    return stored


def read_fits(stored: MicrostateFitsDirectoryFormat) -> Fits:
    samples = read_table(stored.path / "samples.tsv", SAMPLE_COLUMNS, rest=float).set_index("sample-id")
    return read_record(
        stored.path / "findings.json",
        FINDINGS,
        table=fits_to_dataframe(stored),
        components=read_table(stored.path / "components.tsv", COMPONENT_COLUMNS),
        posteriors=_read_posteriors(stored),
        profiles=read_table(stored.path / "profiles.tsv", PROFILE_COLUMNS, rest=float).set_index("feature-id"),
        samples=samples.mask(samples == ""),
    )


def fits_to_dataframe(stored: MicrostateFitsDirectoryFormat) -> pd.DataFrame:
    return read_table(stored.path / "fits.tsv", FIT_COLUMNS)


def fits_to_metadata(stored: MicrostateFitsDirectoryFormat) -> qiime2.Metadata:
    """Each sample's probability of each state."""
    return qiime2.Metadata(_read_posteriors(stored).add_prefix("probability-"))


def _read_posteriors(stored: MicrostateFitsDirectoryFormat) -> pd.DataFrame:
    return read_numbers(stored.path / "posteriors.tsv", "sample-id")


def _check(fits: Fits) -> None:
    _check_that_files_agree(fits)
    _check_rows(fits)


def _check_that_files_agree(fits: Fits) -> None:
    has_components = (fits.components.k == fits.k).sum() == fits.k
    if fits.verdict not in VERDICTS or not has_components or not 0 < fits.k <= len(fits.table):
        raise ValidationError("findings.json names an unknown verdict, or a k that fits.tsv or components.tsv lacks.")
    if list(fits.posteriors) != (fits.states or [OVERALL]) or list(fits.profiles) != ["taxon", OVERALL, *fits.states]:
        raise ValidationError(f"posteriors.tsv and profiles.tsv must have a column for each of {fits.k} components.")
    if not fits.posteriors.index.equals(fits.samples.index):
        raise ValidationError("posteriors.tsv must list the samples of samples.tsv, in the same order.")


def _check_rows(fits: Fits) -> None:
    is_in_turn = fits.table.k == fits.table.index + 1
    is_scored = fits.table[list(CRITERIA)].notna().all(axis=1) | (fits.table.note != "")
    require("fits.tsv", is_in_turn & is_scored, "has a k out of turn, or a blank score without a note")

    is_possible = fits.components.weight.between(0, 1) & (fits.components.precision > 0)
    require("components.tsv", is_possible, "has a weight that is not from 0 to 1, or a precision that is not positive")

    is_positive = (fits.posteriors >= 0).all(axis=1)
    adds_up = (fits.posteriors.sum(axis=1) - 1).abs() < 1e-6
    require("posteriors.tsv", is_positive & adds_up, "has probabilities that are negative or do not add up to 1")

    require_shares("profiles.tsv", fits.profiles.drop(columns="taxon"))
    require("samples.tsv", fits.samples.state.isin(fits.states) | (fits.k == 1), "has an unknown state")


TRANSFORMERS = [write_fits, read_fits, fits_to_dataframe, fits_to_metadata]
