"""The whole 2019 method and its verdict, in one call."""

from dataclasses import replace

import pandas as pd

from .cohort import Cohort
from .grid import score_grid
from .profiles import Profiles
from .rescoring import Rescorer
from .results import Model, States
from .selection import select
from .settings import Grid, Preparation, Rule
from .workers import Workers


def identify(
    profiles: Profiles, preparation: Preparation, grid: Grid, rule: Rule, subjects: pd.Series | None, workers: Workers
) -> tuple[States, Model, Rescorer]:
    """The rescorer holds the scores, and the distances that a report needs."""
    cohort = Cohort.of_profiles(profiles)
    rescorer = Rescorer(cohort, replace(score_grid(cohort, grid, workers, subjects), preparation=preparation), workers)
    return *select(rescorer, rule), rescorer
