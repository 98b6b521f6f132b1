"""Draws the picture in docs/methods/verdict.md: three made-up studies, and what the valley test counts in each."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from q2_microstates._core.results.states_table import state_name
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.verdict.grouping import search
from q2_microstates._core.verdict.judging import judge
from q2_microstates._core.verdict.region import Terrain
from q2_microstates.reports.figures.valleys import draw_border
from q2_microstates.reports.style import RC, colour

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "valleys.png"


def two_clouds(rng, size):
    return rng.normal(size=(size, 2)) + np.outer(np.arange(size) % 2, [5, 0])


def arch(rng, size):
    angles = np.pi * rng.uniform(0.15, 0.85, size)
    return 4 * np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, 0.3, (size, 2))


def draw_study(title, points, above, below):
    labels = (points[:, 0] > points[:, 0].mean()).astype(np.int16)
    grouping = search(Terrain(cdist(points, points, "sqeuclidean"), np.arange(len(points))))
    verdict, _, borders = judge(grouping, labels, np.bincount(labels), Workers())
    above.scatter(*points.T, s=9, c=[colour(label) for label in labels], linewidths=0)
    above.set(title=f"{title}: {verdict}", aspect="equal", adjustable="datalim", xticks=[], yticks=[])
    draw_border(below, borders[-1], {state_name(label): colour(label) for label in (0, 1)})
    below.xaxis.set_inverted(state_name(0) not in borders[-1].names[0])  # the same way round as the points


def main():
    rng = np.random.default_rng(0)
    studies = {
        "Two communities": two_clouds(rng, 300),
        "A curved gradient": arch(rng, 300),
        "Too few samples": two_clouds(rng, 24),
    }
    with matplotlib.rc_context(RC):
        figure = Figure((9.6, 5), layout="constrained")
        for (title, points), axes in zip(studies.items(), figure.subplots(2, 3).T, strict=True):
            draw_study(title, points, *axes)
        figure.savefig(PICTURE, dpi=110)


if __name__ == "__main__":
    main()
