"""What fit-mixtures is asked, and what it finds. Nothing here needs numba, so loading the plugin may import it."""

from dataclasses import dataclass

import pandas as pd

from ..results import Border, Caveats
from ..settings import Grid, Rule

CRITERIA = ("laplace", "aic", "bic")
FIT_COLUMNS = {"k": int} | dict.fromkeys([*CRITERIA, "neg_log_posterior"], float) | {"note": str}
COMPONENT_COLUMNS = {"k": int, "component": int, "size": int, "weight": float, "precision": float}
PROFILE_COLUMNS = {"feature-id": str, "taxon": str}
SEARCHED_SAMPLES, SEARCHED_FEATURES = 2000, 1000  # starts are compared on at most this much of a table


@dataclass(frozen=True)
class Options:
    level: int | None = None
    max_k: int = Grid.max_k
    k: int | None = None
    starts: int = 24
    min_state_size: int = Rule.min_state_size
    max_samples: int = Grid.max_samples
    random_seed: int = Grid.random_seed
