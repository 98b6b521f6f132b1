"""A Markov model in continuous time, fitted to steps of any length."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, sparse

from ..labels.agreement import count_pairs
from .chunks import chunk_sizes
from .likelihood import Cells, Likelihood, destinations

SHORT_GAPS = 0.25  # the quantile of a state's gaps that sets how brief a stay the visits can time
MOST_SWITCHES = 4  # in such a gap; without a bound, one stray visit could stand for any number of unseen ones
FASTEST = 100  # switches in the shortest gap, whatever the covariates, so that nothing overflows
LOG_REACH = 20  # how far a log rate may fall from its start, or a log hazard ratio move
RIDGE = 1e-8  # added to the information, so that what the data cannot tell has a huge variance
BASE_RIDGE = 0.25  # likewise for base rates, so that a rare state's do not blur all the others
OPTIMISER = {"ftol": 1e-12, "gtol": 1e-4, "maxcor": 30, "maxiter": 500}


class Covariates(NamedTuple):
    """Each is (step, covariate)."""

    shared: np.ndarray  # with one hazard ratio for all rates
    by_target: np.ndarray  # with one for the rates into each state


class Variances(NamedTuple):
    """An entry for each function of the parameters."""

    between_subjects: np.ndarray
    of_model: np.ndarray  # if all steps were independent
    informants: np.ndarray  # Kish's count of the subjects, each weighed by its part of the model's variance


class Model:
    """log q[r, s] = base[r, s] + shared · b + by_target · c[s], for each switch that was seen. Other rates are 0.

    `steps` has a row per step, with subject, source, target and gap. The parameters are base, b and c in a row, and c
    runs over covariates and then over states.
    """

    def __init__(self, steps: pd.DataFrame, k: int, covariates: Covariates | None = None) -> None:
        self.k = k
        self.subject = steps["subject"].to_numpy()
        source = steps["source"].to_numpy()
        target = steps["target"].to_numpy()
        gap = steps["gap"].to_numpy()
        self.counts = count_pairs(source, target, (k, k))
        self.time_at_risk = np.bincount(source, gap, minlength=k)
        self.sources, self.targets = np.nonzero(self.counts * (1 - np.eye(k)))
        self.short_gap = np.array([_short(gap[source == state]) for state in range(k)])
        self.largest_log_rate = np.log(FASTEST / gap.min())

        covariates = covariates or Covariates(np.empty((len(gap), 0)), np.empty((len(gap), 0)))
        first, stratum = _distinct(*covariates.shared.T, *covariates.by_target.T, np.zeros(len(gap)))
        self.strata = Covariates(covariates.shared[first], covariates.by_target[first])
        first, self.cell = _distinct(source, target, gap, stratum)
        self.cells = Cells(stratum=stratum[first], source=source[first], target=target[first], gap=gap[first])
        self.repeats = np.bincount(self.cell)

    def generators(self, parameters: np.ndarray) -> np.ndarray:
        """(stratum, from, to): the matrices Q, whose rows sum to 0."""
        pairs = len(self.sources)
        log_rates = parameters[None, :pairs]
        if len(parameters) > pairs:
            shared, by_target = np.split(parameters[pairs:], [self.strata.shared.shape[1]])
            into_state = self.strata.by_target @ by_target.reshape(-1, self.k)
            log_rates = log_rates + (self.strata.shared @ shared)[:, None] + into_state[:, self.targets]
        generators = np.zeros((len(log_rates), self.k, self.k))
        generators[:, self.sources, self.targets] = np.exp(np.minimum(log_rates, self.largest_log_rate))
        return generators - generators.sum(axis=2, keepdims=True) * np.eye(self.k)

    def loss(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """−log L, and its gradient."""
        generators = self.generators(parameters)
        likelihood = Likelihood(generators, self.cells)
        slopes = likelihood.slopes(self.repeats, self.cells.stratum, np.arange(len(generators)))
        gradient = self._by_parameter(slopes * generators, self.strata).sum(axis=0)
        return -self.repeats @ np.log(likelihood.probability), -gradient

    def scores(self, parameters: np.ndarray) -> np.ndarray:
        """(cell, parameter): the gradient of one step's log probability."""
        generators = self.generators(parameters)
        scores = np.empty((len(self.repeats), len(parameters)))
        done = 0
        for size in chunk_sizes(len(scores), self.k**2):
            chunk = slice(done, done + size)
            scores[chunk] = self._scores_of(self.cells.take(chunk), generators)
            done += size
        return scores

    def _scores_of(self, cells: Cells, generators: np.ndarray) -> np.ndarray:
        stratum = cells.stratum
        slopes = Likelihood(generators, cells).slopes(np.ones(len(stratum)), np.arange(len(stratum)), stratum)
        covariates = Covariates(self.strata.shared[stratum], self.strata.by_target[stratum])
        return self._by_parameter(slopes * generators[stratum], covariates)

    def rough_information(self) -> np.ndarray:
        """For each parameter: Σ covariate², over the switches that it bears on."""
        switches = np.zeros((len(self.strata.shared), self.k, self.k))
        np.add.at(switches, (self.cells.stratum, self.cells.source, self.cells.target), self.repeats)
        return self._by_parameter(switches, Covariates(self.strata.shared**2, self.strata.by_target**2)).sum(axis=0)

    def _by_parameter(self, by_log_rate: np.ndarray, covariates: Covariates) -> np.ndarray:
        """The chain rule: (row, from, to) -> (row, parameter)."""
        base = by_log_rate[:, self.sources, self.targets]
        into_state = base @ np.eye(self.k)[self.targets]
        by_target = covariates.by_target[:, :, None] * into_state[:, None]
        return np.hstack([base, covariates.shared * base.sum(axis=1, keepdims=True), by_target.reshape(len(base), -1)])


