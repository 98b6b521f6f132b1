"""What states are made of, and the names that this gives them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ..labels.names import distinct
from ..tables.depths import reads_needed
from ..tables.members import mean_rows, membership
from ..tables.names import UNPLACED, distinct_names, lineages_or_ids
from ..tables.profiles import Profiles
from ..wording import OTHER, listed, natural_order

DOMINATED = 0.5  # the leading taxon's least mean share, in a state that is called dominated by it
RICH = 0.3  # and in one that is called rich in it
NOTABLE = 0.01  # the least share, or difference in shares, that a name mentions
LONG_ID = re.compile(r"\b(?:[\da-f]{32,}|[ACGT]{32,})\b")  # a hash or a sequence, of a feature without a lineage
ID_LETTERS = 8  # that a name keeps of it
DECIMALS = 12  # equal means stay equal, whether the table held counts or fractions


@dataclass(frozen=True)
class Composition:
    """Features of one lineage count as one taxon here, so that a species with many variants is seen whole."""

    taxa: pd.Series  # feature -> its taxon's readable name
    values: sparse.csr_array  # (sample, taxon) shares
    means: pd.DataFrame  # (state, taxon) shares
    ranks: pd.Series  # taxon -> its place by abundance in the whole table, whatever the states; it decides its colour

    def leading(self, state: str, count: int = 3) -> pd.Series:
        means = self.means.loc[state]
        return means[means > 0].nlargest(count)

    def shares(self, count: int) -> pd.DataFrame:
        """The means of `count` taxa, most abundant first, and of the rest. States take turns to choose them."""
        picks = [
            (turn, -share, taxon)
            for state in self.means.index
            for turn, (taxon, share) in enumerate(self.leading(state, count).items())
        ]
        chosen = list(dict.fromkeys(taxon for *_, taxon in sorted(picks)))[:count]
        shown = self.means[self.means[chosen].mean().sort_values(ascending=False, kind="stable").index]
        rest = self.means.drop(columns=chosen).sum(axis=1).rename(OTHER)
        return pd.concat([shown, rest], axis=1) if rest.any() else shown

    @cached_property
    def names(self) -> dict[str, str]:
        """State -> a name from its leading taxa.

        If states would get the same name, each is extended with the taxon that sets it apart, or else with its
        leading taxon's abundance.
        """
        plain = pd.Series({state: _name(means) for state, means in self.means.iterrows()}, dtype=object)
        names = plain.to_dict()
        for state, name in plain[plain.duplicated(keep=False)].items():
            names[state] = name + _difference(self.means[plain == name], state)
        return distinct({state: LONG_ID.sub(_shortened, name) for state, name in names.items()})


def compose(states: pd.Series, profiles: Profiles, taxonomy: Mapping[str, str]) -> Composition:
    """Sum the (sample, feature) shares into taxa, and average them over each state's samples."""
    lineages = lineages_or_ids(profiles.features, taxonomy)
    taxa = pd.Series(lineages, profiles.features, dtype=object).map(distinct_names(lineages))
    columns, names = pd.factorize(taxa, sort=True)
    values = profiles.values @ membership(columns, len(names))
    states = states.reindex(profiles.samples)
    order = pd.Index(natural_order(states.dropna()), dtype=object, name="state")
    means = mean_rows(values, order.get_indexer(states), len(order))
    return Composition(
        taxa, values, pd.DataFrame(means.round(DECIMALS), order, names), _ranks(values, names, profiles.depths)
    )


def _ranks(values: sparse.csr_array, taxa: pd.Index, depths: np.ndarray) -> pd.Series:
    """Samples with too few reads for a state do not count, since only some actions have left them out already."""
    totals = (depths >= reads_needed(depths, depths, None)) @ values
    return abundance_ranks(pd.Series(totals, taxa))


def abundance_ranks(totals: pd.Series) -> pd.Series:
    """Each taxon's place, from 0 for the most abundant."""
    return totals.round(DECIMALS // 2).rank(method="first", ascending=False).astype(int) - 1


def state_sizes(states: pd.Series, subjects: pd.Series | None) -> pd.DataFrame:
    """Each state's samples, its share of those that have a state, and its subjects where they are known."""
    counts = states.value_counts().reindex(natural_order(states.dropna())).rename_axis("state")
    sizes = pd.DataFrame({"samples": counts, "share": counts / max(counts.sum(), 1)})
    if subjects is not None:
        sizes["subjects"] = subjects.reindex(states.index).groupby(states).nunique()
    return sizes


def _naming_taxa(means: pd.Series) -> pd.Series:
    """The shares of the two leading taxa that have a name, or none if most reads are unassigned."""
    if sum(means.get(taxon, 0) for taxon in UNPLACED) >= DOMINATED:
        return means[:0]
    return means[means > 0].nlargest(2 + len(UNPLACED)).drop(list(UNPLACED), errors="ignore")[:2]


def _name(means: pd.Series) -> str:
    named = _naming_taxa(means)
    if named.empty:
        return "Mostly unassigned reads"
    if named.iloc[0] >= DOMINATED:
        return f"{named.index[0]}-dominated"
    if named.iloc[0] >= RICH:
        return f"{named.index[0]}-rich"
    leaders = named.index if named.iloc[-1] >= NOTABLE else named.index[:1]
    return f"Mixed, led by {listed(leaders)}"


def _shortened(long_id: re.Match[str]) -> str:
    return long_id[0][:ID_LETTERS] + "…"


def _difference(namesakes: pd.DataFrame, state: str) -> str:
    means = namesakes.loc[state]
    named = _naming_taxa(means)
    leader = means.idxmax() if named.empty else named.idxmax()
    excess = means - namesakes.drop(state).max()
    taxon = excess.idxmax()
    if excess[taxon] >= NOTABLE and taxon != leader:
        return ", with more unassigned reads" if taxon in UNPLACED else f", with more {taxon}"
    if means[leader] >= RICH:  # the name has the leader already
        return f" ({means[leader]:.0%})"
    return f" ({leader} {means[leader]:.0%})"
