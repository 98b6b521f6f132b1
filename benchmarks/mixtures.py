"""fit-mixtures against R's DirichletMultinomial and against the release."""

import io
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
from qiime2.plugins import microstates

from .measuring import Row, available, scratch, table
from .released import CHECKOUT, call_seconds, command, released

# Laplace for k = 1 to 7 in `data(fit)` of R's package, which holds its fits of the twins
STORED = np.array([39227.36, 38872.68, 38822.44, 38781.10, 38867.75, 38952.12, 39069.34])
SEEDS = 10
TIMED = ("lahti2014", "agp2014_even10k_genus", "valencia13k")
MODES_APART = 50  # log units of evidence, by which seeds differ at one k in these tables


def fit(name, **options):
    started = time.process_time()
    fits = microstates.methods.fit_mixtures(table(name), **{"max_k": 7} | options).fits.view(pd.DataFrame)
    return fits, time.process_time() - started


def optima():
    for name in available("twins2009"):
        laplace = np.array([fit(name, random_seed=seed)[0].laplace for seed in range(SEEDS)])
        for k, (ours, theirs) in enumerate(zip(laplace.T, STORED, strict=True), start=1):
            figures = f"{ours.min():.2f} to {ours.max():.2f} against {theirs:.2f}"
            limits = {"at_least": -2, "at_most": 2} if k <= 2 else {"at_most": 0}
            yield Row(f"worst Laplace less R's stored one, k = {k}", figures, ours.max() - theirs, "", **limits)
        chosen = laplace.argmin(axis=1) + 1
        yield Row("seeds that choose k = 4", f"of {SEEDS}", (chosen == 4).sum(), "", at_least=SEEDS)


def against_dmn():
    """In CPU seconds on one thread. R needs three to four minutes."""
    for name in available("twins2009") if shutil.which("Rscript") else []:
        path = scratch() / "counts.tsv"
        table(name).view(pd.DataFrame).astype(int).to_csv(path, sep="\t")
        printed = subprocess.check_output(["Rscript", Path(__file__).with_name("dmn.R"), path], text=True)
        theirs = pd.read_csv(io.StringIO(printed), sep="\t")
        fit(name, max_k=2)  # compiles the kernels
        fits, ours = fit(name)
        assert abs(fits.neg_log_posterior[0] - theirs.neg_log_posterior[0]) < 0.01
        figures = f"{ours:.1f} s with all starts and the verdict, against {theirs.seconds.sum():.0f} s"
        yield Row(f"fit-mixtures against R's dmn, {name}", figures, theirs.seconds.sum() / ours, at_least=20)


def against_release(names=TIMED):
    """The release needs about five minutes. It fits shallow samples too, so today's code is told to."""
    for name in available(*names):
        theirs = call_seconds(released(), "fit_mixtures", name)
        ours = call_seconds(CHECKOUT, "fit_mixtures", name, min_reads=0)
        figures = f"{ours:.1f} s against {theirs:.1f} s"
        yield Row(f"fit_mixtures in Python against the release, {name}", figures, theirs / ours, at_least=4)

        old = command(released(), "fit-mixtures", name)
        new = command(CHECKOUT, "fit-mixtures", name, "--p-min-reads", 0)
        figures = f"{new.seconds:.1f} s against {old.seconds:.1f} s"
        yield Row(f"The command against the release, {name}", figures, old.seconds / new.seconds, at_least=4)

        theirs, ours = (each.result("fits").view(pd.DataFrame).set_index("k").laplace for each in (old, new))
        figures = f"{ours.min():.0f} at k = {ours.idxmin()} against {theirs.min():.0f} at k = {theirs.idxmin()}"
        yield Row(
            f"Best Laplace less the release's, {name}", figures, ours.min() - theirs.min(), "", at_most=MODES_APART
        )
