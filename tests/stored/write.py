"""Writes one small artifact of each type, which later releases must still open.

    .venv-oldest/bin/python -m tests.stored.write

It writes only the files that are absent. A .qza must come from the oldest stack, since no stack opens what a newer one
wrote. The folders under exported/ hold states and models with what those artifacts lack, and any stack may write them.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import qiime2
from qiime2.plugins.microstates import actions

from q2_microstates._core.simulation import simulate_cohort
from simulations.chains import COMMON, samples_of, walk
from tests.helpers import states_artifact, table_artifact

FOLDER = Path(__file__).parent
EXPORTED = FOLDER / "exported"
COHORT = simulate_cohort(subjects=20, visits=3, shares=(0.5, 0.5), features=20)
GRID = {"metrics": ["jsd", "braycurtis"], "max_k": 3, "resamples": 10}
VISITS = {"metadata": qiime2.Metadata(COHORT.metadata), "subject_column": "subject", "time_column": "day"}
SYNONYMS = pd.DataFrame({"feature": ["new-name"], "model-feature": ["feature-001"]})


def load(name):
    return qiime2.Artifact.load(str(FOLDER / f"{name}.qza"))


def keep(names, make):
    """Save what `make` returns under these names, unless they are all there."""
    paths = [FOLDER / f"{name}.qza" for name in names.split()]
    if all(path.exists() for path in paths):
        return
    if not qiime2.__version__.startswith("2024."):
        sys.exit(f"This is QIIME 2 {qiime2.__version__}. Use the oldest stack: make env STACK=oldest")
    for path, artifact in zip(paths, make(), strict=False):
        if not path.exists():
            artifact.save(str(path))


def keep_exported(name, make, output="states"):
    if not (EXPORTED / name).exists():
        getattr(make(), output).export_data(str(EXPORTED / name))


def two_batches():
    halves = COHORT.metadata.subject.factorize()[0] % 2
    return qiime2.Metadata(COHORT.metadata.assign(batch=[f"run-{half}" for half in halves])).get_column("batch")


def close_call(table):
    """Three states, whose stability is so near its threshold that it gets more resamples."""
    scores = load("scores").view(pd.DataFrame).query("algorithm == 'pam' and k == 3")
    thresholds = {"min_silhouette": 0, "min_prediction_strength": 1, "min_jaccard": scores.jaccard.min()}
    return actions.select_states(load("scores"), table, k=3, **thresholds)


def trial():
    """States that divide a continuum and follow a Markov chain, and a sheet with two arms and two phases."""
    rng = np.random.default_rng(0)
    walks = walk(rng, COMMON, subjects=16, visits=12)
    samples = samples_of(walks)
    axes = {"state-axis-1": walks.ravel() + rng.random(walks.size), "state-axis-2": rng.random(walks.size)}
    states = states_artifact(samples.state, **axes, **{"state-verdict": "continuum"})
    sheet = samples[["subject", "time", "group"]].assign(
        phase=np.where(samples.time < 40, "before", "during"), ph=4 + walks.ravel() + rng.normal(size=walks.size)
    )
    return states, qiime2.Metadata(sheet)


def with_rates():
    states, sheet = trial()
    return actions.count_transitions(states, *map(sheet.get_column, ("subject", "time", "group", "phase")))


def with_odds():
    return actions.associate_states(*trial(), subject_column="subject", time_column="time", adjust_for=["group"])


def main():
    keep("table", lambda: [table_artifact(COHORT.counts)])
    table = load("table")
    keep("scores", lambda: actions.score_partitions(table, **GRID))
    keep("part", lambda: actions._score_resamples(table, **GRID))
    keep("states model", lambda: actions.select_states(load("scores"), table))
    keep("synonyms", lambda: [qiime2.Artifact.import_data("MicrostateSynonyms", SYNONYMS)])
    columns = [VISITS["metadata"].get_column(name) for name in ("subject", "day")]
    keep("transitions", lambda: actions.count_transitions(load("states"), *columns))
    keep("associations", lambda: actions.associate_states(load("states"), **VISITS))
    keep("transitions-rates", with_rates)
    keep("associations-odds", with_odds)
    keep("fits", lambda: [actions.fit_mixtures(table, max_k=3).fits])
    keep("learning", lambda: actions._learn_manifolds(table))
    keep("structure-states structure", lambda: actions.score_structure(table, learned=[load("learning")]))
    keep_exported("classified", lambda: actions.classify_samples(table, load("model")))
    keep_exported("close-call", lambda: close_call(table))
    keep_exported("recurring", lambda: actions.select_states(load("scores"), table, batches=two_batches()))
    keep_exported("signatures", lambda: actions.find_signatures(table, max_k=3))
    keep_exported("signatures-model", lambda: actions.find_signatures(table, max_k=3), "model")


if __name__ == "__main__":
    main()
