"""What the main report shows about a set of states."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .confounders import find_caveats, leading_taxa
from .lineages import refuse_unrelated
from .ordination import principal_coordinates
from .rescoring import Rescorer
from .results import Caveats, Scores, States
from .scoring import silhouettes
from .wording import natural_order, some


@dataclass(frozen=True)
class Summary:
    states: States
    scores: Scores
    metric: str  # that of the map
    coordinates: pd.DataFrame
    explained: np.ndarray
    per_state: pd.DataFrame  # samples, share, subjects, silhouette and jaccard, where known
    leading_taxa: dict[str, list[tuple[str, float]]]  # state -> names, and their mean shares of a sample
    features: int | None
    caveats: Caveats

    @property
    def groups(self) -> dict[str, dict[str, int]]:
        """State -> how many of its samples each group holds, the most first."""
        table = self.states.table
        return {state: own.value_counts().to_dict() for state, own in table["state-group"].groupby(table.state)}

    @property
    def lumping_states(self) -> list[str]:
        return natural_order(state for state, groups in self.groups.items() if len(groups) > 1)


def summarise(states: States, rescorer: Rescorer, taxonomy: Mapping[str, str] | None) -> Summary:
    scores, samples, profiles = rescorer.scores, rescorer.cohort.samples, rescorer.cohort.profiles
    _refuse_other_run(states, scores)
    if taxonomy and profiles and scores.preparation and not scores.preparation.level:
        refuse_unrelated(list(profiles.features), taxonomy)
    metric = _map_metric(states, scores)
    distances = rescorer.distances(metric)
    ordination = principal_coordinates(distances.steps)

    assigned = states.table["state"].reindex(samples)
    names = natural_order(assigned.dropna())
    labels = pd.Categorical(assigned, names).codes.astype(np.int16)
    sizes = np.bincount(labels[labels >= 0], minlength=len(names))
    per_state = pd.DataFrame({"samples": sizes, "share": sizes / max(sizes.sum(), 1)}, pd.Index(names, name="state"))
    if scores.subjects is not None:
        per_state["subjects"] = scores.subjects.groupby(assigned).nunique()
    if len(names) > 1:
        per_state["silhouette"] = np.bincount(labels[labels >= 0], silhouettes(distances.steps, labels)) / sizes
    if states.finding:
        per_state["jaccard"] = pd.Series(states.finding.jaccards)

    return Summary(
        states,
        scores,
        metric,
        pd.DataFrame(ordination.coordinates * distances.unit, samples.rename("sample-id"), ["PCo1", "PCo2"]),
        ordination.explained,
        per_state,
        leading_taxa(assigned, profiles, taxonomy or {}),
        len(profiles.features) if profiles else None,
        find_caveats(assigned, scores.subjects, profiles, taxonomy or {}),
    )


def _map_metric(states: States, scores: Scores) -> str:
    best = states.finding or (states.decision and next(iter(states.decision.lost), None))
    return best.metric if best else scores.grid.metrics[0]


def _refuse_other_run(states: States, scores: Scores) -> None:
    if states.decision and states.decision.scores_fingerprint != scores.fingerprint:
        raise ValueError("These states were selected from other scores. Give the states and scores of one run.")
    if len(missing := scores.partitions.index.difference(states.table.index)):
        raise ValueError(
            f"The states lack these scored samples: {some(missing)}. Add a row for each, with a blank state if need be."
        )
