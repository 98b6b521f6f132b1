"""What a user chooses, with the defaults of García-Jiménez and Wilkinson (2019)."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Final, Literal, get_args

import pandas as pd

from .wording import listed

# Actions annotate these choices as plain text, since QIIME 2 cannot run one with a `Literal` parameter.
Metric = Literal["jsd", "rjsd", "braycurtis", "horn", "kulczynski"]
Algorithm = Literal["pam", "hclust"]
Taxa = Literal["all", "dominant", "non-dominant"]
Score = Literal["silhouette", "prediction_strength", "jaccard"]

METRICS: tuple[Metric, ...] = get_args(Metric)
SUPPLIED: Final = "supplied"  # the metric's name where the user brings a distance matrix
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)
TAXA: tuple[Taxa, ...] = get_args(Taxa)
FEWEST_STATES = 2
MIN_SUBJECTS = 20  # with fewer, halves and bootstraps are of samples

# Defaults that several topics share.
DEFAULT_SEED = 0  # fixed, since a drawn one would defeat resuming
DEFAULT_MAX_K = 10
DEFAULT_MAX_SAMPLES = 10_000
DEFAULT_MIN_STATE_SIZE = 5
DEFAULT_MIN_MATCHED_SHARE = 0.5


def works_by_subject(subjects: pd.Series | None) -> bool:
    """Whether there are enough subjects to resample those, and not single samples."""
    return subjects is not None and subjects.nunique() >= MIN_SUBJECTS


def refuse_nan(**parameters: object) -> None:
    """QIIME 2's ranges let NaN through, and every comparison with it is false."""
    for name, value in parameters.items():
        if isinstance(value, float) and math.isnan(value):
            raise ValueError(f"`{name}` is NaN. Give a number, or leave it out.")


def _given(settings: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are fields of these settings. One that is missing or None keeps its default."""
    return {field.name: options[field.name] for field in fields(settings) if options.get(field.name) is not None}


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """How a table becomes the profiles that are compared."""

    level: int | None = None
    taxa: Taxa = "all"
    dominant_share: float = 0.01
    min_reads: int | None = None  # None leaves it to the table's depths

    def __post_init__(self) -> None:
        refuse_nan(**vars(self))

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Preparation":
        """From an action's arguments, by name."""
        return cls(**_given(cls, options))


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Which partitions are scored, and on how many resamples."""

    metrics: tuple[Metric | Literal["supplied"], ...] = METRICS
    algorithms: tuple[Algorithm, ...] = ALGORITHMS
    min_k: int = FEWEST_STATES
    max_k: int = DEFAULT_MAX_K
    resamples: int = 100
    random_seed: int = DEFAULT_SEED
    max_samples: int = DEFAULT_MAX_SAMPLES

    def __post_init__(self) -> None:
        if self.min_k > self.max_k:
            raise ValueError(f"min_k ({self.min_k}) is above max_k ({self.max_k}). Lower min_k, or raise max_k.")
        # The order in which a user lists them, or lists one twice, changes nothing.
        object.__setattr__(self, "metrics", tuple(name for name in (*METRICS, SUPPLIED) if name in self.metrics))
        object.__setattr__(self, "algorithms", tuple(name for name in ALGORITHMS if name in self.algorithms))

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Grid":
        """From an action's arguments, by name. An empty list means all, and an imposed `k` widens the range."""
        given = _given(cls, options)
        given["metrics"] = given.get("metrics") or METRICS
        given["algorithms"] = given.get("algorithms") or ALGORITHMS
        if k := options.get("k"):
            given["min_k"] = min(k, given.get("min_k", cls.min_k))
            given["max_k"] = max(k, given.get("max_k", cls.max_k))
        return cls(**given)

    @property
    def ks(self) -> range:
        return range(self.min_k, self.max_k + 1)


@dataclass(frozen=True, kw_only=True)
class Rule:
    """What a partition needs in order to be accepted as states."""

    min_silhouette: float = 0.25
    min_prediction_strength: float = 0.80
    min_jaccard: float = 0.75
    min_state_size: int = DEFAULT_MIN_STATE_SIZE
    decide_by: Algorithm | None = None
    k: int | None = None
    accept_valleys: bool = True

    def __post_init__(self) -> None:
        refuse_nan(**vars(self))

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Rule":
        """From an action's arguments, by name."""
        return cls(**_given(cls, options))

    @property
    def thresholds(self) -> dict[Score, float]:
        return {
            "silhouette": self.min_silhouette,
            "prediction_strength": self.min_prediction_strength,
            "jaccard": self.min_jaccard,
        }

    @property
    def is_published(self) -> bool:
        """Whether partitions are judged as in the paper. An imposed k and the valleys do not bear on that."""
        judging = replace(self, decide_by=None, k=None, accept_valleys=True)
        return self.decide_by != "hclust" and judging == Rule()

    def deciding(self, algorithms: tuple[Algorithm, ...]) -> Algorithm:
        """Which of the scored algorithms decides."""
        if self.decide_by and self.decide_by not in algorithms:
            raise ValueError(
                f"`decide_by` is {self.decide_by}, which was not scored. Add it to `algorithms`, or leave it out."
            )
        return self.decide_by or algorithms[0]


def require_one_input(options: Mapping[str, Any]) -> None:
    """A table or a distance matrix, and with the matrix no option that only a table can follow."""
    if (options["table"] is None) == (options["distance_matrix"] is None):
        given = "neither was" if options["table"] is None else "both were"
        raise ValueError(f"Give either a `table` or a `distance_matrix`, but {given} given.")
    if options["table"] is not None:
        return
    defaults = asdict(Preparation()) | {"max_samples": Grid.max_samples}
    misplaced = [name for name in ("taxonomy", "metrics") if options[name] is not None]
    misplaced += [name for name, default in defaults.items() if options[name] != default]
    if misplaced:
        raise ValueError(
            f"{listed(f'`{name}`' for name in misplaced)} can only apply to a table, and a `distance_matrix` was "
            f"given. Leave {'it' if len(misplaced) == 1 else 'them'} out: the distances are used as they are."
        )
