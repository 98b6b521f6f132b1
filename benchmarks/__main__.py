import argparse
import sys

from . import calibration, speed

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
}
SLOW = {"r", "error-rate", "power", "power-limits"}

parser = argparse.ArgumentParser(prog="make bench ARGS=", description="Run on an otherwise idle machine.")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all but {', '.join(sorted(SLOW))}")
chosen = parser.parse_args().parts or [name for name in PARTS if name not in SLOW]
if unknown := set(chosen) - set(PARTS):
    parser.error(f"unknown parts: {', '.join(unknown)}")

missed = 0
for name in chosen:
    print(f"\n{name}")
    for row in PARTS[name]():
        print(row, flush=True)
        missed += not row.is_met
sys.exit(f"Targets missed: {missed}" if missed else 0)
