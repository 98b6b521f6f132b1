"""find-signatures on planted truths, beside scikit-learn and cvaNMF, and at scale. Times are CPU seconds."""

import time
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import qiime2
from qiime2.plugins import microstates
from scipy import sparse
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_limits

from q2_microstates._core.results.states import States
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.signatures.analysis import analyse
from q2_microstates._core.signatures.results import Options
from q2_microstates._core.signatures.solver import TOLERANCE, Solver
from q2_microstates._core.signatures.starts import Starts
from q2_microstates._core.tables.profiles import Profiles, scale_rows
from q2_microstates.types.signatures import read_signatures
from simulations.signatures import NOISES, mix, random_signatures, weight_correlations

from .measuring import SHARED, Row, available, qiime, table, table_file
from .released import CHECKOUT, call_seconds, released

STOOL = "agp2014_even10k_genus"
REFERENCES = SHARED / "data" / "references"
TABLES_PER_RANK = 3  # and per kind of noise
TABLES_OF_ONE = 10  # for each size, source and kind of noise
SOLVER_SEEDS = 11
MOST_RESTARTS = 20


def weights_found(counts):
    shares = scale_rows(sparse.csr_array(counts, dtype=float))
    samples, features = (pd.Index([f"{place:05}" for place in range(size)]) for size in counts.shape)
    profiles = Profiles(shares, samples, features, pd.Index([]), {}, counts.sum(axis=1))
    states, _ = analyse(profiles, {}, None, Options(), Workers())
    return states.table.filter(like="weight-").to_numpy()


@cache
def stool_shares():
    counts = table(STOOL).view(pd.DataFrame).to_numpy()
    return counts / counts.sum(axis=1, keepdims=True)


def stool_samples(rng, count):
    """Real samples as the signatures. They are far more alike than random ones, and have a few large taxa."""
    return rng.choice(stool_shares(), count, replace=False)


def published_five(rng, count):
    signatures = read_signatures(REFERENCES / "ES5_W.tsv").to_numpy()
    return rng.choice(signatures / signatures.sum(axis=1, keepdims=True), count, replace=False)


SOURCES = {"random signatures": random_signatures, "enterosignatures": published_five, "stool samples": stool_samples}
PLANTED = [  # the source, the samples and the most signatures
    ("random signatures", 240, 8),
    ("random signatures", 60, 8),
    ("enterosignatures", 240, 5),
    ("stool samples", 240, 8),
]


def can_draw(source):
    return source == "random signatures" or len(available("references", STOOL)) == 2


def planted_ranks():
    for source, size, most in (case for case in PLANTED if can_draw(case[0])):
        errors = Counter()
        correlations = []
        for k, (kind, noise), seed in product(range(2, most + 1), enumerate(NOISES.values()), range(TABLES_PER_RANK)):
            rng = np.random.default_rng([k, kind, seed, size])
            mixed = mix(rng, SOURCES[source](rng, k), size, noise)
            weights = weights_found(mixed.counts)
            errors[weights.shape[1] - k] += 1
            if weights.shape[1] == k:
                correlations.append(weight_correlations(mixed.weights, weights))
        case = f"{size} samples of 2 to {most} {source}"
        has_target = (source, size) == ("random signatures", 240)
        figures = f"found less planted: {dict(sorted(errors.items()))}"
        right = 100 * errors[0] / errors.total()
        yield Row(f"right number, {case}", figures, right, "%", at_least=90 if has_target else None)
        means = [each.mean() for each in correlations]
        figures = f"lowest table {min(means):.2f}, lowest signature {min(map(min, correlations)):.2f}"
        yield Row(f"correlation of weights, {case}", figures, np.mean(means), "", at_least=0.9 if has_target else None)


def one_community():
    for source, size in product(filter(can_draw, ("random signatures", "stool samples")), (10, 40, 240)):
        found = Counter()
        for (kind, noise), seed in product(enumerate(NOISES.values()), range(TABLES_OF_ONE)):
            rng = np.random.default_rng([1, kind, seed, size])
            found[weights_found(mix(rng, SOURCES[source](rng, 1), size, noise).counts).shape[1]] += 1
        right = 100 * found[1] / found.total()
        yield Row(f"one signature, {size} samples of one of the {source}", f"{dict(found)}", right, "%", at_least=95)


