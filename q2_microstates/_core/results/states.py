"""States, with the record of the method that gave them."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from ..settings import Algorithm
from .borders import Border
from .caveats import Caveats
from .decision import Decision
from .recurrence import Recurrence

Method = Algorithm | Literal["valleys"]  # valleys give the states where the published rule found none

MATCH_COLUMNS = {
    "feature": str,
    "lineage": str,
    "model-feature": str,
    "matched-by": str,
    "mean-share": float,
    "max-share": float,
}


@dataclass(frozen=True)
class Finding:
    """Where states came from, and the evidence that their table does not hold."""

    method: Method
    metric: str
    jaccards: dict[str, float]


@dataclass(frozen=True)
class Classifying:
    """How a model gave samples their states."""

    metric: str
    algorithm: str
    limits: dict[str, float]  # each of the model's states -> the greatest distance allowed
    min_matched_share: float
    decline: bool
    missing: dict[str, float]  # the model's main features that the table lacks -> their greatest share of a state
    checks_typicality: bool = False  # not where `max_distance` replaced the model's limits
    names: dict[str, str] = field(default_factory=dict)  # the model's, also of the states that no sample got
    summed: dict[str, list[str]] = field(default_factory=dict)  # a wider taxon -> the model's features summed into it
    rank: str | None = None  # in words, if the table was summed to one


@dataclass(frozen=True, kw_only=True)
class Factoring:
    """How signatures were found, and how their number was chosen."""

    is_imposed: bool
    max_k: int
    random_seed: int
    searched_samples: int  # on which the number was chosen
    tested_samples: int  # by the valley test
    is_halved_by_subject: bool
    k_by_prediction: int
    k_by_separation: int
    ranks: dict[str, list[float]]  # the columns of `CrossValidation.table`
    recurrence: dict[str, list[float]]  # and of `CrossValidation.recurrence`
    caveats: Caveats
    excluded: dict[str, str]  # sample id -> why it could not be fitted


@dataclass(frozen=True)
class States:
    """Each sample's state, and what is known of how it was chosen."""

    table: pd.DataFrame  # a row per sample, with STATE_COLUMNS
    decision: Decision | None = None  # None for labels from elsewhere
    finding: Finding | None = None  # None also where there are no states
    classifying: Classifying | None = None  # None unless a model gave the states
    matches: pd.DataFrame | None = None  # of classified samples: a row per feature, with MATCH_COLUMNS
    has_repeats: bool = False  # they were found with subjects, of whom some gave several samples
    borders: tuple[Border, ...] = ()  # what the verdict measured, the decisive ones first
    factoring: Factoring | None = None  # None unless find-signatures gave the states
    batches: int = 0  # how many the verdict was checked within
    recurrence: Recurrence | None = None  # None unless select-states was given batches
