"""The samples under study and their distances, whether from a table or from a user's matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..runtime.workers import Workers
from ..settings import SUPPLIED
from .distances import Distances, distance_matrices
from .profiles import Profiles
from .resampling import subsample

ROUNDING = 1e-6  # what other tools' matrices may be off by, as a share of a row's largest distance


@dataclass(frozen=True)
class Cohort:
    samples: pd.Index  # in id order
    excluded: dict[str, str]  # sample id -> why it cannot be compared
    source: Profiles | Distances
    rest: Profiles | None = None  # the samples that a subsample left out

    @classmethod
    def of_profiles(cls, profiles: Profiles) -> "Cohort":
        return cls(profiles.samples, profiles.excluded, profiles)

    @classmethod
    def of_subsample(cls, profiles: Profiles, rows: np.ndarray) -> "Cohort":
        """The samples at `rows`, with any others as the rest."""
        fitted = profiles.only(rows)
        other_rows = np.delete(np.arange(len(profiles.samples)), rows)
        return cls(fitted.samples, profiles.excluded, fitted, profiles.only(other_rows) if len(other_rows) else None)

    @classmethod
    def of_matrix(cls, matrix: np.ndarray, samples: pd.Index) -> "Cohort":
        if not len(samples):
            raise ValueError("The distance matrix is empty. Check the filters that made it.")
        _refuse_non_distances(matrix, samples)
        order = samples.argsort()
        return cls(samples[order], {}, Distances.of(matrix, order))

    def at_most(self, size: int, subjects: pd.Series | None, seed: int) -> "Cohort":
        """A seeded subsample of a larger table. A supplied matrix is in memory already, and stays whole."""
        if self.profiles is None or len(self.samples) <= size:
            return self
        return Cohort.of_subsample(self.profiles, subsample(self.samples, subjects, size, seed))

    @property
    def unfitted(self) -> int:
        return len(self.rest.samples) if self.rest else 0

    @property
    def profiles(self) -> Profiles | None:
        return self.source if isinstance(self.source, Profiles) else None

    @property
    def twins(self) -> dict[str, str]:
        """Metrics that equal another on these samples."""
        return {"kulczynski": "braycurtis"} if self.profiles and self.profiles.have_equal_totals else {}

    def matrices(self, metrics: Sequence[str], workers: Workers) -> Iterator[tuple[str, Distances]]:
        """The matrix of each metric in turn. A twin's comes once, under the other's name."""
        if isinstance(self.source, Distances):
            return iter([(SUPPLIED, self.source)])
        distinct = dict.fromkeys(self.twins.get(metric, metric) for metric in metrics)
        return distance_matrices(self.source, list(distinct), workers)

    def matrix(self, metric: str, workers: Workers) -> Distances:
        _, distances = next(self.matrices([metric], workers))
        return distances


def _refuse_non_distances(matrix: np.ndarray, samples: pd.Index) -> None:
    """Row by row, so that the checks need no second matrix."""
    for row, distances in enumerate(matrix):
        margin = ROUNDING * np.abs(distances).max()
        is_asymmetric = np.abs(distances - matrix[:, row]) > margin
        is_diagonal = np.arange(len(matrix)) == row
        faults = {
            "is not a finite number. Samples without reads cause this: filter them out": ~np.isfinite(distances),
            "is negative. Give distances, not correlations": distances < -margin,
            "differs from that in the other direction. Give a symmetric matrix": is_asymmetric,
            "is not 0. Give distances, not similarities": is_diagonal & (distances > margin),
        }
        for fault, is_faulty in faults.items():
            if is_faulty.any():
                other = is_faulty.argmax()
                raise ValueError(
                    f"The distance from {samples[row]!r} to {samples[other]!r}, {distances[other]:g}, {fault}, "
                    "and compute the matrix again."
                )
