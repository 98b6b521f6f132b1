"""find-signatures, with its two steps."""

from pathlib import Path

import biom
import qiime2
from q2_types.feature_data import TSVTaxonomyFormat

from .._core.results.model import Model
from .._core.results.states import States
from .._core.runtime.progress import working
from .._core.settings import Preparation
from .._core.signatures.results import Options
from .adapters.tasks import allow_overlapping_runs, arguments_for


def find_signatures(  # type: ignore[no-untyped-def]  # older QIIME 2 releases refuse annotations on a pipeline
    ctx,
    table,
    taxonomy=None,
    subjects=None,
    batches=None,
    level=Options.level,
    min_reads=Preparation.min_reads,
    k=Options.k,
    max_k=Options.max_k,
    max_samples=Options.max_samples,
    ignore_missing_samples=False,
    random_seed=Options.random_seed,
    n_jobs=1,
):
    allow_overlapping_runs(ctx)
    arguments = arguments_for(_fit_signatures, locals())
    states, model = ctx.get_action("microstates", "_fit_signatures")(**arguments)
    (report,) = ctx.get_action("microstates", "_report_signatures")(states, model)
    return states, model, report


def _fit_signatures(
    table: biom.Table,
    taxonomy: TSVTaxonomyFormat = None,
    subjects: qiime2.MetadataColumn = None,
    batches: qiime2.MetadataColumn = None,
    level: int | None = Options.level,
    min_reads: int | None = Preparation.min_reads,
    k: int | None = Options.k,
    max_k: int = Options.max_k,
    max_samples: int = Options.max_samples,
    ignore_missing_samples: bool = False,
    random_seed: int = Options.random_seed,
    n_jobs: int = 1,
) -> (States, Model):  # type: ignore[syntax]  # QIIME 2 wants a plain tuple
    from .._core.signatures.analysis import analyse
    from .adapters.tables import read_batches, read_profiles, read_subjects, read_taxonomy

    options = Options(level=level, k=k, max_k=max_k, max_samples=max_samples, random_seed=random_seed)
    lineages = read_taxonomy(taxonomy)
    profiles = read_profiles(table, lineages, level, min_reads)
    subject_of_sample = read_subjects(subjects, profiles.samples, ignore_missing_samples)
    batch_of_sample = read_batches(batches, profiles.samples, ignore_missing_samples)
    with working(n_jobs) as workers:
        return analyse(profiles, lineages or {}, subject_of_sample, options, workers, batches=batch_of_sample)


def _report_signatures(output_dir: str, states: States, model: Model) -> None:
    from .._core.signatures.summary import Summary
    from ..reports.pages.signatures import write_signatures_report

    write_signatures_report(Path(output_dir), Summary.of(states, model))
