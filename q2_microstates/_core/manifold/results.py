"""The named results of assess-structure. Nothing here needs numba, so loading the plugin may import it."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from ..results.borders import Border
from ..results.caveats import Caveats
from ..settings import DEFAULT_MAX_SAMPLES, DEFAULT_SEED

Learner = Literal["isomap", "lle", "spectral", "autoencoder", "tsne", "umap"]
Search = Literal["quick", "full"]
Samples = Literal["all", "undominated"]  # those of one run of the framework
Stage = Literal["search", "all", "undominated", "map"]  # what a learner was fitted for
Support = Literal["compactness", "density"]
Grade = Literal["supported", "partial", "none", "excluded", "rejected", "reference"]

LEARNERS: tuple[Learner, ...] = get_args(Learner)
SEARCHES: tuple[Search, ...] = get_args(Search)
SUPPORTS: tuple[Support, ...] = get_args(Support)
ALL: Samples = "all"
UNDOMINATED: Samples = "undominated"
PASSING: tuple[Grade, ...] = ("supported", "partial")
GRADES: tuple[Grade, ...] = (*PASSING, "none")  # of the partitions that were considered, the best first
SET_ASIDE: tuple[Grade, ...] = ("rejected", "excluded")  # before and after scoring
GENUS_RULE = "genus-rule"  # stands as the clusterer of the reference partitions

# What the column `support` of the table of partitions holds. Users' artifacts hold these very values.
STORED_SUPPORTS: dict[tuple[Support, ...], str] = {
    (): "",
    ("density",): "density",
    ("compactness",): "compactness",
    ("density", "compactness"): "density and compactness",
}

NOISE = -1  # the label of a point in no cluster
DISCARDED = -2  # and of one that was taken out of an embedding before clustering
DOMINATED = 0.7  # a sample is dominated if one taxon holds this share
STRAY_PERCENT = 1  # of a map's points, the most outlying, are left out
MOSTLY_DISTINCT = 0.95  # of the samples; with fewer distinct ones, a state of duplicates may be missed
FEW_POINTS = 100  # among fewer, partitions often pass by chance


class Thresholds(NamedTuple):
    dbcv: float = 0
    prediction_strength: float = 0.8
    silhouette: float = 0.5
    davies_bouldin: float = 0.6
    balance: float = 0.05  # the least share of the second largest cluster
    second_size: int = 5  # and its least size
    coverage: float = 0.9
    worst_davies_bouldin: float = 3


THRESHOLDS = Thresholds()

PARTITION_COLUMNS = (
    dict.fromkeys(["samples", "representation", "clusterer", "setting"], str)
    | dict.fromkeys(["k", "coverage", "second_share", "second_size", "entropy", "silhouette", "davies_bouldin"], float)
    | dict.fromkeys(["dbcv", "dbcv_with_noise", "prediction_strength", "vote_strength"], float)
    | dict.fromkeys(["support", "grade", "note"], str)
)
TRIAL_COLUMNS = {"learner": str, "setting": str, "error": float, "failure": str}
QUALITY_COLUMNS = {"learner": str, "setting": str} | dict.fromkeys(
    ["error", "q_local", "q_global", "discarded", "kept_error", "kept_q_local", "kept_q_global", "also_outlying"], float
)


@dataclass(frozen=True, kw_only=True)
class Options:
    level: int | None = None
    search: Search = "quick"
    check_dominance: bool = True
    random_seed: int = DEFAULT_SEED
    max_samples: int = DEFAULT_MAX_SAMPLES


Setting = dict[str, Any]


class Trial(NamedTuple):
    """A learner with a setting and, once it is fitted, the outcome."""

    learner: str  # a Learner, or a reference that the learners are compared with
    setting: Setting
    dimensions: int
    points: np.ndarray | None = None
    error: float = np.nan  # in reconstructing the principal components
    failure: str = ""


@dataclass(frozen=True)
class Learning:
    """What some learners made of a table."""

    fits: list[tuple[Stage, Trial]]
    estimates: dict[Samples, float]  # of the intrinsic dimension
    source: str  # the fingerprint of the points and the options

    def at(self, stage: Stage) -> list[Trial]:
        """The fits of one stage, in the order of LEARNERS, however the work was shared."""
        fits = [fit for fitted_for, fit in self.fits if fitted_for == stage]
        return sorted(fits, key=lambda fit: LEARNERS.index(fit.learner))


@dataclass(frozen=True)
class Analysis:
    """The sizes of one run of the framework."""

    points: int  # distinct samples
    taxa: int
    components: int
    estimate: float  # of the intrinsic dimension
    dimensions: int


class GenusRule(NamedTuple):
    """How the fixed rule on the three genera fares."""

    coverage: float
    silhouette: float  # the highest in any representation
    dbcv: float | None  # likewise; None if it is undefined in all


@dataclass(frozen=True)
class Structure:
    """All that assess-structure measured, and what follows from it."""

    partitions: pd.DataFrame  # a row per representation, clusterer and setting
    trials: pd.DataFrame  # a row per learner and setting
    quality: pd.DataFrame  # a row per embedding
    pictures: pd.DataFrame  # a row per sample: its place in each picture, as NAME-1, NAME-2 and NAME-cluster
    taxa: pd.DataFrame  # a row per sample: the shares of the most abundant taxa
    genera: pd.DataFrame | None  # and those of the three classic genera, if all are there
    options: Options
    main: Analysis
    undominated: Analysis | None  # None where that check did not run
    dominated: int  # samples
    features: int  # before filtering
    explained: tuple[float, ...]  # the cumulative variance
    loadings: dict[str, float]  # the largest
    best: int | None  # the row of `partitions` that gave the states
    shown: dict[Support, int]  # a kind of support -> the row of `partitions` in its picture
    borders: tuple[Border, ...]
    caveats: Caveats
    labels: str  # the fingerprint of its states
    excluded: dict[str, str]  # sample id -> why it could not be compared
    unfitted: int  # how many samples a subsample left out
    rank: str = ""  # that `level` gave, as in genus level

    @property
    def grade(self) -> Grade:
        return self.grade_of(ALL)

    def grade_of(self, samples: Samples) -> Grade:
        """The best grade of any partition of these samples."""
        found = set(self.partitions.grade[self.partitions.samples == samples])
        return next((grade for grade in GRADES if grade in found), "none")

    @property
    def fitted_samples(self) -> int:
        return len(self.taxa)

    @property
    def total_samples(self) -> int:
        return self.fitted_samples + self.unfitted

    @property
    def has_many_duplicates(self) -> bool:
        return self.main.points < MOSTLY_DISTINCT * self.fitted_samples

    def may_pass_by_chance(self, verdict: str) -> bool:
        """Whether a partition passed on few samples, without a valley to bear it out."""
        return self.best is not None and verdict != "discrete" and self.main.points < FEW_POINTS

    @property
    def best_partition(self) -> pd.Series | None:
        return None if self.best is None else self.partitions.iloc[self.best]

    def graded(self, *grades: Grade) -> pd.DataFrame:
        """The partitions of all samples that have one of these grades."""
        return self.partitions[(self.partitions.samples == ALL) & self.partitions.grade.isin(grades)]

    def passing_with(self, support: Support) -> pd.DataFrame:
        passing = self.graded(*PASSING)
        stored = [value for supports, value in STORED_SUPPORTS.items() if support in supports]
        return passing[passing.support.isin(stored)]

    @property
    def most_even(self) -> pd.DataFrame:
        """The passing partition of highest entropy for each representation, clusterer and k."""
        ranked = self.graded(*PASSING).sort_values("entropy", ascending=False, kind="stable")
        return ranked.drop_duplicates(["representation", "clusterer", "k"])

    @property
    def partition_count(self) -> int:
        """How many the clusterers made of all samples."""
        return len(self.graded(*GRADES, *SET_ASIDE))

    @property
    def set_aside(self) -> pd.Series:
        """Why partitions of all samples were not considered -> how many, the commonest first."""
        return self.graded(*SET_ASIDE).note.value_counts()

    @property
    def genus_rule(self) -> GenusRule | None:
        """None if the rule puts fewer than two enterotypes in the table."""
        rows = self.graded("reference")
        if rows.empty:
            return None
        dbcv = rows.dbcv.max() if rows.dbcv.notna().any() else None
        # The last is of a distance matrix, from which no point was discarded.
        return GenusRule(rows.coverage.iloc[-1], rows.silhouette.max(), dbcv)

    @property
    def learners(self) -> list[Learner]:
        """Those that gave an embedding."""
        representations = set(self.partitions.representation)
        return [name for name in LEARNERS if name in representations]

    @property
    def failures(self) -> pd.DataFrame:
        return self.trials[self.trials.failure != ""]

    def picture(self, name: Learner | Support) -> pd.DataFrame:
        """The (sample, 2) coordinates of a learner's map, or of the view of a kind of support."""
        return self.pictures[[f"{name}-1", f"{name}-2"]]
