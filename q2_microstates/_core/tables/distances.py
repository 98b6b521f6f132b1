"""The five metrics, from the features that each pair of samples shares.

Distances are held as whole multiples of a tiny unit (2**-31 for these metrics). That halves their
memory, makes every sum exact in any order, and keeps ties tied whether a table held counts or
percentages, so that floating-point noise never picks a medoid or a merge.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from ..runtime.compiling import kernel
from ..runtime.vectors import log
from ..runtime.workers import Workers
from .profiles import Profiles, scale_rows

STEP_BITS = 31
UNIT = 2.0**-STEP_BITS
BLOCK = 32  # rows a task
NOISE = 1e-13  # a divergence under this is rounding, which a root would magnify

# What each metric sums over the shared features.
ENTROPY, MINIMUM, PRODUCT = range(3)
OVERLAP = {"jsd": ENTROPY, "rjsd": ENTROPY, "braycurtis": MINIMUM, "kulczynski": MINIMUM, "horn": PRODUCT}
OVERLAP |= {"yueclayton": PRODUCT}  # for reference centroids only


class Distances(NamedTuple):
    steps: np.ndarray  # square and symmetric, uint32, at most 2**31
    unit: float = UNIT

    @classmethod
    def of(cls, matrix: np.ndarray, order: np.ndarray) -> "Distances":
        """Round a matrix of any scale, with its samples put in `order`."""
        unit = _unit(matrix.max())
        steps = np.empty(matrix.shape, np.uint32)
        for row, sample in enumerate(order):
            steps[row] = np.rint(matrix[sample, order].clip(0) / unit)
        _mirror(steps, 0, len(steps))
        return cls(steps, unit)


def point_distances(points: np.ndarray, metric: str, workers: Workers) -> Distances:
    """The euclidean or cityblock distances between rows."""
    unit = _unit(2 * cdist(points[:1], points, metric).max())  # no two points are farther apart than that
    steps = np.empty((len(points), len(points)), np.uint32)

    def fill(start: int) -> None:
        stop = min(start + BLOCK, len(points))
        steps[start:stop, start:] = np.rint(cdist(points[start:stop], points[start:], metric) / unit)
        _mirror(steps, start, stop)

    workers.map(f"{metric} distances", fill, range(0, len(points), BLOCK))
    return Distances(steps, unit)


def _unit(largest: float) -> float:
    return float(UNIT * 2.0 ** np.ceil(np.log2(largest or 1)))  # a power of two keeps whole numbers exact


def distance_matrices(profiles: Profiles, metrics: Sequence[str], workers: Workers) -> Iterator[tuple[str, Distances]]:
    """Each metric's matrix. Those that sum the same overlap are made together, so at most two exist at a time."""
    for overlap in dict.fromkeys(OVERLAP[metric] for metric in metrics):
        matrices = _matrices(profiles, overlap, [metric for metric in metrics if OVERLAP[metric] == overlap], workers)
        while matrices:
            yield matrices.pop(0)


class Rows(NamedTuple):
    """Profiles, laid out for summing one kind of overlap."""

    overlap: int
    norms: np.ndarray
    starts: np.ndarray  # feature -> its first entry
    samples: np.ndarray  # entry -> sample, ascending within a feature
    values: np.ndarray  # entry -> p
    entropies: np.ndarray  # entry -> p ln p

    @classmethod
    def of(cls, shares: sparse.csr_array, overlap: int) -> "Rows":
        rows = shares if overlap == MINIMUM else scale_rows(shares)
        norms = np.asarray((rows * rows if overlap == PRODUCT else shares).sum(axis=1))
        columns = rows.tocsc()
        starts, samples = columns.indptr.astype(np.int64), columns.indices.astype(np.uint32)
        entropies = columns.data * np.log(columns.data) if overlap == ENTROPY else columns.data
        return cls(overlap, norms, starts, samples, columns.data, entropies)

    def shared(self, start: int, stop: int) -> np.ndarray:
        return _overlaps(self, start, stop)


def _matrices(profiles: Profiles, overlap: int, metrics: list[str], workers: Workers) -> list[tuple[str, Distances]]:
    rows = Rows.of(profiles.values, overlap)
    size = len(profiles.samples)
    matrices = {metric: np.empty((size, size), np.uint32) for metric in metrics}

    def fill(start: int) -> None:
        stop = min(start + BLOCK, size)
        shared = rows.shared(start, stop)[:, start:]
        for metric, steps in matrices.items():
            distances = _formula(metric, shared, rows.norms[start:stop, None], rows.norms[start:])
            steps[start:stop, start:] = np.rint(distances.clip(0, 1) / UNIT)
            _mirror(steps, start, stop)

    workers.map(f"{metrics[0]} distances", fill, range(0, size, BLOCK))
    return [(metric, Distances(steps)) for metric, steps in matrices.items()]


