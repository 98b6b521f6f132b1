"""How far two labelings of the same samples agree."""

import numpy as np
import pandas as pd

from ..wording import natural_order

MOST_LABELS = 100


def check_label_count(labels: pd.Series, name: str) -> None:
    if (count := labels.nunique()) > MOST_LABELS:
        raise ValueError(
            f"{name}: {count:,} distinct labels are too many, and the limit is {MOST_LABELS}. "
            "Give labels that group the samples, not ids or measurements."
        )


def count_pairs(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], *, weights: np.ndarray | None = None
) -> np.ndarray:
    """The cross-table of two labelings that count from 0: how often each (row, column) occurs."""
    cells = np.ravel_multi_index((rows, columns), shape)
    return np.bincount(cells, weights, minlength=shape[0] * shape[1]).reshape(shape)


def cross_table(first: pd.Series, second: pd.Series) -> pd.DataFrame:
    """Counts of the samples that have a label in both, matched by id. Labels are text, in their natural order."""
    first, second = first.dropna().align(second.dropna(), join="inner")
    rows, columns = (pd.Index(natural_order(labels.unique()), dtype=object) for labels in (first, second))
    counts = count_pairs(rows.get_indexer(first), columns.get_indexer(second), (len(rows), len(columns)))
    return pd.DataFrame(counts, rows, columns)


def adjusted_rand(first: pd.Series, second: pd.Series) -> float:
    """The adjusted Rand index, over the samples that have a label in both series.

    Of all N pairs of samples, let the first labeling put A together, the second B, and both T. The index is
    (T - AB/N) / ((A + B)/2 - AB/N) (Hubert and Arabie 1985, Journal of Classification 2:193). It is NaN where chance
    alone would agree fully: both put all those samples together, or all apart.
    """
    return adjusted_rand_of_counts(cross_table(first, second).to_numpy())


def adjusted_rand_of_counts(counts: np.ndarray) -> float:
    """As `adjusted_rand`, from the cross-table of the two labelings."""
    in_both = _pairs(counts)
    in_first = _pairs(counts.sum(axis=1))
    in_second = _pairs(counts.sum(axis=0))
    in_all = _pairs(counts.sum())
    room = in_all * (in_first + in_second) - 2 * in_first * in_second
    return 2 * (in_all * in_both - in_first * in_second) / room if room else np.nan


def _pairs(sizes: np.ndarray) -> int:
    """As a Python integer, whose products cannot overflow."""
    return int(np.sum(sizes * (sizes - 1) // 2))
