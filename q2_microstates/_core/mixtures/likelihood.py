"""The probability of counts under a mixture of Dirichlet-multinomials."""

import numpy as np
from scipy import sparse
from scipy.special import gammaln, softmax


def posteriors(counts: sparse.csr_array, alphas: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each sample's probability of each component. `alphas` is (component, feature), and positive where counts are."""
    depths, columns = np.asarray(counts.sum(axis=1)), []
    for alpha in np.asarray(alphas):
        terms = gammaln(alpha[counts.indices] + counts.data) - gammaln(alpha)[counts.indices]
        sums = sparse.csr_array((terms, counts.indices, counts.indptr), counts.shape).sum(axis=1)
        columns.append(sums + gammaln(alpha.sum()) - gammaln(alpha.sum() + depths))
    return softmax(np.column_stack(columns) + np.log(np.asarray(weights)), axis=1)
