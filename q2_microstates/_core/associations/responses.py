"""What is set against the metadata: states, the axes of a map, or the weights of signatures."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..labels.agreement import check_label_count
from ..labels.names import names_in
from ..missing import blank_missing
from ..results.states_table import AXIS_COLUMNS, WEIGHT_PREFIX
from ..wording import natural_order
from .results import ResponseKind


class Response(NamedTuple):
    kind: ResponseKind
    table: pd.DataFrame  # a row per sample that has it: the one column `state`, or columns of numbers
    names: tuple[str, ...]  # of the states, or of those columns

    def values(self, samples: pd.Index) -> np.ndarray:
        """(sample,) places in `names` for states, and else (sample, name) numbers."""
        if self.kind == "states":
            return pd.Index(self.names, object).get_indexer(self.table.loc[samples, "state"])
        return self.table.loc[samples].to_numpy(float)


def read_response(states: pd.DataFrame) -> Response:
    """The weights of signatures if the table has them, else its states, else the axes of its map."""
    weights = _varying_numbers(states, natural_order(name for name in states if name.startswith(WEIGHT_PREFIX)))
    if not weights.empty and 0 <= weights.min(axis=None) <= weights.max(axis=None) <= 1:
        return Response("weights", weights, tuple(weights))
    labels = blank_missing(states["state"]).dropna()
    if labels.nunique() < 2 and (axes := _read_axes(states)):
        return axes
    check_label_count(labels, "The states")
    return Response("states", labels.to_frame(), tuple(natural_order(labels.unique())))


def read_gradient(states: pd.DataFrame) -> Response | None:
    """The axes of the map, if the states only divide a continuum. They keep what the cuts lose."""
    return _read_axes(states) if set(states["state-verdict"].dropna()) == {"continuum"} else None


def read_descriptions(states: pd.DataFrame, response: Response) -> dict[str, str]:
    """What the column `state-name` calls each of the response's states or signatures."""
    prefix = WEIGHT_PREFIX if response.kind == "weights" else ""
    return {prefix + state: name for state, name in names_in(states).items() if prefix + state in response.names}


def _read_axes(states: pd.DataFrame) -> Response | None:
    axes = _varying_numbers(states, [name for name in AXIS_COLUMNS if name in states])
    return None if axes.empty else Response("axes", axes, tuple(axes))


def _varying_numbers(states: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    numbers = states[names].select_dtypes("number")
    return numbers.loc[:, numbers.nunique() > 1].dropna()
