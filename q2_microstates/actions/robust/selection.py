"""select-states."""

import biom
import qiime2
import skbio

from ..._core.results.model import Model
from ..._core.results.scores import Scores
from ..._core.results.states import States
from ..._core.runtime.progress import working
from ..._core.settings import Rule


def select_states(
    scores: Scores,
    table: biom.Table = None,
    distance_matrix: skbio.DistanceMatrix = None,
    batches: qiime2.MetadataColumn = None,
    min_silhouette: float = Rule.min_silhouette,
    min_prediction_strength: float = Rule.min_prediction_strength,
    min_jaccard: float = Rule.min_jaccard,
    min_state_size: int = Rule.min_state_size,
    decide_by: str | None = Rule.decide_by,
    k: int | None = Rule.k,
    accept_valleys: bool = Rule.accept_valleys,
    ignore_missing_samples: bool = False,
    n_jobs: int = 1,
) -> (States, Model):  # type: ignore[syntax]  # QIIME 2 wants a plain tuple
    from ..._core.robust.analysis import select
    from ..adapters.tables import read_batches, rescorer

    rule = Rule.from_options(locals())
    with working(n_jobs) as workers:
        scored = rescorer(scores, table, distance_matrix, workers)
        return select(scored, rule, batches=read_batches(batches, scored.cohort.samples, ignore_missing_samples))
