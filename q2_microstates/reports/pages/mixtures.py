"""The page of plot-mixtures."""

from pathlib import Path

from ..._core.mixtures.results import CRITERIA, SEARCHED_FEATURES, SEARCHED_SAMPLES, SURE, Fits
from ..._core.tables.names import feature_names
from ..._core.verdict.results import Outlook
from ..._core.verdict.summary import StatesSummary
from ..figures.maps import add_map, pco_labels
from ..figures.mixtures import draw_certainty, draw_criteria, draw_profiles
from ..figures.valleys import add_densities
from ..naming import colours_of
from ..page import Page

SHOWN_TAXA = 20  # in the figure of the profiles
LEADING_TAXA = 3  # in each state's row of the table


def write_mixtures_report(folder: Path, fits: Fits) -> None:
    page = Page(folder, fits.names)
    colours = colours_of(fits.states)
    telling = fits.telling_features(SHOWN_TAXA)
    leading = {state: fits.profiles[state].nlargest(LEADING_TAXA) for state in fits.states}
    # A feature has one name, all over the page.
    shown = telling.index.append([shares.index for shares in leading.values()]).unique()
    names = dict(zip(shown, feature_names(shown, fits.profiles.taxon.to_dict()), strict=True))

    page.add_figure("fits", lambda: draw_criteria(fits), fits.table)
    page.add_figure("profiles", lambda: draw_profiles(telling.drop(columns="taxon").rename(index=names)), telling)
    page.add_table("components", fits.components)
    if fits.states:
        posteriors = fits.samples[["state"]].join(fits.posteriors)
        page.add_figure("posteriors", lambda: draw_certainty(fits), posteriors)
        page.add_table("states", fits.per_state)
        add_map(page, "pcoa", fits.mapped, pco_labels(fits.explained), fits.samples.state)
    if fits.borders:
        add_densities(page, fits.borders, colours, fits.caveats.units)
    page.write(
        "mixtures.html",
        outlook=Outlook.of(fits.borders, fits.caveats.subjects or len(fits.mapped)),
        fits=fits,
        summary=StatesSummary.of(fits.samples),
        colours=colours,
        leading={state: shares.rename(names) for state, shares in leading.items()},
        criteria=CRITERIA,
        sure=SURE,
        searched={"samples": SEARCHED_SAMPLES, "features": SEARCHED_FEATURES},
    )