def distances_between(first: sparse.csr_array, second: sparse.csr_array, metric: str) -> np.ndarray:
    """Each (first, second) distance. For hundreds of sparse rows, this is several times as fast as `distances_to`."""
    count = first.shape[0]
    rows = Rows.of(sparse.csr_array(sparse.vstack([first, second], "csr")), OVERLAP[metric])
    distances = _formula(metric, rows.shared(0, count)[:, count:], rows.norms[:count, None], rows.norms[count:])
    return np.rint(distances.clip(0, 1) / UNIT) * UNIT


def distances_to(rows: sparse.csr_array, centres: np.ndarray, metric: str) -> np.ndarray:
    """Each (row, centre) distance, in time linear in the rows. Both are shares of the same features, none empty."""
    overlap = OVERLAP[metric]
    if overlap != MINIMUM:
        rows = scale_rows(rows)
        centres = centres / centres.sum(axis=1, keepdims=True)
    p = rows.data
    starts = rows.indptr[:-1]
    if overlap == PRODUCT:
        row_norms = np.add.reduceat(p * p, starts)
        centre_norms = (centres * centres).sum(axis=1)
        shared = rows @ centres.T
    else:
        row_norms = np.add.reduceat(p, starts)
        centre_norms = centres.sum(axis=1)
        shared = np.empty((len(starts), len(centres)))
        entropies = xlogy(p, p) if overlap == ENTROPY else p
        for column, centre in enumerate(centres):
            q = centre[rows.indices]
            if overlap == ENTROPY:
                terms = (p + q) * np.log(p + q) - entropies - xlogy(centre, centre)[rows.indices]
            else:
                terms = np.minimum(p, q)
            shared[:, column] = np.add.reduceat(terms, starts)
    return np.rint(_formula(metric, shared, row_norms[:, None], centre_norms).clip(0, 1) / UNIT) * UNIT


def _formula(metric: str, shared: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The distance between profiles p and q, from their overlap S and their norms x and y.

    metric                                 S, over shared features            x, y      distance
    jsd (Lin 1991); rjsd is its root       Σ (p+q) ln(p+q) - p ln p - q ln q            ln 2 - S/2
    braycurtis (Bray and Curtis 1957)      Σ min(p, q)                        Σp, Σq    1 - 2S/(x + y)
    kulczynski (Faith et al. 1987)         Σ min(p, q)                        Σp, Σq    1 - (S/x + S/y)/2
    horn (Horn 1966)                       Σ pq                               Σp², Σq²  1 - 2S/(x + y)
    yueclayton (Yue and Clayton 2005)      Σ pq                               Σp², Σq²  1 - S/(x + y - S)
    """
    if metric == "yueclayton":
        return 1 - shared / (x + y - shared)
    if metric in ("braycurtis", "horn"):
        return 1 - 2 * shared / (x + y)
    if metric == "kulczynski":
        return 1 - shared * (1 / x + 1 / y) / 2
    divergence = np.log(2) - shared / 2
    divergence[divergence < NOISE] = 0
    return divergence if metric == "jsd" else np.sqrt(divergence)


@kernel
def _overlaps(rows: Rows, start: int, stop: int) -> np.ndarray:
    """For samples start to stop, the sums over the features shared with each later sample."""
    overlap, norms, starts, samples, values, entropies = rows
    sums = np.zeros((stop - start, len(norms)))
    terms = np.empty(len(norms))
    for feature in range(len(starts) - 1):  # outermost, so that its entries stay in the cache
        first, end = starts[feature], starts[feature + 1]
        for entry in range(first + np.searchsorted(samples[first:end], start), end):
            if samples[entry] >= stop:
                break
            row = samples[entry] - start
            p, p_entropy = values[entry], entropies[entry]
            later = uint64(entry + 1)
            count = uint64(end - entry - 1)
            if overlap == ENTROPY:
                for i in range(count):
                    both = p + values[later + i]
                    terms[i] = both * log(both) - (p_entropy + entropies[later + i])
            elif overlap == MINIMUM:
                for i in range(count):
                    terms[i] = min(p, values[later + i])
            else:
                for i in range(count):
                    terms[i] = p * values[later + i]
            for i in range(count):
                sums[row, samples[later + i]] += terms[i]
    return sums


@kernel
def _mirror(steps: np.ndarray, start: int, stop: int) -> None:
    """Copy rows start to stop of the upper triangle into the lower one."""
    for j in range(start, len(steps)):
        for i in range(start, min(stop, j)):
            steps[j, i] = steps[i, j]
        if j < stop:
            steps[j, j] = 0
