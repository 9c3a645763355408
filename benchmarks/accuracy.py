#!/usr/bin/env python3
"""Holds the estimated errors against the true ones, on models with known answers."""

import argparse
import json
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import PROGRAM, Run
from known_cases import CASES

# No second pass fits the last one's limit, so it shows the estimate of a run without refinement.
MODES = {
    "default": [],
    "tenth": ["solver.accuracy=0.002"],
    "once": ["solver.order=3", "solver.memory_limit_GB=1e-6"],
}
UNCONVERGED = 4


def measure(name: str, mode: str, overrides: list[str]) -> float:
    """Prints one line, and returns the true error over the estimate."""
    with TemporaryDirectory() as scratch:
        file, out = Path(scratch) / "case.toml", Path(scratch) / "out"
        file.write_text(CASES[name].text)
        settings = [word for each in MODES[mode] + overrides for word in ("--set", each)]
        start = time.perf_counter()
        command = [str(PROGRAM), "run", str(file), "--out", str(out), *settings]
        ended = subprocess.run(command, capture_output=True, text=True)
        if ended.returncode not in (0, UNCONVERGED):
            raise SystemExit(f"{name}: {ended.stderr}")
        run = Run(time.perf_counter() - start, json.loads((out / "summary.json").read_text()), out)
        true, estimated = CASES[name].true_error(run), float(run.summary["results"]["r"]["estimated_error"])
    passes = ", ".join(f"{each['tetrahedra']} of order {each['order']}" for each in run.summary["refinement"])
    print(
        f"{name:22} {mode:8} true {true:.1e} estimated {estimated:.1e} {run.wall_s:5.1f} s  {passes}",
        flush=True,
    )
    return true / estimated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help="by default, all")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--jobs", type=int, default=1, help="how many run at once")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runs = [
            pool.submit(measure, name, mode, arguments.set)
            for mode in arguments.modes
            for name in arguments.cases
        ]
        ratios = [run.result() for run in runs]
    print(
        f"The true error is below the estimate in {sum(ratio < 1 for ratio in ratios)} of {len(ratios)} runs, and at "
        f"most {max(ratios):.2g} times it. The median estimate is {1 / statistics.median(ratios):.2g} times the error."
    )


if __name__ == "__main__":
    main()
