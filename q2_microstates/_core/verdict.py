"""Whether states are discrete or divisions of a continuum, and which of them belong together."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from .grouping import Grouping, centre_gaps, join
from .results import Border, group_name, state_name
from .valleys import Landscape

MINORITY = 0.2  # a state lumps a second group that makes up this share of it, or that lies mostly inside it
BIN_EDGES = np.linspace(-0.75, 1.75, 31)


class Judged(NamedTuple):
    verdict: str
    groups: np.ndarray  # sample -> group


def judge(landscape: Landscape, labels: np.ndarray, best: Grouping, min_size: int) -> Judged:
    """Hold a partition's states against the `best` groups of the whole search."""
    own = join(landscape, labels, min_size)
    if best.count <= own.count:
        verdict = "discrete" if own.count > 1 else "undetermined" if own.is_doubtful else "continuum"
        return Judged(verdict, own.groups)

    shared = np.zeros((labels.max() + 1, best.count))
    np.add.at(shared, (labels, best.groups), 1)
    main = shared.argmax(axis=1)
    is_major = (shared >= MINORITY * shared.sum(axis=1)[:, None]) | (shared > shared.sum(axis=0) / 2)
    is_lumped = is_major & (shared >= min_size)
    groups = np.where(is_lumped[labels, best.groups], best.groups, main[labels])
    if own.count > 1 or len(set(main)) > 1:
        return Judged("discrete", groups if len(set(groups)) >= own.count else own.groups)
    return Judged("undetermined" if own.is_doubtful else "continuum", groups)


def borders(landscape: Landscape, labels: np.ndarray, groups: np.ndarray) -> tuple[Border, ...]:
    """The density between neighbours, along a tree that links all states. A state that lumps groups comes in parts."""
    witnesses = landscape.witnesses
    parts, part_of = np.unique(np.c_[labels, groups][witnesses], axis=0, return_inverse=True)
    sets = [witnesses[part_of.ravel() == part] for part in range(len(parts))]
    names = [
        state_name(state) + (f" in {group_name(group)}" if (parts[:, 0] == state).sum() > 1 else "")
        for state, group in parts
    ]
    gaps = centre_gaps(landscape, sets).clip(0) + 1  # to SciPy, 0 is no edge
    gaps += gaps.max() * (parts[:, 1, None] != parts[:, 1])  # link the states of a group first

    found = []
    for a, b in sorted(zip(*minimum_spanning_tree(np.triu(gaps, 1)).nonzero(), strict=True)):
        is_valley = bool(parts[a, 1] != parts[b, 1])
        view = landscape.view(sets[a], sets[b]) if is_valley else landscape.between(sets[a], sets[b])
        counts = [np.histogram(side.clip(BIN_EDGES[0], BIN_EDGES[-1]), BIN_EDGES)[0] for side in view.positions]
        found.append(
            Border(
                names=(names[a], names[b]),
                states=(state_name(parts[a, 0]), state_name(parts[b, 0])),
                is_valley=is_valley,
                is_close_up=sum(map(len, view.sides)) < len(sets[a]) + len(sets[b]),
                at_centre=float(view.at_centre),
                in_valley=float(view.in_valley),
                window=(float(view.middle - view.width / 2), float(view.middle + view.width / 2)),
                edges=tuple(BIN_EDGES.round(6).tolist()),
                counts=(tuple(counts[0].tolist()), tuple(counts[1].tolist())),
            )
        )
    return tuple(found)
