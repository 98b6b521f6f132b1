"""The page of plot-embedding."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..._core.labels.caveats import Clauses
from ..._core.labels.names import Names
from ..._core.manifold.maps import DENSE_PERCENTILE, MapView
from ..figures.maps import add_map
from ..figures.regions import add_map_figures
from ..page import Page


def write_embedding_report(
    folder: Path,
    view: MapView,
    columns: Sequence[pd.Series],
    taxa: pd.DataFrame | None,
    *,
    dimensions: int,
    caveats: Clauses,
    names: Names,
    has_states: bool,
    rank: str | None,
) -> None:
    """A map for each of the `columns`, and one for each leading taxon.

    The embedding has `dimensions` axes in all, and `rank` says in words what the taxa were summed to.
    """
    page = Page(folder, names)
    for number, column in enumerate(columns, start=1):
        add_map(page, f"map-{number}", view.coordinates, list(view.coordinates), column)
    add_map_figures(page, "map", view, taxa)
    page.write(
        "embedding.html",
        view=view,
        columns=columns,
        dimensions=dimensions,
        caveats=caveats,
        has_states=has_states,
        rank=rank,
        dense_percent=100 - DENSE_PERCENTILE,
    )
