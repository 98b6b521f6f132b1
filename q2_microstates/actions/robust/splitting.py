"""split-states."""

from dataclasses import replace

import biom
import pandas as pd
import qiime2
from q2_types.feature_data import TSVTaxonomyFormat

from ..._core.results.states import States
from ..._core.runtime.progress import working
from ..._core.settings import ALGORITHMS, Grid, Preparation, Rule


def split_states(
    table: biom.Table,
    states: pd.DataFrame,
    taxonomy: TSVTaxonomyFormat = None,
    subjects: qiime2.MetadataColumn = None,
    batches: qiime2.MetadataColumn = None,
    within: list[str] | None = None,
    discrete_only: bool = False,
    level: int | None = Preparation.level,
    min_reads: int | None = Preparation.min_reads,
    metrics: list[str] | None = None,
    min_k: int = Grid.min_k,
    max_k: int = Grid.max_k,
    resamples: int = Grid.resamples,
    max_samples: int = Grid.max_samples,
    min_silhouette: float = Rule.min_silhouette,
    min_prediction_strength: float = Rule.min_prediction_strength,
    min_jaccard: float = Rule.min_jaccard,
    min_state_size: int = Rule.min_state_size,
    decide_by: str | None = Rule.decide_by,
    accept_valleys: bool = Rule.accept_valleys,
    ignore_missing_samples: bool = False,
    random_seed: int = Grid.random_seed,
    n_jobs: int = 1,
) -> States:
    from ..._core.labels.checks import align
    from ..._core.robust.splitting import split
    from ..adapters.tables import read_batches, read_profiles, read_subjects, read_taxonomy

    preparation = Preparation.from_options(locals())
    rule = Rule.from_options(locals())
    deciding = rule.deciding(ALGORITHMS)  # the other's scores would be shown nowhere
    grid = replace(Grid.from_options(locals()), algorithms=(deciding,))
    lineages = read_taxonomy(taxonomy)
    profiles = read_profiles(table, lineages, level, min_reads)
    labelled = align(states["state"], profiles.samples, "states", ignore_missing_samples).dropna().index
    who = read_subjects(subjects, labelled, ignore_missing_samples)
    with working(n_jobs) as workers:
        return split(
            states,
            profiles,
            preparation,
            grid,
            rule,
            who,
            workers,
            within=within or (),
            discrete_only=discrete_only,
            batches=read_batches(batches, labelled, ignore_missing_samples),
            taxonomy=lineages,
        )
