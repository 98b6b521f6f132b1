"""The check for other numbers of states: whether its shortcut agrees with the whole rule, and what it costs."""

from collections import Counter

import pandas as pd

from q2_microstates._core.robust import rivals
from q2_microstates._core.robust.analysis import identify
from q2_microstates._core.robust.grid import score_grid
from q2_microstates._core.robust.rescoring import Rescorer
from q2_microstates._core.robust.rule import decide
from q2_microstates._core.runtime.workers import Workers
from q2_microstates._core.settings import Grid, Preparation, Rule
from q2_microstates._core.tables.cohort import Cohort

from ..measuring import Row, available, cpu_seconds, metadata, profiles

BY_SAMPLE = ("ravel2011", "twins2009", "arumugam2011_pyro")
BY_SUBJECT = ("gajer2012", "larosa2014", "okeefe2015", "romero2014")
SUBSAMPLES = 20  # as many as the report draws by default


def search(name, **options):
    subjects = metadata(name).subject.reindex(profiles(name).samples) if name in BY_SUBJECT else None
    states, _, rescorer = identify(profiles(name), Preparation(), Grid(**options), Rule(), subjects, Workers())
    return states.decision, rescorer


def whole_rule(rescorer, repeat):
    """The k that scoring and deciding anew give on one of the report's subsamples, or 0 for none."""
    kept = rescorer.cohort.profiles.only(rescorer.resampler.share(repeat, rivals.SUBSAMPLE_SHARE))
    subjects = None if rescorer.scores.subjects is None else rescorer.scores.subjects[kept.samples]
    cohort = Cohort.of_profiles(kept)
    scores = score_grid(cohort, Grid(algorithms=("pam",), resamples=20), Workers(), subjects)
    winner = decide(scores, Rule(), Rescorer(cohort, scores, Workers()).resample).winner
    return winner.k if winner else 0


def against_the_whole_rule():
    for name in available(*BY_SAMPLE, *BY_SUBJECT):
        decision, rescorer = search(name, algorithms=("pam",))
        whole = pd.Series(whole_rule(rescorer, repeat) for repeat in range(SUBSAMPLES))
        contenders = rivals.contenders_of(decision, rescorer)
        short = rivals.choices_of_subsamples(decision, contenders, rescorer, SUBSAMPLES)
        figures = f"subsamples by k: whole rule {dict(Counter(whole))}, shortcut {dict(Counter(short))}"
        yield Row(f"The same k as the whole rule, {name}", figures, 100 * (whole == short).mean(), "%")


def cost(names=(*BY_SAMPLE, *BY_SUBJECT, "valencia13k")):
    for name in available(*names):
        (decision, rescorer), searching = cpu_seconds(search, name, max_samples=3000)
        rescorer.release()  # the report has one matrix for its map, and must make the other
        rescorer.distances(decision.winner.metric)
        _, checking = cpu_seconds(rivals.find_rivals, decision, rescorer)
        figures = f"{checking:.2f} s of CPU, and {searching:.1f} s for the search"
        yield Row(f"Checking other k, {name}", figures, 100 * checking / searching, "%")
