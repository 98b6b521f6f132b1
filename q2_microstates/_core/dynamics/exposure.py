"""The shares of the states before and during an exposure, compared within each subject."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from .chunks import chunk_sizes
from .results import ALL_SUBJECTS, CHANGE_COLUMNS, Tracking
from .schedules import trend, with_controls
from .visits import UNKNOWN, Visits

TIE = 1e-9
RANK_TOLERANCE = 1e-9
ESTIMABLE = 1e-6


class Regression(NamedTuple):
    """Each visit's state on its subject, its arm (group and level) and any trend, by weighted least squares."""

    solver: np.ndarray  # (covariate, visit): the coefficients are solver @ outcomes
    projection: np.ndarray  # (covariate, covariate): onto the contrasts that the design can estimate
    outcomes: np.ndarray  # (visit, state)
    residuals: np.ndarray
    subject: np.ndarray


def level_shares(visits: Visits) -> pd.DataFrame:
    """A row per subject and level, indexed by subject and exposure, with its share of visits in each state.

    Only subjects that were seen at two levels have rows.
    """
    rows = visits.with_exposure
    rows = rows[rows.groupby("subject")["exposure"].transform("nunique") > 1]
    in_state = pd.DataFrame(np.eye(len(visits.states))[rows["state"]], rows.index, visits.states)
    return in_state.groupby([rows["subject"], rows["exposure"]]).mean()


def mean_level_shares(visits: Visits) -> pd.DataFrame:
    """A row per level, for all subjects and then for each group: its subjects, and their mean share in each state."""
    shares = level_shares(visits)
    subject = shares.index.get_level_values("subject")
    tables = {}
    for name, is_member in visits.subject_sets.items():
        by_level = shares[is_member[subject]].groupby("exposure")
        tables[name] = by_level.mean().set_index(by_level.size().rename("subjects"), append=True)
    table = pd.concat(tables, names=["group"])
    return table.rename(visits.exposures.__getitem__, level="exposure")


def changes(visits: Visits, tracking: Tracking) -> pd.DataFrame:
    """For all subjects and each group, and each pair of levels: a row for all states (a blank `state`), and one each.

    The shares are means over the subjects that were seen at both levels. `p_change` tests whether they differ, and
    `p_value` whether they do beyond a smooth trend in time that all subjects share.
    """
    rows = visits.with_exposure
    table = []
    if len(rows):
        shares = level_shares(visits)
        table = _changes(rows.assign(group=0), shares, ALL_SUBJECTS, visits, tracking)
        if len(visits.members) > 1:
            subject = shares.index.get_level_values("subject")
            for group, (name, is_member) in enumerate(visits.members.items()):
                table += _changes(with_controls(rows, group), shares[is_member[subject]], name, visits, tracking)
    return pd.DataFrame(table, columns=list(CHANGE_COLUMNS)).astype(CHANGE_COLUMNS)


def response_test(visits: Visits, tracking: Tracking) -> tuple[float, float] | None:
    """The statistic and p-value of the test that all groups' shares respond alike. None unless two groups respond."""
    rows = visits.with_exposure
    rows = rows[rows["group"] != UNKNOWN]
    if rows.empty:
        return None
    levels = len(visits.exposures)
    groups = len(visits.members)
    regression = _regress(rows, groups, visits, has_trend=True)
    arms = np.eye(groups * levels, len(regression.projection)).reshape(groups, levels, -1)
    responses = [arms[:, second] - arms[:, first] for first, second in combinations(range(levels), 2)]
    contrasts = np.array([one - other for response in responses for one, other in combinations(response, 2)])
    contrasts = contrasts[_is_estimable(regression, contrasts)] if len(contrasts) else contrasts
    if not len(contrasts):
        return None
    statistics, p_values = _flip_signs(_scores(regression, contrasts), tracking)
    return statistics[0], p_values[0]


