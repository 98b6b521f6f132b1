"""The verdict on a mixture's states, from the valley test on Jensen–Shannon divergences."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..gradients.axes import map_samples
from ..results.states_table import MAP_AXES
from ..runtime.workers import Workers
from ..tables.cohort import Cohort
from ..tables.profiles import Profiles
from ..verdict.analysis import JudgedStates, no_states
from ..verdict.subsampled import judge_labels
from .results import Options


class Evidence(NamedTuple):
    states: JudgedStates
    places: pd.DataFrame  # each tested sample's place on the map
    explained: tuple[float, ...]  # by the map's axes

    @classmethod
    def of_one_component(cls, profiles: Profiles) -> "Evidence":
        states = no_states(Cohort.of_profiles(profiles), note="one component fits best")
        return cls(states, pd.DataFrame(np.nan, profiles.samples, list(MAP_AXES)), ())


def judge_states(
    profiles: Profiles,
    labels: np.ndarray,
    subjects: pd.Series | None,
    options: Options,
    workers: Workers,
    *,
    batches: pd.Series | None = None,
) -> Evidence:
    """Test a mixture's `labels`, one for each sample, on at most `options.max_samples` of the samples."""
    states, tested, distances = judge_labels(
        profiles,
        labels,
        subjects,
        workers,
        batches=batches,
        imposed_k=options.k,
        max_samples=options.max_samples,
        random_seed=options.random_seed,
    )
    places, explained = map_samples(distances, tested)
    return Evidence(states, places.astype(float), tuple(explained.tolist()))
