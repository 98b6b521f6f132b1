"""Whether a sample's state would change if a doubt about its names were true."""

from typing import NamedTuple

import numpy as np

from ..results.model import MIXTURE, Model
from ..tables.names import readable_name
from .doubts import Doubt
from .matching import Matching
from .placing import TINY, Placement, place, projection
from .reasons import DEPENDS_ON_NAMES
from .samples import Samples

NEGLIGIBLE = 0.01  # a doubtful share below this gets a sample a note, and does not cost it its state
LEVERAGE = 10  # a share is not tried out where the margin is this many times as large


class Trials(NamedTuple):
    """What came of trying the doubts on each sample."""

    notes: np.ndarray  # None where no doubt changes the state
    is_declined: np.ndarray


def try_doubts(
    doubts: list[Doubt],
    samples: Samples,
    matching: Matching,
    model: Model,
    placement: Placement,
    *,
    compared: np.ndarray,
    is_candidate: np.ndarray,
    decline: bool,
) -> Trials:
    """Place the candidates again as if each doubt were true, and note those whose state changes.

    `compared` is the share of each sample that its distances rest on.
    """
    states = model.means.index.to_numpy(object)
    trials = Trials(np.full(len(compared), None, object), np.zeros(len(compared), bool))
    for doubt in doubts:
        part = samples.part(doubt.sources)
        weights = part.shares / compared.clip(TINY)
        can_move = part.shares > 0
        if model.algorithm != MIXTURE:  # whose choice does not go by distance
            can_move &= placement.margins < LEVERAGE * weights
        tried = np.flatnonzero(can_move & is_candidate & ~trials.is_declined)
        values = samples.shares[tried] @ projection(matching, model, doubt=doubt)
        others = place(model, values, samples.depths[tried]).states
        has_moved = others != placement.states[tried]

        target = readable_name(matching.known[doubt.targets[0]])
        if len(doubt.targets) > 1:
            target += " and others"
        for row, other in zip(tried[has_moved].tolist(), others[has_moved].tolist(), strict=True):
            leader = samples.names[part.leaders[row]]
            trials.notes[row] = (
                f"{DEPENDS_ON_NAMES}: it would be {states[other]} if {part.shares[row]:.1%} of it, led by {leader}, "
                f"were the model's {target}"
            )
            trials.is_declined[row] = decline and weights[row] >= NEGLIGIBLE
    return trials
