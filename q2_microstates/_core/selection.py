"""From scores to states and their model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .decision import decide
from .distances import Distances
from .linkage import cluster_sums
from .profiles import Profiles
from .rescoring import Rescorer
from .results import STATE_COLUMNS, Model, States
from .scoring import silhouettes
from .settings import Rule


def select(rescorer: Rescorer, rule: Rule) -> tuple[States, Model]:
    scores, cohort = rescorer.scores, rescorer.cohort
    decision = decide(scores, rule, rescorer.resample)
    winner = decision.winner
    distances = rescorer.distances(winner.metric if winner else scores.grid.metrics[0])
    table = pd.DataFrame(index=cohort.samples)
    if winner is None:
        table["state-note"] = "no robust states"
        model = Model(preparation=scores.preparation, unusable_because="no robust states were found")
    else:
        labels = largest_first(scores.labels(decision.algorithm, winner.metric, winner.k))
        table["state"] = [state_name(label) for label in labels]
        table["state-silhouette"] = silhouettes(distances.steps, labels)
        table["state-note"] = f"k = {rule.k} was imposed" if rule.k else np.nan
        model = _describe(
            Model(winner.metric, decision.algorithm, scores.preparation), labels, distances, cohort.profiles
        )

    excluded = pd.DataFrame({"state-note": pd.Series(cohort.excluded, dtype=object)})
    table = table.astype({"state-note": object}).reindex([*table.index, *excluded.index], columns=list(STATE_COLUMNS))
    table.loc[excluded.index, "state-note"] = excluded["state-note"]
    if winner is None:
        table["state-verdict"] = "none"
    return States(table.sort_index().rename_axis("sample-id"), decision), model


def state_name(label: int) -> str:
    return f"state-{label + 1}"


def largest_first(labels: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable")).astype(np.int16)[labels]


def _describe(model: Model, labels: np.ndarray, distances: Distances, profiles: Profiles | None) -> Model:
    members = {state_name(label): np.flatnonzero(labels == label) for label in range(labels.max() + 1)}
    sums = cluster_sums(distances.steps, np.arange(len(labels)), labels, len(members))
    medoids = [own[sums[label, own].argmin()] for label, own in enumerate(members.values())]
    states = {}
    for (state, own), medoid in zip(members.items(), medoids, strict=True):
        reach = np.quantile(distances.steps[medoid, own], [0.5, 0.95, 1]) * distances.unit
        states[state] = dict(zip(("size", "median", "percentile_95", "max"), (len(own), *reach.tolist()), strict=True))
    if profiles is None:
        return replace(model, states=states, unusable_because="the states were found from a distance matrix alone")
    means = [profiles.values[own].mean(axis=0) for own in members.values()]
    return replace(
        model,
        states=states,
        ignored_features=tuple(profiles.ignored_features),
        medoids=pd.DataFrame(profiles.values[medoids].toarray(), list(members), profiles.features),
        means=pd.DataFrame(np.array(means), list(members), profiles.features),
    )
