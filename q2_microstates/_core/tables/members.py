"""Sums and means over the items that share a label."""

import numpy as np
from scipy import sparse


def membership(labels: np.ndarray, count: int) -> sparse.csr_array:
    """1 at each (item, its label). -1 is no label."""
    items = np.flatnonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(items)), (items, labels[items])), (len(labels), count))


def mean_rows(values: sparse.csr_array, labels: np.ndarray, count: int) -> np.ndarray:
    """The (label, column) means of the rows. -1 is no label."""
    members = membership(labels, count)
    return (members.T @ values).toarray() / np.bincount(labels[labels >= 0], minlength=count)[:, None]
