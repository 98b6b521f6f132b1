"""Where a climb begins: starts with one more component than a smaller mixture, and shakes of a mode."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import sparse

from ..clustering.kmeans import kmeans
from .fitting import Mixture

PROJECTIONS = 12  # the random axes on which k-means divides samples
KMEANS_STARTS = 3
SCATTER_PRECISION = 20  # of the Dirichlet that gives each sample nearly equal shares in all components
DOUBT = 0.1  # of a sample's share, which is spread over all parts whatever k-means says
THINNED_SHARE = 0.5  # of the samples, which a thinning keeps
UNBLURRED = 0.3  # of the posteriors, which a blurring keeps


@dataclass(frozen=True)
class Starts:
    roots: sparse.csr_array  # of each sample's shares
    single: Mixture  # the fit with one component
    climb_briefly: Callable[[Mixture], Mixture]

    def guided(self, guide: np.ndarray) -> Mixture:
        """Components fitted to the (sample, component) shares in `guide`."""
        return Mixture.of_posteriors(self.single.tallies, guide, self.single.alphas.repeat(guide.shape[1], axis=0))

    def clustered(self, smaller: Mixture, rng: Generator) -> Mixture:
        everyone = np.ones(len(smaller.posteriors), bool)
        return self.guided(self._divide(everyone, smaller.k + 1, rng))

    def scattered(self, smaller: Mixture, rng: Generator) -> Mixture:
        """Components that are nearly alike drift apart along what the likelihood, not a distance, finds important."""
        return self.guided(rng.dirichlet(np.full(smaller.k + 1, SCATTER_PRECISION), len(smaller.posteriors)))

    def split(self, smaller: Mixture, rng: Generator) -> Mixture:
        """Halve the component of a random sample."""
        labels = smaller.labels
        chosen = rng.choice(labels)
        halves = self._divide(labels == chosen, 2, rng) * smaller.posteriors[:, [chosen]]
        guide = np.column_stack([np.delete(smaller.posteriors, chosen, axis=1), halves])
        alphas = np.vstack([np.delete(smaller.alphas, chosen, axis=0), smaller.alphas[[chosen, chosen]]])
        return Mixture.of_posteriors(smaller.tallies, guide, alphas)

    def moved(self, fit: Mixture, rng: Generator) -> Mixture:
        """Split a component, and give up the one that is then missed least."""
        grown = self.climb_briefly(self.split(fit, rng))
        joint = grown.tallies.log_likelihoods(grown.alphas) + np.log(grown.weights)
        runner_up, winner = np.sort(joint, axis=1)[:, -2:].T
        losses = np.bincount(grown.labels, winner - runner_up, grown.k)
        return Mixture.at(fit.tallies, np.delete(grown.point, losses.argmin(), axis=0))

    def _divide(self, is_member: np.ndarray, parts: int, rng: Generator) -> np.ndarray:
        """Soft labels from k-means, on a random projection of the root shares that differs for every start."""
        points = self.roots[is_member] @ rng.normal(size=(self.roots.shape[1], PROJECTIONS))
        guide = np.full((len(is_member), parts), DOUBT / parts)
        guide[is_member, kmeans(points, parts, int(rng.integers(2**32)), starts=KMEANS_STARTS)] += 1 - DOUBT
        return guide


def thinned(fit: Mixture, rng: Generator) -> Mixture:
    """Fit again on half of the samples. The others no longer pull their own component near, and so can move."""
    is_kept = rng.random((len(fit.posteriors), 1)) < THINNED_SHARE
    return Mixture.of_posteriors(fit.tallies, fit.posteriors * is_kept, fit.alphas)


def blurred(fit: Mixture, rng: Generator) -> Mixture:
    """Fit again on posteriors that are mostly noise."""
    noise = rng.dirichlet(np.ones(fit.k), len(fit.posteriors))
    return Mixture.of_posteriors(fit.tallies, UNBLURRED * fit.posteriors + (1 - UNBLURRED) * noise, fit.alphas)
