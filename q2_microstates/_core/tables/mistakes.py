"""Tables that would give a result, but a meaningless one: those that are transposed, or hold a column of totals."""

import re
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
from scipy import sparse

from ..wording import some
from . import feature_ids

FEATURE_ID = re.compile(
    r"(.*[;|]\s*)?([dkpcofgs]|D_\d)__[A-Z\[].*|[dkpcofg]_[A-Z][a-z]{4}.*"  # a lineage with marks
    r"|([^;]+;){2}.*"  # or without
    rf"|{feature_ids.SEQUENCE}|{feature_ids.SERIAL}"
)
HASH = re.compile(feature_ids.HASH)
DIGIT = re.compile(r"\d")
EQUAL_TOTALS = 1e-3  # the range of totals that count as equal, as a share of the largest
FEWEST_EQUAL_TOTALS = 10  # fewer may be equal by design

TOTAL_NAME = re.compile(
    r"(grand|row|n|num)?[-_. ]?(totals?|sums?|reads?|counts?|depth|lib(rary)?[-_. ]?size)([-_. ]?(reads?|counts?))?",
    re.IGNORECASE,
)
LEAST_OF_A_TOTAL = 0.9  # of the other features' sum, for one that is named like their total
SUM_TOLERANCE = 0.01  # and how closely one of any name must equal it in every sample
FEWEST_SAMPLES_FOR_A_SUM = 5
FEWEST_FEATURES_FOR_A_SUM = 3


def transposed_error(sign: str) -> ValueError:
    return ValueError(
        f"The table looks transposed: {sign}. Swap its samples and features with `qiime feature-table transpose`, "
        "or give `find_states` `table.T`."
    )


def refuse_transposed(values: sparse.csr_array, samples: pd.Index, features: pd.Index) -> None:
    """Refuse a (sample, feature) table whose ids or totals show that its samples are in truth features."""
    if _seem_to_be_features(samples, beside=features) and not _are_features(features):
        raise transposed_error(f"its samples are named like features, such as {some(samples, 1)}")
    has_shared_features = values.nnz > len(features) >= FEWEST_EQUAL_TOTALS
    if has_shared_features and _are_equal(values.sum(axis=0)) and not _are_equal(values.sum(axis=1)):
        raise transposed_error("its features have equal totals, and its samples do not")


def _seem_to_be_features(samples: pd.Index, *, beside: pd.Index) -> bool:
    """Anonymous samples have hashes too. But a table has more ASVs than samples, and samples' names have numbers."""
    if _mostly(FEATURE_ID.fullmatch, samples):
        return True
    return len(samples) > len(beside) and _mostly(HASH.fullmatch, samples) and _mostly(DIGIT.search, beside)


def _mostly(matches: Callable[[str], object], ids: Collection[str]) -> bool:
    return sum(bool(matches(id_)) for id_ in ids) > len(ids) / 2


def _are_features(ids: pd.Index) -> bool:
    return _mostly(FEATURE_ID.fullmatch, ids) or _mostly(HASH.fullmatch, ids)


def _are_equal(totals: np.ndarray) -> bool:
    filled = totals[totals > 0]
    is_mostly_filled = len(filled) > len(totals) / 2
    return is_mostly_filled and bool(np.ptp(filled) < EQUAL_TOTALS * filled.max())


def refuse_totals(values: sparse.csr_array, features: pd.Index) -> None:
    """Refuse a feature that is the sum of the others. In a stacked table, that is the normal state of affairs."""
    totals = np.asarray(values.sum(axis=0))
    is_named_so = np.array([bool(TOTAL_NAME.fullmatch(feature)) for feature in features])
    others = totals[~is_named_so].sum()
    is_total = is_named_so & (totals >= LEAST_OF_A_TOTAL * others) & (others > 0)
    largest = int(totals.argmax())
    is_total[largest] |= _is_sum_of_others(values, largest)
    if is_total.any():
        raise ValueError(
            f"The feature {some(features[is_total])} is the sum of the others, or more, and so no taxon. Remove it "
            "with `qiime feature-table filter-features`, or with `table.drop(columns=...)` in Python."
        )


def _is_sum_of_others(values: sparse.csr_array, feature: int) -> bool:
    depths = np.asarray(values.sum(axis=1))
    if np.count_nonzero(depths) < FEWEST_SAMPLES_FOR_A_SUM or values.shape[1] < FEWEST_FEATURES_FOR_A_SUM:
        return False
    suspect = values[:, [feature]].toarray().ravel()
    return np.allclose(suspect, depths - suspect, rtol=SUM_TOLERANCE, atol=0)
