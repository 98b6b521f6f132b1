"""Climbing to a mode of the posterior, and the evidence there. The priors and criteria are those of R's `dmn`."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from ..runtime.compiling import kernel
from .tallies import Tallies

SHAPE = RATE = 0.1  # of the gamma prior on each alpha
PRIOR_SCALE = SHAPE * np.log(RATE) - gammaln(SHAPE)
LEAST_WEIGHT = 1e-10  # of a sample, so that an emptied component keeps finite scores
NEGLIGIBLE = -30  # the log odds against a sample's best component, under which a posterior is 0
LONGEST_STEP = 3.0  # in ln alpha
FITTING_STEPS = 2  # of Newton's method, that fit a start to given posteriors
MOST_ROUNDS = 500
PATIENCE = 3  # a slowing climb is thought to have at most this many times its last gain ahead
MOST_HALVINGS = 8  # of a step that leads downhill


class Curvature(NamedTuple):
    """Of each component's log posterior in ln alpha. At a mode, the Hessian is a rank-one term less a diagonal."""

    gradient: np.ndarray
    diagonal: np.ndarray
    coupling: np.ndarray

    @classmethod
    def at(cls, tallies: Tallies, alphas: np.ndarray, posteriors: np.ndarray) -> "Curvature":
        slopes, bends = tallies.derivatives(alphas, posteriors)
        gradient = alphas * (slopes[:, :-1] - slopes[:, -1:] - RATE) + SHAPE
        return cls(gradient, alphas**2 * bends[:, :-1] + SHAPE, bends[:, -1:])

    def slack(self, alphas: np.ndarray) -> np.ndarray:
        """What the coupling leaves of the diagonal's determinant."""
        return 1 - self.coupling * (alphas**2 / self.diagonal).sum(axis=1, keepdims=True)

    def step(self, alphas: np.ndarray) -> np.ndarray:
        """Newton's step in ln alpha, solved in linear time by Sherman and Morrison's formula."""
        uncoupled = self.gradient / self.diagonal
        # Far from a mode the slack can be negative, and then Newton's step would lead downhill.
        slack = np.abs(self.slack(alphas)).clip(1e-6)
        shared = self.coupling * (alphas * uncoupled).sum(axis=1, keepdims=True) / slack
        change = uncoupled + shared * alphas / self.diagonal
        # A rare feature's term is m ln alpha - b alpha, for which this is exact.
        return -np.log((1 - change).clip(np.exp(-LONGEST_STEP), np.exp(LONGEST_STEP)))


@dataclass(frozen=True)
class Mixture:
    """A point in the space of parameters, and how well it explains the tallies."""

    tallies: Tallies
    alphas: np.ndarray  # (component, feature)
    weights: np.ndarray
    posteriors: np.ndarray  # (sample, component)
    sizes: np.ndarray  # each component's sum of posteriors
    cost: float  # the negative log of the likelihood times the prior of ln alpha

    @classmethod
    def at(cls, tallies: Tallies, point: np.ndarray) -> "Mixture":
        """`point` has a row per component: ln alpha, and last the log of its weight."""
        alphas = np.exp(point[:, :-1])
        weights = np.exp(point[:, -1] - point[:, -1].max()).clip(1e-300)
        weights /= weights.sum()
        posteriors, sizes, likelihood = _shares(tallies.log_likelihoods(alphas), np.log(weights))
        prior = SHAPE * point[:, :-1].sum() - RATE * alphas.sum() + alphas.size * PRIOR_SCALE
        cost = -(likelihood + tallies.orderings + prior)
        return cls(tallies, alphas, weights, posteriors, sizes + LEAST_WEIGHT, float(cost))

    @classmethod
    def of_posteriors(cls, tallies: Tallies, posteriors: np.ndarray, alphas: np.ndarray) -> "Mixture":
        """Components fitted to given shares of the samples, starting from `alphas`."""
        for _ in range(FITTING_STEPS):
            alphas = alphas * np.exp(Curvature.at(tallies, alphas, posteriors).step(alphas))
        return cls.at(tallies, _point(alphas, posteriors.sum(axis=0) + LEAST_WEIGHT))

    @cached_property
    def point(self) -> np.ndarray:
        return _point(self.alphas, self.weights)

    @property
    def k(self) -> int:
        return len(self.weights)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.posteriors.argmax(axis=1)

    @property
    def members(self) -> np.ndarray:
        """How many samples each component is the most probable for."""
        return np.bincount(self.labels, minlength=self.k)

    @property
    def smallest(self) -> int:
        return int(self.members.min())

    @property
    def means(self) -> np.ndarray:
        return self.alphas / self.alphas.sum(axis=1, keepdims=True)

    def lightened(self) -> "Mixture":
        """A copy without the arrays that this one has cached."""
        return replace(self)

    def largest_first(self) -> "Mixture":
        return Mixture.at(self.tallies, self.point[np.lexsort((-self.weights, -self.members))])

    @cached_property
    def curvature(self) -> Curvature:
        return Curvature.at(self.tallies, self.alphas, self.posteriors)

    @cached_property
    def step(self) -> np.ndarray:
        """One of expectation-maximisation, with a Newton step for the maximisation."""
        return np.column_stack(
            [self.curvature.step(self.alphas), np.log(self.sizes / self.tallies.samples / self.weights)]
        )

    @property
    def parameters(self) -> int:
        return self.alphas.size + self.k - 1

    @property
    def aic(self) -> float:
        """The cost plus the number of parameters: half of the usual AIC, as in R's `dmn`."""
        return self.cost + self.parameters

    @property
    def bic(self) -> float:
        """The cost plus ½ ln n for each parameter, with n samples: half of the usual BIC."""
        return self.cost + self.parameters * float(np.log(self.tallies.samples)) / 2

    @property
    def laplace(self) -> float:
        """The negative log evidence, cost + (ln |H| − p ln 2π) / 2, with p parameters (Holmes et al. 2012).

        The Hessian H has a block for each component, and a term for each free weight.
        """
        components = np.log(self.curvature.diagonal).sum() + np.log(np.abs(self.curvature.slack(self.alphas))).sum()
        weights = np.log(self.tallies.samples**2 / np.sort(self.sizes)[:-1]).sum()
        return float(self.cost + (components + weights - self.parameters * np.log(2 * np.pi)) / 2)


