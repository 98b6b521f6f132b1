"""What fit-mixtures is asked, and what it finds. Nothing here needs numba, so loading the plugin may import it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import pandas as pd

from ..results.borders import Border
from ..results.caveats import Caveats
from ..results.states_table import MAP_AXES, Verdict, state_name
from ..settings import DEFAULT_MAX_K, DEFAULT_MAX_SAMPLES, DEFAULT_MIN_STATE_SIZE, DEFAULT_SEED

Criterion = Literal["laplace", "aic", "bic"]

CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
FIT_COLUMNS = {"k": int} | dict.fromkeys([*CRITERIA, "neg_log_posterior"], float) | {"note": str}
COMPONENT_COLUMNS = {"k": int, "component": int, "size": int, "weight": float, "precision": float}
OVERALL = "overall"  # the one component of k = 1
CLOSE = 10  # log units of evidence; modes of one k often differ by as much
SURE = 0.9  # a posterior probability
MIN_SAMPLES = 10
MAX_PARAMETERS = 2_000_000
# Starts are compared on at most this much of a table.
SEARCHED_SAMPLES = 2000
SEARCHED_FEATURES = 1000


@dataclass(frozen=True, kw_only=True)
class Options:
    level: int | None = None
    max_k: int = DEFAULT_MAX_K
    k: int | None = None
    starts: int = 32
    min_state_size: int = DEFAULT_MIN_STATE_SIZE
    max_samples: int = DEFAULT_MAX_SAMPLES
    random_seed: int = DEFAULT_SEED

    @property
    def highest_k(self) -> int:
        return max(self.max_k, self.k or 0)


class RunnerUp(NamedTuple):
    k: int
    margin: float  # by which its log evidence falls short of the best

    @property
    def is_close(self) -> bool:
        return self.margin < CLOSE


class Barred(NamedTuple):
    """A k with the best evidence of all, which could not be chosen."""

    k: int
    note: str


@dataclass(frozen=True)
class Fits:
    """The best mixture of each k, and all about the one that was chosen or imposed."""

    table: pd.DataFrame  # a row per k; one with a note cannot be chosen
    components: pd.DataFrame  # a row per k and component, the largest first
    posteriors: pd.DataFrame  # (sample, state)
    profiles: pd.DataFrame  # a row per feature: its lineage, and its expected share at k = 1 and in each state
    samples: pd.DataFrame  # each fitted sample's state and group, and its place on the map if it was tested
    options: Options
    k: int
    verdict: Verdict
    borders: tuple[Border, ...]
    caveats: Caveats
    excluded: dict[str, str]  # sample id -> why it could not be fitted
    unseen_features: int  # those without a read, which were left out
    explained: tuple[float, ...]  # by the map's axes
    names: dict[str, str]  # state -> its state-name
    far_samples: int = 0  # how many are unlike their state, by the model that these fits give

    @property
    def states(self) -> list[str]:
        return [state_name(label) for label in range(self.k)] if self.k > 1 else []

    def best_by(self, criterion: Criterion) -> int:
        return best_k(self.table, criterion)

    @property
    def scored(self) -> pd.DataFrame:
        """The rows of the mixtures that were fitted, by k."""
        return self.table.dropna(subset="laplace").set_index("k")

    @property
    def ineligible(self) -> pd.DataFrame:
        """Those of them that cannot be chosen."""
        return self.scored[self.scored.note != ""]

    @property
    def runner_up(self) -> RunnerUp | None:
        """None if only one k could be chosen."""
        ranked = self.scored.laplace.drop(self.ineligible.index).sort_values()
        return RunnerUp(int(ranked.index[1]), ranked.iloc[1] - ranked.iloc[0]) if len(ranked) > 1 else None

    @property
    def barred(self) -> Barred | None:
        k = int(self.scored.laplace.idxmin())
        return None if k == self.best_by("laplace") else Barred(k, self.scored.note[k])

    @property
    def is_best_at_limit(self) -> bool:
        """Whether a k above those that were tried may be better still."""
        return self.best_by("laplace") == self.options.highest_k

    @property
    def has_many_features(self) -> bool:
        return len(self.profiles) > SEARCHED_FEATURES

    @property
    def was_searched_in_part(self) -> bool:
        return self.has_many_features or len(self.samples) > SEARCHED_SAMPLES

    @property
    def has_repeated_subjects(self) -> bool:
        return 0 < self.caveats.subjects < len(self.samples) - self.caveats.blank_subjects

    @property
    def mapped(self) -> pd.DataFrame:
        """The place on the map of each sample that the valley test saw."""
        return self.samples[list(MAP_AXES)].dropna()

    @property
    def was_tested_in_part(self) -> bool:
        return len(self.mapped) < len(self.samples)

    @property
    def axes_explain_over_all(self) -> bool:
        """Whether the axes' shares add up to what shows as over 100%, as those of a non-Euclidean distance can."""
        return sum(self.explained) > 1.005

    def sizes_at(self, k: int) -> pd.Series:
        return self.components.loc[self.components.k == k, "size"]

    @property
    def per_state(self) -> pd.DataFrame:
        """Each state's size, weight and precision, and the share of its samples that are sure."""
        chosen = self.components.loc[self.components.k == self.k, ["size", "weight", "precision"]]
        is_sure = self.posteriors.max(axis=1) >= SURE
        sure = is_sure.groupby(self.samples.state).mean()
        return chosen.set_axis(pd.Index(self.states, name="state")).assign(sure=sure)

    def telling_features(self, count: int) -> pd.DataFrame:
        """The profiles of the features on which the states differ most from k = 1, or else of the most abundant."""
        overall = self.profiles[OVERALL]
        difference = self.profiles[self.states].sub(overall, axis=0).abs().sum(axis=1)
        return self.profiles.loc[(difference if self.states else overall).nlargest(count).index]


def best_k(table: pd.DataFrame, criterion: Criterion) -> int:
    """The k with the lowest score, among those without a note."""
    eligible = table[table.note == ""]
    return int(eligible.k[eligible[criterion].idxmin()])