def _changes(
    rows: pd.DataFrame, shares: pd.DataFrame, name: str, visits: Visits, tracking: Tracking
) -> list[dict[str, object]]:
    """Of group 0 in `rows`, whose subjects have these `shares`. Any group 1 only shows the trend."""
    if shares.empty:
        return []
    levels = visits.exposures
    plain = _regress(rows, 2, visits, has_trend=False)
    adjusted = _regress(rows, 2, visits, has_trend=True)
    level_of = shares.index.get_level_values("exposure")
    table = []
    for first, second in combinations(range(len(levels)), 2):
        before = shares[level_of == first].droplevel("exposure")
        during = shares[level_of == second].droplevel("exposure")
        paired = before.index.intersection(during.index)
        if paired.empty:
            continue
        labels = {"group": name, "reference": levels[first], "level": levels[second], "subjects": len(paired)}
        columns = {
            "state": ["", *visits.states],
            "share_before": [np.nan, *before.loc[paired].mean()],
            "share_during": [np.nan, *during.loc[paired].mean()],
            "p_change": _p_values(plain, first, second, tracking),
            "p_value": _p_values(adjusted, first, second, tracking),
        }
        table += [labels | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return table


def _regress(rows: pd.DataFrame, groups: int, visits: Visits, *, has_trend: bool) -> Regression:
    """A subject weighs the same at each level, however often it was seen, as in a paired test of its shares."""
    levels = len(visits.exposures)
    design = np.eye(groups * levels)[rows["group"] * levels + rows["exposure"]]
    if has_trend:
        design = np.hstack([design, trend(rows["time"].to_numpy())])
    subject = pd.factorize(rows["subject"])[0]
    weight = 1 / rows.groupby(["subject", "exposure"])["state"].transform("size").to_numpy()[:, None]

    def within_subjects(values: np.ndarray) -> np.ndarray:
        means = _by_subject(weight * values, subject) / _by_subject(weight, subject)
        return np.sqrt(weight) * (values - means[subject])

    design = within_subjects(design)
    outcomes = within_subjects(np.eye(len(visits.states))[rows["state"]])
    solver = np.linalg.pinv(design, RANK_TOLERANCE)
    return Regression(solver, solver @ design, outcomes, outcomes - design @ (solver @ outcomes), subject)


def _p_values(regression: Regression, before: int, during: int, tracking: Tracking) -> np.ndarray:
    """For all states together, and then for each. NaN where the design cannot tell the two arms from time."""
    contrast = np.zeros((1, len(regression.projection)))
    contrast[0, [before, during]] = -1, 1
    if not _is_estimable(regression, contrast).all():
        return np.full(1 + regression.outcomes.shape[1], np.nan)
    return _flip_signs(_scores(regression, contrast), tracking)[1]


def _is_estimable(regression: Regression, contrasts: np.ndarray) -> np.ndarray:
    return abs(contrasts @ regression.projection - contrasts).max(axis=1) < ESTIMABLE


def _scores(regression: Regression, contrasts: np.ndarray) -> np.ndarray:
    """(subject, contrast, state): each subject's part of the estimates, with the residuals of the null hypothesis."""
    loadings = (contrasts @ regression.solver).T
    explained = loadings @ np.linalg.lstsq(loadings, regression.outcomes, RANK_TOLERANCE)[0]
    residuals = regression.residuals + explained
    return np.stack([_by_subject(loading[:, None] * residuals, regression.subject) for loading in loadings.T], axis=1)


def _flip_signs(scores: np.ndarray, tracking: Tracking) -> tuple[np.ndarray, np.ndarray]:
    """Statistics and p-values, for all states together and then for each (Hemerik, Goeman and Finos 2020).

    A state's statistic is (Σ score)² / Σ score² over subjects, summed over the contrasts. Whole subjects change sign.
    """
    spread = np.sqrt((scores**2).sum(axis=0))
    scaled = (scores / np.where(spread > TIE, spread, np.inf)).reshape(len(scores), -1)

    def measure(signs: np.ndarray) -> np.ndarray:
        by_state = ((signs @ scaled) ** 2).reshape(len(signs), *spread.shape).sum(axis=1)
        return np.column_stack([by_state.sum(axis=1), by_state])

    observed = measure(np.ones((1, len(scores))))[0]
    rng = np.random.default_rng(tracking.random_seed)
    as_extreme = np.ones(len(observed))
    for repeats in chunk_sizes(tracking.permutations, max(scaled.shape)):
        flipped = measure(rng.choice([-1.0, 1.0], (repeats, len(scores))))
        as_extreme += (flipped >= observed - TIE * (1 + observed)).sum(axis=0)
    return observed, as_extreme / (tracking.permutations + 1)


def _by_subject(values: np.ndarray, subject: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(subject, column) for column in values.T])
