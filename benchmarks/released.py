"""The released code, to measure today's beside. Both run on two threads, in processes of their own.

A `tree` is `released()` or `CHECKOUT`. Each first runs on a small table, which compiles its kernels.
"""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from .measuring import metered, python, scratch, table_file

COMMIT = "a7497f4"
CHECKOUT = Path(__file__).resolve().parents[1]
WARM_UP_TABLE = "simulated-120x40"

FROM_TREE = """import sys
sys.path[0] = sys.argv.pop(1)
import q2_microstates
assert q2_microstates.__file__.startswith(sys.path[0] + "/q2_microstates")
"""
COMMAND = f"""{FROM_TREE}
from q2cli.__main__ import qiime
qiime()"""
CALL = f"""{FROM_TREE}
import json, time, qiime2
from qiime2.plugins import microstates
action, warm_up, table, options = sys.argv[1:]
action, options = getattr(microstates.actions, action), json.loads(options)
action(qiime2.Artifact.load(warm_up), n_jobs=2, **options)
table = qiime2.Artifact.load(table)
started = time.perf_counter()
action(table, n_jobs=2, **options)
print(time.perf_counter() - started)"""


@cache
def released():
    """The folder of the released package. It is kept between runs, and with it the compiled kernels."""
    folder = CHECKOUT / "build" / f"released-{COMMIT}"
    if not folder.exists():
        archive = scratch() / "released.tar"
        subprocess.run(["git", "archive", "--output", archive, COMMIT, "q2_microstates"], cwd=CHECKOUT, check=True)
        shutil.unpack_archive(archive, folder)
    return folder


def call_seconds(tree, action, name, **options):
    """Time an action of the Python API, as in `call_seconds(released(), "fit_mixtures", "lahti2014")`."""
    tables = table_file(WARM_UP_TABLE), table_file(name)
    return float(python("-c", CALL, tree, action, *tables, json.dumps(options)).split()[-1])


def command(tree, action, name, *options):
    """The usage of a command, as in `command(released(), "fit-mixtures", "lahti2014")`."""
    start = sys.executable, "-c", COMMAND, tree, "microstates", action, "--p-n-jobs", 2, *options
    return metered(*start, "--i-table", table_file(name), CONDA_PREFIX=_warm_prefix(start))


@cache
def _warm_prefix(start):
    """q2cli keeps its list of actions under CONDA_PREFIX, and the trees' lists differ."""
    prefix = str(scratch())
    metered(*start, "--i-table", table_file(WARM_UP_TABLE), CONDA_PREFIX=prefix)
    return prefix
