import argparse
import sys

from . import calibration, controls, manifolds, speed

PARTS = {
    "libraries": speed.against_libraries,
    "pam": speed.against_other_pams,
    "threads": speed.threads,
    "command": speed.command,
    "memory": speed.memory,
    "verdict": speed.verdict,
    "r": speed.against_r,
    "error-rate": calibration.error_rate,
    "power": calibration.power,
    "power-limits": calibration.power_limits,
    "stock": manifolds.against_stock,
    "papers-size": manifolds.papers_size,
    "controls": controls.controls,
    "manifold-verdicts": manifolds.verdicts,
}
DEFAULT = ["libraries", "pam", "threads", "command", "memory", "verdict"]  # the others take many minutes each

parser = argparse.ArgumentParser(prog="make bench ARGS=", description="Run on an otherwise idle machine.")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default {', '.join(DEFAULT)}")
chosen = parser.parse_args().parts or DEFAULT
if unknown := set(chosen) - set(PARTS):
    parser.error(f"unknown parts: {', '.join(unknown)}")

missed = 0
for name in chosen:
    print(f"\n{name}")
    for row in PARTS[name]():
        print(row, flush=True)
        missed += not row.is_met
sys.exit(f"Targets missed: {missed}" if missed else 0)
