"""The whole framework on one table: its states, its findings and its embeddings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..description.caveats import find_caveats
from ..description.composition import compose
from ..labels.caveats import with_caveats
from ..labels.checks import has_repeats
from ..labels.names import with_names
from ..results.fingerprints import labels_fingerprint
from ..results.states import States
from ..runtime.memory import require_room
from ..runtime.workers import Workers, one_blas_thread
from ..tables.cohort import Cohort
from ..tables.lineages import rank_in_words
from ..tables.names import feature_names, lineages_or_ids
from ..tables.profiles import Profiles
from ..verdict import unfitted
from ..verdict.analysis import JudgedStates, Labelling, judge_clusters, no_states, tabulate
from ..verdict.region import number_subjects
from ..wording import LABELS, some
from .comparison import quality_table
from .dimension import most_dimensions, working_dimension
from .genera import GENERA, genus_shares
from .grids import PICTURES, describe
from .learners import Space
from .learning import learn, learn_the_rest, undominated
from .maps import leading_shares
from .pictures import pictures
from .preprocessing import Cloud
from .projections import principal_axes
from .results import (
    ALL,
    DISCARDED,
    NOISE,
    PARTITION_COLUMNS,
    SUPPORTS,
    TRIAL_COLUMNS,
    UNDOMINATED,
    Learner,
    Learning,
    Options,
    Samples,
    Structure,
    Trial,
)
from .screening import TINY
from .search import best_embeddings
from .single_run import Run, run_once
from .trials import run

LARGEST_LOADINGS = 10


class Assessment(NamedTuple):
    states: States
    structure: Structure
    embeddings: dict[str, pd.DataFrame]  # LEARNER and LEARNER-map -> (sample, axis) coordinates


@one_blas_thread
def assess(
    profiles: Profiles,
    taxonomy: Mapping[str, str],
    subjects: pd.Series | None,
    options: Options,
    workers: Workers,
    *,
    known: Sequence[Learning] = (),
    batches: pd.Series | None = None,
) -> Assessment:
    """The framework of Bulygin et al. (2023), on (sample, taxon) profiles.

    Six learners embed the principal components in their intrinsic dimension. Every embedding and four distance
    matrices are clustered and graded, and then again without the samples that one taxon dominates. The best
    partition of all samples gives the states, which get the valley test. `known` holds what `learn_some` has fitted.
    """
    cohort, cloud = _prepare(profiles, subjects, options, workers)
    learning = learn_the_rest(cloud, known, options, workers)
    lineages = lineages_or_ids(cloud.taxa, taxonomy)

    def run_on(samples: Samples, part: Cloud) -> Run:
        genera = genus_shares(part.values, lineages)
        return run_once(part, genera, learning.at(samples), learning.estimates[samples], options.random_seed, workers)

    runs = {ALL: run_on(ALL, cloud)}
    if smaller_cloud := undominated(cloud, options):
        runs[UNDOMINATED] = run_on(UNDOMINATED, smaller_cloud)
    main = runs[ALL]
    shown = {support: place for support in SUPPORTS if (place := main.best_with(support)) is not None}
    states = _states(cohort, cloud, main, subjects, batches, workers)
    composition = compose(states.table.state, profiles, taxonomy)
    caveats = find_caveats(states.table.state, subjects, profiles, taxonomy, batches=batches, composition=composition)

    loadings = cloud.loadings.nlargest(LARGEST_LOADINGS)
    structure = Structure(
        partitions=_partitions_table(runs),
        trials=_trials_table(learning),
        quality=quality_table(cloud, main, workers),
        pictures=pictures(cloud, main, learning.at("map"), shown),
        taxa=leading_shares(profiles.only(profiles.samples.isin(cohort.samples)), taxonomy).rename_axis("sample-id"),
        genera=cloud.by_sample(main.vectors["genera"], list(GENERA)) if "genera" in main.vectors else None,
        options=options,
        main=main.sizes,
        undominated=runs[UNDOMINATED].sizes if UNDOMINATED in runs else None,
        dominated=int(cloud.is_dominated[cloud.points].sum()),
        features=len(profiles.features),
        explained=tuple(cloud.pca.explained_variance_ratio_.cumsum().tolist()),
        loadings=dict(zip(feature_names(loadings.index, taxonomy), loadings, strict=True)),
        best=main.best(),
        shown=shown,
        borders=states.borders,
        caveats=caveats,
        labels=labels_fingerprint(states.table),
        excluded=cohort.excluded,
        unfitted=cohort.unfitted,
        rank=rank_in_words(profiles.features, options.level) if options.level else "",
    )
    table = with_names(with_caveats(states.table, caveats.clauses), composition.names)
    found = States(table, has_repeats=has_repeats(subjects), borders=states.borders)
    return Assessment(found, structure, _embeddings(cloud, learning))


@one_blas_thread
def learn_some(
    profiles: Profiles, names: Sequence[Learner], subjects: pd.Series | None, options: Options, workers: Workers
) -> Learning:
    """The fits that `assess` needs of some learners, so that several tasks can share the work."""
    _, cloud = _prepare(profiles, subjects, options, workers)
    return learn(cloud, names, options, workers)


@one_blas_thread
def embed(
    profiles: Profiles, learner: Learner, dimensions: int | None, options: Options, workers: Workers
) -> pd.DataFrame:
    """One learner's best embedding, as (sample, axis) coordinates. Without `dimensions`, it has the intrinsic ones."""
    require_room(len(profiles.samples), workers, for_manifolds=True, can_subsample=False)
    cloud = Cloud.of(profiles)
    if unplaced := [*profiles.excluded, *cloud.emptied]:
        raise ValueError(
            f"These samples have no reads, or only in taxa too rare to keep, and so no place in an embedding: "
            f"{some(unplaced)}. Remove them with `qiime feature-table filter-samples`."
        )
    space = Space(cloud.components, options.random_seed, workers.check)
    dimensions = dimensions or working_dimension(space.estimate_dimension(), space.points)
    if dimensions > (most := most_dimensions(len(space.points))):
        raise ValueError(f"{len(space.points)} distinct samples fill at most {most} `dimensions`. Ask for fewer.")
    if options.search == "quick" and (learner, dimensions) in PICTURES:
        (fit,) = run(space, [Trial(learner, PICTURES[learner, dimensions], dimensions)], workers)
    else:
        (fit,) = best_embeddings(space, [learner], dimensions, options.search, workers).best
    if fit.points is None:
        raise ValueError(f"{LABELS[learner]} failed: {fit.failure}. Try another `method`.")
    return _ordination(cloud, fit.points)


