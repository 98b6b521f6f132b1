"""Going back from stored scores to the samples that they were made from."""

import numpy as np
import pandas as pd

from ..clustering import scoring
from ..results.scores import Scores
from ..runtime.memory import require_room
from ..runtime.workers import Workers
from ..settings import SUPPLIED
from ..tables.cohort import Cohort
from ..tables.distances import STEP_BITS, Distances
from ..tables.resampling import Resampler
from ..verdict.region import Terrain, number_batches, number_subjects
from ..wording import some

KEPT_MATRICES = 2  # a candidate has two metrics
SILHOUETTE_TOLERANCE = 1e-6


class Rescorer:
    """Measures again what scores do not hold, and refuses samples other than those that were scored."""

    def __init__(self, cohort: Cohort, scores: Scores, workers: Workers) -> None:
        if len(cohort.samples) == len(scores.partitions) + scores.unfitted:
            cohort = cohort.at_most(scores.grid.max_samples, scores.subjects, scores.grid.random_seed)
        self.cohort = cohort
        self.scores = scores
        self.workers = workers
        self.resampler = Resampler.of(cohort.samples, scores.subjects, scores.grid.random_seed)
        self.valley_metric = "jsd" if cohort.profiles else SUPPLIED
        self._recent: dict[str, Distances] = {}  # lru_cache would make a cycle, and outlive the action
        self._refuse_other_samples()
        # Scoring may have spent the reserve, and a run that was let in must not be refused halfway.
        require_room(len(cohort.samples), workers, can_subsample=cohort.profiles is not None, reserve=0)

    def resample(self, algorithm: str, metric: str, k: int, score: str, repeats: range) -> np.ndarray:
        """One partition's prediction strength, or its clusters' mean Jaccard index, in each of the repeats."""
        steps = self.distances(metric).steps
        ks = np.array([k])
        labels = self.scores.labels(algorithm, metric, k)[None]

        def one(repeat: int) -> float:
            if score == "jaccard":
                return scoring.jaccard(algorithm, steps, ks, labels, self.resampler.bootstrap(repeat)).mean()
            return scoring.prediction_strength(algorithm, steps, ks, self.resampler.halves(repeat))[0]

        return np.array(self.workers.map(f"Settling a close score at k={k}", one, repeats))

    def terrain(self, *, batches: pd.Series | None = None) -> Terrain:
        """The Jensen–Shannon divergence is the square of a Euclidean distance already. Supplied ones are squared."""
        squares = self.distances(self.valley_metric).steps
        if self.valley_metric == SUPPLIED:
            squares = _squared(squares)
        samples = self.cohort.samples
        subjects = number_subjects(samples, self.scores.subjects)
        return Terrain(squares, subjects, self.cohort.profiles, number_batches(samples, batches))

    def distances(self, metric: str) -> Distances:
        """The matrix of a metric. The most recently used ones are kept."""
        if metric in self._recent:
            distances = self._recent.pop(metric)
        else:
            if len(self._recent) == KEPT_MATRICES:
                del self._recent[next(iter(self._recent))]  # the oldest, before another is made
            distances = self._measure(metric)
        self._recent[metric] = distances
        return distances

    def release(self, *, but: str | None = None) -> None:
        """Let go of the kept matrices, which may take gigabytes."""
        self._recent = {metric: distances for metric, distances in self._recent.items() if metric == but}

    def _measure(self, metric: str) -> Distances:
        distances = self.cohort.matrix(metric, self.workers)
        table = self.scores.table
        # Other values under the same ids would show in any silhouette.
        for row in table[table.metric == metric].dropna(subset="silhouette").head(1).itertuples():
            labels = self.scores.labels(row.algorithm, row.metric, row.k)
            if abs(scoring.silhouettes(distances.steps, labels).mean() - row.silhouette) > SILHOUETTE_TOLERANCE:
                raise self._mismatch("the ids agree, but the values differ")
        return distances

    def _refuse_other_samples(self) -> None:
        scores = self.scores
        cohort = self.cohort
        scored = {*scores.partitions.index, *scores.excluded}
        given = {*cohort.samples, *cohort.excluded}
        if scores.unfitted and (scores.unfitted != cohort.unfitted or scored != given):
            total = len(scores.partitions) + scores.unfitted
            raise self._mismatch(f"they come from a subsample of {total:,} other samples")
        if scored != given:
            raise self._mismatch(f"only one of the two has {some(sorted(scored ^ given))}")
        if scores.excluded != cohort.excluded:
            raise self._mismatch("other samples are empty")

    def _mismatch(self, detail: str) -> ValueError:
        kind = "table" if self.cohort.profiles else "distance matrix"
        return ValueError(f"The scores were not made from this {kind}: {detail}. Give the {kind} that was scored.")


def _squared(steps: np.ndarray) -> np.ndarray:
    """In the same range of steps. Row by row, since the squares take 64 bits on the way."""
    squares = np.empty_like(steps)
    for sample, row in enumerate(steps):
        squares[sample] = row.astype(np.uint64) ** 2 >> STEP_BITS
    return squares
