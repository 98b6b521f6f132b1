"""How far from a state a new sample may lie: well beyond the state's own samples, but short of sharing nothing."""

import numpy as np
import pandas as pd

CEILINGS = {"jsd": np.log(2), "rjsd": np.sqrt(np.log(2))}  # of the metrics that do not end at 1
CAP = 0.8  # of the ceiling; a limit is higher only where the model's own samples need it
CAP_QUANTILE = 0.98  # of the model's own samples, which the cap always lets in
REACH = {"median": 0.5, "percentile_95": 0.95, "max": 1}
REACH_QUANTILE = 0.99
KNOWN_SPREAD = 20  # the samples from which a state's own spread is trusted
LEAST_FOR_A_SPREAD = 5  # fewer samples hug a centre that they made themselves, and say nothing of any spread
NO_SPREAD = 1e-6  # a state whose samples all lie this near is copies of one profile
TOLERANCE = 1e-9  # a sample right on its state's limit is within it


def ceiling(metric: str) -> float:
    """The distance of samples that share nothing."""
    return CEILINGS.get(metric, 1)


def usual_cap(metric: str) -> float:
    """The highest limit, unless a model's own samples need a higher one."""
    return CAP * ceiling(metric)


def is_too_far(distances: np.ndarray, limits: np.ndarray) -> np.ndarray:
    return distances > limits + TOLERANCE


def measure_spread(distances: np.ndarray) -> dict[str, float]:
    """How many samples a state has, and how far they lie from it."""
    quantiles = np.quantile(distances if len(distances) else [0.0], list(REACH.values()))
    return {"size": len(distances)} | dict(zip(REACH, quantiles.tolist(), strict=True))


def find_limits(spreads: list[np.ndarray], nearest: np.ndarray, metric: str) -> np.ndarray:
    """A limit for each state: reach + min(reach - median, (ceiling - reach) / 2), up to the cap.

    `spreads` holds, for each state, its samples' distances to its centre; the reach is their 99th percentile.
    `nearest` is each sample's distance to its state where exemplars count too. A small state borrows the widest limit.
    """
    limits = pd.Series([_limit(spread, metric) for spread in spreads])
    pooled = np.concatenate([[], *(spread for spread in spreads if len(spread) >= LEAST_FOR_A_SPREAD)])
    widest = np.fmax(limits.max(), _limit(pooled, metric))
    borrowed = pd.Series([spread.max(initial=widest) for spread in spreads])
    cap = max(usual_cap(metric), np.quantile(nearest, CAP_QUANTILE, method="higher"))
    return limits.fillna(borrowed).fillna(ceiling(metric)).to_numpy().clip(max=cap)


def _limit(spread: np.ndarray, metric: str) -> float:
    """NaN where the spread cannot be trusted."""
    if len(spread) < KNOWN_SPREAD or spread.max() < NO_SPREAD:
        return np.nan
    median, reach = np.quantile(spread, [0.5, REACH_QUANTILE], method="higher")
    return float(reach + min(reach - median, (ceiling(metric) - reach) / 2))