def _prepare(
    profiles: Profiles, subjects: pd.Series | None, options: Options, workers: Workers
) -> tuple[Cohort, Cloud]:
    """The samples that are fitted, and their points."""
    cohort = Cohort.of_profiles(profiles).at_most(options.max_samples, subjects, options.random_seed)
    require_room(len(cohort.samples), workers, for_manifolds=True)
    assert cohort.profiles
    cloud = Cloud.of(cohort.profiles)
    fitted = cohort.profiles.without(cloud.emptied, "no reads among the taxa that were kept")
    return replace(Cohort.of_profiles(fitted), rest=cohort.rest), cloud


def _states(
    cohort: Cohort, cloud: Cloud, main: Run, subjects: pd.Series | None, batches: pd.Series | None, workers: Workers
) -> JudgedStates:
    """The best partition's clusters, judged in the abundances themselves."""
    place = main.best()
    if place is None:
        return no_states(cohort)
    assert cohort.profiles
    best = main.partitions[place]
    labels = main.labels(best)[cloud.points]
    labelling = Labelling.by_size(cohort, labels, unfitted.nearest_labels(cohort.profiles, labels, cohort.rest))
    steps = cohort.matrix("jsd", workers).steps
    judged = judge_clusters(steps, number_subjects(cohort.samples, subjects), batches, labelling, workers)
    note_of_label = {
        NOISE: f"noise, or in a cluster of at most {TINY:.0%}",
        DISCARDED: f"discarded as an outlier of {LABELS[best.representation]}",
    }
    notes = [note_of_label.get(label) for label in labels]
    return tabulate(labelling, judged, steps, note=notes, placed_note=unfitted.NOTE)


def _partitions_table(runs: Mapping[Samples, Run]) -> pd.DataFrame:
    rows = [{"samples": samples} | partition.row() for samples, each in runs.items() for partition in each.partitions]
    return pd.DataFrame(rows, columns=list(PARTITION_COLUMNS))


def _trials_table(learning: Learning) -> pd.DataFrame:
    """Every trial of the search, and the later fits that failed."""
    failed = [fit for fit in (*learning.at("map"), *learning.at(UNDOMINATED)) if fit.failure]
    rows = [(fit.learner, describe(fit.setting), fit.error, fit.failure) for fit in (*learning.at("search"), *failed)]
    return pd.DataFrame(rows, columns=list(TRIAL_COLUMNS))


def _embeddings(cloud: Cloud, learning: Learning) -> dict[str, pd.DataFrame]:
    fits = {fit.learner: fit for fit in learning.at(ALL)} | {f"{fit.learner}-map": fit for fit in learning.at("map")}
    return {name: _ordination(cloud, fit.points) for name, fit in fits.items() if fit.points is not None}


def _ordination(cloud: Cloud, points: np.ndarray) -> pd.DataFrame:
    return cloud.by_sample(principal_axes(points), [f"Axis {axis + 1}" for axis in range(points.shape[1])])
