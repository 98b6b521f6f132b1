"""The entry point."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from .._core.labels.checks import align, check_batches, check_subjects
from .._core.robust.analysis import identify, identify_in_matrix
from .._core.runtime.progress import working
from .._core.settings import Algorithm, Grid, Metric, Preparation, Rule, Taxa, require_one_input
from .._core.tables.cohort import Cohort
from .._core.tables.profiles import Table, prepare
from .columns import read_lineages, read_sample_column
from .found import Found
from .frames import on_index, read_frame, read_matrix
from .options import checked


def find_states(
    table: pd.DataFrame | None = None,
    taxonomy: pd.Series | pd.DataFrame | Mapping[Any, str] | None = None,
    *,
    subjects: pd.Series | Mapping[Any, Any] | None = None,
    batches: pd.Series | Mapping[Any, Any] | None = None,
    level: int | None = Preparation.level,
    taxa: Taxa = Preparation.taxa,
    dominant_share: float = Preparation.dominant_share,
    min_reads: int | None = Preparation.min_reads,
    metrics: Sequence[Metric] | None = None,
    algorithms: Sequence[Algorithm] | None = None,
    min_k: int = Grid.min_k,
    max_k: int = Grid.max_k,
    resamples: int = Grid.resamples,
    max_samples: int = Grid.max_samples,
    min_silhouette: float = Rule.min_silhouette,
    min_prediction_strength: float = Rule.min_prediction_strength,
    min_jaccard: float = Rule.min_jaccard,
    min_state_size: int = Rule.min_state_size,
    decide_by: Algorithm | None = Rule.decide_by,
    k: int | None = Rule.k,
    accept_valleys: bool = Rule.accept_valleys,
    ignore_missing_samples: bool = False,
    random_seed: int = Grid.random_seed,
    n_jobs: int | str = 1,
    distance_matrix: pd.DataFrame | None = None,
) -> Found:
    """Find robust community states in a feature table, as `qiime microstates identify-states` does.

    Parameters
    ----------
    table
        Counts, percentages or fractions, with a row for each sample and a column for each feature. It may be sparse.
    taxonomy
        Each feature's lineage by its id, or a DataFrame with a `Taxon` column. It names taxa in the report.
    subjects
        Each sample's subject by its id. Give it whenever subjects were sampled repeatedly.
    batches
        Each sample's sequencing run, plate or study by its id. A valley then counts only if it shows within batches.
    level
        Sum features to this taxonomic level first (6 is usually genus).
    taxa, dominant_share
        Compare on 'all' taxa, the 'dominant' ones with at least this share of the table, or the 'non-dominant' rest.
    min_reads
        A sample with fewer reads gets no state. By default 10 to 500, by the study's depth, and only for counts.
    metrics, algorithms
        Any of 'jsd', 'rjsd', 'braycurtis', 'horn' and 'kulczynski', and of 'pam' and 'hclust'. All by default.
    min_k, max_k
        The fewest and the most states to try.
    resamples
        How many random splits give each prediction strength, and how many bootstraps each Jaccard stability.
    max_samples
        In a larger table, states are fitted on a subsample of this size, and the other samples join the nearest.
    min_silhouette, min_prediction_strength, min_jaccard, min_state_size
        States must reach the silhouette and the size, and either the prediction strength or the Jaccard stability.
    decide_by
        The algorithm whose scores decide: 'pam', unless only 'hclust' was scored.
    k
        Impose this number of states, whether or not they pass.
    accept_valleys
        Where no partition reaches the thresholds, return the groups that density valleys part, if there are any.
    ignore_missing_samples
        Treat samples that `subjects` or `batches` lack as blank, instead of stopping.
    random_seed
        The same seed gives the same result.
    n_jobs
        How many threads to use, or 'auto' for every core. The result is the same for any number.
    distance_matrix
        In place of `table`: any distances, such as UniFrac, with the same sample ids on both axes.

    Returns
    -------
    An object that a notebook shows as the answer. Its `verdict` is 'discrete', 'continuum', 'undetermined', or 'none'
    where there are no robust states and every `state` is blank. It has `states`, `scores` and `borders` as DataFrames,
    the states' `names`, the report's `figures`, `classify(table)` for new samples, and `write_report(folder)`.
    """
    options = checked(locals())
    preparation = Preparation.from_options(options)
    grid = Grid.from_options(options)
    rule = Rule.from_options(options)
    rule.deciding(grid.algorithms)  # refuses before the slow step
    require_one_input(options | {"table": table, "distance_matrix": distance_matrix, "taxonomy": taxonomy})

    source = _Source.of_matrix(distance_matrix) if table is None else _Source.of_table(table, taxonomy)
    subjects = read_sample_column(subjects, "subjects", source.samples, source.features)
    batches = read_sample_column(batches, "batches", source.samples, source.features)
    cohort, feature_taxa = source.prepared(preparation)
    if subjects is not None:
        subjects = check_subjects(align(subjects, cohort.samples, "`subjects`", ignore_missing_samples), "`subjects`")
    if batches is not None:
        batches = check_batches(align(batches, cohort.samples, "`batches`", ignore_missing_samples), "`batches`")

    with working(options["n_jobs"]) as workers:
        if cohort.profiles is None:
            states, model, rescorer = identify_in_matrix(cohort, grid, rule, subjects, workers, batches=batches)
        else:
            states, model, rescorer = identify(
                cohort.profiles, preparation, grid, rule, subjects, workers, batches=batches, taxonomy=source.lineages
            )
    rescorer.release()  # a notebook lives on

    return Found(
        states=on_index(states.table, source.given_ids),
        scores=rescorer.scores.table.copy(),
        verdict=states.table["state-verdict"].iloc[0],
        _states=states,
        _model=model,
        _scores=replace(rescorer.scores, taxa=feature_taxa),
        _cohort=cohort,
        _lineages=source.lineages,
        _n_jobs=options["n_jobs"],
    )


class _Source(NamedTuple):
    """The table or the distance matrix that was given, read and checked."""

    given_ids: pd.Index  # the user's own, on which results come back
    content: Table | Cohort
    features: pd.Index
    lineages: dict[str, str] | None

    @classmethod
    def of_table(cls, table: pd.DataFrame, taxonomy: Any) -> "_Source":
        abundances = read_frame(table)
        return cls(table.index, abundances, abundances.features, read_lineages(taxonomy, abundances))

    @classmethod
    def of_matrix(cls, matrix: pd.DataFrame) -> "_Source":
        cohort = read_matrix(matrix)
        return cls(matrix.index, cohort, pd.Index([]), None)

    @property
    def samples(self) -> pd.Index:
        return self.content.samples

    def prepared(self, preparation: Preparation) -> tuple[Cohort, pd.Series | None]:
        """The samples to compare, and the taxon that each feature of a table was summed into."""
        if isinstance(self.content, Cohort):
            return self.content, None
        taxa = self.content.taxa(self.lineages, preparation.level)
        return Cohort.of_profiles(prepare(self.content, taxa, preparation)), taxa
