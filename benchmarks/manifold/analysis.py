"""Speed, memory and right answers of the manifold framework."""

import biom
import numpy as np
import pandas as pd
import qiime2
from qiime2.plugins import microstates

from q2_microstates._core.manifold.dimension import working_dimension
from q2_microstates._core.manifold.grids import grid
from q2_microstates._core.manifold.learners import Space
from q2_microstates._core.manifold.preprocessing import Cloud
from q2_microstates._core.manifold.quality import median_error
from q2_microstates._core.manifold.results import LEARNERS, Options, Structure, Trial
from q2_microstates._core.manifold.search import QUICK_SAMPLES, best_embeddings
from q2_microstates._core.manifold.trials import run
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.tables.cohort import Cohort
from q2_microstates.actions.adapters.tables import read_profiles
from simulations import families

from ..measuring import Row, available, qiime, scratch, table, table_file
from .baseline import SETTINGS, run_stock


def assess(path, *options):
    """Through the command, report included."""
    usage = qiime("microstates", "assess-structure", "--i-table", path, "--p-n-jobs", 2, *options)
    return usage, qiime2.Artifact.load(str(usage.outputs / "scores.qza")).view(Structure)


def against_stock():
    name = available("agp2014_even10k_genus", "simulated-2000")[0]
    cloud = Cloud.of(read_profiles(table(name).view(biom.Table), None, None))
    space = Space(cloud.components, 0, lambda: None)
    dimensions = working_dimension(space.estimate_dimension(), space.points)
    stock = run_stock(cloud.values, cloud.components, dimensions)
    rivals = stock.embeddings | {"autoencoder": cloud.components[:, :dimensions]}
    for fit in run(space, [Trial(learner, SETTINGS.get(learner, {}), dimensions) for learner in LEARNERS], Workers(2)):
        ours, theirs = (median_error(points, cloud.values) for points in (fit.points, rivals[fit.learner]))
        rival, limit = ("PCA", 1) if fit.learner == "autoencoder" else ("the stock one", 1.05)
        yield Row(
            f"Error of {fit.learner} against {rival}", f"{ours:.3f} against {theirs:.3f}", ours / theirs, at_most=limit
        )

    theirs = sum(stock.cpu_seconds.values()) / 2  # as if they used both cores perfectly
    errors = {}
    print(
        "Extrapolated CPU seconds of the stock libraries:",
        {step: round(s) for step, s in stock.cpu_seconds.items()},
        flush=True,
    )
    for search, target in (("quick", 60), ("full", 25)):
        usage, structure = assess(table_file(name), "--p-search", search)
        errors[search] = structure.quality.set_index("learner").error[list(LEARNERS)]
        figures = f"{usage.seconds:.0f} s and {usage.peak_gib:.1f} GiB against {theirs:.0f} s; grade {structure.grade}"
        yield Row(
            f"assess-structure, {search}, against the stock libraries (extrapolated), {name}",
            figures,
            theirs / usage.seconds,
            at_least=target,
        )
    yield _loss("the quick search against the full", errors["quick"], errors["full"])


def _loss(name, errors, reference):
    each = ", ".join(f"{learner} {ratio - 1:+.1%}" for learner, ratio in (errors / reference).items())
    return Row(f"Most error added by {name}", each, 100 * ((errors / reference).max() - 1), "%")


def subsampled_search():
    """The setting that wins on a subsample, against the best of the quick grid on all points."""
    for name in available("hmp_v35_allsites_genus", "valencia13k") or ["simulated-6000"]:
        profiles = read_profiles(table(name).view(biom.Table), None, None)
        cloud = Cloud.of(Cohort.of_profiles(profiles).at_most(Options.max_samples, None, 0).profiles)
        space = Space(cloud.components, 0, lambda: None)
        dimensions = working_dimension(space.estimate_dimension(), space.points)
        chosen = best_embeddings(space, LEARNERS, dimensions, "quick", Workers(2)).best
        passed_over = [
            Trial(fit.learner, setting, dimensions)
            for fit in chosen
            for setting in grid(fit.learner, "quick", space.points.shape[1])
            if setting != fit.setting
        ]
        fits = [*chosen, *run(space, passed_over, Workers(2))]
        errors = pd.Series([fit.error for fit in fits], [fit.learner for fit in fits]).groupby(level=0)
        yield _loss(f"searching on {QUICK_SAMPLES:,} of {len(space.points):,}, {name}", errors.first(), errors.min())


def papers_size():
    """9,511 samples of 108 taxa, which vary along eight gradients."""
    rng = np.random.default_rng(0)
    profiles = rng.dirichlet(np.full(9, 0.7), 9511) @ families.centres(rng, 9, (0.3, 0.3), taxa=108)
    counts = pd.DataFrame(families.sequence(rng, profiles, 100)).add_prefix("taxon-").add_prefix("sample-", axis=0)
    usage, structure = assess(
        qiime2.Artifact.import_data("FeatureTable[Frequency]", counts).save(str(scratch() / "table"))
    )
    figures = f"{structure.main.components} components, {structure.main.dimensions} dimensions; {structure.grade}"
    yield Row("assess-structure on 9,511 × 108", figures, usage.seconds / 60, " min", at_most=10)
    yield Row("Its peak memory", "", usage.peak_gib, " GiB", at_most=3)


def verdicts():
    """A few seeds only: the verdict is discrete just where that of identify-states would be, whose rates are known."""
    cases = {name: families.WITHOUT_GAPS[name] for name in ("straight gradient", "species turnover", "seasonal cycle")}
    for name, family in (cases | {name: families.WITH_GAPS[name] for name in ("3 equal", "60:30:10")}).items():
        found = []
        for seed in range(2):
            counts, _, truth = family(np.random.default_rng(seed), 300)
            counts = pd.DataFrame(counts).add_prefix("taxon-").add_prefix("sample-", axis=0)
            artifact = qiime2.Artifact.import_data("FeatureTable[Frequency]", counts)
            states, scores, _ = microstates.methods.score_structure(artifact, check_dominance=False, n_jobs=2)
            found.append((states.view(pd.DataFrame)["state-verdict"].iloc[0], scores.view(Structure).grade))
        right = sum((verdict == "discrete") == (truth is not None) for verdict, _ in found)
        yield Row(f"Right verdicts of assess-structure, {name}", str(found), right, "", at_least=len(found))
