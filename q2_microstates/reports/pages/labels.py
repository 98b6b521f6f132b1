"""The page of compare-states."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ..._core.labels.caveats import Clauses
from ..._core.labels.comparison import Comparison
from ..._core.labels.names import Names
from ..figures.flows import add_flows
from ..naming import colours_of, with_names_in
from ..page import Page

PAIR_FIELDS = ("first", "second", "adjusted_rand", "samples", "matched", "blank", "absent")
MOST_CELLS = 40_000  # of all cross-tables on the page
DARKEST = 0.35  # the opacity of a cell that holds its whole row


def write_comparison_report(
    folder: Path, comparison: Comparison, caveats: Mapping[str, Clauses], names: Mapping[str, Names]
) -> None:
    """`caveats` and `names` go by labeling."""
    page = Page(folder)
    pairs = comparison.pairs
    page.add_table("samples", with_names_in(comparison.labels, names))
    page.add_table("agreement", pd.DataFrame({name: [getattr(pair, name) for pair in pairs] for name in PAIR_FIELDS}))
    for number, pair in enumerate(pairs, 1):
        if pair.samples:
            page.add_table(f"cross-table-{number}", pair.counts.rename_axis(f"{pair.first} \\ {pair.second}"))
    colours = {name: colours_of(labels) for name, labels in comparison.orders.items()}
    has_flows = any(pair.samples for pair in pairs)
    if has_flows:
        add_flows(page, comparison.labels, colours, names)
    page.write(
        "labels.html",
        comparison=comparison,
        caveats=caveats,
        names=names,
        scored=comparison.scored,
        colours=colours,
        has_flows=has_flows,
        darkest=DARKEST,
        most_cells=MOST_CELLS // len(pairs),
    )
