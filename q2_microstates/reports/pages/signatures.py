"""The page of find-signatures."""

from pathlib import Path

from ..._core.results.states_table import POOR_FIT
from ..._core.signatures import results
from ..._core.signatures.summary import MOSTLY_ONE, Summary
from ..._core.verdict.summary import StatesSummary
from ..figures.composition import add_bars
from ..figures.signatures import MOST_BARS, draw_ranks, draw_samples
from ..figures.valleys import add_densities
from ..naming import colours_of
from ..page import Page

SHOWN_TAXA = 20


def write_signatures_report(folder: Path, summary: Summary) -> None:
    page = Page(folder, summary.composition.names)
    colours = colours_of(summary.model.states)

    page.add_table("signatures", summary.per_signature)
    page.add_table("features", summary.model.means.T.rename_axis("feature-id"), digits=6)
    add_bars(page, summary.composition.shares(SHOWN_TAXA), summary.taxon_ranks, colours, label="Share of the signature")
    samples = summary.weights.assign(fit=summary.fits)
    page.add_figure("samples", lambda: draw_samples(summary.weights, summary.fits, colours), samples, digits=4)
    page.add_figure("ranks", lambda: draw_ranks(summary.ranks, summary.chosen_k), summary.ranks)
    if summary.borders:
        add_densities(page, summary.borders, colours, summary.factoring.caveats.units)
    page.write(
        "signatures.html",
        summary=summary,
        states=StatesSummary.of(summary.table),
        colours=colours,
        rule=results,
        mostly_one=MOSTLY_ONE,
        poor_fit=POOR_FIT,
        most_bars=MOST_BARS,
    )
