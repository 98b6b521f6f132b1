"""What the main report shows about a set of states."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .confounders import Depth, Owner, depth_bound_states, owned_states
from .lineages import UNASSIGNED, readable_name, refuse_unrelated
from .ordination import principal_coordinates
from .rescoring import Rescorer
from .results import Scores, States
from .scoring import silhouettes
from .wording import natural_order, some

LEADING_TAXA = 3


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
    owned: dict[str, Owner]
    depth_bound: dict[str, Depth]

    @property
    def groups(self) -> dict[str, dict[str, int]]:
        """State -> how many of its samples each group holds, the most first."""
        table = self.states.table
        return {state: own.value_counts().to_dict() for state, own in table["state-group"].groupby(table.state)}

    @property
    def lumping_states(self) -> list[str]:
        return natural_order(state for state, groups in self.groups.items() if len(groups) > 1)

    @property
    def led_by_unassigned(self) -> list[str]:
        return [state for state, taxa in self.leading_taxa.items() if taxa[0][0] == UNASSIGNED]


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

    leading: dict[str, list[tuple[str, float]]] = {}
    for label, state in enumerate(names if profiles else []):
        assert profiles is not None
        shares = pd.Series(profiles.values[labels == label].mean(axis=0), profiles.features).nlargest(LEADING_TAXA)
        leading[state] = [(_taxon_name(str(f), taxonomy), share) for f, share in shares[shares > 0].items()]
    return Summary(
        states,
        scores,
        metric,
        pd.DataFrame(ordination.coordinates * distances.unit, samples.rename("sample-id"), ["PCo1", "PCo2"]),
        ordination.explained,
        per_state,
        leading,
        len(profiles.features) if profiles else None,
        {} if scores.subjects is None else owned_states(assigned, scores.subjects),
        depth_bound_states(assigned, pd.Series(profiles.depths, samples)) if profiles else {},
    )


def _taxon_name(feature: str, taxonomy: Mapping[str, str] | None) -> str:
    return readable_name((taxonomy or {}).get(feature, feature))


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
