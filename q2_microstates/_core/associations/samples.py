"""The samples of a test, with their response, subjects, times and covariates."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .covariates import Strata, knots_for, regressors, stratify
from .matrices import encode, indicators, orthonormal, renumbered, whitened
from .traits import Trait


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
