"""Do groups of subjects move differently? Permutation tests that keep each subject whole."""

import math
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control, rankdata

from .chunks import chunk_sizes
from .exposure import response_test
from .markov import fit_rates
from .results import TEST_COLUMNS, Tracking
from .schedules import in_shared_follow_up, match_gaps, shared_bands
from .visits import UNKNOWN, Visits

TINY = 1e-12
TIE_DECIMALS = 8


class GroupTest(NamedTuple):
    """A row of the table of tests."""

    test: Literal["transitions", "occupancy", "response"]
    from_state: str  # blank unless one row of the matrix is tested
    statistic: float
    p_value: float
    q_value: float = np.nan


class Residuals(NamedTuple):
    """Each is (subject, outcome)."""

    sums: sparse.csr_array  # observed minus expected
    weights: sparse.csr_array  # how much each subject can tell


def compare_groups(visits: Visits, tracking: Tracking) -> pd.DataFrame:
    """Tests of all rates, of those from each state, of the share of visits in each state, and of the response.

    The table has a row per test, and none unless there are two groups and two states.
    """
    tests = []
    if len(visits.states) > 1 and len(visits.members) > 1:
        tests = _transition_tests(visits, tracking) + _occupancy_tests(visits, tracking)
        if response := response_test(visits, tracking):
            tests.append(GroupTest("response", "", *response))
    return pd.DataFrame(tests, columns=list(TEST_COLUMNS)).astype(TEST_COLUMNS)


def least_p_value(sizes: list[int]) -> float:
    """The share of all ways to deal subjects into groups of these sizes that are as extreme as the most extreme.

    There are (Σ n)! / ∏ n! ways, and groups of equal size can swap their subjects without changing a statistic.
    """
    log_swaps = sum(_log_factorial(sizes.count(size)) for size in set(sizes))
    return math.exp(log_swaps + sum(map(_log_factorial, sizes)) - _log_factorial(sum(sizes)))


def _log_factorial(number: int) -> float:
    return math.lgamma(number + 1)


def _transition_tests(visits: Visits, tracking: Tracking) -> list[GroupTest]:
    """Do a group's steps end elsewhere than the pooled rates predict, at like gaps and times?

    Groups may differ in the pace of all switches, or in single ones, so the overall test takes the better of those two
    p-values, and does the same in every shuffle. Rows get Benjamini and Hochberg's q-values.
    """
    k = len(visits.states)
    steps = match_gaps(visits.grouped_steps, "group", tracking.random_seed)
    steps = in_shared_follow_up(steps)
    if steps["group"].nunique() < 2:
        return []
    source = steps["source"].to_numpy()
    expected = fit_rates(steps, k).expected(steps)
    weights = (expected * (1 - expected)).clip(0)
    centred = _centre(np.eye(k)[steps["target"]] - expected, weights, shared_bands(steps) * k + source)
    pair = source[:, None] * k + np.arange(k)
    by_pair = Residuals(*(_by_subject(values, steps, pair, k * k) for values in (centred, weights)))
    staying = np.eye(k).reshape(-1, 1)
    with_pace = Residuals(*(sparse.hstack([part @ staying, part], format="csr") for part in by_pair))

    parts = np.zeros((1 + k * k, 2 + k))  # outcome -> the statistics that it adds to: pace, all pairs, each row
    parts[0, 0] = 1
    parts[1:, 1] = 1
    parts[1:, 2:] = np.repeat(np.eye(k), k, axis=0)
    statistics = _shuffle(with_pace, steps, parts, tracking)
    p_values = _p_values(statistics)
    overall = _p_values(-p_values[:, :2].min(axis=1))[0]
    rows = np.unique(source)
    q_values = false_discovery_control(p_values[0, 2 + rows])
    return [GroupTest("transitions", "", statistics[0, 1], overall)] + [
        GroupTest("transitions", visits.states[row], statistics[0, 2 + row], p_values[0, 2 + row], q)
        for row, q in zip(rows, q_values, strict=True)
    ]


def _occupancy_tests(visits: Visits, tracking: Tracking) -> list[GroupTest]:
    """Are a group's visits in other states than those of everyone at that time? Each subject weighs the same."""
    k = len(visits.states)
    rows = in_shared_follow_up(visits.with_state[visits.with_state["group"] != UNKNOWN])
    if rows["group"].nunique() < 2:
        return []
    weights = np.tile(1 / rows.groupby("subject")["state"].transform("size").to_numpy()[:, None], k)
    centred = _centre(weights * np.eye(k)[rows["state"]], weights, shared_bands(rows))
    state = np.tile(np.arange(k), (len(rows), 1))
    residuals = Residuals(*(_by_subject(values, rows, state, k) for values in (centred, weights)))
    statistics = _shuffle(residuals, rows, np.ones((k, 1)), tracking)[:, 0]
    return [GroupTest("occupancy", "", statistics[0], _p_values(statistics)[0])]


def _centre(values: np.ndarray, weights: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """(row, outcome): takes each stratum's total from its rows, in proportion to their weights."""
    totals = pd.DataFrame(values).groupby(stratum).transform("sum").to_numpy()
    total_weights = pd.DataFrame(weights).groupby(stratum).transform("sum").to_numpy()
    return values - weights * totals / np.maximum(total_weights, TINY)


def _by_subject(values: np.ndarray, rows: pd.DataFrame, outcome: np.ndarray, outcomes: int) -> sparse.csr_array:
    """Sums each of `values` into its row's subject and its `outcome`. Subjects come in the order of their numbers."""
    numbers, subject = np.unique(rows["subject"], return_inverse=True)
    places = (np.repeat(subject, values.shape[1]), outcome.ravel())
    return sparse.csr_array((values.ravel(), places), shape=(len(numbers), outcomes))


def _shuffle(residuals: Residuals, rows: pd.DataFrame, parts: np.ndarray, tracking: Tracking) -> np.ndarray:
    """(1 + shuffles, statistic), with the true groups first. `parts` is (outcome, statistic).

    Each group and outcome adds (Σ x u)² / Σ x² u², where u is a subject's residual and x its membership, centred by the
    weights. Dividing by each shuffle's own variance keeps the test valid where one group's subjects have fewer visits,
    and so vary more (Chung and Romano 2013).
    """
    group = rows.groupby("subject")["group"].first().to_numpy()
    squares = residuals.sums**2
    all_squares = squares.sum(axis=0)
    all_weights = np.maximum(residuals.weights.sum(axis=0), TINY)

    def measure(labels: np.ndarray) -> np.ndarray:
        total = np.zeros((len(labels), len(parts)))
        for each in np.unique(group):
            is_member = labels == each
            centre = (is_member @ residuals.weights) / all_weights
            variance = (1 - 2 * centre) * (is_member @ squares) + centre**2 * all_squares
            total += (is_member @ residuals.sums) ** 2 / np.where(variance > TINY, variance, np.inf)
        return total @ parts

    rng = np.random.default_rng(tracking.random_seed)
    statistics = [measure(group[None])]
    for repeats in chunk_sizes(tracking.permutations, max(residuals.sums.shape)):
        statistics.append(measure(rng.permuted(np.tile(group, (repeats, 1)), axis=1)))
    return np.vstack(statistics)


def _p_values(statistics: np.ndarray) -> np.ndarray:
    """For each entry: the share of its column that is at least as large."""
    return rankdata(-statistics.round(TIE_DECIMALS), method="max", axis=0) / len(statistics)
