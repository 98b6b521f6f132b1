"""The weights of signatures over time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..results.states_table import WEIGHT_PREFIX
from ..runtime.progress import stage
from ..wording import natural_order
from .occupancy import mean_weights, periods
from .results import Omission
from .visits import Visits


@dataclass(frozen=True, kw_only=True)
class Weights:
    by_visit: pd.DataFrame  # (visit, signature)
    means: dict[str, pd.DataFrame]  # for all subjects and each group: as an occupancy, with signatures for states
    period_width: float


@stage("Following the weights")
def follow_weights(visits: Visits, assigned: pd.DataFrame, *, is_days: bool) -> Weights | None:
    """`assigned` is the table of states, with a row per sample. None unless a visit has weights.

    Signatures that are also states come first and in their order, so that each keeps its colour.
    """
    names = natural_order(name.removeprefix(WEIGHT_PREFIX) for name in assigned if name.startswith(WEIGHT_PREFIX))
    names.sort(key=lambda name: name not in visits.states)
    by_visit = assigned.loc[visits.table.index, [WEIGHT_PREFIX + name for name in names]].set_axis(names, axis=1)
    by_visit = by_visit.apply(pd.to_numeric, errors="coerce")
    by_visit.loc[[visits.left_out.get(sample) is Omission.REPLICATE for sample in by_visit.index]] = np.nan
    if by_visit.dropna().empty:
        return None
    period, period_width = periods(visits.time, is_days=is_days)
    means = {name: mean_weights(visits, by_visit, period, members) for name, members in visits.subject_sets.items()}
    return Weights(by_visit=by_visit, means=means, period_width=period_width)
