"""The borders that a result shows: those that decided the verdict, and those between its states."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from ..results.borders import Border
from ..results.states_table import state_name
from ..runtime.workers import Workers
from .grouping import Examined, Grouping
from .landscape import Landscape, Sides
from .reading import growth_to_settle, read
from .region import Region, Terrain
from .results import JOINED, MIN_GROUP_SUBJECTS, PART_OF
from .valleys import BIN_EDGES, histograms

LARGE = 0.1  # of the samples: every two states of this size have their border measured
WHOLE = 0.8  # of a state's samples lie on the side that is named after it


def borders(grouping: Grouping, labels: np.ndarray, groups: np.ndarray, workers: Workers) -> tuple[Border, ...]:
    """The decisive borders first. Every sample has a state in `labels`, and its state's group in `groups`."""
    terrain = grouping.terrain
    decisive = [_record(terrain, each, labels, _names(each, labels), is_decisive=True) for each in grouping.decisive]
    shown = [set(border.names) for border in decisive]
    states = np.unique(labels[terrain.weights > 0])
    if len(states) < 2:
        return tuple(decisive)
    lengths = _lengths_between(grouping.whole.landscape, [labels == state for state in states])
    shares = np.bincount(labels)[states] / len(labels)

    def measure(pair: tuple[int, int]) -> Border | None:
        first, second = states[list(pair)]
        names = state_name(first), state_name(second)
        if set(names) in shown:
            return None
        examined = _examine(terrain, labels, first, second, states[_lying_between(lengths, *pair)])
        if examined is None:
            return None
        if examined.reading == "valley" and len(np.unique(groups[np.isin(labels, (first, second))])) == 1:
            examined = examined._replace(reading="local")
        return _record(terrain, examined, labels, names, is_decisive=False)

    between_states = workers.map("Measuring the borders", measure, _pairs(lengths, shares >= LARGE))
    return (*decisive, *filter(None, between_states))


def _lengths_between(landscape: Landscape, states: Sequence[np.ndarray]) -> np.ndarray:
    """The (state, state) lengths of the paths between their most central samples."""
    points = landscape.coordinates
    centres = np.array([points[members].mean(axis=0) for members in states])
    nearest_landmarks = cdist(centres, points[landscape.landmarks]).argmin(axis=1)
    lengths = landscape.path_lengths[np.ix_(landscape.landmarks[nearest_landmarks], nearest_landmarks)]
    return np.maximum(lengths, cdist(centres, centres))  # a small state may have no landmark of its own


def _pairs(lengths: np.ndarray, is_large: np.ndarray) -> list[tuple[int, int]]:
    """All pairs of large states, and the nearest pairs that link all states."""
    tree = minimum_spanning_tree(np.triu(lengths + 1, 1))  # to SciPy, 0 is no edge
    linked = {(min(pair), max(pair)) for pair in zip(*tree.nonzero(), strict=True)}
    return sorted(linked | set(combinations(np.flatnonzero(is_large), 2)))


def _lying_between(lengths: np.ndarray, first: int, second: int) -> np.ndarray:
    """The other states within the ball that these two span (Gabriel and Sokal 1969)."""
    is_between = lengths[first] ** 2 + lengths[second] ** 2 < lengths[first, second] ** 2
    is_between[[first, second]] = False
    return is_between


def _examine(terrain: Terrain, labels: np.ndarray, first: int, second: int, between: np.ndarray) -> Examined | None:
    """The samples of the states `between` are counted too, or any two slices of a gradient would have a valley."""
    rows = np.flatnonzero(np.isin(labels, [first, second, *between]))
    sides = Sides(labels[rows] == first, labels[rows] == second)
    is_descriptive = min(terrain.count_subjects(rows[side]) for side in sides) < MIN_GROUP_SUBJECTS
    crossing = Region(terrain, rows, is_descriptive=is_descriptive).cross(sides)
    return Examined(crossing, read(terrain, crossing)) if crossing else None


def _names(examined: Examined, labels: np.ndarray) -> tuple[str, str]:
    """Each side by the states that it holds, as in `state-1 + part of state-3`."""
    sizes = np.bincount(labels)

    def name(part: np.ndarray) -> str:
        counts = np.bincount(labels[part], minlength=len(sizes))
        shares = counts / np.maximum(sizes, 1)
        is_named = (shares > 1 - WHOLE) | (counts == counts.max())
        return JOINED.join(
            state_name(label) if shares[label] >= WHOLE else PART_OF + state_name(label)
            for label in np.flatnonzero(is_named).tolist()
        )

    first, second = examined.crossing.parts
    return name(first), name(second)


def _record(
    terrain: Terrain, examined: Examined, labels: np.ndarray, names: tuple[str, str], *, is_decisive: bool
) -> Border:
    crossing = examined.crossing
    dip = crossing.dip
    by_state = histograms(dip.places, labels[crossing.rows], terrain.weights[crossing.rows])
    return Border(
        names=names,
        reading=examined.reading,
        is_decisive=is_decisive,
        ratio=float(dip.counts.ratio),
        ci_low=crossing.low,
        ci_high=dip.high,
        p_value=float(dip.counts.p_value),
        growth_to_settle=growth_to_settle(crossing),
        view=crossing.view,
        in_valley=_count_in(by_state, dip.window),
        at_peak=_count_in(by_state, dip.peak_window),
        window=dip.window,
        peak_window=dip.peak_window,
        edges=tuple(BIN_EDGES.tolist()),
        counts={state_name(label): row.round(9).tolist() for label, row in enumerate(by_state) if row.any()},
    )


def _count_in(by_state: np.ndarray, window: tuple[float, float]) -> float:
    start, end = np.searchsorted(BIN_EDGES, window)
    return round(float(by_state[:, start:end].sum()), 9)
