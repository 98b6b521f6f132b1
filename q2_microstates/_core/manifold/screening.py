"""Which partitions are scored at all. Labels cover a whole representation, with NOISE for points left out."""

from enum import Enum

import numpy as np
import pandas as pd

from .results import NOISE

MOST_NOISE = 0.4
TINY = 0.01  # a cluster with at most this share of the clustered points counts as noise
LEAST_KEPT = 0.5


class Rejection(Enum):
    """Why a partition is not even scored, with its note for the reader."""

    NOISY = f"over {MOST_NOISE:.0%} noise"
    UNDIVIDED = f"fewer than two clusters above {TINY:.0%}"
    FRAGMENTED = "under half of the points in clusters"


def screen(labels: np.ndarray) -> np.ndarray | Rejection:
    """Labels without tiny clusters, numbered by first appearance; or why the partition is rejected."""
    if (labels < 0).mean() > MOST_NOISE:
        return Rejection.NOISY
    sizes = np.bincount(labels[labels >= 0])
    is_kept = (labels >= 0) & (sizes > TINY * sizes.sum())[labels]
    screened = np.full(len(labels), NOISE, np.int16)
    screened[is_kept] = pd.factorize(labels[is_kept])[0]
    if screened.max() < 1:
        return Rejection.UNDIVIDED
    return screened if is_kept.mean() >= LEAST_KEPT else Rejection.FRAGMENTED
