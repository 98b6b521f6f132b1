"""Speed and memory of finding states. Both sides of a ratio get two threads, and kernels are already compiled."""

import re
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path

import biom
import kmedoids
import numpy as np
import pandas as pd
from qiime2.plugins import microstates
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.clustering.scoring import partitions
from q2_microstates._core.results.scores import Scores
from q2_microstates._core.robust.rule import decide
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.settings import Rule
from q2_microstates._core.tables.distances import Distances
from q2_microstates._core.verdict.grouping import search
from q2_microstates._core.verdict.judging import judge
from q2_microstates.actions.adapters.tables import rescorer

from ..measuring import (
    SHARED,
    Row,
    available,
    python,
    qiime,
    scratch,
    seconds,
    side_by_side,
    table,
    table_file,
    trivial_action,
)

KS = np.arange(2, 11)
LOADING = """import time, qiime2.plugin, q2_types.plugin_setup
started = time.perf_counter()
import q2_microstates.plugin_setup
print(time.perf_counter() - started)"""


def score(name, n_jobs=2):
    return microstates.methods.score_partitions(table(name), n_jobs=n_jobs).scores.view(pd.DataFrame)


def identify(name, **environment):
    return qiime("microstates", "identify-states", "--i-table", table_file(name), "--p-n-jobs", 2, **environment)


def require_same_scores(ours, path, resampled=("prediction_strength", "jaccard")):
    both = ours.merge(pd.read_csv(path, sep="\t"), on=["algorithm", "metric", "k"], suffixes=("", "_theirs"))
    assert len(both) >= 72
    assert (both.silhouette - both.silhouette_theirs).abs().max() < 0.005
    for name in resampled:
        difference = (both[name] - both[f"{name}_theirs"]).abs()
        error_of_difference = 2**0.5 * both[f"{name}_se"]  # the two sides draw their resamples independently
        assert (difference < 5 * error_of_difference + 0.01).all()


def libraries(name, resamples=100):
    """The baseline's seconds, and its scores."""
    folder = scratch()
    table(name).export_data(str(folder))
    script = SHARED / "reference" / "library_grid.py"
    if not script.exists():
        script = Path(__file__).with_name("baseline.py")
    said = python(script, folder / "feature-table.biom", "--scores", folder / "scores.tsv", "--resamples", resamples)
    return float(said), folder / "scores.tsv"


def against_libraries():
    for name in available("simulated-500", "david2014", "gajer2012", "agp2014_even10k_genus"):
        scores = score(name)
        theirs, their_scores = libraries(name)
        (ours,) = side_by_side(partial(seconds, partial(score, name)))
        require_same_scores(scores, their_scores)
        figures = f"{ours:.2f} s against {theirs:.1f} s"
        target = 25 if name.startswith("agp") else 15
        yield Row(f"score-partitions against the libraries, {name}", figures, theirs / ours, at_least=target)


def against_libraries_at_scale():
    """The baseline's time is linear in its resamples, so two short runs give that of 100."""
    score("simulated-500")
    for name, more, target in (("simulated-2000", 10, 25), ("simulated-4000", 4, 45), ("simulated-6000", 3, 45)):
        one, _ = libraries(name, 1)
        several, their_scores = libraries(name, 1 + more)
        theirs = one + 99 * (several - one) / more
        started = time.perf_counter()
        scores = score(name)
        ours = time.perf_counter() - started
        require_same_scores(scores, their_scores, resampled=())
        figures = f"{ours:.1f} s against {theirs:.0f} s, scaled from 1 and {1 + more} resamples"
        yield Row(f"score-partitions against the libraries, {name}", figures, theirs / ours, at_least=target)


def against_r():
    if not shutil.which("Rscript"):
        return
    for name in available("ravel2011"):
        folder = scratch()
        scores = score(name)
        table(name).view(pd.DataFrame).to_csv(folder / "table.tsv", sep="\t")
        said = subprocess.check_output(["Rscript", SHARED / "reference" / "r_grid.R", folder / "table.tsv", folder])
        theirs = float(re.search(rb"(\d+) s CPU", said)[1])
        started = time.process_time()
        score(name)
        ours = time.process_time() - started
        require_same_scores(scores, folder / "scores.tsv")
        yield Row(f"score-partitions against R, {name}", f"{ours:.2f} against {theirs:.0f} CPU s", theirs / ours)


