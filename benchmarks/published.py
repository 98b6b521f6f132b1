"""Our answers on the real tables of the two papers, and of others."""

import biom
import pandas as pd
import qiime2
from qiime2.plugins import microstates

from q2_microstates._core.manifold.results import Structure
from q2_microstates._core.results.states import States

from .measuring import Row, agreement, available, metadata, table

# A table, perhaps one subject of it, and the verdict that it must or must not get.
DISCRETE = {"at_least": 1}
NOT_DISCRETE = {"at_most": 0}
CASES = [
    ("david2014", None, DISCRETE),
    ("david2014", "A", {}),
    ("david2014", "B", {}),
    ("gajer2012", None, DISCRETE),
    ("ravel2011", None, DISCRETE),
    ("larosa2014", None, {}),
    ("caporaso2011_tongue", "F4", {}),
    ("caporaso2011_left_palm", None, {}),
    ("mendota_rohwer2022_asv", None, {}),
    ("arumugam2011_sanger", None, {}),
    ("arumugam2011_pyro", None, {}),
    ("twins2009", None, NOT_DISCRETE),
    ("lahti2014", None, NOT_DISCRETE),
    ("crc_five_cohorts", None, NOT_DISCRETE),
    ("agp2014_even10k_genus", None, NOT_DISCRETE),
]


def found(counts, **options):
    (scores,) = microstates.methods.score_partitions(counts, algorithms=["pam"], n_jobs=2, **options)
    return microstates.methods.select_states(scores, counts, n_jobs=2).states.view(States), scores.view(pd.DataFrame)


def samples_of(subject, counts, sheet):
    kept = counts.view(biom.Table).filter(sheet.index[sheet.subject == subject], inplace=False)
    return qiime2.Artifact.import_data(counts.type, kept)


def verdict_row(name, subject, target):
    sheet = metadata(name)
    result, scores = found(samples_of(subject, table(name), sheet) if subject else table(name))
    rows = result.table
    verdict = rows["state-verdict"].iloc[0]
    figures = f"{verdict}, {rows.state.nunique()} states in {rows['state-group'].nunique()} groups"
    if winner := result.decision.winner:
        row = result.decision.update(scores).set_index(["metric", "k"]).loc[winner.metric, winner.k]
        figures += f"; {winner.metric}: {row.silhouette:.3f}, {row.prediction_strength:.3f}, {row.jaccard:.3f}"
    if "cst" in sheet:
        figures += f"; adjusted Rand {agreement(rows.state, sheet.cst):.2f} with the published types"
    return Row(f"Discrete: {name} {subject or ''}", figures, int(verdict == "discrete"), "", **target)


def states():
    for name, subject, target in CASES:
        if available(name):
            yield verdict_row(name, subject, target)
    for name in available("david2014"):
        winners = [found(table(name), random_seed=seed)[0].decision.winner for seed in range(20)]
        right = sum((winner.k, winner.metric) == (3, "jsd") for winner in winners)
        yield Row(f"Seeds, of 20, that give three states on JSD: {name}", "", right, "", at_least=20)


def structures():
    for name in available(
        "arumugam2011_sanger", "arumugam2011_pyro", "agp2014_even10k_genus", "hmp_v35_allsites_genus"
    ):
        result, scores, _ = microstates.methods.score_structure(table(name), min_reads=0, n_jobs=2)
        rows = result.view(pd.DataFrame)
        structure = scores.view(Structure)
        sheet = metadata(name)
        figures = f"{structure.grade}, {rows['state-verdict'].iloc[0]}; {structure.main}"
        yield Row(f"States of assess-structure, {name}", figures, rows.state.nunique(), "")
        if "body_region" in sheet:
            index = agreement(rows.state, sheet.body_region)
            yield Row("Adjusted Rand index with body region", "", index, "", at_least=0.9)
