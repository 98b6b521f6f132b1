"""The report of assess-structure."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ..._core.labels.names import names_in
from ..._core.manifold import preprocessing, quality
from ..._core.manifold.maps import DENSE_PERCENTILE, MapView
from ..._core.manifold.results import DOMINATED, STRAY_PERCENT, THRESHOLDS, Learner, Structure, Support
from ..._core.verdict.results import Outlook
from ..._core.verdict.summary import StatesSummary
from ..._core.wording import LABELS, natural_order
from ..figures import manifold as figures
from ..figures.maps import add_map
from ..figures.regions import add_map_figures
from ..figures.valleys import add_densities
from ..naming import colours_of
from ..page import Page

PROJECTIONS: dict[Support, str] = {"compactness": "PC", "density": "LMNN"}
# The constants of the method that the page quotes.
METHOD = {
    "min_prevalence": preprocessing.MIN_PREVALENCE,
    "min_deviation": preprocessing.MIN_DEVIATION,
    "explained": preprocessing.EXPLAINED,
    "most_discarded": 1 - quality.LEAST_SURVIVING,
    "dominated": DOMINATED,
    "dense_percent": 100 - DENSE_PERCENTILE,
    "stray_percent": STRAY_PERCENT,
}


def write_structure_report(
    folder: Path, states: pd.DataFrame, structure: Structure, views: Mapping[Learner, MapView]
) -> None:
    page = Page(folder, names_in(states))
    colours = colours_of(natural_order(states.state.dropna()))

    figures.add_components(page, structure)
    figures.add_quality(page, structure.quality)
    figures.add_scores(page, structure)
    if structure.genera is not None:
        figures.add_genera(page, structure.genera)
    if structure.borders:
        add_densities(page, structure.borders, colours, structure.caveats.units)
    for support in structure.shown:
        _add_partition(page, structure, support, states.state)
    for learner, view in views.items():
        _add_maps(page, structure, learner, view, states.state)
    page.add_table("trials", structure.trials)
    page.add_table("samples", states)
    page.write(
        "manifold.html",
        outlook=Outlook.of(structure.borders, structure.caveats.subjects or len(structure.taxa)),
        structure=structure,
        states=states,
        summary=StatesSummary.of(states),
        verdict=states["state-verdict"].iloc[0],
        colours=colours,
        views=views,
        limits=THRESHOLDS,
        method=METHOD,
    )


def _add_partition(page: Page, structure: Structure, support: Support, states: pd.Series) -> None:
    clusters = structure.pictures[f"{support}-cluster"].dropna().map("cluster {:.0f}".format).rename("cluster")
    axis_labels = [f"{PROJECTIONS[support]} {axis}" for axis in (1, 2)]
    points = structure.picture(support).loc[clusters.index]
    if structure.shown[support] == structure.best:
        add_map(page, support, points, axis_labels, states, beside=clusters)
    else:
        add_map(page, support, points, axis_labels, clusters)


def _add_maps(page: Page, structure: Structure, learner: Learner, view: MapView, states: pd.Series) -> None:
    axis_labels = [f"{LABELS[learner]} {axis}" for axis in (1, 2)]
    view = view._replace(coordinates=view.coordinates.set_axis(axis_labels, axis=1))
    if states.notna().any():
        add_map(page, f"{learner}-states", view.coordinates, axis_labels, states)
    add_map_figures(page, learner, view, structure.taxa if structure.genera is None else structure.genera)
