"""A simulated cohort with planted communities, for the tutorial, the demo and the usage examples."""

import math
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pandas as pd

COMMON_PART = 0.3  # of each community's centre, which is spread over all features
REDRAWN = 0.2  # the chance that a subject draws its community anew at a visit
PRECISION = 60  # of the Dirichlet distribution around a centre
READS = (4000, 12000)
DAYS_BETWEEN_VISITS = 7.0


class SimulatedCohort(NamedTuple):
    counts: pd.DataFrame  # (sample, feature)
    lineages: pd.Series
    metadata: pd.DataFrame  # each sample's subject, day and planted community


def simulate_cohort(
    subjects: int = 40, visits: int = 6, shares: Sequence[float] = (0.5, 0.3, 0.2), features: int = 80, seed: int = 0
) -> SimulatedCohort:
    """Counts of `subjects` times `visits` samples, each a Dirichlet-multinomial draw around its community's centre.

    Each subject starts in one of the communities A, B, C and so on, with the chances `shares`. At each later visit it
    has a one in five chance of drawing its community anew.
    """
    are_fractions = math.isclose(sum(shares), 1, abs_tol=1e-8) and min(shares) >= 0
    if not are_fractions or len(shares) > len(ascii_uppercase):
        raise ValueError(
            f"`shares` must be up to {len(ascii_uppercase)} fractions that add up to 1, such as (0.5, 0.3, 0.2)."
        )
    rng = np.random.default_rng(seed)
    distinct_parts = rng.dirichlet(np.full(features, 0.1), len(shares))
    centres = (1 - COMMON_PART) * distinct_parts + COMMON_PART * rng.dirichlet(np.ones(features))
    planted = rng.choice(len(shares), (subjects, visits), p=shares)
    for visit in range(1, visits):
        planted[:, visit] = np.where(rng.random(subjects) < REDRAWN, planted[:, visit], planted[:, visit - 1])
    counts = [
        rng.multinomial(rng.integers(*READS), rng.dirichlet(PRECISION * centres[community]))
        for community in planted.flat
    ]
    metadata = _metadata(planted)
    lineages = _lineages(features)
    return SimulatedCohort(pd.DataFrame(np.array(counts), metadata.index, lineages.index), lineages, metadata)


def _metadata(planted: np.ndarray) -> pd.DataFrame:
    """A row for each (subject, visit) of the planted communities."""
    subjects, visits = np.indices(planted.shape).reshape(2, -1) + 1
    samples = [f"simulated-{subject:03}-{visit:02}" for subject, visit in zip(subjects, visits, strict=True)]
    columns = {
        "subject": [f"subject-{subject:03}" for subject in subjects],
        "day": DAYS_BETWEEN_VISITS * (visits - 1),
        "planted": [ascii_uppercase[community] for community in planted.flat],
    }
    return pd.DataFrame(columns, pd.Index(samples, name="sample-id"))


def _lineages(features: int) -> pd.Series:
    """Each taxon holds two of the rank below."""
    lineages = {
        f"feature-{n + 1:03}": (
            f"k__Simulated; p__P{n // 32}; c__C{n // 16}; o__O{n // 8}; f__F{n // 4}; g__Genus{n // 2}; s__species{n}"
        )
        for n in range(features)
    }
    return pd.Series(lineages, name="Taxon").rename_axis("Feature ID")
