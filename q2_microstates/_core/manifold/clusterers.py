"""PAM, spectral clustering and HDBSCAN over their grids, on the distances of one representation."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..clustering.kmeans import kmeans
from ..clustering.pam import pam
from ..clustering.scoring import NOBODY
from ..runtime.compiling import kernel
from ..tables.distances import Distances
from .hdbscan import hdbscan
from .laplacian import laplacian_eigenvectors
from .representation import Representation
from .spanning import spanning_tree

KS = range(2, 10)
NEIGHBOURS = (5, 15, 25, 50)  # spectral clustering of points
GAMMAS = (1, 5, 10, 15)  # and of a distance matrix
MIN_SIZES = (5, 10, 25, 50)  # HDBSCAN
MIN_SAMPLES = (5, 10, 15, 20)  # each size is tried with these, and with as many as itself
LEAST_EXPONENT = -60  # of an affinity; subnormal numbers are slow


class Family(NamedTuple):
    """Settings that share the costly step: PAM's BUILD, an eigendecomposition, or a spanning tree."""

    clusterer: Literal["pam", "spectral", "hdbscan"]
    parameter: int  # the neighbours, gamma or min_samples
    variants: Sequence[int]  # the k, or the minimum sizes

    def describe(self, variant: int, *, is_matrix: bool) -> str:
        return {
            "pam": f"k {variant}",
            "spectral": f"k {variant}, {'gamma' if is_matrix else 'neighbours'} {self.parameter}",
            "hdbscan": f"min size {variant}, min samples {self.parameter}",
        }[self.clusterer]


def families(representation: Representation) -> list[Family]:
    """The grid, shrunk so that each half of a small table can be clustered with the same settings."""
    most = representation.size // 2 - 1
    ks = [k for k in KS if k < most]
    graphs = GAMMAS if representation.points is None else sorted({min(count, most) for count in NEIGHBOURS})
    densities = [
        Family("hdbscan", samples, [size for size in MIN_SIZES if size <= most and samples in (*MIN_SAMPLES, size)])
        for samples in sorted({*MIN_SAMPLES, *MIN_SIZES})
        if samples <= most
    ]
    return [*(Family("spectral", parameter, ks) for parameter in graphs), Family("pam", 0, ks), *densities]


def cluster(representation: Representation, family: Family, members: np.ndarray, seed: int) -> list[np.ndarray]:
    """The members' labels for each variant, with -1 for noise."""
    steps = representation.distances.steps
    if family.clusterer == "pam":
        return list(pam(steps, members, NOBODY, np.array(family.variants))[:, members])
    if family.clusterer == "hdbscan":
        cores = representation.nearest(members, members, family.parameter).distances[:, -1].astype(np.uint32)
        tree = spanning_tree(steps, members, cores)
        return [hdbscan(*tree, size) for size in family.variants]

    if representation.points is None:
        affinity = _decay(representation.distances, members, family.parameter)
    else:
        affinity = representation.nearest(members, members, family.parameter - 1).affinity(family.parameter)
    vectors = laplacian_eigenvectors(affinity, max(family.variants))
    return [kmeans(vectors[:, :k], k, seed) for k in family.variants]


def _decay(distances: Distances, members: np.ndarray, gamma: float) -> np.ndarray:
    """The (member, member) affinities exp(−gamma · distance), with 0 on the diagonal."""
    affinity = _exponents(distances.steps, members, np.float32(-gamma * distances.unit))
    np.exp(affinity, out=affinity)
    np.fill_diagonal(affinity, 0)
    return affinity


@kernel
def _exponents(steps: np.ndarray, members: np.ndarray, rate: np.float32) -> np.ndarray:
    exponents = np.empty((len(members), len(members)), np.float32)
    for row, sample in enumerate(members):
        for column, other in enumerate(members):
            exponents[row, column] = max(rate * np.float32(steps[sample, np.uint64(other)]), np.float32(LEAST_EXPONENT))
    return exponents
