"""Every partition of one representation, scored and graded."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..runtime.workers import Workers
from .clusterers import Family, cluster, families
from .grading import Grading, Scores, grade, needs_prediction_strength, score
from .representation import Representation
from .results import GENUS_RULE, NOISE, STORED_SUPPORTS, THRESHOLDS
from .screening import Rejection, screen
from .strength import prediction_strength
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

        groups = list(alike.values())  # settings of a clusterer that give the same labels share their scores
        references = _reference_labels(enterotypes)
        labellings = np.array([*(group[0].labels for group in groups), *references])
        scores = score(self.representation, labellings, self.seed, workers) if len(labellings) else []
        partitions = self._graded(groups, scores[: len(groups)], workers)
        if references:  # scored for comparison, and never the states
            partitions.append(Partition(self.name, GENUS_RULE, "", Grading("reference"), scores[-1]))
        return partitions + rejected

    def _cluster(self, family: Family) -> list[Clustering]:
        everyone = np.arange(self.representation.size)
        try:
            screened = [screen(labels) for labels in cluster(self.representation, family, everyone, self.seed)]
        except FAILURES as error:
            return [Clustering(family, variant, None, f"failed: {error}") for variant in family.variants]
        clusterings = []
        for variant, outcome in zip(family.variants, screened, strict=True):
            if isinstance(outcome, Rejection):
                clusterings.append(Clustering(family, variant, None, outcome.value))
            else:
                clusterings.append(Clustering(family, variant, outcome))
        return clusterings

    def _graded(self, groups: list[list[Clustering]], scores: list[Scores], workers: Workers) -> list[Partition]:
        hopeful = [place for place, each in enumerate(scores) if needs_prediction_strength(each)]
        strengths = workers.map(f"Clustering halves of {self.name}", self._best_strength, [groups[i] for i in hopeful])
        for place, strength in zip(hopeful, strengths, strict=True):
            scores[place] = scores[place]._replace(prediction_strength=strength)
        return [
            self._partition(clustering, grade(shared), shared)
            for group, shared in zip(groups, scores, strict=True)
            for clustering in group
        ]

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

        return prediction_strength(self.representation, recluster, self.seed)

    def _partition(self, clustering: Clustering, grading: Grading, scores: Scores | None = None) -> Partition:
        family = clustering.family
        setting = family.describe(clustering.variant, is_matrix=self.representation.points is None)
        return Partition(self.name, family.clusterer, setting, grading, scores, clustering.labels)


def _reference_labels(enterotypes: np.ndarray | None) -> list[np.ndarray]:
    """The enterotypes, numbered from 0, if there are at least two."""
    if enterotypes is None:
        return []
    is_matched = enterotypes != NOISE
    labels = np.full(len(enterotypes), NOISE, np.int16)
    labels[is_matched] = np.unique(enterotypes[is_matched], return_inverse=True)[1]
    return [labels] if labels.max() > 0 else []
