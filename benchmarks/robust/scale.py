"""The largest cohorts, how time grows with the table, and how near the kernels run to the memory's speed."""

from functools import partial

import numpy as np
import pandas as pd
from qiime2.plugins import microstates

from q2_microstates._core.clustering import pam
from q2_microstates._core.clustering.linkage import cluster_sums
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.tables.distances import point_distances

from .. import released
from ..measuring import Row, agreement, available, megabytes, qiime, seconds, side_by_side, simulated, table, table_file


def command(action, name, *options):
    usage = qiime("microstates", action, "--i-table", table_file(name), "--p-n-jobs", 2, *options)
    return usage, usage.result("states").view(pd.DataFrame)


def report_size(usage):
    return megabytes(usage.result("report"))


def hundred_thousand(action="identify-states", name="simulated-100000x100"):
    usage, states = command(action, name)
    figures = f"{usage.seconds:.0f} s; {states.state.count():,} samples in {states.state.nunique()} states"
    yield Row(f"Peak memory of {action}, {name}", figures, usage.peak_gib, " GiB", at_most=4)
    found = agreement(states.state, simulated(name).metadata.planted)
    yield Row("Adjusted Rand index with the planted states", "", found, "", at_least=0.95)
    yield Row("The report, whose table of samples grows with them", "", report_size(usage), " MB")


def against_release(name="simulated-100000x100"):
    """The release needs about three minutes."""
    old, new = (released.command(tree, "identify-states", name) for tree in (released.released(), released.CHECKOUT))
    figures = f"{new.seconds:.0f} s against {old.seconds:.0f} s"
    yield Row(f"identify-states against the release, {name}", figures, old.seconds / new.seconds, at_least=1.5)
    figures = f"{new.peak_gib:.2f} GiB against {old.peak_gib:.2f} GiB"
    yield Row("Its peak memory against the release's", figures, new.peak_gib / old.peak_gib, at_most=1)
    theirs, ours = (usage.result("states").view(pd.DataFrame).state for usage in (old, new))
    yield Row("Samples whose state differs", f"of {len(ours):,}", ours.ne(theirs).sum(), "", at_most=0)


def valencia():
    for name in available("valencia13k"):
        usage, exact = command("identify-states", name, "--p-max-samples", 20_000)
        figures = f"{usage.seconds:.0f} s; {exact.state.nunique()} states, {exact['state-verdict'].iloc[0]}"
        yield Row(f"Peak memory on all of {name}", figures, usage.peak_gib, " GiB", at_most=6)
        yield Row("The report", "", report_size(usage), " MB", at_most=10)
        for size in (10_000, 2000):
            usage, states = command("identify-states", name, "--p-max-samples", size)
            figures = f"{usage.seconds:.0f} s, {usage.peak_gib:.1f} GiB; {states.state.nunique()} states"
            yield Row(
                f"Adjusted Rand index of a subsample of {size:,}", figures, agreement(states.state, exact.state), ""
            )


def growth():
    def identify(name, **options):
        return seconds(partial(microstates.pipelines.identify_states, table(name), n_jobs=2, **options))

    identify("simulated-500")
    for what, small, large, limit, options in [
        ("the samples", "simulated-1000x100", "simulated-10000x100", 120, {}),
        ("the samples, beyond max_samples", "simulated-10000x100", "simulated-100000x100", 10, {"max_samples": 1000}),
        ("the features", "simulated-500x2500", "simulated-500x25000", 10, {}),
    ]:
        short = identify(small, **options)
        long = identify(large, **options)
        yield Row(f"Ten times {what}: {large}", f"{long:.1f} s against {short:.1f} s", long / short, at_most=limit)


def bandwidth(size=12_000):
    """Each kernel's pass over a matrix far larger than the cache, against NumPy's plain read of it, on one thread."""
    steps = point_distances(np.random.default_rng(0).random((size, 3)), "cityblock", Workers(2)).steps
    members = np.arange(size)
    labels = np.zeros(size, np.int16)
    coarse = pam.room_for_coarse(size)
    empty = pam._no_medoids(pam._coarsen(steps, members, coarse), size, 2)
    passes = {
        "PAM's update of its swap costs": (
            lambda: pam._move(pam._copy(empty), steps, members, coarse, 1, 0, 0),
            coarse,
        ),
        "Summing rows, as in linkage and silhouettes": (lambda: cluster_sums(steps, members, labels, 1), steps),
    }
    for name, (work, matrix) in passes.items():
        work()
        ours, plain = side_by_side(partial(seconds, work), partial(seconds, matrix.max), rounds=7)
        figures = f"{matrix.nbytes / ours / 1e9:.1f} GB/s, where a plain read gets {matrix.nbytes / plain / 1e9:.1f}"
        yield Row(name, figures, 100 * plain / ours, "%")