def _point(alphas: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.log(np.column_stack([alphas, weights]))


@kernel
def _shares(log_likelihoods: np.ndarray, log_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The (sample, component) posteriors, their sums over the samples, and the log-likelihood of all samples."""
    samples, k = log_likelihoods.shape
    posteriors = np.empty((samples, k))
    sizes = np.zeros(k)
    likelihood = 0.0
    for sample in range(samples):
        highest = -np.inf
        for c in range(k):
            highest = max(highest, log_likelihoods[sample, c] + log_weights[c])
        total = 0.0
        for c in range(k):
            odds = log_likelihoods[sample, c] + log_weights[c] - highest
            posteriors[sample, c] = math.exp(odds) if odds > NEGLIGIBLE else 0.0
            total += posteriors[sample, c]
        for c in range(k):
            posteriors[sample, c] *= 1 / total
            sizes[c] += posteriors[sample, c]
        likelihood += highest + math.log(total)
    return posteriors, sizes, likelihood


def climb(
    mixture: Mixture, *, tolerance: float, check: Callable[[], None], rounds: int = MOST_ROUNDS, goal: float = np.inf
) -> Mixture:
    """Climb until a round gains under `tolerance`, or the climb slows down too far from the cost `goal` to reach it.

    A round is two steps, extrapolated by SQUAREM (Varadhan and Roland 2008).
    """
    reach = 2.0
    last_gain = 0.0
    for _ in range(rounds):
        check()
        start = mixture
        stepped = _stepped(start)
        first = stepped.point - start.point
        bend = stepped.step - first  # how the second step differs from the first
        length = np.clip(np.sqrt((first**2).sum() / max((bend**2).sum(), 1e-300)), 1, reach)
        leap = (2 * length * first + length**2 * bend).clip(-2 * LONGEST_STEP, 2 * LONGEST_STEP)
        mixture = Mixture.at(start.tallies, start.point + leap)
        if mixture.cost <= stepped.cost:
            if length == reach:
                reach *= 2
        else:
            mixture = _stepped(stepped)
            reach = max(reach / 4, 1)
        gain = start.cost - mixture.cost
        is_hopeless = gain < last_gain and mixture.cost - PATIENCE * gain > goal
        if gain < tolerance or is_hopeless:
            break
        last_gain = gain
    return mixture


def _stepped(mixture: Mixture) -> Mixture:
    for halvings in range(MOST_HALVINGS):
        stepped = Mixture.at(mixture.tallies, mixture.point + mixture.step / 2**halvings)
        if stepped.cost <= mixture.cost + 1e-12 * abs(mixture.cost):
            return stepped
    return mixture
