"""report-states and plot-scores."""

from pathlib import Path

import biom
import qiime2
import skbio
from q2_types.feature_data import TSVTaxonomyFormat

from ..._core.results.scores import Scores
from ..._core.results.states import States
from ..._core.runtime.progress import working
from ..._core.settings import Rule


def report_states(
    output_dir: str,
    states: States,
    scores: Scores,
    table: biom.Table = None,
    distance_matrix: skbio.DistanceMatrix = None,
    taxonomy: TSVTaxonomyFormat = None,
    metadata: qiime2.MetadataColumn = None,
    ignore_missing_samples: bool = False,
    n_jobs: int = 1,
) -> None:
    from ..._core.robust.summary import summarise
    from ...reports.pages.robust import write_states_report
    from ..adapters.tables import read_column, read_taxonomy, rescorer

    column = None if metadata is None else read_column(metadata, scores.partitions.index, ignore_missing_samples)
    with working(n_jobs) as workers:
        summary = summarise(states, rescorer(scores, table, distance_matrix, workers), read_taxonomy(taxonomy))
    write_states_report(Path(output_dir), summary, column)


def plot_scores(
    output_dir: str,
    scores: Scores,
    min_silhouette: float = Rule.min_silhouette,
    min_prediction_strength: float = Rule.min_prediction_strength,
    min_jaccard: float = Rule.min_jaccard,
) -> None:
    from ...reports.pages.robust import write_scores_report

    write_scores_report(Path(output_dir), scores, Rule.from_options(locals()))
