"""Every partition of a grid, with its scores."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ..settings import Grid, Preparation, Score, works_by_subject
from .fingerprints import scores_fingerprint

SCORES: tuple[Score, ...] = get_args(Score)
PARTITION_KEY = {"algorithm": str, "metric": str, "k": int}
SCORE_COLUMNS = PARTITION_KEY | {
    "silhouette": float,
    "prediction_strength": float,
    "jaccard": float,
    "prediction_strength_se": float,
    "jaccard_se": float,
    "note": str,
}
CLUSTER_COLUMNS = PARTITION_KEY | {"cluster": int, "size": int, "jaccard": float}


def partition_name(algorithm: str, metric: str, k: int) -> str:
    return f"{algorithm}:{metric}:{k}"


@dataclass(frozen=True)
class Scores:
    """Every partition of a grid with its scores, and what it takes to measure the same distances again."""

    table: pd.DataFrame  # a row per algorithm, metric and k; a skipped k has blank scores and a note
    clusters: pd.DataFrame  # a row per cluster of each partition, with its size and its own Jaccard
    partitions: pd.DataFrame  # a row per sample, a column per partition; clusters count from 1
    grid: Grid
    excluded: dict[str, str]  # sample id -> why it could not be compared
    twins: dict[str, str]  # metric -> the metric that it equals on these samples
    preparation: Preparation | None = None  # None for a supplied distance matrix
    taxa: pd.Series | None = None  # feature id -> taxon, where the table was collapsed
    subjects: pd.Series | None = None  # sample id -> subject, which may be blank
    unfitted: int = 0  # how many samples a subsample left out
    lineages: dict[str, str] = field(default_factory=dict)  # of the compared features, for the model

    @property
    def resampled_units(self) -> Literal["subjects", "samples"]:
        return "subjects" if works_by_subject(self.subjects) else "samples"

    @property
    def ks(self) -> np.ndarray:
        """Those that could be scored, or else the lowest."""
        scored = self.table.k[self.table.note == ""]
        return np.unique([self.grid.min_k, *scored])

    def labels(self, algorithm: str, metric: str, k: int) -> np.ndarray:
        """Each sample's cluster in one partition, counted from 0."""
        return self.partitions[partition_name(algorithm, metric, k)].to_numpy(np.int16) - np.int16(1)

    def is_one_line_of_evidence(self, metrics: tuple[str, ...]) -> bool:
        """Whether two metrics rank all pairs of samples alike."""
        alike = [{"jsd", "rjsd"}, *({metric, twin} for metric, twin in self.twins.items())]
        return set(metrics) in alike

    @property
    def fingerprint(self) -> str:
        return scores_fingerprint(self.table)