def time_to_reach(loss, shares, k, rng):
    """From the sparse table on. A start that ends in a worse minimum counts in full, and another follows."""
    started = time.process_time()
    solver, starts = Solver(shares), Starts(shares)
    for _ in range(MOST_RESTARTS):
        previous = np.inf
        for fit in solver.descent(starts.fresh(k, rng)):
            if fit.loss <= loss:
                return time.process_time() - started
            if previous - fit.loss <= TOLERANCE * fit.loss:
                break
            previous = fit.loss
    return np.inf


@threadpool_limits.wrap(1)
def against_scikit_learn():
    """It has the enterosignatures' settings, and is timed on the dense and the sparse table. The faster counts."""
    for k in (5, 10) if available(STOOL) else ():
        dense = stool_shares()
        shares = sparse.csr_array(dense)
        time_to_reach(np.inf, shares, k, np.random.default_rng(0))  # compiles the kernels
        theirs, ours = [], []
        for seed in range(SOLVER_SEEDS):
            model = NMF(k, init="random", beta_loss="kullback-leibler", solver="mu", max_iter=3000, random_state=seed)
            spent = min(timed(model.fit, each) for each in (dense, shares))
            loss = model.reconstruction_err_**2 / 2
            theirs.append(spent)
            ours.append(time_to_reach(loss, shares, k, np.random.default_rng(seed)))
        ratios = np.divide(theirs, ours)
        figures = f"{np.median(ours):.3f} s against {np.median(theirs):.2f} s; each seed {np.sort(ratios).round()}"
        yield Row(f"reaching scikit-learn's loss, k = {k}, {STOOL}", figures, np.median(ratios), at_least=20)


def timed(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def whole_action():
    for name in available(STOOL):
        ours = call_seconds(CHECKOUT, "find_signatures", name)
        scoring = call_seconds(released(), "score_partitions", name)
        figures = f"{ours:.1f} s against {scoring:.1f} s"
        yield Row(f"find-signatures against the released score-partitions, {name}", figures, ours / scoring, at_most=10)


def hundred_thousand():
    usage = qiime("microstates", "find-signatures", "--i-table", table_file("simulated-100000x200"))
    yield Row("find-signatures, 100,000 samples", f"{usage.seconds:.0f} s", usage.peak_gib, " GiB", at_most=4)


def enterosignatures():
    if not can_draw("enterosignatures"):
        return
    model = qiime2.Artifact.import_data("MicrostateModel", str(REFERENCES / "ES5_W.tsv"), "MicrostateSignaturesFormat")
    samples = qiime2.Artifact.import_data("FeatureTable[RelativeFrequency]", str(REFERENCES / "frioux_144.biom"))
    theirs = pd.read_csv(REFERENCES / "frioux_144_cvanmf.tsv", sep="\t", index_col=0)
    ours = microstates.methods.classify_samples(samples, model).states.view(pd.DataFrame).loc[theirs.index]
    shares = theirs.filter(like="ES_").add_prefix("weight-")
    gaps = (ours[shares.columns] - shares).abs().max(axis=1, skipna=False)
    fit_gap = (ours["state-fit"] - theirs.model_fit).abs().max()
    figures = f"greatest gap {gaps.max():.3f}, of fits {fit_gap:.3f}; {ours.state.isna().sum()} without a state"
    yield Row(
        "samples within 0.02 of cvaNMF's shares, frioux_144", figures, 100 * (gaps <= 0.02).mean(), "%", at_least=95
    )

    states = microstates.methods.classify_samples(table(STOOL), model).states.view(States)
    known = {lineage.rpartition(";")[2] for lineage in model.view(pd.DataFrame).columns} - {""}
    genera = states.matches.feature.str.extract("g__(.*)", expand=False)  # [Ruminococcus] is no Ruminococcus
    shared = states.matches[genera.isin(known)]
    missed = (shared["model-feature"].str.rpartition(";")[2] != genera[shared.index]).sum()
    figures = f"of {len(shared)}; reasons: {states.table['state-reason'].value_counts().to_dict()}"
    yield Row(f"genera of the model that are not matched, {STOOL}", figures, missed, "", at_most=0)
