"""How far two labelings of the same samples agree."""

import numpy as np
import pandas as pd

from .wording import natural_order

MOST_LABELS = 100


def check_label_count(labels: pd.Series, name: str) -> None:
    if (count := labels.nunique()) > MOST_LABELS:
        raise ValueError(
            f"{name}: {count:,} distinct labels are too many, and the limit is {MOST_LABELS}. "
            "Give labels that group the samples, not ids or measurements."
        )


def cross_table(first: pd.Series, second: pd.Series) -> pd.DataFrame:
    """Counts of the samples that have a label in both, matched by id. Labels are text, in their natural order."""
    first, second = first.dropna().align(second.dropna(), join="inner")
    rows, columns = (pd.Index(natural_order(labels.unique()), dtype=object) for labels in (first, second))
    cells = rows.get_indexer(first) * len(columns) + columns.get_indexer(second)
    counts = np.bincount(cells, minlength=len(rows) * len(columns))
    return pd.DataFrame(counts.reshape(len(rows), len(columns)), rows, columns)


def adjusted_rand(first: pd.Series, second: pd.Series) -> float:
    """Hubert and Arabie's index, over the samples that have a label in both.

    NaN where chance alone would agree fully: both put all those samples together, or all apart.
    """
    counts = cross_table(first, second).to_numpy()
    both, rows, columns, everyone = (_pairs(each) for each in (counts, counts.sum(1), counts.sum(0), counts.sum()))
    room = everyone * (rows + columns) - 2 * rows * columns
    return 2 * (everyone * both - rows * columns) / room if room else np.nan


def _pairs(sizes: np.ndarray) -> int:
    """As a Python integer, whose products cannot overflow."""
    return int(np.sum(sizes * (sizes - 1) // 2))
