"""compare-taxa-subsets, and its report."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import biom
from q2_types.feature_data import TSVTaxonomyFormat

from ..._core.results.scores import Scores
from ..._core.results.states import States
from ..._core.runtime.progress import working
from ..._core.settings import Grid, Preparation, Rule
from ..._core.wording import some
from ..adapters.tasks import allow_overlapping_runs, arguments_for, finished
from .scoring import score_partitions
from .selection import select_states


def compare_taxa_subsets(  # type: ignore[no-untyped-def]  # older QIIME 2 releases refuse annotations on a pipeline
    ctx,
    table,
    taxonomy=None,
    subjects=None,
    batches=None,
    level=None,
    dominant_share=Preparation.dominant_share,
    min_reads=Preparation.min_reads,
    metrics=None,
    min_k=Grid.min_k,
    max_k=Grid.max_k,
    resamples=Grid.resamples,
    max_samples=Grid.max_samples,
    min_silhouette=Rule.min_silhouette,
    min_prediction_strength=Rule.min_prediction_strength,
    min_jaccard=Rule.min_jaccard,
    min_state_size=Rule.min_state_size,
    decide_by=Rule.decide_by,
    accept_valleys=Rule.accept_valleys,
    ignore_missing_samples=False,
    random_seed=Grid.random_seed,
    n_jobs=1,
):
    from ..._core.robust.subset_plan import plan_subsets
    from ..._core.tables.profiles import samples_with_reads
    from ..adapters.tables import read_batches, read_subjects, read_table, read_taxonomy

    allow_overlapping_runs(ctx)
    options = dict(locals())
    grid = Grid.from_options(options)
    rule = Rule.from_options(options)
    abundances = read_table(table.view(biom.Table))
    samples = samples_with_reads(abundances, min_reads)
    who = read_subjects(subjects, samples, ignore_missing_samples)
    read_batches(batches, samples, ignore_missing_samples)  # refuses before the slow step
    lineages = None if taxonomy is None else read_taxonomy(taxonomy.view(TSVTaxonomyFormat))
    plan = plan_subsets(abundances, lineages, who, grid, rule, Preparation.from_options(options))

    score = ctx.get_action("microstates", "score_partitions")
    select = ctx.get_action("microstates", "select_states")
    shared = arguments_for(score_partitions, options)
    shared["algorithms"] = [rule.deciding(grid.algorithms)]  # the other's scores would be shown nowhere
    if not abundances.features.isin(lineages or ()).any():  # the plan has said so, and goes on without
        shared["taxonomy"] = None

    # No result is awaited in this loop, so under --parallel all subsets run side by side.
    scores, states = {}, {}
    for name, preparation in plan.subsets.items():
        (scores[name],) = score(**shared | asdict(preparation))
        states[name], _ = select(scores[name], **arguments_for(select_states, options))
    states = {name: finished(started) for name, started in states.items()}
    scores = {name: finished(started) for name, started in scores.items()}

    skipped = [f"{name}. {reason}" for name, reason in plan.skipped.items()]
    (report,) = ctx.get_action("microstates", "report_taxa_subsets")(
        states, scores, table, taxonomy=taxonomy, skipped=skipped or None, n_jobs=n_jobs
    )
    return states, report


def report_taxa_subsets(
    output_dir: str,
    states: States,
    scores: Scores,
    table: biom.Table,
    taxonomy: TSVTaxonomyFormat = None,
    skipped: list[str] | None = None,
    n_jobs: int = 1,
) -> None:
    from ..._core.robust.subset_comparison import compare_subsets, read_subset
    from ...reports.pages.subsets import write_subsets_report
    from ..adapters.tables import read_taxonomy, rescorer

    # QIIME 2 annotates a collection by the view of its members, and passes one that cannot be iterated.
    found = dict(cast(Any, states).items())
    scored = dict(cast(Any, scores).items())
    if not found or set(found) != set(scored):
        raise ValueError(
            f"The states are named {some(found, 10)}, and the scores {some(scored, 10)}. "
            "Give both for each subset, under the same name."
        )
    lineages = read_taxonomy(taxonomy) or {}
    with working(n_jobs) as workers:
        subsets = {
            name: read_subset(found[name], rescorer(scored[name], table, None, workers), lineages) for name in found
        }
    write_subsets_report(Path(output_dir), compare_subsets(subsets), skipped or ())
