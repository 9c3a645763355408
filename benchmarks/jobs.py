#!/usr/bin/env python3
"""Runs real jobs with default settings, and prints each one's time beside its error.

All but the first rest on other projects' shapes and results, which are not part of curlew. They are looked for
beside the folder that CURLEW_TEST_DATA names.
"""

import cmath
import csv
import math
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from harness import PROGRAM, ROOT, Run, chosen, run_file

DATA = Path(os.environ.get("CURLEW_TEST_DATA", ROOT.parent / "shared/data")).resolve()
REFERENCES = DATA / "references"
Curve = list[tuple[float, float]]


def touchstone(path: Path) -> list[list[float]]:
    """The numbers at each frequency."""
    lines = [line for line in path.read_text().splitlines() if not line.startswith(("!", "#"))]
    numbers = [float(word) for line in lines for word in line.split()]
    width = 1 + 2 * int(path.suffix[2:-1]) ** 2
    return [numbers[start : start + width] for start in range(0, len(numbers), width)]


def entry(path: Path, index: int) -> list[tuple[float, complex]]:
    """One of the S-parameters that curlew has written, counted in the file's order."""
    return [(row[0], complex(*row[1 + 2 * index : 3 + 2 * index])) for row in touchstone(path)]


def decibels(path: Path, index: int) -> Curve:
    return [(hertz, 20 * math.log10(abs(value))) for hertz, value in entry(path, index)]


def edges(curve: Curve) -> list[float]:
    """The frequencies at which it passes -3 dB."""
    return [
        low + (high - low) * (-3 - first) / (second - first)
        for (low, first), (high, second) in pairwise(curve)
        if (first + 3) * (second + 3) < 0
    ]


def lowest(curve: Curve) -> float:
    return min(curve, key=lambda point: point[1])[0]


def off(name: str, found: float, right: float) -> str:
    return f"{name} {100 * (found / right - 1):+.2g}%"


def patch(done: Run) -> str:
    """Fine runs of openEMS and of curlew span 7.55 to 7.57 GHz."""
    return off("dip", lowest(decibels(done.folder / "patch.s1p", 0)), 7.56e9)


def low_pass(done: Run) -> str:
    """Against openEMS with cells of 0.08 mm."""
    through = decibels(done.folder / "s.s2p", 1)
    null = lowest([point for point in through if point[0] < 7.5e9])
    return f"{off('edge', edges(through)[0], 5.58e9)}, {off('null', null, 7.01e9)}"


def band_edges(found: list[float], right: list[float]) -> str:
    return f"{off('lower edge', found[0], right[0])}, {off('upper edge', found[-1], right[-1])}"


def iris(done: Run) -> str:
    """Against mode matching."""
    return band_edges(edges(decibels(done.folder / "s.s2p", 1)), [9.9317e9, 10.0698e9])


def coplanar(done: Run) -> str:
    """Against thin metal on a half-space of sapphire, whose effective permittivity is 5.671. The line is 4 mm long."""
    phases = [(hertz, cmath.phase(value)) for hertz, value in entry(done.folder / "s.s4p", 4)]
    turned = sum(math.remainder(first - second, math.tau) for (_, first), (_, second) in pairwise(phases))
    right = math.tau * (phases[-1][0] - phases[0][0]) * math.sqrt(5.671) * 4e-3 / 299_792_458
    return off("delay", turned, right)


def band_pass(done: Run) -> str:
    """Against OpenParEM, which has wave ports where this job has lumped ones."""
    theirs = [(1e9 * row[0], row[3]) for row in touchstone(REFERENCES / "openparem_filter.s2p")]
    return band_edges(edges(decibels(done.folder / "s.s2p", 1)), edges(theirs))


def nine_cells(done: Run) -> str:
    """Against finite elements in r and z."""
    megahertz = [1277.475, 1279.562, 1282.774, 1286.740, 1290.991, 1295.016, 1298.320, 1300.491, 1301.179]
    found = done.column("modes", "frequency_Hz")
    worst = max(abs(own / (1e6 * right) - 1) for own, right in zip(found, megahertz, strict=True))
    return f"frequencies {worst:.1e}, {off('R/Q', done.column('modes', 'R_over_Q_ohm')[-1], 1001.7)}"


def almond(done: Run) -> str:
    """Against the Austin RCS suite."""
    with (done.folder / "rcs.csv").open() as file:
        rows = {(float(row["frequency_Hz"]), float(row["phi_deg"])): row for row in csv.DictReader(file)}
    means = []
    for path in sorted(REFERENCES.glob("ref_rcs.*.txt")):
        column = "rcs_vv_m2" if path.stem.endswith("V") else "rcs_hh_m2"
        theirs = [[float(word) for word in line.split()] for line in path.read_text().splitlines()]
        gaps = [
            abs(10 * math.log10(float(rows[hertz, phi][column])) - dbsm) for hertz, _, phi, dbsm in theirs
        ]
        means.append(sum(gaps) / len(gaps))
    return f"{min(means):.2f} to {max(means):.2f} dB in the mean"


def wake(done: Run) -> str:
    """Against finite differences in r and z."""
    return off("loss factor", done.summary["results"]["wake"]["loss_factor_V_per_C"], 0.307e12)


@dataclass
class Job:
    case: Path
    error_of: Callable[[Run], str]


JOBS = {
    "patch": Job(ROOT / "examples/patch.toml", patch),
    "low_pass": Job(DATA.parent / "jobs/lowpass.toml", low_pass),
    "iris": Job(DATA.parent / "jobs/iris.toml", iris),
    "coplanar": Job(DATA.parent / "jobs/coplanar.toml", coplanar),
    "band_pass": Job(DATA.parent / "jobs/bandpass.toml", band_pass),
    "nine_cells": Job(DATA.parent / "cases/tesla_modes.toml", nine_cells),
    "wake": Job(DATA.parent / "cases/pillbox_wake.toml", wake),
    "almond": Job(DATA.parent / "cases/model_almond.toml", almond),
}


def measure(names: list[str]) -> None:
    for name in names:
        job = JOBS[name]
        if not job.case.exists():
            print(f"{name}: there is no {job.case}", flush=True)
            continue
        # A .geo file's mesh stays in the cache. A model is meshed in every run, between its passes.
        if ".geo" in job.case.read_text():
            subprocess.run([str(PROGRAM), "check", str(job.case)], capture_output=True, check=True)
        done = run_file(job.case)
        passes = done.summary.get("refinement", [])
        of_passes = f" ({sum(each['wall_s'] for each in passes):.1f} s in its passes)" if passes else ""
        print(
            f"{name}: {done.summary['status']} in {done.wall_s:.2f} s{of_passes}; {job.error_of(done)}",
            flush=True,
        )


if __name__ == "__main__":
    measure(chosen(JOBS, "job", __doc__))
