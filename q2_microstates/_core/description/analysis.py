"""What describe-states shows. Nothing here compares all pairs of samples, or imports the compiler."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..results.caveats import Caveats
from ..runtime.progress import stage
from ..tables.members import mean_rows
from ..tables.names import UNPLACED, lineages_or_ids
from ..tables.profiles import Profiles
from ..tables.ranks import has_several_fields, parse_lineage
from ..wording import some
from .caveats import find_caveats
from .composition import DECIMALS, NOTABLE, Composition, compose, state_sizes
from .contrasts import cliffs_deltas, medoid
from .heatmap import heatmap_columns

MAX_STATES = 100
LISTED_FEATURES = 100  # for each state, in the download
DISTINGUISHING = 0.3  # the least Cliff's delta that the page shows
MOST_RAISED = 5  # the features that the page shows a state to have more of
MOST_LOWERED = 2  # and less of
NO_STATE = "no state"


class Leftover(NamedTuple):
    taxon: str  # one that is shown
    deeper: str  # one within it, which its share leaves out


@dataclass(frozen=True)
class Description:
    per_state: pd.DataFrame  # name, samples, share, subjects where known, medoid and medoid_distance
    composition: Composition
    shares: pd.DataFrame  # (state, shown taxon) means, with a last row for any samples without a state
    heatmap: pd.DataFrame  # a row per column: its first sample, then state, samples and the shown taxa
    contrasts: pd.DataFrame  # a row per state and feature, the largest effects first
    caveats: Caveats
    samples: pd.Index  # those with reads
    blank: int  # how many of them have no state
    excluded: dict[str, str]  # sample id -> why it is not described
    leftover: Leftover | None

    def distinguishing(self, state: str) -> pd.DataFrame:
        """The features that a state has more of, in most samples and in the mean, and then those it has less of."""
        rows = self.contrasts[self.contrasts.state == state]
        is_raised = (rows.mean_inside > rows.mean_outside) & (rows.cliffs_delta >= DISTINGUISHING)
        is_lowered = (rows.mean_inside < rows.mean_outside) & (rows.cliffs_delta <= -DISTINGUISHING)
        return rows.loc[[*rows.index[is_raised][:MOST_RAISED], *rows.index[is_lowered][:MOST_LOWERED]]]

    @property
    def unassigned_excess(self) -> dict[str, float]:
        """The states that exceed the others most of all in unassigned reads, though those do not lead them."""
        means = self.composition.means
        if len(means) < 2:
            return {}
        sizes = self.per_state.samples
        totals = sizes @ means
        found = {}
        for state, inside in means.iterrows():
            outside = (totals - sizes[state] * inside) / (sizes.sum() - sizes[state])
            excess = inside - outside
            if excess.idxmax() in UNPLACED and excess.max() >= NOTABLE and state not in self.caveats.unassigned:
                found[state] = excess.max()
        return found


@stage("Describing the states")
def describe(
    states: pd.Series,
    profiles: Profiles,
    taxonomy: Mapping[str, str],
    *,
    subjects: pd.Series | None,
    batches: pd.Series | None,
    max_taxa: int,
) -> Description:
    """What each state is made of, what sets it apart, and what may make it an artefact.

    `profiles` are (sample, feature) shares. `states`, `subjects` and `batches` go by sample id, and may be blank.
    A state's composition is the mean of its samples' shares, so every sample counts alike; figures show `max_taxa`
    taxa. Its typical sample is its `medoid`, and features are ranked by `cliffs_deltas` against the other states.
    There are no p-values, since the states were made from these same abundances.
    """
    if not len(profiles.samples):
        raise ValueError("No sample of the table has any reads. Check the filters that made it.")
    states = states.reindex(profiles.samples)
    per_state = state_sizes(states, subjects)
    if len(per_state) > MAX_STATES:
        raise ValueError(
            f"There are {len(per_state):,} states, such as {some(per_state.index, 3)}, and at most {MAX_STATES} can be "
            "described. Check that the labels are states, or filter the table to some of them."
        )
    composition = compose(states, profiles, taxonomy)
    labels = per_state.index.get_indexer(states)
    per_state.insert(0, "name", pd.Series(composition.names, dtype=object))
    members = [np.flatnonzero(labels == label) for label in range(len(per_state))]
    medoids = [medoid(profiles.values[rows]) for rows in members]
    per_state["medoid"] = [profiles.samples[rows[found.row]] for rows, found in zip(members, medoids, strict=True)]
    per_state["medoid_distance"] = [found.distance for found in medoids]

    shown, blocks = _with_blanks(composition, labels)
    shares = shown.shares(max_taxa)
    shown_taxa = shares.columns[:max_taxa]
    return Description(
        per_state=per_state,
        composition=composition,
        shares=shares,
        heatmap=heatmap_columns(shown, blocks, profiles.samples, shown_taxa),
        contrasts=_contrasts(profiles, labels, per_state.samples, composition.taxa),
        caveats=find_caveats(states, subjects, profiles, taxonomy, batches=batches, composition=composition),
        samples=profiles.samples,
        blank=int((labels < 0).sum()),
        excluded=profiles.excluded,
        leftover=_leftover(shown, shown_taxa, taxonomy),
    )


def _leftover(composition: Composition, shown: pd.Index, taxonomy: Mapping[str, str]) -> Leftover | None:
    """Beside Bacteroides fragilis, Bacteroides is only the reads without a species, yet reads like the whole genus."""
    names = dict(zip(lineages_or_ids(composition.taxa.index, taxonomy), composition.taxa, strict=True))
    paths = {_real_names(lineage): name for lineage, name in names.items() if has_several_fields(lineage)}
    means = composition.means.max()
    for taxon in shown[~shown.str.startswith("unclassified")]:
        stems = [path for path, name in paths.items() if name == taxon]
        within = {name for path, name in paths.items() if any(path[: len(stem)] == stem for stem in stems if stem)}
        deeper = means[sorted(within - {taxon})]
        if deeper.sum() >= NOTABLE:
            return Leftover(taxon, deeper.idxmax())
    return None


def _real_names(lineage: str) -> tuple[str, ...]:
    return tuple(field.name for field in parse_lineage(lineage) if field.is_named)


def _with_blanks(composition: Composition, labels: np.ndarray) -> tuple[Composition, np.ndarray]:
    """Figures show the samples without a state too, as one more block."""
    if (labels >= 0).all():
        return composition, labels
    means = composition.means
    name = NO_STATE if NO_STATE not in means.index else f"{NO_STATE} (blank)"
    rows = np.vstack([means, composition.values[labels < 0].mean(axis=0).round(DECIMALS)])
    everyone = pd.DataFrame(rows, pd.Index([*means.index, name], name="state"), means.columns)
    return replace(composition, means=everyone), np.where(labels < 0, len(means), labels)


def _contrasts(profiles: Profiles, labels: np.ndarray, sizes: pd.Series, taxa: pd.Series) -> pd.DataFrame:
    """Each state against all samples of the other states. It is by feature, since variants of a taxon may differ."""
    if len(sizes) < 2:
        return pd.DataFrame(columns=["state", "feature-id", "taxon", "cliffs_delta", "mean_inside", "mean_outside"])
    values = profiles.values[labels >= 0]
    labels = labels[labels >= 0]
    deltas = cliffs_deltas(values, labels, len(sizes)).round(DECIMALS)
    counts = sizes.to_numpy()[:, None]
    means = mean_rows(values, labels, len(sizes))
    sums = counts * means
    inside = means.round(DECIMALS)
    outside = ((sums.sum(axis=0) - sums).clip(0) / (counts.sum() - counts)).round(DECIMALS)

    ranked = np.lexsort((-np.abs(inside - outside), -np.abs(deltas)))[:, :LISTED_FEATURES]
    rows = np.repeat(np.arange(len(sizes)), ranked.shape[1])
    columns = ranked.ravel()
    return pd.DataFrame(
        {
            "state": sizes.index[rows],
            "feature-id": profiles.features[columns],
            "taxon": taxa.to_numpy()[columns],
            "cliffs_delta": deltas[rows, columns],
            "mean_inside": inside[rows, columns],
            "mean_outside": outside[rows, columns],
        }
    )