@dataclass(frozen=True)
class Fit:
    model: Model
    parameters: np.ndarray
    deviance: float  # −2 log L

    @cached_property
    def generator(self) -> np.ndarray:
        """(from, to): the rates of a model without covariates."""
        return self.model.generators(self.parameters)[0]

    def variances(self, gradients: np.ndarray) -> Variances:
        """Of functions of the parameters, whose `gradients` are (function, parameter).

        A subject's influence on a function is gᵀ A⁻¹ U, where U sums the scores of its steps, and A = Σ score scoreᵀ
        over all steps. The variance between subjects is Σ influence², the sandwich of Liang and Zeger (1986). It needs
        neither that subjects are alike, nor that a subject's steps are independent.
        """
        model = self.model
        scores = model.scores(self.parameters)
        ridge = np.where(np.arange(len(self.parameters)) < len(model.sources), BASE_RIDGE, RIDGE)
        information = scores.T @ (model.repeats[:, None] * scores) + np.diag(ridge)
        directions = np.linalg.solve(information, gradients.T)
        subject_cells = sparse.csr_array((np.ones(len(model.cell)), (model.subject, model.cell)))
        of_step = scores @ directions
        influence = subject_cells @ of_step
        parts = subject_cells @ of_step**2
        informants = parts.sum(axis=0) ** 2 / np.maximum((parts**2).sum(axis=0), np.finfo(float).tiny)
        return Variances((influence**2).sum(axis=0), (gradients.T * directions).sum(axis=0), informants)

    def expected(self, steps: pd.DataFrame) -> np.ndarray:
        """(step, state): the probability of ending in each state, under a model without covariates."""
        return destinations(self.generator, steps["source"].to_numpy(), steps["gap"].to_numpy())


def fit_rates(steps: pd.DataFrame, k: int, covariates: Covariates | None = None) -> Fit:
    """Maximises Σ log exp(gap × Q)[source, target] over the steps (Kalbfleisch and Lawless 1985), as R's msm does.

    It starts from each switch's count over the time in the steps from its state. There must be a step.
    """
    model = Model(steps, k, covariates)
    scale = np.sqrt(1 + model.rough_information())  # in standard errors, the optimiser needs far fewer turns
    start = np.zeros(len(scale))
    pairs = len(model.sources)
    if not pairs:
        return Fit(model, start, 0.0)
    start[:pairs] = np.log(model.counts[model.sources, model.targets] / model.time_at_risk[model.sources])
    highest = start + LOG_REACH
    highest[:pairs] = np.log(MOST_SWITCHES / model.short_gap[model.sources])

    def scaled_loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = model.loss(scaled / scale)
        return loss, gradient / scale

    bounds = optimize.Bounds((start - LOG_REACH) * scale, highest * scale)
    best = optimize.minimize(scaled_loss, start * scale, jac=True, method="L-BFGS-B", bounds=bounds, options=OPTIMISER)
    return Fit(model, best.x / scale, 2 * best.fun)


def _short(gaps: np.ndarray) -> float:
    return np.sort(gaps)[int(SHORT_GAPS * len(gaps))] if len(gaps) else np.nan


def _distinct(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row of each distinct kind, and each row's kind. Kinds are in the order of the last column."""
    order = np.lexsort(columns)
    is_new = np.diff(np.column_stack(columns)[order], axis=0, prepend=np.nan).any(axis=1)
    kind = np.empty(len(order), int)
    kind[order] = is_new.cumsum() - 1
    return order[is_new], kind