def against_other_pams():
    matrix = squareform(pdist(table("simulated-500").view(pd.DataFrame) ** 0.5))
    steps = Distances.of(matrix, np.arange(len(matrix))).steps

    def fastpam1():
        built = kmedoids.pam_build(matrix, KS[-1]).medoids
        return [kmedoids.fastpam1(matrix, built[:k].copy()).labels for k in KS]

    rivals = {"kmedoids.fastpam1": fastpam1}
    if np.__version__.startswith("1."):  # as with `make bench STACK=oldest`
        from sklearn_extra.cluster import KMedoids

        rivals["scikit-learn-extra"] = lambda: [
            KMedoids(k, "precomputed", "pam", "build").fit_predict(matrix) for k in KS
        ]
    our_pam = partial(partitions, "pam", steps, KS)
    for name, rival in rivals.items():
        assert all(adjusted_rand_score(*pair) == 1 for pair in zip(our_pam(), rival(), strict=True))
        ours, theirs = side_by_side(partial(seconds, our_pam), partial(seconds, rival), rounds=5)
        figures = f"{1000 * ours:.1f} ms against {1000 * theirs:.0f} ms"
        yield Row(f"PAM for k = 2 to 10 against {name}, 500 samples", figures, theirs / ours)


def threads():
    for name in available("gajer2012", "simulated-2000"):
        pd.testing.assert_frame_equal(score(name, 1), score(name, 2), check_exact=True)
        one, two = side_by_side(*(partial(seconds, partial(score, name, n_jobs)) for n_jobs in (1, 2)))
        yield Row(f"Two threads against one, {name}", f"{two:.2f} s against {one:.2f} s", one / two, at_least=1.7)


def command():
    name = available("gajer2012", "simulated-500")[0]
    identify(name)
    ours, trivial = side_by_side(lambda: identify(name).seconds, lambda: trivial_action().seconds)
    figures = f"{ours:.1f} s against {trivial:.1f} s"
    yield Row(
        f"`qiime microstates identify-states` against a trivial action, {name}", figures, ours / trivial, at_most=4
    )
    first = identify(name, NUMBA_CACHE_DIR=str(scratch())).seconds
    yield Row("Compiling, on the first run", f"{first:.1f} s against {ours:.1f} s", first - ours, " s", at_most=25)
    (loading,) = side_by_side(lambda: float(python("-c", LOADING)))
    yield Row("Loading the plugin, after q2-types", "", loading, " s", at_most=0.15)


def valley_test(rescoring, labels):
    grouping = search(rescoring.terrain())
    judge(grouping, labels, np.bincount(labels), rescoring.workers)


def verdict(names=("simulated-500", "twins2009", "ravel2011", "david2014", "gajer2012", "agp2014_even10k_genus")):
    """The search for valleys, and the borders of the winning states, or of three if none wins."""
    for name in available(*names):
        pipeline = partial(microstates.pipelines.identify_states, table(name), n_jobs=2)
        scores = pipeline().scores.view(Scores)
        rescoring = rescorer(scores, table(name).view(biom.Table), None, Workers(2))
        winner = decide(scores, Rule(), rescoring.resample).winner
        labels = scores.labels("pam", *((winner.metric, winner.k) if winner else ("jsd", 3)))
        rescoring.terrain()  # the map of the report needs these distances too
        test, whole = side_by_side(
            partial(seconds, partial(valley_test, rescoring, labels)), partial(seconds, pipeline)
        )
        figures = f"{test:.2f} s of {whole:.2f} s"
        yield Row(f"The verdict's share of identify-states, {name}", figures, 100 * test / whole, "%", at_most=25)


def memory():
    floor = trivial_action().peak_gib
    for name in available("simulated-2000", "simulated-448x25000", "agp2014_even10k_genus", "mendota_rohwer2022_asv"):
        figures = f"a trivial action takes {floor:.2f} GiB"
        yield Row(f"Peak memory of the command, {name}", figures, identify(name).peak_gib, " GiB", at_most=1)
