"""The verdict on states that a model gave to every sample, from Jensen–Shannon divergences within a subsample."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..runtime.workers import Workers
from ..tables.cohort import Cohort
from ..tables.distances import Distances
from ..tables.profiles import Profiles
from ..tables.resampling import subsample
from .analysis import JudgedStates, Labelling, judge_clusters, tabulate
from .region import NO_EVIDENCE, number_subjects


class Tested(NamedTuple):
    states: JudgedStates
    samples: pd.Index  # those that the valley test saw
    distances: Distances  # between them


def judge_labels(
    profiles: Profiles,
    labels: np.ndarray,
    subjects: pd.Series | None,
    workers: Workers,
    *,
    batches: pd.Series | None,
    imposed_k: int | None,
    max_samples: int,
    random_seed: int,
) -> Tested:
    """Test `labels`, one for each sample and from 0 up without a gap, on at most `max_samples` of the samples."""
    drawn = subsample(profiles.samples, subjects, max_samples, random_seed)
    labelling, subject_of_sample = _set_apart(profiles, labels, subjects, drawn)
    distances = labelling.cohort.matrix("jsd", workers)
    judged = judge_clusters(distances.steps, subject_of_sample, batches, labelling, workers)
    # The model was fitted to every sample, so those outside the subsample need no note of their own.
    note = f"k = {imposed_k} was imposed" if imposed_k else None
    states = tabulate(labelling, judged, distances.steps, note=note, placed_note=note)
    return Tested(states, labelling.cohort.samples, distances)


def _set_apart(
    profiles: Profiles, labels: np.ndarray, subjects: pd.Series | None, drawn: np.ndarray
) -> tuple[Labelling, np.ndarray]:
    """The labels, parted into the samples to test and the rest, and the subject numbers of those to test."""
    # A state that the subsample missed is shown one sample, which gives no evidence: so it counts as untested.
    first_of_each_state = np.unique(labels, return_index=True)[1]
    stand_ins = np.delete(first_of_each_state, labels[drawn])
    numbers = np.concatenate([number_subjects(profiles.samples[drawn], subjects), np.full(len(stand_ins), NO_EVIDENCE)])

    rows = np.concatenate([drawn, stand_ins])
    return Labelling(Cohort.of_subsample(profiles, rows), labels[rows], np.delete(labels, rows)), numbers
