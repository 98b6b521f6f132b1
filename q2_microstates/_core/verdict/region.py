"""Crossing from one side to another, among some of a table's samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from ..results.borders import View
from ..tables.profiles import Profiles
from .landscape import PATH_CROWDING, Landscape, Sides
from .results import LIKELY, MIN_GROUP_SUBJECTS
from .valleys import Dip, find_dip

NO_EVIDENCE = -1  # the subject number of a sample that is placed, but not counted
MIN_LANDMARKS = 3  # on each side that is tried
FORKS = 10  # of Ward's tree, from the top, whose branches are tried as sides
SETTLING_ROUNDS = 3


@dataclass(frozen=True)
class Terrain:
    """A table of n samples, as the valley test sees it."""

    squares: np.ndarray  # (n, n) squared distances, at any scale
    subjects: np.ndarray  # each sample's number, or NO_EVIDENCE
    profiles: Profiles | None = None  # to check a valley at equal read depth
    batches: np.ndarray | None = None  # each sample's number, to check a valley within batches

    @cached_property
    def weights(self) -> np.ndarray:
        """A subject weighs 1, however often it was sampled."""
        numbers = self.subjects - NO_EVIDENCE
        return (self.subjects != NO_EVIDENCE) / np.bincount(numbers)[numbers]

    def count_subjects(self, rows: np.ndarray) -> int:
        return int(np.count_nonzero(np.unique(self.subjects[rows]) != NO_EVIDENCE))


def number_subjects(samples: pd.Index, subjects: pd.Series | None) -> np.ndarray:
    """Subjects count as subjects, however few. Without any, each sample is one. A blank is NO_EVIDENCE."""
    return np.arange(len(samples)) if subjects is None else pd.factorize(subjects.reindex(samples))[0]


def number_batches(samples: pd.Index, batches: pd.Series | None) -> np.ndarray | None:
    """A sample of an unknown batch is alone in its own, and so shows nothing within batches."""
    if batches is None:
        return None
    numbers, names = pd.factorize(batches.reindex(samples))
    is_blank = numbers < 0
    numbers[is_blank] = len(names) + np.arange(is_blank.sum())
    return numbers


class Crossing(NamedTuple):
    """What lies between two sides, in the view that shows the shallower valley."""

    rows: np.ndarray  # the table's samples that were counted
    sides: Sides  # among those
    view: View
    dip: Dip
    subjects: int  # on the side that has fewer

    @property
    def has_enough_subjects(self) -> bool:
        return self.subjects >= MIN_GROUP_SUBJECTS

    @property
    def crowding(self) -> float:
        """By how much this view may overstate the ratio. The paths err towards no valley."""
        return PATH_CROWDING if self.view == "paths" else 1

    @property
    def low(self) -> float:
        """The lower end of the ratio's interval."""
        return float(self.dip.counts.low) / self.crowding

    @property
    def parts(self) -> tuple[np.ndarray, np.ndarray]:
        """The table's samples before and after the middle of the valley."""
        is_before = self.dip.places < np.mean(self.dip.window)
        return self.rows[is_before], self.rows[~is_before]


class Region:
    """The samples at some `rows` of a table."""

    def __init__(self, terrain: Terrain, rows: np.ndarray, *, is_descriptive: bool = False) -> None:
        """A sample is placed by other subjects' samples, or in a mere description of few subjects by any others."""
        self.terrain = terrain
        self.rows = rows
        self.is_descriptive = is_descriptive
        self.weights = terrain.weights[rows]
        self.subjects = np.unique(terrain.subjects[rows], return_inverse=True)[1]
        self.landscape = Landscape(terrain.squares, rows, rows if is_descriptive else self.subjects, self.weights)

    def cross(self, sides: Sides) -> Crossing | None:
        """A valley must show on the straight line, which a bend can fool, and along the paths, which noise can.

        None where either view cannot tell the sides apart.
        """
        on_line = self._dip(self.landscape.along_line(sides), sides)
        return self._with_paths(sides, on_line) if on_line else None

    def crossings(self, *, or_else_the_clearest: bool = False) -> list[Crossing]:
        """From promising sides to all the rest: those where the line shows a likely valley, the clearest first."""
        sides = self._promising_sides()
        lines = self.landscape.along_line(Sides(sides, ~sides))
        pairs = [Sides(side, ~side) for side in sides]
        dips = [(dip, pair) for line, pair in zip(lines, pairs, strict=True) if (dip := self._dip(line, pair))]

        found: list[Crossing] = []
        clearest = np.inf if or_else_the_clearest else 0
        for on_line, pair in sorted(dips, key=lambda each: each[0].high):
            # The paths are slow, and can only make a valley shallower.
            if on_line.counts.p_value > LIKELY and on_line.high >= clearest:
                continue
            if crossing := self._with_paths(pair, on_line):
                found.append(crossing)
                clearest = min(clearest, crossing.dip.high if crossing.has_enough_subjects else np.inf)
        return sorted(found, key=lambda crossing: crossing.dip.high)

    def _dip(self, places: np.ndarray, sides: Sides) -> Dip | None:
        return find_dip(places, sides, self.subjects, self.weights, is_descriptive=self.is_descriptive)

    def _with_paths(self, sides: Sides, on_line: Dip) -> Crossing | None:
        on_paths = self._dip(self.landscape.along_paths(sides), sides)
        if on_paths is None:
            return None
        subjects = min(self.terrain.count_subjects(self.rows[side]) for side in sides)
        if on_line.high > on_paths.high:
            return Crossing(self.rows, sides, "line", on_line, subjects)
        return Crossing(self.rows, sides, "paths", on_paths, subjects)

    def _promising_sides(self) -> np.ndarray:
        """The leading branches of Ward's tree, as they are and after a few rounds of 2-means: a mask in each row."""
        landmarks = self.landscape.landmarks
        branches = _leading_branches(self.landscape.coordinates[landmarks])
        inside, outside = np.zeros((2, len(branches), len(self.rows)), bool)
        inside[:, landmarks] = branches
        outside[:, landmarks] = ~branches
        unsettled = settled = self._nearer_to_first(Sides(inside, outside))
        unsettled[:, landmarks] = branches
        for _ in range(SETTLING_ROUNDS):
            moved = self._nearer_to_first(Sides(settled, ~settled))
            settled = np.where(_has_two_sides(moved[:, landmarks])[:, None], moved, settled)
        distinct = {(side ^ side[0]).tobytes(): side for side in (*unsettled, *settled)}
        return np.array(list(distinct.values()), bool).reshape(-1, len(self.rows))

    def _nearer_to_first(self, sides: Sides) -> np.ndarray:
        lines = self.landscape.along_line(sides)
        middles = [
            (np.median(line[first]) + np.median(line[second])) / 2
            for line, first, second in zip(lines, *sides, strict=True)
        ]
        return lines < np.array(middles)[:, None]


def _leading_branches(points: np.ndarray) -> np.ndarray:
    """The (branch, point) masks of both branches at each of the highest forks, unless a side has too few points."""
    merges = linkage(pdist(points), "ward")[:, :2].astype(int)
    members = list(np.eye(len(points), dtype=bool))
    for first, second in merges:
        members.append(members[first] | members[second])
    branches = np.array([members[branch] for branch in merges[::-1][:FORKS].ravel()])
    return branches[_has_two_sides(branches)]


def _has_two_sides(landmarks: np.ndarray) -> np.ndarray:
    return np.minimum(landmarks.sum(axis=1), (~landmarks).sum(axis=1)) >= MIN_LANDMARKS
