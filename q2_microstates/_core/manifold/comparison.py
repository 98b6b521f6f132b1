"""The table that compares the embeddings with each other, and with the principal components."""

from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..runtime.workers import Workers
from . import quality
from .coranking import Coranking, corankings
from .grids import describe
from .preprocessing import Cloud
from .results import QUALITY_COLUMNS, Trial
from .single_run import Run


def quality_table(cloud: Cloud, run: Run, workers: Workers) -> pd.DataFrame:
    """How well the components and each embedding keep the filtered abundances, before and after discarding."""
    fits = [*_references(cloud, run.sizes.dimensions), *run.fits]
    rows = workers.map("Measuring the embeddings", partial(_row, cloud, run.kept), fits)
    abundances, components, *others = (
        pd.DataFrame(rows).join(_corankings(cloud, run.kept, fits, workers)).to_dict("records")
    )
    projected_back = components | {"learner": "pca-linear", "error": _linear_error(cloud)}
    return pd.DataFrame([abundances, components, projected_back, *others]).reindex(columns=list(QUALITY_COLUMNS))


def _references(cloud: Cloud, dimensions: int) -> list[Trial]:
    """The abundances, their components, and as many of those as an embedding has dimensions."""
    count = cloud.components.shape[1]
    references = [
        Trial("abundances", {}, cloud.values.shape[1], cloud.values),
        Trial("pca", {"components": count}, count, cloud.components),
    ]
    if dimensions < count:
        references.append(Trial("pca", {"components": dimensions}, dimensions, cloud.components[:, :dimensions]))
    return references


def _row(cloud: Cloud, kept: dict[str, np.ndarray], fit: Trial) -> dict[str, Any]:
    if fit.points is None:
        return {"learner": fit.learner, "setting": f"failed: {fit.failure}"}
    row: dict[str, Any] = {"learner": fit.learner, "setting": describe(fit.setting)}
    row["error"] = quality.median_error(fit.points, cloud.values)
    if (members := kept.get(fit.learner)) is not None:
        discarded = np.delete(np.arange(len(cloud.values)), members)
        most_outlying = quality.by_outlier_factor(fit.points)[: len(discarded)]
        row["kept_error"] = quality.median_error(fit.points[members], cloud.values[members])
        row["discarded"] = len(discarded)
        row["also_outlying"] = np.isin(discarded, most_outlying).mean() if len(discarded) else np.nan
    return row


def _corankings(cloud: Cloud, kept: dict[str, np.ndarray], fits: list[Trial], workers: Workers) -> pd.DataFrame:
    """A row for each fit that has points, by its place."""
    everyone = np.arange(len(cloud.values))
    embeddings = {place: fit.points for place, fit in enumerate(fits) if fit.points is not None}
    subsets = []
    for place in embeddings:
        members = kept.get(fits[place].learner)
        subsets.append([np.isin(everyone, each) for each in (everyone, members) if each is not None])
    found = corankings(cloud.values, list(embeddings.values()), subsets, workers)
    columns = [prefix + name for prefix in ("", "kept_") for name in Coranking._fields]
    return pd.DataFrame([dict(zip(columns, chain(*each), strict=False)) for each in found], list(embeddings))


def _linear_error(cloud: Cloud) -> float:
    """The median error of the components when they are projected back, and not read from neighbours."""
    centred = cloud.values - cloud.values.mean(axis=0)
    projected = cloud.components @ cloud.pca.components_[: cloud.components.shape[1]]
    return float(np.median(quality.relative_errors(centred, projected)))
