"""assess-structure with its steps, embed and plot-embedding.

QIIME 2 fails on a `Literal` in a signature. It has checked the choices, so they arrive as text and are cast.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import biom
import pandas as pd
import qiime2
import skbio
from q2_types.feature_data import TSVTaxonomyFormat

from .._core.labels.caveats import caveats_in
from .._core.labels.names import names_in
from .._core.manifold.results import LEARNERS, Learner, Learning, Options, Search, Structure
from .._core.results.fingerprints import labels_fingerprint
from .._core.results.states import States
from .._core.runtime.progress import working
from .._core.settings import Preparation
from .adapters.tasks import allow_overlapping_runs, side_by_side


def assess_structure(  # type: ignore[no-untyped-def]  # older QIIME 2 releases refuse annotations on a pipeline
    ctx,
    table,
    taxonomy=None,
    subjects=None,
    batches=None,
    level=Options.level,
    min_reads=Preparation.min_reads,
    search=Options.search,
    check_dominance=Options.check_dominance,
    max_samples=Options.max_samples,
    ignore_missing_samples=False,
    random_seed=Options.random_seed,
    n_jobs=1,
    num_partitions=1,
):
    allow_overlapping_runs(ctx)
    shared = {
        "table": table,
        "taxonomy": taxonomy,
        "subjects": subjects,
        "level": level,
        "min_reads": min_reads,
        "search": search,
        "check_dominance": check_dominance,
        "max_samples": max_samples,
        "ignore_missing_samples": ignore_missing_samples,
        "random_seed": random_seed,
        "n_jobs": n_jobs,
    }
    if (count := min(num_partitions, len(LEARNERS))) > 1:
        shares = [{"methods": list(LEARNERS[part::count])} for part in range(count)]
        shared["learned"] = side_by_side(ctx, "_learn_manifolds", shares, **shared)
    states, scores, embeddings = ctx.get_action("microstates", "score_structure")(**shared, batches=batches)
    (report,) = ctx.get_action("microstates", "report_structure")(states, scores)
    return states, scores, embeddings, report


def _learn_manifolds(
    table: biom.Table,
    taxonomy: TSVTaxonomyFormat = None,
    methods: list[str] | None = None,
    subjects: qiime2.MetadataColumn = None,
    level: int | None = Options.level,
    min_reads: int | None = Preparation.min_reads,
    search: str = Options.search,
    check_dominance: bool = Options.check_dominance,
    max_samples: int = Options.max_samples,
    ignore_missing_samples: bool = False,
    random_seed: int = Options.random_seed,
    n_jobs: int = 1,
) -> Learning:
    from .._core.manifold.analysis import learn_some
    from .adapters.tables import read_profiles, read_subjects, read_taxonomy

    options = Options(
        level=level,
        search=cast(Search, search),
        check_dominance=check_dominance,
        random_seed=random_seed,
        max_samples=max_samples,
    )
    profiles = read_profiles(table, read_taxonomy(taxonomy), level, min_reads)
    subject_of_sample = read_subjects(subjects, profiles.samples, ignore_missing_samples)
    names = cast(list[Learner], list(dict.fromkeys(methods or LEARNERS)))
    with working(n_jobs) as workers:
        return learn_some(profiles, names, subject_of_sample, options, workers)


def score_structure(
    table: biom.Table,
    taxonomy: TSVTaxonomyFormat = None,
    learned: Learning = None,  # type: ignore[assignment]  # QIIME 2 annotates a list by its elements' view
    subjects: qiime2.MetadataColumn = None,
    batches: qiime2.MetadataColumn = None,
    level: int | None = Options.level,
    min_reads: int | None = Preparation.min_reads,
    search: str = Options.search,
    check_dominance: bool = Options.check_dominance,
    max_samples: int = Options.max_samples,
    ignore_missing_samples: bool = False,
    random_seed: int = Options.random_seed,
    n_jobs: int = 1,
) -> (States, Structure, skbio.OrdinationResults):  # type: ignore[syntax]  # QIIME 2 wants a plain tuple
    from .._core.manifold.analysis import assess
    from .adapters.tables import read_batches, read_profiles, read_subjects, read_taxonomy

    lineages = read_taxonomy(taxonomy)
    options = Options(
        level=level,
        search=cast(Search, search),
        check_dominance=check_dominance,
        random_seed=random_seed,
        max_samples=max_samples,
    )
    profiles = read_profiles(table, lineages, level, min_reads)
    subject_of_sample = read_subjects(subjects, profiles.samples, ignore_missing_samples)
    batch_of_sample = read_batches(batches, profiles.samples, ignore_missing_samples)
    known = cast(Sequence[Learning], learned or ())
    with working(n_jobs) as workers:
        states, structure, embeddings = assess(
            profiles, lineages or {}, subject_of_sample, options, workers, known=known, batches=batch_of_sample
        )
    return states, structure, {name: _ordination(name, points) for name, points in embeddings.items()}


def embed(
    table: biom.Table,
    method: str,
    taxonomy: TSVTaxonomyFormat = None,
    dimensions: int | str = 3,
    level: int | None = Options.level,
    search: str = Options.search,
    random_seed: int = Options.random_seed,
    n_jobs: int = 1,
) -> skbio.OrdinationResults:
    from .._core.manifold import analysis
    from .adapters.tables import read_profiles, read_taxonomy

    profiles = read_profiles(table, read_taxonomy(taxonomy), level)
    count = None if isinstance(dimensions, str) else dimensions  # the only word is "intrinsic"
    options = Options(level=level, search=cast(Search, search), random_seed=random_seed)
    with working(n_jobs) as workers:
        return _ordination(method, analysis.embed(profiles, cast(Learner, method), count, options, workers))


def report_structure(output_dir: str, states: States, scores: Structure) -> None:
    from .._core.manifold.maps import view_maps
    from ..reports.pages.manifold import write_structure_report

    if labels_fingerprint(states.table) != scores.labels:
        raise ValueError("These states do not come from these scores. Give the states and scores of one run.")
    write_structure_report(Path(output_dir), states.table, scores, view_maps(scores))


def plot_embedding(
    output_dir: str,
    embedding: skbio.OrdinationResults,
    states: States = None,  # type: ignore[assignment]  # QIIME 2 wants the plain view type
    table: biom.Table = None,
    taxonomy: TSVTaxonomyFormat = None,
    metadata: qiime2.MetadataColumn = None,
    level: int | None = Options.level,
    ignore_missing_samples: bool = False,
) -> None:
    from .._core.labels.checks import align
    from .._core.manifold.maps import leading_shares, view_map
    from .._core.tables.lineages import rank_in_words
    from ..reports.pages.embedding import write_embedding_report
    from .adapters.tables import read_column, read_profiles, read_taxonomy

    points = embedding.samples.rename_axis("sample-id")
    if min(points.shape) < 2 or points.isna().any(axis=None):
        raise ValueError("A map needs two axes and two samples, without blanks. Give another embedding.")
    columns = []
    if states is not None:
        columns.append(align(states.table["state"], points.index, "states", ignore_missing_samples))
    if metadata is not None:
        columns.append(read_column(metadata, points.index, ignore_missing_samples))
    lineages = read_taxonomy(taxonomy)
    shares = None
    rank = None
    if table is not None:
        profiles = read_profiles(table, lineages, level)
        shares = leading_shares(profiles, lineages or {}).reindex([*profiles.samples, *profiles.excluded])
        shares = align(shares, points.index, "table", ignore_missing_samples)
        rank = rank_in_words(profiles.features, level) if level else None
    view = view_map(points.iloc[:, :2].set_axis(["Axis 1", "Axis 2"], axis=1), shares)
    write_embedding_report(
        Path(output_dir),
        view,
        columns,
        shares,
        dimensions=points.shape[1],
        caveats=caveats_in(states.table) if states else {},
        names=names_in(states.table) if states else {},
        has_states=bool(states and states.table["state"].notna().any()),
        rank=rank,
    )


def _ordination(name: str, points: pd.DataFrame) -> skbio.OrdinationResults:
    """Emperor needs a variance for each axis, which has no meaning in an embedding."""
    zeros = pd.Series(0.0, points.columns)
    return skbio.OrdinationResults(name, name, zeros, points, proportion_explained=zeros)
