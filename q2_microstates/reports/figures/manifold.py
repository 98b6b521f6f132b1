"""The figures of assess-structure that are not maps."""

from typing import Any

import pandas as pd
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..._core.manifold.results import GRADES, LEARNERS, THRESHOLDS, Structure, Support
from ..._core.wording import LABELS
from ..page import Page
from ..style import INK, colour, fitted, shape, tick_in_percent
from .maps import dot_style
from .shapes import THRESHOLD

PASSING_AREA = "#E4F1E8"
NINE_EQUAL_CLUSTERS = 2.2  # their entropy
SCORES_OF_SUPPORT: dict[Support, tuple[str, str]] = {
    "density": ("dbcv", "vote_strength"),
    "compactness": ("silhouette", "davies_bouldin"),
}


def add_components(page: Page, structure: Structure) -> None:
    kept = structure.main.components
    loadings = pd.Series(structure.loadings)
    explained = pd.Series(structure.explained, range(1, len(structure.explained) + 1)).head(2 * kept)

    def draw() -> Figure:
        figure = Figure((9.6, 3.2), layout="constrained")
        left, right = figure.subplots(1, 2)
        left.plot(explained.index, explained, color=colour(0), marker="o", markersize=2)
        left.axvline(kept, **THRESHOLD)
        left.set(xlabel="Principal components", ylabel="Cumulative variance", ylim=(0, 1.02))
        left.yaxis.set_major_formatter(PercentFormatter(1))
        left.xaxis.set_major_locator(MaxNLocator(integer=True))
        names = [fitted(name, 34, 1) for name in structure.loadings]
        right.barh(range(len(names)), loadings, color=colour(0), tick_label=names)
        right.set_xlabel("Loading")
        right.locator_params("x", nbins=5)
        right.invert_yaxis()
        return figure

    data = pd.concat({"cumulative variance": explained, "loading": loadings}, names=["measure", "of"])
    page.add_figure("components", draw, data.rename("value").reset_index())


def add_quality(page: Page, quality: pd.DataFrame) -> None:
    def draw() -> Figure:
        figure = Figure((6.4, 3.8), layout="constrained")
        axes = figure.subplots()
        for row in quality[quality.learner.isin(LEARNERS)].dropna(subset="error").itertuples():
            rank = LEARNERS.index(row.learner)
            style: dict[str, Any] = {"color": colour(rank), "marker": shape(rank)}
            axes.plot(
                [row.q_local, row.kept_q_local], [row.q_global, row.kept_q_global], markerfacecolor="white", **style
            )
            name = LABELS[row.learner].removeprefix("the ")
            axes.plot(row.kept_q_local, row.kept_q_global, linestyle="none", label=name, **style)
        axes.set(xlabel="Local structure kept, Q_loc", ylabel="Global structure kept, Q_glob")
        axes.locator_params(nbins=6)
        figure.legend(loc="outside right upper")
        return figure

    page.add_figure("quality", draw, quality)


def add_scores(page: Page, structure: Structure) -> None:
    shown = structure.graded(*GRADES).sort_values("entropy")
    by_rule = structure.graded("reference")
    limits = THRESHOLDS

    def draw() -> Figure:
        figure = Figure((9.6, 4.2), layout="constrained")
        left, right = figure.subplots(1, 2)
        left.fill_between([limits.dbcv, 1], limits.prediction_strength, 1.03, color=PASSING_AREA)
        right.fill_between([limits.silhouette, 1], 0, limits.davies_bouldin, color=PASSING_AREA)
        entropies = Normalize(0, max(NINE_EQUAL_CLUSTERS, shown.entropy.max()))
        for axes, (support, (x, y)) in zip((left, right), SCORES_OF_SUPPORT.items(), strict=True):
            dots = axes.scatter(shown[x], shown[y], 14, shown.entropy, cmap="viridis", norm=entropies, linewidths=0)
            passing = shown[shown.index.isin(structure.passing_with(support).index)]
            rings = axes.scatter(passing[x], passing[y], 40, "none", edgecolors=INK, linewidths=0.5)
            crosses = axes.scatter(by_rule[x], by_rule[y], 24, "#D55E00", marker="x", linewidths=1)
            axes.set_title(f"{support.capitalize()} support")
            axes.locator_params("x", nbins=5, steps=[1, 5, 10])
        left.set(xlabel="DBCV", ylabel="Prediction strength, after Bulygin et al.", xlim=(-1.02, 1), ylim=(0, 1.03))
        right.set(
            xlabel="Silhouette", ylabel="Davies–Bouldin index", xlim=(-0.5, 1), ylim=(0, limits.worst_davies_bouldin)
        )
        left.axvline(limits.dbcv, **THRESHOLD)
        left.axhline(limits.prediction_strength, **THRESHOLD)
        right.axvline(limits.silhouette, **THRESHOLD)
        right.axhline(limits.davies_bouldin, **THRESHOLD)
        figure.colorbar(dots, label="Entropy of the cluster sizes")
        entries = {"balanced, and has this support": rings}
        if len(by_rule):
            entries["the fixed genus rule"] = crosses
        figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=2)
        return figure

    page.add_figure("partitions", draw, structure.partitions)


def add_genera(page: Page, genera: pd.DataFrame) -> None:
    def draw() -> Figure:
        figure = Figure((6.4, 4.8))
        axes: Any = figure.add_axes((0, 0.04, 0.95, 0.96), projection="3d")
        axes.scatter(*genera.to_numpy().T, color=colour(0), **dot_style(len(genera), 0.7))
        x_genus, y_genus, z_genus = genera.columns
        axes.set(xlabel=x_genus, ylabel=y_genus, zlabel=z_genus)
        for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
            tick_in_percent(axis, 5)
        axes.view_init(20, 35)
        return figure

    page.add_figure("genera", draw, genera)
