import argparse
import sys

from . import speed

PARTS = {
    "libraries": speed.against_libraries,
    "pam": speed.against_other_pams,
    "threads": speed.threads,
    "command": speed.command,
    "memory": speed.memory,
    "r": speed.against_r,
}
SLOW = {"r"}

parser = argparse.ArgumentParser(prog="make bench ARGS=", description="Run on an otherwise idle machine.")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all but {', '.join(sorted(SLOW))}")
chosen = parser.parse_args().parts or [name for name in PARTS if name not in SLOW]
if unknown := set(chosen) - set(PARTS):
    parser.error(f"unknown parts: {', '.join(unknown)}")

print("| measure | figures | result | target | |\n|---|---|---|---|---|")
missed = 0
for name in chosen:
    for row in PARTS[name]():
        print(row, flush=True)
        missed += not row.is_met
sys.exit(f"Targets missed: {missed}" if missed else 0)
