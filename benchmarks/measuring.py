"""Tables to measure on, clocks, and the rows of the result."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import biom
import pandas as pd
import qiime2
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from q2_microstates._core.settings import Preparation
from q2_microstates._core.simulation import simulate_cohort
from q2_microstates._core.tables.profiles import Table, prepare

SHARED = Path(__file__).resolve().parents[2] / "shared"  # real data and reference scripts; optional
SCRATCH = tempfile.TemporaryDirectory()
FEATURES = 300  # of a simulated table whose name gives none
VISITS = 4  # of each simulated subject


class Row(NamedTuple):
    measure: str
    figures: str
    value: float
    unit: str = "×"
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_met(self):
        is_high_enough = self.at_least is None or self.value >= self.at_least
        is_low_enough = self.at_most is None or self.value <= self.at_most
        return is_high_enough and is_low_enough

    def __str__(self):
        limits = {"≥": self.at_least, "≤": self.at_most}
        target = ", ".join(f"{sign} {limit:g}" for sign, limit in limits.items() if limit is not None)
        value = f"{round(self.value, 2):g}{self.unit}"
        cells = [self.measure, self.figures, value, target, "" if self.is_met else "MISSED"]
        return f"| {' | '.join(cells)} |"


def available(*names):
    return [name for name in names if name.startswith("simulated") or (SHARED / "data" / name).exists()]


def scratch():
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


@cache
def simulated(name):
    """The cohort named simulated-SAMPLES or simulated-SAMPLESxFEATURES, as in simulated-500x2500."""
    samples, _, features = name.removeprefix("simulated-").partition("x")
    subjects = int(samples) // VISITS
    return simulate_cohort(subjects=subjects, visits=VISITS, features=int(features or FEATURES), seed=subjects)


@cache
def table(name):
    if not name.startswith("simulated"):
        return qiime2.Artifact.import_data("FeatureTable[Frequency]", str(SHARED / "data" / name / "table.biom"))
    counts = simulated(name).counts
    source = biom.Table(sparse.csr_matrix(counts.to_numpy().T), list(counts.columns), list(counts.index))
    return qiime2.Artifact.import_data("FeatureTable[Frequency]", source)


@cache
def table_file(name):
    return table(name).save(str(scratch() / "table"))


@cache
def profiles(name):
    """The table as the core compares it."""
    source = table(name).view(biom.Table)
    abundances = Table.of(
        source.matrix_data.T, pd.Index(source.ids(), object), pd.Index(source.ids("observation"), object)
    )
    return prepare(abundances, abundances.taxa(None, None), Preparation())


def metadata(name):
    return qiime2.Metadata.load(str(SHARED / "data" / name / "metadata.tsv")).to_dataframe()


def agreement(first, second):
    """The adjusted Rand index, over the samples that have both labels."""
    both = pd.concat([first, second], axis=1).dropna()
    return adjusted_rand_score(both.iloc[:, 0], both.iloc[:, 1])


def megabytes(visualization):
    folder = scratch()
    visualization.export_data(str(folder))
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e6


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def cpu_seconds(function, *arguments, **options):
    """The function's result, and the CPU time that it took."""
    started = time.process_time()
    result = function(*arguments, **options)
    return result, time.process_time() - started


def side_by_side(*clocks, rounds=3):
    """Each clock's median. They take turns, so that a slow spell of the machine touches all alike."""
    readings = [[clock() for clock in clocks] for _ in range(rounds)]
    return [statistics.median(of_one_clock) for of_one_clock in zip(*readings, strict=True)]


class Usage(NamedTuple):
    seconds: float
    peak_gib: float
    outputs: Path

    def result(self, name):
        [file] = self.outputs.glob(f"{name}.qz?")
        return qiime2.sdk.Result.load(str(file))


# A process inherits the peak of the one that forks it, so a small one starts the command and reports on it.
METER = """import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def metered(*command, **environment):
    """Run a command that takes `--output-dir`."""
    outputs = scratch() / "out"
    spent, peak = python("-c", METER, *command, "--output-dir", outputs, **environment).split()
    return Usage(float(spent), int(peak) / (2**30 if sys.platform == "darwin" else 2**20), outputs)


def qiime(*arguments, **environment):
    return metered(Path(sys.executable).with_name("qiime"), *arguments, **environment)


def trivial_action():
    return qiime("feature-table", "relative-frequency", "--i-table", table_file("simulated-500"))


def python(*arguments, **environment):
    environment = os.environ | {"PYTHONWARNINGS": "ignore"} | environment
    return subprocess.check_output([sys.executable, *map(str, arguments)], text=True, env=environment)
