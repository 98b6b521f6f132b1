"""Which taxa change along the axes of the map."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..tables.members import mean_rows
from ..wording import OTHER

ARROWS = 6
TAXA_AN_AXIS = 4
BAR_TAXA = 10
MOST_BARS = 100
END = 0.2  # of the samples, at each end of an axis
FOLLOWS = 0.3  # the least correlation of a taxon that is said to follow an axis
MINOR = 0.1  # a change under this share of the largest on its axis is not mentioned
FLAT = 1e-3  # an axis with under this share of the first one's spread is rounding


class Axis(NamedTuple):
    number: int  # from 1
    drivers: pd.DataFrame  # a row per taxon: its `correlation`, and its mean share at the `low` and the `high` end
    bars: pd.DataFrame  # (run of neighbouring samples, taxon) mean shares, indexed by their mean coordinate


class Drivers(NamedTuple):
    axes: list[Axis]  # those along which the samples differ
    arrows: pd.DataFrame  # (taxon, axis) correlations


def find_drivers(shares: sparse.csr_array, taxa: pd.Index, coordinates: pd.DataFrame) -> Drivers:
    """The taxa whose (sample, taxon) shares differ most between the ends of each axis, of those that follow it."""
    places = coordinates.to_numpy(float)
    spreads = places.std(axis=0)
    varies = spreads > FLAT * spreads.max()
    standard = (places - places.mean(axis=0)) / np.where(varies, spreads, np.inf)
    covariances = pd.DataFrame(shares.T @ standard / len(places), taxa.rename("taxon"), coordinates.columns)
    means = pd.Series(shares.mean(axis=0), taxa)
    deviations = np.sqrt(((shares * shares).mean(axis=0) - means**2).clip(lower=0))
    correlations = covariances.div(deviations.where(deviations > FLAT * means), axis=0).fillna(0)

    orders = {int(axis): np.argsort(places[:, axis], kind="stable") for axis in np.flatnonzero(varies)}
    leaders = {axis: _leaders(shares, order, correlations.iloc[:, axis]) for axis, order in orders.items()}
    in_turns = [table.index[turn] for turn in range(TAXA_AN_AXIS) for table in leaders.values() if turn < len(table)]
    chosen = list(dict.fromkeys([*in_turns, *means[means > 0].nlargest(BAR_TAXA).index]))[:BAR_TAXA]
    shown = means[chosen].sort_values(ascending=False, kind="stable").index
    axes = [
        Axis(axis + 1, leaders[axis], _bars(shares[order], taxa, shown, places[order, axis]))
        for axis, order in orders.items()
    ]
    return Drivers(axes, correlations.loc[list(dict.fromkeys(in_turns))[:ARROWS]])


def _leaders(shares: sparse.csr_array, order: np.ndarray, correlations: pd.Series) -> pd.DataFrame:
    """By the change in share, so that a rare taxon that merely tags along does not lead."""
    end = max(1, round(END * len(order)))
    table = correlations.to_frame("correlation")
    table = table.assign(low=shares[order[:end]].mean(axis=0), high=shares[order[-end:]].mean(axis=0))
    changes = ((table.high - table.low) * np.sign(correlations))[correlations.abs() >= FOLLOWS]
    return table.loc[changes[changes > MINOR * changes.max()].nlargest(TAXA_AN_AXIS).index]


def _bars(shares: sparse.csr_array, taxa: pd.Index, shown: pd.Index, places: np.ndarray) -> pd.DataFrame:
    """The samples are in the order of their `places`."""
    count = min(len(places), MOST_BARS)
    runs = np.arange(len(places)) * count // len(places)
    index = pd.Index(np.bincount(runs, places) / np.bincount(runs), name="coordinate")
    bars = pd.DataFrame(mean_rows(shares[:, taxa.get_indexer(shown)], runs, count), index, shown)
    rest = np.bincount(runs, shares[:, ~taxa.isin(shown)].sum(axis=1)) / np.bincount(runs)
    return pd.concat([bars, pd.Series(rest, index, name=OTHER)], axis=1) if rest.any() else bars
