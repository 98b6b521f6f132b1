"""Every fit that the framework asks of a learner. Learners are independent, so they can run apart."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from ..runtime.workers import Workers
from .dimension import working_dimension
from .grids import PICTURES
from .learners import Space
from .preprocessing import MIN_SAMPLES, Cloud
from .results import ALL, LEARNERS, UNDOMINATED, Learner, Learning, Options, Stage, Trial
from .search import best_embeddings
from .trials import Batch, run_together


def undominated(cloud: Cloud, options: Options) -> Cloud | None:
    """The cloud of the check without dominated samples, where that runs."""
    is_kept = ~cloud.is_dominated
    if not options.check_dominance or is_kept.all() or is_kept.sum() < MIN_SAMPLES:
        return None
    return cloud.only(is_kept)


def learn(cloud: Cloud, names: Sequence[Learner], options: Options, workers: Workers) -> Learning:
    """Search each learner's settings, fit the best again without dominated samples, and draw its map if it has one."""
    clouds = {ALL: cloud, UNDOMINATED: undominated(cloud, options)}
    spaces = {name: Space(each.components, options.random_seed, workers.check) for name, each in clouds.items() if each}
    estimated = workers.map("Estimating the dimension", Space.estimate_dimension, spaces.values())
    estimates = dict(zip(spaces, estimated, strict=True))
    dimensions = {name: working_dimension(estimates[name], space.points) for name, space in spaces.items()}
    searched = best_embeddings(spaces[ALL], names, dimensions[ALL], options.search, workers)

    maps = [Trial(name, PICTURES[name, 2], 2) for name in names if (name, 2) in PICTURES]
    batches: dict[Stage, Batch] = {"map": Batch(spaces[ALL], maps)}
    if UNDOMINATED in spaces:
        again = [fit._replace(dimensions=dimensions[UNDOMINATED]) for fit in searched.best]
        batches[UNDOMINATED] = Batch(spaces[UNDOMINATED], again)

    stages: dict[Stage, list[Trial]] = {
        "search": [trial._replace(points=None) for trial in searched.tried],
        ALL: searched.best,
    }
    stages.update(zip(batches, run_together(list(batches.values()), workers), strict=True))
    fits = [(stage, fit) for stage, trials in stages.items() for fit in trials]
    return Learning(fits, estimates, fingerprint(cloud, options))


def learn_the_rest(cloud: Cloud, known: Sequence[Learning], options: Options, workers: Workers) -> Learning:
    """Join what other tasks learned, and fit the learners that they left out."""
    done = [fit.learner for learning in known for fit in learning.at(ALL)]
    has_repeats = len(set(done)) < len(done)
    if has_repeats or any(learning.source != fingerprint(cloud, options) for learning in known):
        raise ValueError("`learned` must come from this table with these settings, and hold each learner at most once.")
    if missing := [name for name in LEARNERS if name not in done]:
        known = [*known, learn(cloud, missing, options, workers)]
    return replace(known[0], fits=[fit for learning in known for fit in learning.fits])


def fingerprint(cloud: Cloud, options: Options) -> str:
    """Of the points and the options. Users' artifacts hold it, so the hashed text must never change."""
    text = (
        f"Options(level={options.level}, search='{options.search}', check_dominance={options.check_dominance}, "
        f"random_seed={options.random_seed}, max_samples={options.max_samples})"
    )
    return hashlib.sha256(cloud.values.tobytes() + text.encode()).hexdigest()
