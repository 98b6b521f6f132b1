"""The page of plot-scores."""

from pathlib import Path

from .._core.results import Scores
from .._core.settings import Rule
from .curves import add_curves
from .page import Page


def write_scores_report(folder: Path, scores: Scores, rule: Rule) -> None:
    page = Page(folder)
    add_curves(page, scores, rule)
    scored = scores.table[scores.table.algorithm == scores.grid.algorithms[0]].dropna(subset="silhouette")
    best = next(scored.nlargest(1, "silhouette").itertuples(), None)
    page.write("scores.html", scores=scores, best=best)
