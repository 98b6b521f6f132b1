"""`make bench`: runs the named benchmarks, and fails if one misses its target."""

import argparse
import sys
from functools import partial

from . import (
    actions,
    adjusting,
    artefacts,
    associations,
    classification,
    declining,
    description,
    gradients,
    mixtures,
    names,
    published,
    recurrence,
    signatures,
    tables,
    verdict,
)
from .dynamics import msm, rates, steps
from .manifold import analysis as manifolds
from .manifold import controls
from .robust import rivals, scale, speed

DEFAULT = {
    "libraries": speed.against_libraries,
    "pam": speed.against_other_pams,
    "threads": speed.threads,
    "command": speed.command,
    "memory": speed.memory,
    "verdict": speed.verdict,
    "bandwidth": scale.bandwidth,
    **{f"actions-{kind}": partial(actions.every_action, kind) for kind in actions.TABLES},
}
PARTS = DEFAULT | {
    # Speed and memory
    "libraries-at-scale": speed.against_libraries_at_scale,
    "verdict-at-scale": partial(speed.verdict, ["simulated-10000"]),
    "r": speed.against_r,
    "growth": scale.growth,
    "hundred-thousand": scale.hundred_thousand,
    "hundred-thousand-release": scale.against_release,
    "hundred-thousand-manifolds": partial(scale.hundred_thousand, "assess-structure"),
    "valencia-exact": scale.valencia,
    "rivals-cost": rivals.cost,
    "gradients-cost": gradients.cost,
    "stock": manifolds.against_stock,
    "subsampled-search": manifolds.subsampled_search,
    "papers-size": manifolds.papers_size,
    "describing": description.commands,
    "describing-growth": description.growth,
    "splitting": description.splitting,
    "subsets": description.subsets,
    "dynamics": steps.command,
    "msm": msm.against_msm,
    "associating": associations.association_speed,
    "classifying": classification.scale,
    "lineages": tables.lineages,
    "dmn": mixtures.against_dmn,
    "mixtures": mixtures.against_release,
    "signature-solver": signatures.against_scikit_learn,
    "signature-action": signatures.whole_action,
    "signatures-at-scale": signatures.hundred_thousand,
    # Right answers
    "published": published.states,
    "structures": published.structures,
    "rivals": rivals.against_the_whole_rule,
    "error-rate": verdict.error_rate,
    "continuum": verdict.continuum,
    "power": verdict.power,
    "real-groupings": verdict.real_groupings,
    "visits": verdict.visits,
    "valley-coverage": verdict.coverage,
    "dip": verdict.against_dip_test,
    "from-distances": verdict.from_distances,
    "false-gradients": gradients.false_alarms,
    "gradients": gradients.power,
    "placing": gradients.placing,
    "controls": controls.controls,
    "manifold-verdicts": manifolds.verdicts,
    "false-splits": description.false_splits,
    "coverage": steps.coverage,
    "rate-nulls": rates.false_positives,
    "real-rate-nulls": rates.real_false_positives,
    "rate-power": rates.power,
    "rate-coverage": rates.coverage,
    "real-associations": associations.real_associations,
    "simulated-associations": associations.simulated_associations,
    "confounding": adjusting.false_positives,
    "odds": adjusting.odds_ratios,
    "explaining": adjusting.explanations,
    "valencia": classification.valencia,
    "conventions": tables.conventions,
    "artefacts": artefacts.artefacts,
    "held-out": classification.held_out,
    "stool": classification.stool,
    "valencia-names": names.valencia,
    "other-names": names.others,
    "recurrence": recurrence.cohorts,
    "other-regions": declining.regions,
    "own-cohorts": declining.cohorts,
    "mixture-optima": mixtures.optima,
    "planted-signatures": signatures.planted_ranks,
    "one-signature": signatures.one_community,
    "enterosignatures": signatures.enterosignatures,
}


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description="Run on an otherwise idle machine.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default {', '.join(DEFAULT)}")
    chosen = parser.parse_args().parts or list(DEFAULT)
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(unknown)}")

    missed = 0
    for name in chosen:
        print(f"\n{name}")
        for row in PARTS[name]():
            print(row, flush=True)
            missed += not row.is_met
    sys.exit(f"Targets missed: {missed}" if missed else 0)


if __name__ == "__main__":
    main()
