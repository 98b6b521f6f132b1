"""`make demo`: runs identify-states through the real command, on a BIOM table or a simulated cohort."""

import shlex
import subprocess
import sys
from pathlib import Path

import qiime2

from q2_microstates._core.simulation import simulate_cohort

FOLDER = Path("demo")
OUTPUTS = {"states": "states.qza", "scores": "scores.qza", "model": "model.qza", "report": "report.qzv"}


def qiime(*arguments):
    print(f"$ qiime {shlex.join(map(str, arguments))}", flush=True)
    if code := subprocess.call([Path(sys.executable).with_name("qiime"), *arguments]):
        sys.exit(code)


def main(biom_path=None):
    FOLDER.mkdir(exist_ok=True)
    table = FOLDER / "table.qza"
    if biom_path:
        if not Path(biom_path).is_file():
            sys.exit(f"There is no file {biom_path}. Give TABLE the path of a BIOM table.")
        is_json = Path(biom_path).read_bytes().lstrip().startswith(b"{")
        source = ["--input-path", biom_path, "--input-format", "BIOMV100Format" if is_json else "BIOMV210Format"]
        qiime("tools", "import", "--type", "FeatureTable[Frequency]", *source, "--output-path", table)
    else:
        print("This is a simulated cohort with three planted communities. For your own data: make demo TABLE=path.biom")
        qiime2.Artifact.import_data("FeatureTable[Frequency]", simulate_cohort().counts).save(str(table))

    outputs = [word for name, file in OUTPUTS.items() for word in (f"--o-{name}", FOLDER / file)]
    qiime("microstates", "identify-states", "--i-table", table, "--p-n-jobs", "auto", *outputs)
    qiime2.Visualization.load(str(FOLDER / OUTPUTS["report"])).export_data(str(FOLDER / "report"))
    print(f"\nThe report is at {(FOLDER / 'report' / 'index.html').resolve()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
