"""The report of describe-states."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..._core.description.analysis import DISTINGUISHING, LISTED_FEATURES, Description
from ..._core.description.composition import DOMINATED, RICH
from ..._core.labels.caveats import caveats_in
from ..._core.labels.names import names_in
from ..._core.wording import natural_order
from ..figures.composition import add_bars, add_heatmap
from ..naming import colours_of
from ..page import Page


def write_description(folder: Path, description: Description, states: pd.DataFrame, level: int | None) -> None:
    page = Page(folder, names_in(states))
    per_state = description.per_state
    labelled = states.dropna(subset="state")
    colours = colours_of(natural_order(labelled.state))
    add_bars(page, description.shares, description.composition.ranks, colours)
    add_heatmap(page, description.heatmap, colours)
    verdicts = labelled["state-verdict"].groupby(labelled.state).first().reindex(per_state.index).dropna()
    if len(per_state):
        page.add_table("states", per_state.assign(verdict=verdicts))
    if len(description.contrasts):
        page.add_table("distinguishing-taxa", description.contrasts)
    taxa = description.composition.taxa
    page.write(
        "description.html",
        description=description,
        per_state=per_state,
        colours=colours,
        verdicts=verdicts,
        verdicts_differ=verdicts.reindex(per_state.index).nunique(dropna=False) > 1,
        shared_taxa=set(taxa[taxa.duplicated()]),
        # What the caveats say of subjects concerns the valley test, which is not run here.
        caveats=replace(description.caveats, subjects=0, blank_subjects=0),
        carried=caveats_in(states, description.caveats.clauses),
        absent=labelled.index.difference([*description.samples, *description.excluded]),
        width=description.heatmap.iloc[:, 1].max(),
        level=level,
        share=_share,
        dominated=DOMINATED,
        rich=RICH,
        least_delta=DISTINGUISHING,
        listed_features=LISTED_FEATURES,
    )


def _share(value: float) -> str:
    """Small shares get a further digit, and only a true zero reads as 0%."""
    if not value:
        return "0%"
    if value < 0.00005:
        return "<0.01%"
    return f"{value:.2%}" if value < 0.01 else f"{value:.1%}"
