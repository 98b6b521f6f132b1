"""Signatures of one table: each sample's weights with a verdict, and a model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from ..description.caveats import find_caveats
from ..labels.caveats import with_caveats
from ..labels.checks import has_repeats
from ..labels.names import with_names
from ..models.building import model_of_signatures
from ..results.model import Model
from ..results.states import Factoring, States
from ..results.states_table import state_name
from ..runtime.memory import require_room
from ..runtime.workers import Workers, one_blas_thread
from ..settings import Preparation
from ..tables.cohort import Cohort
from ..tables.lineages import known_lineages
from ..tables.profiles import Profiles, seen_features
from ..tables.resampling import Resampler, subsample
from ..verdict.analysis import JudgedStates, no_states
from ..verdict.results import with_new_ids
from ..verdict.subsampled import judge_labels
from ..wording import counted, too_few_samples
from .ranks import CrossValidation
from .results import MIN_HALVED_SUBJECTS, MIN_SAMPLES, SEARCHED_SAMPLES, STARTS, Options, signature_name
from .solver import Solver
from .starts import Starts
from .summary import compose_signatures
from .weighing import Weighed, weigh, weight_columns

START_STREAM = 11  # apart from the streams of resampling.py and ranks.py
TRACE = 0.01  # of the mean profile


@one_blas_thread
def analyse(
    given: Profiles,
    taxonomy: Mapping[str, str],
    subjects: pd.Series | None,
    options: Options,
    workers: Workers,
    *,
    batches: pd.Series | None = None,
) -> tuple[States, Model]:
    """Describe each sample as a mixture of k signatures, as Frioux et al. (2023, Cell Host & Microbe 31:1111) do.

    The (sample, feature) shares X are factorised as H Wᵀ, with the Kullback–Leibler loss. Each column of W sums to 1,
    so a weight is the share of a sample's reads that its signature accounts for. Cross-validation chooses k, unless it
    is imposed. A sample's state is its leading signature, and the states get the valley test.
    """
    profiles = seen_features(given)
    if len(profiles.samples) < MIN_SAMPLES:
        found = counted(len(profiles.samples), "sample")
        raise ValueError(too_few_samples(found, "finding signatures", MIN_SAMPLES, excluded=profiles.excluded))
    require_room(min(len(profiles.samples), options.max_samples), workers)

    searched = profiles.only(subsample(profiles.samples, subjects, SEARCHED_SAMPLES, options.random_seed))
    halved = None if subjects is None else subjects[searched.samples]
    resampler = Resampler.of(searched.samples, halved, options.random_seed, least_subjects=MIN_HALVED_SUBJECTS)
    validation = CrossValidation.run(searched.values, resampler, _highest_k(searched, resampler, options), workers)
    k = options.k or validation.choice.k
    signatures = _best_signatures(searched.values, k, options.random_seed, workers)
    if len(searched.samples) < len(profiles.samples):
        signatures = _refined(profiles.values, signatures, workers)
    signatures, weighed = _largest_first(profiles.values, signatures)

    names = [signature_name(label) for label in range(k)]
    leaders = weighed.weights.argmax(axis=1)
    judged = _judge(profiles, leaders, k, subjects, batches, options, workers)
    caveats = find_caveats(judged.table.state, subjects, profiles, taxonomy, batches=batches)
    table = with_caveats(judged.table, caveats.clauses)
    table = table.join(pd.DataFrame(weight_columns(names, weighed.weights, weighed.fits), profiles.samples))
    factoring = Factoring(
        is_imposed=options.k is not None,
        max_k=options.max_k,
        random_seed=options.random_seed,
        searched_samples=len(searched.samples),
        tested_samples=min(len(profiles.samples), options.max_samples),
        is_halved_by_subject=halved is not None and halved.nunique() >= MIN_HALVED_SUBJECTS,
        k_by_prediction=validation.choice.by_prediction,
        k_by_separation=validation.choice.by_separation,
        ranks=validation.table().to_dict("list"),
        recurrence=validation.recurrence(signatures).to_dict("list"),
        caveats=caveats,
        excluded=profiles.excluded,
    )
    blank = Model(
        preparation=Preparation(level=options.level),
        lineages=known_lineages(profiles.features, taxonomy),
        caveats=caveats.clauses,
    )
    model = model_of_signatures(blank, pd.DataFrame(signatures.T, names, profiles.features), profiles, *weighed)
    model = replace(model, names=compose_signatures(model).names)
    table = with_names(table, model.names)
    return States(table, has_repeats=has_repeats(subjects), borders=judged.borders, factoring=factoring), model


def _highest_k(searched: Profiles, resampler: Resampler, options: Options) -> int:
    """No half can give more signatures than it has samples or features."""
    possible = min(resampler.smallest_half, len(searched.features))
    if options.k and options.k > possible:
        raise ValueError(
            f"`k` is {options.k}, but at most {counted(possible, 'signature')} can be checked in this table: it has "
            f"{counted(len(searched.features), 'feature')}, and a half of it may hold only "
            f"{counted(resampler.smallest_half, 'sample')}. Lower `k`, or leave it out."
        )
    return min(max(options.max_k, options.k or 1), possible)


def _best_signatures(shares: sparse.csr_array, k: int, seed: int, workers: Workers) -> np.ndarray:
    """The (feature, signature) shares with the least loss of all starts."""
    solver = Solver(shares)
    starts = Starts(shares)
    if k == 1:
        return starts.mean[:, None]

    def fit_from(start: int) -> tuple[float, np.ndarray]:
        fit = solver.fit(starts.fresh(k, np.random.default_rng([seed, START_STREAM, start])))
        return fit.loss, fit.signatures

    _, signatures = min(workers.map("Fitting the signatures", fit_from, range(STARTS)), key=lambda fit: fit[0])
    return signatures


def _refined(shares: sparse.csr_array, signatures: np.ndarray, workers: Workers) -> np.ndarray:
    """Signatures of a subsample, fitted on to all samples. With a trace of the mean they can take up new taxa."""
    start = signatures + TRACE * np.asarray(shares.mean(axis=0))[:, None]
    (fit,) = workers.map("Fitting all samples", Solver(shares).fit, [start])
    return fit.signatures


def _largest_first(shares: sparse.csr_array, signatures: np.ndarray) -> tuple[np.ndarray, Weighed]:
    """The signatures in the order of how many samples they lead, and then of their weight; and the samples' weights."""
    signatures = signatures / signatures.sum(axis=0, dtype=float)
    weights, fits = weigh(shares, signatures)
    led = np.bincount(weights.argmax(axis=1), minlength=signatures.shape[1])
    order = np.lexsort((-weights.sum(axis=0), -led))
    return signatures[:, order], Weighed(weights[:, order], fits)


def _judge(
    profiles: Profiles,
    leaders: np.ndarray,
    k: int,
    subjects: pd.Series | None,
    batches: pd.Series | None,
    options: Options,
    workers: Workers,
) -> JudgedStates:
    """The states table, in which each state has the name of its signature."""
    if not leaders.any():
        note = "one signature describes every sample" if k == 1 else "one signature leads every sample"
        return no_states(Cohort.of_profiles(profiles), note=note)
    judged, _, _ = judge_labels(
        profiles,
        leaders,
        subjects,
        workers,
        batches=batches,
        imposed_k=options.k,
        max_samples=options.max_samples,
        random_seed=options.random_seed,
    )
    ids = {state_name(label): signature_name(label) for label in range(k)}
    borders = tuple(with_new_ids(border, ids.__getitem__) for border in judged.borders)
    table = judged.table.assign(state=judged.table.state.map(ids))
    return JudgedStates(table, judged.verdict, borders)
