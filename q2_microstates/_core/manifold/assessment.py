"""The whole framework on one table: its states, its findings and its embeddings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ..cohort import Cohort
from ..confounders import find_caveats
from ..grouping import largest_first, search
from ..memory import require_room
from ..profiles import Profiles
from ..resampling import subject_numbers
from ..results import Border, States, labels_fingerprint, states_table
from ..scoring import silhouettes
from ..settings import Grid, Rule
from ..valleys import Landscape
from ..verdict import judge_outside
from ..wording import LABELS, some
from ..workers import Workers
from . import pictures
from .analysis import Analysed, Partition, analyse, quality_table
from .cloud import MIN_SAMPLES, Cloud
from .dimension import estimate_dimension, working_dimension
from .findings import ALL, DOMINATED, GRADES, PARTITION_COLUMNS, QUALITY_COLUMNS, UNDOMINATED, Options, Structure
from .genera import GENERA, genus_shares
from .learners import Space
from .quality import by_outlier_factor
from .search import PICTURES, Trial, best_embeddings, describe, run
from .views import leading_shares, named

MAPS = ("umap", "tsne")


def assess(
    profiles: Profiles, taxonomy: Mapping[str, str], subjects: pd.Series | None, options: Options, workers: Workers
) -> tuple[States, Structure, dict[str, pd.DataFrame]]:
    require_room(len(profiles.samples), workers.threads, for_manifolds=True)
    with threadpool_limits(1):  # the workers are the threads, and results must not depend on their number
        cloud = Cloud.of(profiles)
        profiles = profiles.without(cloud.emptied, "no reads among the taxa that were kept")
        genera = genus_shares(cloud.values, [taxonomy.get(taxon, taxon) for taxon in cloud.taxa])
        main = analyse(cloud, genera, options.search, options.random_seed, workers)
        is_kept = cloud.values.max(axis=1) < DOMINATED
        check = None
        if options.check_dominance and MIN_SAMPLES <= is_kept.sum() < len(is_kept):
            kept_genera = None if genera is None else genera[is_kept]
            check = analyse(cloud.only(is_kept), kept_genera, main.fits, options.random_seed, workers)

        best = _best(main.partitions)
        shown = {kind: _best(main.partitions, kind) for kind in ("compactness", "density")}
        maps = run(main.space, [Trial(name, PICTURES[name, 2], 2) for name in MAPS], workers)
        drawn = _pictures(cloud, main, maps, {kind: row for kind, row in shown.items() if row is not None})
        qualities = quality_table(cloud, main, workers)
    states, borders = _states(profiles, cloud, None if best is None else main.partitions[best], subjects, workers)

    rows = [
        {"samples": samples} | partition.row
        for samples, analysed in ((ALL, main), (UNDOMINATED, check))
        for partition in (analysed.partitions if analysed else [])
    ]
    failed = [fit for fit in (*maps, *(check.fits if check else [])) if fit.failure]
    trials = [(each.learner, describe(each.setting), each.error, each.failure) for each in (*main.trials, *failed)]
    loadings = cloud.loadings.nlargest(10)
    structure = Structure(
        partitions=pd.DataFrame(rows, columns=list(PARTITION_COLUMNS)),
        trials=pd.DataFrame(trials, columns=["learner", "setting", "error", "failure"]),
        quality=qualities.reindex(columns=list(QUALITY_COLUMNS)),
        pictures=drawn,
        taxa=leading_shares(profiles, taxonomy).rename_axis("sample-id"),
        genera=None if genera is None else cloud.by_sample(genera, list(GENERA)),
        options=options,
        main=main.sizes,
        undominated=check.sizes if check else None,
        dominated=int((~is_kept[cloud.points]).sum()),
        features=len(profiles.features),
        explained=tuple(cloud.pca.explained_variance_ratio_.cumsum().tolist()),
        loadings=dict(zip(named(loadings.index, taxonomy), loadings, strict=True)),
        best=best,
        shown={kind: row for kind, row in shown.items() if row is not None},
        borders=borders,
        caveats=find_caveats(states.state, subjects, profiles, taxonomy),
        labels=labels_fingerprint(states),
        excluded=profiles.excluded,
    )
    fitted = {fit.learner: fit.points for fit in main.fits} | {f"{fit.learner}-map": fit.points for fit in maps}
    embeddings = {name: _ordination(cloud, points) for name, points in fitted.items() if points is not None}
    return States(states), structure, embeddings


def embed(profiles: Profiles, learner: str, dimensions: int | None, options: Options, workers: Workers) -> pd.DataFrame:
    """One learner's best embedding. Without `dimensions`, it has the intrinsic number."""
    require_room(len(profiles.samples), workers.threads, for_manifolds=True)
    with threadpool_limits(1):
        cloud = Cloud.of(profiles)
        if unplaced := [*profiles.excluded, *cloud.emptied]:
            raise ValueError(
                f"These samples have no reads, or only in taxa too rare to keep, and so no place in an embedding: "
                f"{some(unplaced)}. Remove them with `qiime feature-table filter-samples`."
            )
        space = Space(cloud.components, options.random_seed, workers.check)
        dimensions = dimensions or working_dimension(estimate_dimension(space.euclidean, space.seed), space.points)
        if dimensions > (most := len(space.points) // 4):
            raise ValueError(f"{len(space.points)} distinct samples fill at most {most} `dimensions`. Ask for fewer.")
        if options.search == "quick" and (learner, dimensions) in PICTURES:
            (fit,) = run(space, [Trial(learner, PICTURES[learner, dimensions], dimensions)], workers)
        else:
            (fit,), _ = best_embeddings(space, [learner], dimensions, options.search, workers)
    if fit.points is None:
        raise ValueError(f"{LABELS[learner]} failed: {fit.failure}. Try another `method`.")
    return _ordination(cloud, fit.points)


def _ordination(cloud: Cloud, points: np.ndarray) -> pd.DataFrame:
    return cloud.by_sample(pictures.principal_axes(points), [f"Axis {axis + 1}" for axis in range(points.shape[1])])


def _best(partitions: list[Partition], support: str = "") -> int | None:
    """Supported before partial, then the highest entropy. With `support`, the highest entropy that has it."""
    passing = {
        place: (0 if support else GRADES.index(row["grade"]), -round(row["entropy"], 9), -row["coverage"])
        for place, (row, _, _) in enumerate(partitions)
        if row["grade"] in GRADES[:2] and support in row["support"]
    }
    return min(passing, key=passing.__getitem__, default=None)


def _labels(cloud: Cloud, partition: Partition) -> np.ndarray:
    """For every point: the largest cluster is 0, noise is -1, and a point outside the representation is -2."""
    assert partition.labels is not None
    labels, is_clustered = np.full(len(cloud.values), -2, np.int16), partition.labels >= 0
    labels[partition.members] = -1
    labels[partition.members[is_clustered]] = largest_first(partition.labels[is_clustered])
    return labels


def _pictures(cloud: Cloud, main: Analysed, maps: list[Trial], shown: dict[str, int]) -> pd.DataFrame:
    drawn: dict[str, np.ndarray] = {}
    for fit in maps:
        if fit.points is not None:
            points = fit.points.copy()
            points[by_outlier_factor(points)[: len(points) // 100]] = np.nan  # stray fragments
            drawn |= {f"{fit.learner}-1": points[:, 0], f"{fit.learner}-2": points[:, 1]}
    for kind, row in shown.items():
        labels = _labels(cloud, main.partitions[row])
        source = main.vectors.get(main.partitions[row].row["representation"], cloud.components)[labels >= 0]
        points = np.full((len(labels), 2), np.nan)
        is_dense = kind == "density"
        points[labels >= 0] = (
            pictures.large_margin_map(source, labels[labels >= 0])
            if is_dense
            else pictures.principal_axes(source)[:, :2]
        )
        drawn |= {
            f"{kind}-1": points[:, 0],
            f"{kind}-2": points[:, 1],
            f"{kind}-cluster": np.where(labels < 0, np.nan, labels + 1),
        }
    return cloud.by_sample(pd.DataFrame(drawn, range(len(cloud.values))).to_numpy(), list(drawn))


def _states(
    profiles: Profiles, cloud: Cloud, best: Partition | None, subjects: pd.Series | None, workers: Workers
) -> tuple[pd.DataFrame, tuple[Border, ...]]:
    samples, excluded = profiles.samples, profiles.excluded
    if best is None:
        return states_table(samples, excluded, "none", note="no robust states"), ()
    labels, name = _labels(cloud, best)[cloud.points], best.row["representation"]
    steps = Cohort.of_profiles(profiles).matrix("jsd", workers).steps
    landscape = Landscape(steps, subject_numbers(samples, subjects))
    ks = np.arange(2, min(Grid.max_k, len(samples) // 2 - 1) + 1)
    judged = judge_outside(landscape, labels, search(landscape, ks, Rule.min_state_size, workers))
    widths = np.full(len(labels), np.nan)
    widths[labels >= 0] = silhouettes(steps, labels)
    notes = [
        {-1: "noise, or in a cluster of at most 1%", -2: f"discarded as an outlier of {LABELS[name]}"}.get(label)
        for label in labels
    ]
    groups = np.where(labels >= 0, judged.groups, -1)
    return states_table(
        samples, excluded, judged.verdict, labels, groups, silhouette=widths, note=notes
    ), judged.borders
