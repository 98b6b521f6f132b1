"""The eigenvectors of a graph's Laplacian, with which spectral methods embed and cluster."""

import numpy as np
from numpy import uint64
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

from ..runtime.compiling import reordering_kernel

DENSE_UP_TO = 200  # points; there a full decomposition is faster, and safe from the restarts of Lanczos iteration
# The vectors that Lanczos iteration builds before each check. A dense matrix needs fewer, and each costs more.
SPARSE_BASIS = 40
DENSE_BASIS = 24


def laplacian_eigenvectors(affinity: np.ndarray | sparse.csr_matrix, count: int) -> np.ndarray:
    """The normalised Laplacian's lowest eigenvectors, over the root of each degree. The diagonal must be 0.

    Lanczos iteration misses repeated eigenvalues. Each connected part has one at 0, whose vector is known, so those
    come first, the largest part ahead, and are kept out of the iteration.
    """
    size = affinity.shape[0]
    roots = np.sqrt(_product(affinity, np.ones(size)).clip(1e-30))
    parts = connected_components(affinity)[1] if sparse.issparse(affinity) else np.zeros(size, int)
    largest_parts = np.argsort(-np.bincount(parts), kind="stable")[:count]
    vectors = roots[:, None] * (parts[:, None] == largest_parts)
    vectors /= np.linalg.norm(vectors, axis=0)

    def deflated(vector: np.ndarray) -> np.ndarray:
        return _product(affinity, vector / roots) / roots - vectors @ (2 * (vector @ vectors))

    missing = count - vectors.shape[1]
    if missing and size <= DENSE_UP_TO:
        dense = sparse.csr_matrix(affinity).toarray() / np.outer(roots, roots) - 2 * vectors @ vectors.T
        vectors = np.c_[vectors, eigh(dense, subset_by_index=(size - missing, size - 1))[1][:, ::-1]]
    elif missing:
        operator = LinearOperator((size, size), deflated, dtype=float)
        start = np.random.default_rng(0).normal(size=size)
        basis = max(2 * missing + 1, SPARSE_BASIS if sparse.issparse(affinity) else DENSE_BASIS)
        _, rest = eigsh(operator, missing, which="LA", v0=start, ncv=min(size, basis), tol=1e-5)
        vectors = np.c_[vectors, rest[:, ::-1]]
    return vectors / roots[:, None]


def _product(affinity: np.ndarray | sparse.csr_matrix, vector: np.ndarray) -> np.ndarray:
    if isinstance(affinity, np.ndarray):
        return _symmetric_product(affinity, vector.astype(affinity.dtype)).astype(float)
    return affinity @ vector


@reordering_kernel
def _symmetric_product(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Reading the matrix is what takes the time, so only the half below the diagonal is read."""
    product = np.zeros_like(vector)
    for row in range(len(matrix)):
        value = vector[row]
        total = matrix.dtype.type(0)
        for column in range(uint64(row)):
            total += matrix[row, column] * vector[column]
            product[column] += matrix[row, column] * value
        product[row] = total
    return product
