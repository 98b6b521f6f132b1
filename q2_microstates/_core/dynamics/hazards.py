"""Hazard ratios: how many times as fast subjects switch in another group, or under an exposure."""

from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from .intervals import LEAST_FREEDOM, Z, effective_subjects, student
from .markov import Covariates, Fit, fit_rates
from .rates import LEAST_SUBJECTS
from .results import ALL_SUBJECTS, HAZARD_COLUMNS
from .schedules import have_unlike_times, in_shared_follow_up, match_gaps, time_bands, trend, with_controls
from .visits import UNKNOWN, Visits

LARGEST_ERROR = 5  # of a log hazard ratio; beyond it time explains the exposure, or the visits are too sparse
LARGEST_RATIO = 1000  # or its inverse; beyond it one side has no switch, and the optimiser stopped short of infinity
HABIT_BANDS = 4  # the steps from a subject that is never exposed to one that always is


class Contrast(NamedTuple):
    """A comparison of two sets of steps."""

    labels: dict[str, str]  # its cells in the table
    weights: np.ndarray  # of the compared covariates
    subjects: float  # on its smaller side, by Kish's count
    freedom: float


def hazard_ratios(visits: Visits, random_seed: int) -> pd.DataFrame:
    """A row per comparison, for all rates at once (a blank `to_state`) and for the rates into each state.

    q[r, s] is multiplied by exp(β) in the compared steps (Marshall and Jones 1995). The interval is exp(β ± t × error),
    with the error from whole subjects. A ratio that the data cannot give is blank.
    """
    rows = _of_groups(visits, random_seed) + _of_exposure(visits, random_seed)
    return pd.DataFrame(rows, columns=list(HAZARD_COLUMNS)).astype(HAZARD_COLUMNS)


def _of_groups(visits: Visits, random_seed: int) -> list[dict[str, object]]:
    """Each group against the first, at like gaps and over the time in which both were followed."""
    steps = visits.steps
    names = list(visits.members)
    compared = [group for group in range(len(names)) if _subjects(steps[steps["group"] == group]) >= LEAST_SUBJECTS]
    rows = []
    for group in compared[1:]:
        pair = match_gaps(steps[steps["group"].isin([compared[0], group])], "group", random_seed)
        pair = in_shared_follow_up(pair)
        is_in_group = (pair["group"] == group).to_numpy()
        sizes = [_subjects(pair[is_in_group]), _subjects(pair[~is_in_group])]
        if min(sizes) < LEAST_SUBJECTS:
            continue
        labels = {"comparison": "groups", "group": "", "level": names[group], "reference": names[compared[0]]}
        contrast = Contrast(labels, np.ones(1), min(sizes), _welch(sizes))
        is_adjusted = have_unlike_times(pair, "group")
        terms = _trend_terms(pair, is_in_group) if is_adjusted else np.empty((len(pair), 0))
        rows += _estimate(pair, visits.states, is_in_group[:, None], terms, [contrast], is_adjusted=is_adjusted)
    return rows


def _of_exposure(visits: Visits, random_seed: int) -> list[dict[str, object]]:
    """Each pair of levels, for all subjects and within each group, with and without a trend in time."""
    steps = visits.steps[visits.steps["exposure"] != UNKNOWN]
    if steps.empty:
        return []
    steps = match_gaps(steps, "exposure", random_seed)
    everyone = steps.assign(group=0)
    rows = _exposure_model(everyone, visits, _effects(everyone, [ALL_SUBJECTS], visits))
    if len(visits.members) > 1:
        for group, name in enumerate(visits.members):
            controlled = with_controls(steps, group)
            rows += _exposure_model(controlled, visits, _effects(controlled, [name], visits))
        grouped = steps[steps["group"] != UNKNOWN]
        rows += _exposure_model(grouped, visits, _responses(_effects(grouped, list(visits.members), visits)))
    return rows


def _arms(steps: pd.DataFrame, visits: Visits) -> np.ndarray:
    """Each step's group and level, as one number."""
    return (steps["group"] * len(visits.exposures) + steps["exposure"]).to_numpy()


def _effects(steps: pd.DataFrame, groups: list[str], visits: Visits) -> list[Contrast]:
    """Each pair of levels within each of the first groups, which have these names. The weights are of arms."""
    levels = visits.exposures
    arm = _arms(steps, visits)
    arms = np.eye(arm.max(initial=0) + 1)
    contrasts = []
    for group, name in enumerate(groups):
        for first, second in combinations(range(len(levels)), 2):
            before, during = group * len(levels) + np.array([first, second])
            size = min(_subjects(steps[arm == before]), _subjects(steps[arm == during]))
            if size >= LEAST_SUBJECTS:
                labels = {"comparison": "exposure", "group": name, "level": levels[second], "reference": levels[first]}
                contrasts.append(Contrast(labels, arms[during] - arms[before], size, size - 1))
    return contrasts


def _exposure_model(steps: pd.DataFrame, visits: Visits, contrasts: list[Contrast]) -> list[dict[str, object]]:
    """Each group has its own rates and its own response, and all share the trend."""
    if not contrasts:
        return []
    arm = _arms(steps, visits)
    estimate = partial(_estimate, steps, visits.states, np.eye(arm.max() + 1)[arm], contrasts=contrasts)
    baselines = np.column_stack([pd.get_dummies(steps["group"], drop_first=True, dtype=float), _habits(steps)])
    with_trend = np.hstack([baselines, _trend_terms(steps, arm)])
    return estimate(with_trend, is_adjusted=True) + estimate(baselines, is_adjusted=False)


