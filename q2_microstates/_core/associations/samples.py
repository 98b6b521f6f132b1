"""The samples of a test, and the response that is set against the metadata: states, axes or weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..labels.agreement import check_label_count
from ..labels.names import names_in
from ..missing import blank_missing
from ..results.states_table import AXIS_COLUMNS, WEIGHT_PREFIX
from ..wording import natural_order
from .covariates import Strata, knots_for, regressors, stratify
from .matrices import encode, indicators, orthonormal, renumbered, whitened
from .results import ResponseKind
from .traits import Trait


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


@dataclass(frozen=True)
class Samples:
    """Those with a response and a subject, sorted by subject and then by time. Columns without blanks share one."""

    response: np.ndarray  # as `Response.values`
    names: tuple[str, ...]
    subjects: np.ndarray  # numbered from 0; without a subject column, each sample is one
    times: np.ndarray | None
    covariates: tuple[Trait, ...] = ()  # without blanks

    @property
    def has_states(self) -> bool:
        return self.response.ndim == 1

    @property
    def subject_count(self) -> int:
        return int(self.subjects.max(initial=-1)) + 1

    def take(self, rows: np.ndarray) -> "Samples":
        """`rows` is a mask."""
        if rows.all():
            return self
        return replace(
            self,
            response=self.response[rows],
            subjects=renumbered(self.subjects[rows]),
            times=None if self.times is None else self.times[rows],
            covariates=tuple(covariate._replace(values=covariate.values[rows]) for covariate in self.covariates),
        )

    def columns(self) -> dict[str, np.ndarray]:
        """Each state's indicator, or each of the numbers, if it varies among these samples."""
        if self.has_states:
            present = [self.names[place] for place in np.unique(self.response)]
            named = zip(present, indicators(self.response).T, strict=True)
        else:
            named = zip(self.names, self.response.T, strict=True)
        return {name: column for name, column in named if np.ptp(column) > 0}

    @cached_property
    def nuisance(self) -> np.ndarray:
        """(sample, column): an orthonormal basis of a constant and the covariates."""
        knots = knots_for(self.subject_count, self.covariates)
        return orthonormal(regressors(self.covariates, len(self.subjects), knots))

    @cached_property
    def strata(self) -> Strata:
        return stratify(self.covariates, self.subjects)

    @cached_property
    def encoded(self) -> np.ndarray:
        """(sample, column): contrasts of the states, or uncorrelated ranks of the numbers."""
        if self.has_states:
            return encode(self.response, is_numeric=False)
        return whitened(np.hstack([encode(column, is_numeric=True) for column in self.columns().values()]))
