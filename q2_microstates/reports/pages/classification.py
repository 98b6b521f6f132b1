"""The page of report-classification."""

from functools import partial
from pathlib import Path

from ..._core.classification.summary import Review
from ..figures.classification import MOST_POINTS, draw_distances
from ..naming import colours_of, with_names_in
from ..page import Page

MOST_DECLINED = 200  # samples that the page lists
MOST_TAXA = 20  # in each list of features
LEAST_SHOWN_SHARE = 0.0005  # a smaller one would read as 0.0%


def write_classification_report(folder: Path, review: Review) -> None:
    page = Page(folder, review.how.names)
    samples = review.samples.drop(columns=["state-verdict", "state-group", "state-silhouette", "state-stability"])
    page.add_figure("samples", partial(draw_distances, review), with_names_in(samples, {"state-nearest": page.names}))
    page.add_table("states", review.per_state)
    page.add_table("matches", review.matches)
    page.write(
        "classification.html",
        review=review,
        colours=colours_of(review.per_state.index),
        share=_share,
        most_points=MOST_POINTS,
        most_declined=MOST_DECLINED,
        most_taxa=MOST_TAXA,
    )


def _share(value: float) -> str:
    return "<0.1%" if value < LEAST_SHOWN_SHARE else f"{value:.1%}"
