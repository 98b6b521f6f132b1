"""Whether states are discrete or divisions of a continuum, and which of them belong together."""

from typing import NamedTuple

import numpy as np

from .grouping import Grouping, join
from .valleys import Landscape

LUMPED = 0.2  # a state lumps a second group where they share this much of either; fewer are just misplaced samples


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
    is_lumped = shared >= np.maximum(LUMPED * np.minimum.outer(shared.sum(axis=1), shared.sum(axis=0)), min_size)
    groups = np.where(is_lumped[labels, best.groups], best.groups, main[labels])
    if own.count > 1 or len(set(main)) > 1:
        return Judged("discrete", groups if len(set(groups)) >= own.count else own.groups)
    return Judged("undetermined" if own.is_doubtful else "continuum", groups)