def _trend_terms(steps: pd.DataFrame, arm: np.ndarray) -> np.ndarray:
    """(step, term). An arm's steps in one band of time share a matrix of rates, which keeps the fit fast."""
    time = steps["time"].to_numpy()
    return pd.DataFrame(trend(time)).groupby([time_bands(time), arm]).transform("mean").to_numpy()


def _habits(steps: pd.DataFrame) -> np.ndarray:
    """For each step: its subject's share of exposed steps, in bands.

    Those who are often exposed may be restless anyway. With this covariate, subjects are compared with their like.
    """
    share = (steps["exposure"] > 0).groupby(steps["subject"]).transform("mean")
    return share.groupby((share * HABIT_BANDS).round()).transform("mean").to_numpy()


def _responses(effects: list[Contrast]) -> list[Contrast]:
    """Each group's hazard ratio over that of the first group that has one for those levels."""
    firsts: dict[tuple[str, str], Contrast] = {}
    contrasts = []
    for effect in effects:
        first = firsts.setdefault((effect.labels["reference"], effect.labels["level"]), effect)
        if effect is not first:
            sizes = [effect.subjects, first.subjects]
            labels = effect.labels | {"comparison": "response", "reference_group": first.labels["group"]}
            contrasts.append(Contrast(labels, effect.weights - first.weights, min(sizes), _welch(sizes)))
    return contrasts


def _estimate(
    steps: pd.DataFrame,
    states: list[str],
    compared: np.ndarray,
    nuisance: np.ndarray,
    contrasts: list[Contrast],
    *,
    is_adjusted: bool,
) -> list[dict[str, object]]:
    """`compared` and `nuisance` are (step, covariate). The nuisance may favour any state."""
    k = len(states)
    if (steps["source"] == steps["target"]).all():
        return []
    compared = compared - compared.mean(axis=0)  # centred covariates converge faster
    nuisance = nuisance - nuisance.mean(axis=0)
    weights = np.array([contrast.weights for contrast in contrasts])
    overall = _ratios(fit_rates(steps, k, Covariates(compared, nuisance)), weights, contrasts)
    by_target = Covariates(np.empty((len(steps), 0)), np.hstack([compared, nuisance]))
    repeated = [contrast for contrast in contrasts for _ in states]
    into_states = _ratios(fit_rates(steps, k, by_target), np.kron(weights, np.eye(k)), repeated)

    rows = []
    for place, contrast in enumerate(contrasts):
        labels = {"reference_group": "", "adjusted_for_time": is_adjusted, **contrast.labels}
        ratios = [overall[place], *into_states[place * k : (place + 1) * k]]
        rows += [labels | {"to_state": state} | ratio for state, ratio in zip(["", *states], ratios, strict=True)]
    return rows


def _ratios(fit: Fit, weights: np.ndarray, contrasts: list[Contrast]) -> list[dict[str, object]]:
    """`weights` is (contrast, parameter), for the parameters that follow the base rates.

    The wider of two intervals counts: the model's, and that from whole subjects. Where a few restless subjects make
    most switches, the second rests on them alone, and so has fewer degrees of freedom (Satterthwaite 1946).
    """
    gradients = np.zeros((len(weights), len(fit.parameters)))
    base_rates = len(fit.model.sources)
    gradients[:, base_rates : base_rates + weights.shape[1]] = weights
    subjects = np.array([contrast.subjects for contrast in contrasts])
    freedom = np.array([contrast.freedom for contrast in contrasts])
    variances = fit.variances(gradients)
    evenness = np.minimum(1, variances.informants / (freedom + 1))
    subjects = np.maximum(2, subjects * evenness)
    freedom = np.maximum(LEAST_FREEDOM, freedom * evenness)
    error = np.sqrt(variances.between_subjects * subjects / (subjects - 1))
    model_error = np.sqrt(variances.of_model)
    reach = np.maximum(student(freedom) * error, Z * model_error)
    log_ratio = gradients @ fit.parameters
    is_given = (np.maximum(error, model_error) < LARGEST_ERROR) & (abs(log_ratio) < np.log(LARGEST_RATIO))
    log_ratio = np.where(is_given, log_ratio, np.nan)
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        tail = np.fmax(special.stdtr(freedom, -abs(log_ratio) / error), special.ndtr(-abs(log_ratio) / model_error))
        table = {
            "hazard_ratio": np.exp(log_ratio),
            "ci_low": np.exp(log_ratio - reach),
            "ci_high": np.exp(log_ratio + reach),
            "p_value": 2 * tail,
        }
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def _subjects(steps: pd.DataFrame) -> float:
    return float(effective_subjects(np.bincount(steps["subject"])))


def _welch(sizes: list[float]) -> float:
    """The degrees of freedom of a difference between two means of equal spread (Welch 1947)."""
    return sum(1 / size for size in sizes) ** 2 / sum(1 / (size**2 * (size - 1)) for size in sizes)
