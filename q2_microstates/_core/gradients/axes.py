"""Every sample's place on the two axes of the map."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..results.scores import Scores
from ..results.states import States
from ..results.states_table import AXIS_COLUMNS, MAP_AXES
from ..runtime.workers import Workers
from ..tables.cohort import Cohort
from ..tables.distances import Distances, distances_between
from ..tables.pcoa import principal_coordinates
from ..tables.profiles import Profiles

LANDMARKS = 256
FITTED_PER_LANDMARK = 4  # at least, so that the regression on them is well determined
NEGLIGIBLE = 1e-5  # a singular value under this share of the largest would only magnify rounding
DIGITS = 6  # of the largest coordinate; the ordination is in single precision


def map_metric(states: States, scores: Scores) -> str:
    """The metric that the states were found on, or else that of the best separated candidate, or else the first."""
    if states.finding:
        return states.finding.metric
    if states.decision and states.decision.lost:
        return states.decision.lost[0].metric
    return scores.grid.metrics[0]


def map_samples(distances: Distances, samples: pd.Index) -> tuple[pd.DataFrame, np.ndarray]:
    """Each sample's first two principal coordinates, and the share that each axis explains."""
    ordination = principal_coordinates(distances.steps)
    coordinates = pd.DataFrame(ordination.coordinates * distances.unit, samples.rename("sample-id"), list(MAP_AXES))
    return coordinates, ordination.explained


def sample_axes(cohort: Cohort, metric: str, distances: Distances, workers: Workers) -> pd.DataFrame:
    """The first two principal coordinates of the cohort's `distances`, also for those that a subsample left out."""
    coordinates = principal_coordinates(distances.steps).coordinates.astype(float) * distances.unit
    samples = cohort.samples
    if cohort.profiles and cohort.rest:
        placed = _place(cohort.rest, cohort.profiles.values, coordinates, metric, distances, workers)
        coordinates = np.vstack([coordinates, placed])
        samples = samples.append(cohort.rest.samples)
    decimals = DIGITS - int(np.ceil(np.log10(np.abs(coordinates).max() or 1)))
    return pd.DataFrame(coordinates.round(decimals) + 0.0, samples, list(AXIS_COLUMNS))  # adding 0 turns -0 into 0


def _place(
    others: Profiles,
    fitted: sparse.csr_array,
    coordinates: np.ndarray,
    metric: str,
    distances: Distances,
    workers: Workers,
) -> np.ndarray:
    """The (other, 2) coordinates of samples that were not in the ordination.

    A principal coordinate is linear in a sample's squared distances to the fitted ones (Gower 1968). Measuring all of
    those would take longer than the ordination's own matrix, so the line is fitted anew on a few landmarks.
    """
    count = np.clip(len(coordinates) // FITTED_PER_LANDMARK, 1, LANDMARKS)
    landmarks = np.random.default_rng(0).choice(len(coordinates), count, replace=False)
    squares = (distances.steps[landmarks].T * distances.unit) ** 2
    centre = squares.mean(axis=0)
    slopes = np.linalg.lstsq(squares - centre, coordinates, rcond=NEGLIGIBLE)[0]

    def place(block: Profiles) -> np.ndarray:
        to_landmarks = distances_between(fitted[landmarks], block.values, metric).T
        return (to_landmarks**2 - centre) @ slopes

    return np.vstack(workers.map("Placing samples on the map", place, others.blocks()))
