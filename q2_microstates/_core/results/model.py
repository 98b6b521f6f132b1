"""What it takes to give new samples the states of a study."""

from dataclasses import dataclass, field

import pandas as pd

from ..settings import METRICS, Preparation

MODEL_METRICS = ("yueclayton", *METRICS)

# Algorithms whose models do not go by the nearest centre alone.
MIXTURE = "mixture"  # a sample gets its most probable component
NEIGHBOURS = "neighbours"  # every sample of the model is kept, and the nearest gives its state

# A model of signatures has this metric, and either algorithm.
SIGNATURE_METRIC = "cosine"
SIGNATURES = "signatures"
IMPORTED_SIGNATURES = "imported signatures"
SIGNATURE_ALGORITHMS = (SIGNATURES, IMPORTED_SIGNATURES)


@dataclass(frozen=True)
class Model:
    """What it takes to give new samples these states."""

    metric: str | None = None
    algorithm: str | None = None
    preparation: Preparation | None = None
    # state -> its size, and its samples' median, 95th-percentile and greatest distance to it, and the limit for others;
    # in a model of samples, also the bounds of models/typicality.py
    states: dict[str, dict[str, float]] = field(default_factory=dict)
    ignored_features: tuple[str, ...] = ()  # known, but left out by `taxa`
    unusable_because: str = ""  # why there are no profiles
    medoids: pd.DataFrame = field(default_factory=pd.DataFrame)  # (state, feature) shares
    means: pd.DataFrame = field(default_factory=pd.DataFrame)
    exemplars: pd.DataFrame = field(default_factory=pd.DataFrame)  # further profiles, any number to a state
    agreement: float | None = None  # the share of its own samples that lie nearest to their state
    lineages: dict[str, str] = field(default_factory=dict)  # feature id -> lineage, where a taxonomy had it
    caveats: dict[str, list[str]] = field(default_factory=dict)  # state -> its words in state-caveat
    names: dict[str, str] = field(default_factory=dict)  # state -> its state-name, where that is not its id
