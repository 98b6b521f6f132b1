"""fit-mixtures and plot-mixtures."""

from pathlib import Path

import biom
import qiime2
from q2_types.feature_data import TSVTaxonomyFormat

from .._core.mixtures.results import Fits, Options
from .._core.results.model import Model
from .._core.results.states import States
from .._core.runtime.progress import working
from .._core.settings import Preparation


def fit_mixtures(
    table: biom.Table,
    taxonomy: TSVTaxonomyFormat = None,
    subjects: qiime2.MetadataColumn = None,
    batches: qiime2.MetadataColumn = None,
    level: int | None = Options.level,
    min_reads: int | None = Preparation.min_reads,
    max_k: int = Options.max_k,
    k: int | None = Options.k,
    starts: int = Options.starts,
    min_state_size: int = Options.min_state_size,
    max_samples: int = Options.max_samples,
    ignore_missing_samples: bool = False,
    random_seed: int = Options.random_seed,
    n_jobs: int = 1,
) -> (States, Fits, Model):  # type: ignore[syntax]  # QIIME 2 wants a plain tuple
    from .._core.mixtures.analysis import analyse
    from .._core.mixtures.counts import require_counts
    from .._core.tables.profiles import prepare
    from .adapters.tables import read_batches, read_subjects, read_table, read_taxonomy

    options = Options(
        level=level,
        max_k=max_k,
        k=k,
        starts=starts,
        min_state_size=min_state_size,
        max_samples=max_samples,
        random_seed=random_seed,
    )
    counts = read_table(table)
    lineages = read_taxonomy(taxonomy)
    require_counts(counts)
    profiles = prepare(counts, counts.taxa(lineages, level), Preparation(level=level, min_reads=min_reads))
    subject_of_sample = read_subjects(subjects, profiles.samples, ignore_missing_samples)
    batch_of_sample = read_batches(batches, profiles.samples, ignore_missing_samples)
    with working(n_jobs) as workers:
        return analyse(profiles, lineages or {}, subject_of_sample, options, workers, batches=batch_of_sample)


def plot_mixtures(output_dir: str, fits: Fits) -> None:
    from ..reports.pages.mixtures import write_mixtures_report

    write_mixtures_report(Path(output_dir), fits)
