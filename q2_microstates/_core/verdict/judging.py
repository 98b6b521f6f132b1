"""Whether states are discrete or divisions of a continuum, and which of them belong together."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ..clustering.linkage import cluster_sums
from ..labels.agreement import count_pairs
from ..results.borders import Border
from ..results.states_table import Verdict
from ..runtime.workers import Workers, one_blas_thread
from .borders import borders
from .grouping import Examined, Grouping, largest_first
from .results import MIN_GROUP_SUBJECTS, speaks_for_a_valley
from .unfitted import NO_LABEL

# A state lumps a second group where they share this much of either. Fewer are just misplaced samples.
MOSTLY_LUMPED = 0.5
LUMPED = 0.1  # is enough where they are typical of that group


class Judged(NamedTuple):
    verdict: Verdict
    groups: np.ndarray  # sample -> group; NO_LABEL in a state that could not be tested
    borders: tuple[Border, ...]


@one_blas_thread
def judge(grouping: Grouping, labels: np.ndarray, sizes: np.ndarray, workers: Workers) -> Judged:
    """Hold states against the groups of the search. `sizes` are the states' in the whole table.

    The verdict is `discrete` where valleys part groups, and `continuum` where even the clearest dip that the search
    found is no deep valley, and no border between two states speaks for one. Anything else is `undetermined`.
    """
    labels = _with_nearest_state(grouping.terrain.squares, labels)
    groups = _groups_of_states(labels, grouping)
    found = borders(_without_idle_cuts(grouping, groups), labels, groups, workers)
    is_tested = np.isin(labels, labels[grouping.terrain.weights > 0])
    stands_for = (sizes / np.bincount(labels))[labels]  # so many samples of the whole table
    numbered = np.where(is_tested, largest_first(groups, weights=stands_for), NO_LABEL)
    if len(np.unique(groups[is_tested])) > 1:
        return Judged("discrete", numbered, found)

    has_no_valley = [each.reading for each in grouping.decisive] == ["joined"]
    states_agree = not any(map(speaks_for_a_valley, found))
    is_continuum = has_no_valley and states_agree and is_tested.all()
    return Judged("continuum" if is_continuum else "undetermined", numbered, found)


def _with_nearest_state(squares: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Samples that a method left without a state tend to lie in between, so they count with the nearest mean."""
    members = np.flatnonzero(labels >= 0)
    if len(members) == len(labels):
        return labels
    sizes = np.bincount(labels[members])
    mean_squares = cluster_sums(squares, members, labels, len(sizes)) / sizes[:, None]
    spreads = np.array([row[labels == label].mean() for label, row in enumerate(mean_squares)])
    nearest = (mean_squares - spreads[:, None] / 2).argmin(axis=0)
    return np.where(labels >= 0, labels, nearest)


def _groups_of_states(labels: np.ndarray, grouping: Grouping) -> np.ndarray:
    """Each sample's group, such that only a firm valley runs through a state. A likely one can only part two states."""
    firm = _keep_states_whole(labels, grouping.firm_groups, grouping.whole.landscape.coordinates)
    pieces = np.unique(np.c_[labels, firm], axis=0, return_inverse=True)[1].ravel()
    return _cross(pieces, grouping.groups).argmax(axis=1)[pieces]


def _without_idle_cuts(grouping: Grouping, groups: np.ndarray) -> Grouping:
    """A cut at a likely valley decided nothing if both its parts end in one of the states' `groups`."""
    if grouping.count == 1:
        return grouping
    cuts = tuple(cut for cut in grouping.decisive if cut.reading != "likely" or _parts_groups(cut, groups))
    return replace(grouping, decisive=cuts)


def _parts_groups(cut: Examined, groups: np.ndarray) -> bool:
    first, second = (np.bincount(groups[part]).argmax() for part in cut.crossing.parts)
    return bool(first != second)


def _cross(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return count_pairs(labels, groups, (int(labels.max()) + 1, int(groups.max()) + 1))


def _keep_states_whole(labels: np.ndarray, groups: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Each sample gets the main group of its state, so that a few misplaced samples do not divide a state.

    It keeps its own group in two cases: its state truly lumps that group with another, or the group is scattered so
    thinly over several states that it would otherwise vanish.
    """
    shared = _cross(labels, groups)  # (state, group) samples
    main_of_state = shared.argmax(axis=1)
    main_groups = main_of_state[labels]
    is_typical = _is_typical(points, groups, is_in_main=groups == main_groups)
    is_lumped = _find_lumps(shared, typical=count_pairs(labels[is_typical], groups[is_typical], shared.shape))

    is_a_main_group = np.isin(np.arange(shared.shape[1]), main_of_state)
    would_vanish = ~is_a_main_group & ~is_lumped.any(axis=0)
    keeps_its_group = is_lumped[labels, groups] | would_vanish[groups]
    return np.where(keeps_its_group, groups, main_groups)


def _find_lumps(shared: np.ndarray, *, typical: np.ndarray) -> np.ndarray:
    """Whether each (state, group) shares too many samples for them to be misplaced ones.

    `shared` counts all their common samples, and `typical` those that lie nearest to the group's centre.
    """
    smaller = np.minimum.outer(shared.sum(axis=1), shared.sum(axis=0))  # the state or the group
    share_most = shared >= np.maximum(MOSTLY_LUMPED * smaller, MIN_GROUP_SUBJECTS)
    share_typical_ones = typical >= np.maximum(LUMPED * smaller, MIN_GROUP_SUBJECTS)
    return share_most | share_typical_ones


def _is_typical(points: np.ndarray, groups: np.ndarray, *, is_in_main: np.ndarray) -> np.ndarray:
    """Whether each sample's group has the nearest centre. A cut between two communities strands some of a third.

    So that those do not pull a centre to themselves, it is that of the samples in their state's main group, if any.
    """
    present = np.unique(groups)
    counts_for_centre = is_in_main | ~np.isin(groups, groups[is_in_main])
    centres = [points[counts_for_centre & (groups == group)].mean(axis=0) for group in present]
    return present[cdist(points, centres).argmin(axis=1)] == groups
