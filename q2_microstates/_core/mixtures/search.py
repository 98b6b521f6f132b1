"""Looking for each k's best mode: many starts, whose best are then shaken and climbed again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import cycle, islice, product

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import sparse

from ..labels.agreement import count_pairs
from ..runtime.workers import Workers
from ..tables.members import membership
from ..tables.profiles import scale_rows
from .fitting import Mixture, climb
from .likelihood import posteriors
from .results import SEARCHED_FEATURES, SEARCHED_SAMPLES, Options
from .starts import Starts, blurred, thinned
from .tallies import Tallies

MOST_SHAKES = 16
SHAKES_TO_CATCH_UP = 4
SPARE_THINNINGS = 2  # of the best mode in each turn; they are quick, and in wide tables gain most often
FRUITLESS_SHAKES = 2  # in a row, after which the shaking ends
PACESETTERS = 4  # the starts that have no rival to fall behind
CLEAR_LEAD = 30  # in log units; a mode that is less far behind may lead to a better one, or have more evidence
FINALISTS = 5  # the modes that are climbed to the end
STARTS_PER_LEADER = 8
ALIKE = 0.9  # of the samples, in two modes that count as one leader
ROUGH = 1e-3  # the gain for each sample at which the climb from a start ends
FINE = 1e-8  # and that of a finalist
ROUGH_ROUNDS = 25
BRIEF_ROUNDS = 3
SEARCHED_BITS = 4  # of each count, while starts are compared
MOST_UNROUNDED = 50_000  # counts above zero; a table of fewer is searched quickly as it is
START_PRECISION = 10  # the sum of the alphas from which one component is fitted
LEAST_START_ALPHA = 1e-6  # for a feature that a reduced table lacks
STAGE = "Fitting the mixtures"

Start = Callable[[Generator], Mixture]


def fit_every_k(counts: sparse.csr_array, highest_k: int, options: Options, workers: Workers) -> list[Mixture]:
    """The best mixture of (sample, feature) counts for each k from 1, each with its largest component first.

    The many short races show as one stage, in which a k takes time in proportion to its size.
    """
    mixtures: list[Mixture] = []

    def show_progress(*_: object) -> None:
        workers.on_progress(STAGE, (len(mixtures) / highest_k) ** 2)

    for mixture in Search(counts, options, replace(workers, on_progress=show_progress)).fits(highest_k):
        mixtures.append(mixture.largest_first())
    show_progress()
    return mixtures


@dataclass(frozen=True)
class Search:
    counts: sparse.csr_array
    options: Options
    workers: Workers

    @cached_property
    def single(self) -> Mixture:
        """The fit with one component."""
        tallies = Tallies.of(self.counts)
        alphas = START_PRECISION * scale_rows(self.counts).mean(axis=0)[None] + LEAST_START_ALPHA
        return self._finish([Mixture.of_posteriors(tallies, np.ones((tallies.samples, 1)), alphas)])

    def fits(self, max_k: int) -> Iterator[Mixture]:
        """The best mode for each k from 1. None depends on `max_k`."""
        yield self.single
        pooled = _pool_rarest(self.counts)
        reduced = pooled[_searched_samples(self.counts.shape[0], self.options.random_seed)]
        is_reduced = reduced.shape != self.counts.shape
        scout = replace(self, counts=_rounded(reduced)) if is_reduced or reduced.nnz > MOST_UNROUNDED else self
        scouted = [scout.single]
        best = self.single
        for _ in range(2, max_k + 1):
            scouted = scout._explore(scout._leaders(scouted))
            if is_reduced:
                carried = [partial(self._carried, fit, pooled) for fit in scout._leaders(scouted)]
                modes = [self._settle(carried, best)]
            else:  # rounding alone hardly moves a mode
                modes = self._best_first(Mixture.at(best.tallies, fit.point) for fit in scout._highest(scouted))
            best = self._finish(modes)
            yield best

    def _carried(self, scouted: Mixture, pooled: sparse.csr_array, _: Generator) -> Mixture:
        """A reduced table's mode as a start. With all features its alphas fit; if not, only its posteriors do."""
        if pooled is self.counts:
            return Mixture.at(self.single.tallies, scouted.point)
        return self._starts.guided(posteriors(pooled, scouted.alphas, scouted.weights))

    def _settle(self, carried: Sequence[Start], smaller: Mixture) -> Mixture:
        """The best mode from those of a reduced table, or from a split that the reduction may have hidden."""
        k = smaller.k + 1
        found = self._race(carried[:1], k=k, turn=0)
        found = self._race([*carried[1:], partial(self._starts.split, smaller)], k=k, turn=1, rivals=found)
        return self._race([partial(thinned, found[0])], k=k, turn=2, rivals=found)[0]

    def _explore(self, smaller: list[Mixture]) -> list[Mixture]:
        """The modes with one more component than the `smaller` ones."""
        k = smaller[0].k + 1
        kinds = (self._starts.clustered, self._starts.split, self._starts.clustered, self._starts.scattered)
        pairs = islice(cycle(product(smaller, kinds)), self.options.starts)
        # Splits climb quickly and end well, so they set the pace.
        starts = [partial(kind, fit) for fit, kind in sorted(pairs, key=lambda pair: pair[1] != self._starts.split)]
        found = self._race(starts[:PACESETTERS], k=k, turn=0)
        found = self._race(starts[PACESETTERS:], k=k, turn=1, rivals=found)
        fruitless = 0
        for turn in range(1, MOST_SHAKES + 1):
            best = found[0]
            found = self._race(self._shakes(found, turn), k=k, turn=turn + 1, rivals=found)
            fruitless = fruitless + 1 if abs(best.cost - found[0].cost) < self._tolerance else 0
            if fruitless == FRUITLESS_SHAKES:
                break
        return found

    def _shakes(self, found: list[Mixture], turn: int) -> list[Start]:
        """A leader that is far behind only has a component moved, and only at first: gentler shakes gain too little."""
        starts: list[Start] = [partial(thinned, found[0])] * SPARE_THINNINGS
        for fit in self._leaders(found):
            if fit.cost <= self._goal(found):
                starts += [partial(shake, fit) for shake in (self._starts.moved, thinned, blurred)]
            elif turn <= SHAKES_TO_CATCH_UP:
                starts.append(partial(self._starts.moved, fit))
        return starts

    def _goal(self, found: Sequence[Mixture]) -> float:
        """The cost that a mode must reach to stay in the race. A faulty best mode sets none: any sound one beats it."""
        return found[0].cost + CLEAR_LEAD if found and not any(self._faults(found[0])) else np.inf

    @cached_property
    def _starts(self) -> Starts:
        return Starts(scale_rows(self.counts).sqrt(), self.single, partial(self._climb, rounds=BRIEF_ROUNDS))

    def _climb(self, start: Mixture, *, rounds: int, goal: float = np.inf) -> Mixture:
        return climb(start, tolerance=self._tolerance, check=self.workers.check, rounds=rounds, goal=goal)

    @property
    def _tolerance(self) -> float:
        return ROUGH * self.counts.shape[0]

    def _race(self, starts: Sequence[Start], *, k: int, turn: int, rivals: Sequence[Mixture] = ()) -> list[Mixture]:
        """Climb from each start, with a random stream of its own. Gives the distinct modes, best first."""
        goal = self._goal(rivals)

        def climb_from(number: int) -> Mixture:
            start = starts[number](np.random.default_rng([self.options.random_seed, k, turn, number]))
            return self._climb(start, rounds=ROUGH_ROUNDS, goal=goal).lightened()

        return self._best_first([*rivals, *self.workers.map(STAGE, climb_from, range(len(starts)))])

    def _best_first(self, found: Iterable[Mixture]) -> list[Mixture]:
        """Without those that label the samples as a better one does."""
        modes: dict[bytes, Mixture] = {}
        for fit in sorted(found, key=lambda fit: (self._faults(fit), fit.cost)):
            modes.setdefault(pd.factorize(fit.labels)[0].tobytes(), fit)
        return list(modes.values())

    def _highest(self, found: list[Mixture]) -> list[Mixture]:
        goal = self._goal(found)
        return [fit for fit in found if fit.cost <= goal]

    def _leaders(self, found: list[Mixture]) -> list[Mixture]:
        """The best few modes that differ by more than some border samples."""
        leaders: list[Mixture] = []
        for fit in found:
            shared = (_agreement(fit, leader) for leader in leaders)
            if len(leaders) < self.options.starts / STARTS_PER_LEADER and max(shared, default=0) < ALIKE:
                leaders.append(fit)
        return leaders

    def _faults(self, fit: Mixture) -> tuple[bool, bool]:
        """A mode that leaves a component nothing, or a few outliers, has fewer than k states."""
        return fit.smallest == 0, fit.smallest < self.options.min_state_size

    def _finish(self, found: list[Mixture]) -> Mixture:
        """Of the highest modes, the one with the most evidence: a slightly lower one can be broader."""
        finish = partial(climb, tolerance=FINE * self.counts.shape[0], check=self.workers.check)
        finished = self.workers.map(STAGE, finish, sorted(self._highest(found), key=self._rank)[:FINALISTS])
        return min(finished, key=self._rank).lightened()

    def _rank(self, fit: Mixture) -> tuple[tuple[bool, bool], float]:
        return self._faults(fit), fit.laplace


def _agreement(first: Mixture, second: Mixture) -> float:
    """The share of samples that are in the best counterpart of their component."""
    crossed = count_pairs(first.labels, second.labels, (first.k, second.k))
    return float(min(crossed.max(axis=0).sum(), crossed.max(axis=1).sum()) / crossed.sum())


def _searched_samples(samples: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(samples)[:SEARCHED_SAMPLES])


def _rounded(counts: sparse.csr_array) -> sparse.csr_array:
    """Large counts moved by up to 6%, far less than samples differ, so that many more of them share a tally."""
    mantissas, exponents = np.frexp(counts.data)
    values = np.ldexp(np.rint(mantissas * 2**SEARCHED_BITS), exponents - SEARCHED_BITS)
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)


def _pool_rarest(counts: sparse.csr_array) -> sparse.csr_array:
    """The counts with the rarest features summed into one, which keeps the model's form."""
    if counts.shape[1] <= SEARCHED_FEATURES:
        return counts
    ranks = np.argsort(np.argsort(-scale_rows(counts).sqrt().sum(axis=0), kind="stable"))
    return counts @ membership(ranks.clip(max=SEARCHED_FEATURES), SEARCHED_FEATURES + 1)
