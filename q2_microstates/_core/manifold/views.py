"""What the reports show of a map: its density, and the taxa of its dense regions."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..lineages import feature_names
from ..profiles import Profiles
from .pictures import Density, density

LEADING_TAXA = 30  # the regions' taxa are picked from these
REGION_TAXA, MOST_REGIONS = 10, 6
QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95]


class MapView(NamedTuple):
    coordinates: pd.DataFrame
    density: Density
    regions: pd.Series  # sample -> its dense region's name, or blank
    region_taxa: pd.DataFrame | None  # a row per region and taxon, with the quantiles of its share


def view_map(coordinates: pd.DataFrame, taxa: pd.DataFrame | None) -> MapView:
    coordinates = coordinates.dropna()
    found = density(coordinates.to_numpy())
    names = [f"region-{number}" if 0 < number <= MOST_REGIONS else None for number in found.regions]
    regions = pd.Series(names, coordinates.index, object, "dense region")
    if taxa is None:
        return MapView(coordinates, found, regions, None)
    inside = taxa.loc[regions.dropna().index].dropna()
    leading = inside[inside.mean().nlargest(REGION_TAXA).index]
    rows = [
        (region, taxon, *shares.quantile(QUANTILES))
        for region, own in leading.groupby(regions)
        for taxon, shares in own.items()
    ]
    table = pd.DataFrame(rows, columns=["region", "taxon", *map("{:.0%}".format, QUANTILES)])
    return MapView(coordinates, found, regions, table if rows else None)


def leading_shares(profiles: Profiles, taxonomy: Mapping[str, str]) -> pd.DataFrame:
    """The most abundant taxa's shares of each sample, under readable names."""
    leading = np.argsort(-profiles.values.sum(axis=0), kind="stable")[:LEADING_TAXA]
    return pd.DataFrame(
        profiles.values[:, leading].toarray(), profiles.samples, feature_names(profiles.features[leading], taxonomy)
    )
