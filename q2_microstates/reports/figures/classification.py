"""Each classified sample's distance to its state."""

import numpy as np
from matplotlib.figure import Figure

from ..._core.classification.summary import Review
from ..._core.wording import LABELS
from ..naming import name_of
from ..style import BLANK, INK, colour, fitted

MOST_POINTS = 500  # of a state


def draw_distances(review: Review) -> Figure:
    states = review.per_state
    rng = np.random.default_rng(0)
    figure = Figure(figsize=(7, 1.2 + 0.34 * len(states)), layout="constrained")
    axes = figure.subplots()
    for rank, state in enumerate(states.index):
        points = review.samples[review.samples["state-nearest"] == state]
        points = points.sample(min(len(points), MOST_POINTS), random_state=0)
        heights = rank + rng.uniform(-0.3, 0.3, len(points))
        is_blank = points["state"].isna().to_numpy()
        distances = points["state-distance"].to_numpy()
        axes.scatter(distances[~is_blank], heights[~is_blank], 7, colour(rank), alpha=0.6, lw=0, rasterized=True)
        axes.scatter(distances[is_blank], heights[is_blank], 12, BLANK, marker="x", lw=0.9, rasterized=True)
    ranks = np.arange(len(states))
    axes.vlines(states["limit"], ranks - 0.42, ranks + 0.42, INK, lw=1.2)
    axes.set_yticks(ranks, [fitted(name_of(state), 28) for state in states.index])
    axes.set(ylim=(len(states) - 0.4, -0.6), xlabel=f"Distance to the state ({LABELS[review.how.metric]})")
    axes.set_xlim(left=-0.01)
    return figure
