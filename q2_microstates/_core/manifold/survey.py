"""Every partition of one representation, scored and graded."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..runtime.workers import Workers
from . import validity
from .clusterers import Family, cluster, families
from .dbcv import core_distances
from .grading import Grading, Scores, grade, needs_prediction_strength, score
from .representation import Representation
from .results import GENUS_RULE, NOISE, STORED_SUPPORTS, THRESHOLDS
from .trials import FAILURES


class Partition(NamedTuple):
    representation: str
    clusterer: str
    setting: str
    grading: Grading
    scores: Scores | None = None  # None if it was rejected
    labels: np.ndarray | None = None  # of the representation's points

    def row(self) -> dict[str, Any]:
        """Its row in the table of partitions."""
        return {
            "representation": self.representation,
            "clusterer": self.clusterer,
            "setting": self.setting,
            **(self.scores._asdict() if self.scores else {}),
            "support": STORED_SUPPORTS[self.grading.supports],
            "grade": self.grading.grade,
            "note": self.grading.note,
        }


class Clustering(NamedTuple):
    """What one setting of a clusterer gave: screened labels, or a note on why they were rejected."""

    family: Family
    variant: int
    labels: np.ndarray | None
    note: str = ""


@dataclass(frozen=True)
class Survey:
    name: str
    representation: Representation
    seed: int

    def partitions(self, enterotypes: np.ndarray | None, workers: Workers) -> list[Partition]:
        """One for each setting of each clusterer, and one for the genus rule's `enterotypes`, if there are two."""
        rejected = []
        alike: dict[tuple[str, bytes], list[Clustering]] = defaultdict(list)
        for clusterings in workers.map(f"Clustering {self.name}", self._cluster, families(self.representation)):
            for clustering in clusterings:
                if clustering.labels is None:
                    rejected.append(self._partition(clustering, Grading("rejected", note=clustering.note)))
                else:
                    alike[clustering.family.clusterer, clustering.labels.tobytes()].append(clustering)

        partitions = self._grade_all(list(alike.values()), workers) if alike else []
        if enterotypes is not None and len(set(enterotypes) - {NOISE}) > 1:
            partitions.append(self._reference(enterotypes, workers))
        return partitions + rejected

    def _cluster(self, family: Family) -> list[Clustering]:
        everyone = np.arange(self.representation.size)
        try:
            screened = [validity.screen(labels) for labels in cluster(self.representation, family, everyone, self.seed)]
        except FAILURES as error:
            return [Clustering(family, variant, None, f"failed: {error}") for variant in family.variants]
        clusterings = []
        for variant, outcome in zip(family.variants, screened, strict=True):
            if isinstance(outcome, validity.Rejection):
                clusterings.append(Clustering(family, variant, None, outcome.value))
            else:
                clusterings.append(Clustering(family, variant, outcome))
        return clusterings

    def _grade_all(self, groups: list[list[Clustering]], workers: Workers) -> list[Partition]:
        cores = self._cores(np.array([alike[0].labels for alike in groups]), workers)
        graded = workers.map(f"Scoring {self.name}", lambda task: self._grade(*task), zip(groups, cores, strict=True))
        return [partition for same_labels in graded for partition in same_labels]

    def _cores(self, labellings: np.ndarray, workers: Workers) -> np.ndarray:
        view = self.representation
        return core_distances(view.distances.steps, labellings, view.dimensions, view.is_distinct, workers)

    def _grade(self, alike: list[Clustering], cores: np.ndarray) -> list[Partition]:
        """Settings of a clusterer that give the same labels share their scores."""
        labels = alike[0].labels
        assert labels is not None
        scores = score(self.representation, labels, cores, self.seed)
        if needs_prediction_strength(scores):
            scores = scores._replace(prediction_strength=self._best_strength(alike))
        return [self._partition(clustering, grade(scores), scores) for clustering in alike]

    def _best_strength(self, alike: list[Clustering]) -> float:
        """Clustering again is the slow part, so it stops at the first setting that passes."""
        best = np.nan
        for clustering in alike:
            best = np.fmax(best, self._strength(clustering))
            if best > THRESHOLDS.prediction_strength:
                break
        return best

    def _strength(self, clustering: Clustering) -> float:
        family = clustering.family._replace(variants=[clustering.variant])

        def recluster(half: np.ndarray) -> np.ndarray:
            try:
                return cluster(self.representation, family, half, self.seed)[0]
            except FAILURES:
                return np.full(len(half), NOISE)  # a failed half counts as rejected

        return validity.prediction_strength(self.representation, recluster, self.seed)

    def _partition(self, clustering: Clustering, grading: Grading, scores: Scores | None = None) -> Partition:
        family = clustering.family
        setting = family.describe(clustering.variant, is_matrix=self.representation.points is None)
        return Partition(self.name, family.clusterer, setting, grading, scores, clustering.labels)

    def _reference(self, enterotypes: np.ndarray, workers: Workers) -> Partition:
        """The genus rule is scored for comparison, and never gives the states."""
        is_matched = enterotypes != NOISE
        labels = np.full(len(enterotypes), NOISE, np.int16)
        labels[is_matched] = np.unique(enterotypes[is_matched], return_inverse=True)[1]
        scores = score(self.representation, labels, self._cores(labels[None], workers)[0], self.seed)
        return Partition(self.name, GENUS_RULE, "", Grading("reference"), scores)
