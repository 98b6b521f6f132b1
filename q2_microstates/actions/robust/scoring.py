"""score-partitions, its parallel steps _score-resamples and _merge-scores, and score-distances."""

from dataclasses import replace

import biom
import qiime2
import skbio
from q2_types.feature_data import TSVTaxonomyFormat

from ..._core.results.scores import Scores
from ..._core.robust.shares import Part, merge
from ..._core.runtime.progress import working
from ..._core.settings import SUPPLIED, Grid, Preparation


def score_partitions(
    table: biom.Table,
    taxonomy: TSVTaxonomyFormat = None,
    subjects: qiime2.MetadataColumn = None,
    level: int | None = Preparation.level,
    taxa: str = Preparation.taxa,
    dominant_share: float = Preparation.dominant_share,
    min_reads: int | None = Preparation.min_reads,
    metrics: list[str] | None = None,
    algorithms: list[str] | None = None,
    min_k: int = Grid.min_k,
    max_k: int = Grid.max_k,
    resamples: int = Grid.resamples,
    max_samples: int = Grid.max_samples,
    ignore_missing_samples: bool = False,
    random_seed: int = Grid.random_seed,
    n_jobs: int = 1,
) -> Scores:
    return merge([_score_resamples(**locals())])


def _score_resamples(
    table: biom.Table,
    taxonomy: TSVTaxonomyFormat = None,
    subjects: qiime2.MetadataColumn = None,
    level: int | None = Preparation.level,
    taxa: str = Preparation.taxa,
    dominant_share: float = Preparation.dominant_share,
    min_reads: int | None = Preparation.min_reads,
    metrics: list[str] | None = None,
    algorithms: list[str] | None = None,
    min_k: int = Grid.min_k,
    max_k: int = Grid.max_k,
    resamples: int = Grid.resamples,
    max_samples: int = Grid.max_samples,
    ignore_missing_samples: bool = False,
    random_seed: int = Grid.random_seed,
    n_jobs: int = 1,
    part: int = 1,
    num_partitions: int = 1,
) -> Part:
    from ..._core.robust.grid import score_part
    from ..._core.tables.cohort import Cohort
    from ..._core.tables.lineages import known_lineages
    from ..._core.tables.profiles import prepare
    from ..adapters.tables import read_subjects, read_table, read_taxonomy

    if not part <= num_partitions <= resamples:
        raise ValueError(
            f"Part {part} of {num_partitions} cannot be made from {resamples} resamples. "
            "Keep `part` within `num_partitions`, and that within `resamples`."
        )
    grid = Grid.from_options(locals())
    preparation = Preparation.from_options(locals())
    abundances = read_table(table)
    lineages = read_taxonomy(taxonomy)
    feature_taxa = abundances.taxa(lineages, level)
    cohort = Cohort.of_profiles(prepare(abundances, feature_taxa, preparation))
    who = read_subjects(subjects, cohort.samples, ignore_missing_samples)
    # Neither copy of the whole table stays in memory beside the distances.
    cohort = cohort.at_most(max_samples, who, random_seed)
    del abundances
    with working(n_jobs) as workers:
        share = score_part(cohort, grid, workers, who, part=part - 1, parts=num_partitions)
    scores = replace(
        share.scores,
        preparation=preparation,
        taxa=feature_taxa if level or not feature_taxa.is_unique else None,
        lineages=known_lineages(feature_taxa, lineages),
    )
    return Part(scores, share.repeats)


def _merge_scores(parts: Part) -> Scores:
    return merge(parts)  # type: ignore[arg-type]  # QIIME 2 annotates a list by its elements' view


def score_distances(
    distance_matrix: skbio.DistanceMatrix,
    subjects: qiime2.MetadataColumn = None,
    algorithms: list[str] | None = None,
    min_k: int = Grid.min_k,
    max_k: int = Grid.max_k,
    resamples: int = Grid.resamples,
    ignore_missing_samples: bool = False,
    random_seed: int = Grid.random_seed,
    n_jobs: int = 1,
) -> Scores:
    from ..._core.robust.grid import score_grid
    from ..adapters.tables import read_matrix, read_subjects

    grid = replace(Grid.from_options(locals()), metrics=(SUPPLIED,))
    cohort = read_matrix(distance_matrix)
    with working(n_jobs) as workers:
        return score_grid(cohort, grid, workers, read_subjects(subjects, cohort.samples, ignore_missing_samples))
