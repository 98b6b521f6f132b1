"""Every fit that the framework asks of a learner. Learners are independent, so they can run apart."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from ..workers import Workers
from .cloud import MIN_SAMPLES, Cloud
from .dimension import estimate_dimension, working_dimension
from .findings import ALL, DOMINATED, LEARNERS, UNDOMINATED, Learning, Options, Trial
from .learners import Space
from .search import PICTURES, best_embeddings, run_together


def undominated(cloud: Cloud, options: Options) -> Cloud | None:
    """The cloud of the check without dominated samples, where that runs."""
    is_kept = cloud.values.max(axis=1) < DOMINATED
    return cloud.only(is_kept) if options.check_dominance and MIN_SAMPLES <= is_kept.sum() < len(is_kept) else None


def learn(cloud: Cloud, names: Sequence[str], options: Options, workers: Workers) -> Learning:
    """Search each learner's settings, fit the best again without dominated samples, and draw its map if it has one."""
    space, seed = Space(cloud.components, options.random_seed, workers.check), options.random_seed
    estimates = {ALL: estimate_dimension(space.euclidean, seed)}
    dimensions = working_dimension(estimates[ALL], space.points)
    best, trials = best_embeddings(space, names, dimensions, options.search, workers)
    batches = {"map": (space, [Trial(name, PICTURES[name, 2], 2) for name in names if (name, 2) in PICTURES])}
    if other := undominated(cloud, options):
        space = Space(other.components, seed, workers.check)
        estimates[UNDOMINATED] = estimate_dimension(space.euclidean, seed)
        dimensions = working_dimension(estimates[UNDOMINATED], space.points)
        batches[UNDOMINATED] = space, [fit._replace(dimensions=dimensions) for fit in best]
    stages = {"search": [trial._replace(points=None) for trial in trials], ALL: best}
    stages |= zip(batches, run_together(list(batches.values()), workers), strict=True)
    return Learning(
        [(stage, fit) for stage, fits in stages.items() for fit in fits], estimates, _source(cloud, options)
    )


def learn_the_rest(cloud: Cloud, known: Sequence[Learning], options: Options, workers: Workers) -> Learning:
    done = [fit.learner for learning in known for fit in learning.at(ALL)]
    if len(set(done)) < len(done) or any(learning.source != _source(cloud, options) for learning in known):
        raise ValueError("`learned` must come from this table with these settings, and hold each learner at most once.")
    if missing := [name for name in LEARNERS if name not in done]:
        known = [*known, learn(cloud, missing, options, workers)]
    return replace(known[0], fits=[fit for learning in known for fit in learning.fits])


def _source(cloud: Cloud, options: Options) -> str:
    return hashlib.sha256(cloud.values.tobytes() + repr(options).encode()).hexdigest()
