"""The report of compare-taxa-subsets."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..._core.robust.subset_comparison import MAP_SAMPLES, SAME, SIMILAR, Comparison
from ..figures.subsets import add_subset_maps, add_subset_scores
from ..naming import with_names_in
from ..page import Page


def write_subsets_report(folder: Path, comparison: Comparison, skipped: Sequence[str]) -> None:
    page = Page(folder)
    add_subset_scores(page, comparison)
    add_subset_maps(page, comparison.subsets)
    page.add_table("subsets", comparison.table)
    if len(comparison.with_states) > 1:
        page.add_table("agreement", comparison.agreement)
    labels = pd.DataFrame({name: subset.labels for name, subset in comparison.subsets.items()})
    names = {name: subset.names for name, subset in comparison.subsets.items()}
    page.add_table("samples", with_names_in(labels.rename_axis("sample-id"), names))
    page.write(
        "subsets.html",
        comparison=comparison,
        table=comparison.table,
        skipped=skipped,
        same=SAME,
        similar=SIMILAR,
        map_samples=MAP_SAMPLES,
    )
