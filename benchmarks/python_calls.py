#!/usr/bin/env python3
"""Measures what the Python package adds to a run, and the speed of swims from arrays to arrays."""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from harness import FOLDER

import curlew


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def overhead() -> None:
    case = curlew.example("box_mode")

    def added() -> float:
        start = time.perf_counter()
        results = curlew.run(case, FOLDER / "python.out")
        return time.perf_counter() - start - float(results.summary["wall_s"])

    first, *others = (1e3 * added() for _ in range(21))
    print(f"a call adds {statistics.median(others):.1f} ms to a run, and the first {first:.0f} ms")


def solenoid() -> curlew.Case:
    """That of `curlew bench`: 2 T over 3.5 m, with nodes an inch apart."""
    r, z = (own.ravel() for own in 0.0254 * np.mgrid[0:81, -200:201])
    ends = {side: np.hypot(z + 1.75 * side, 1) for side in (-1, 1)}
    columns = {
        "r_m": r,
        "z_m": z,
        "Br_T": sum(-side * r / (2 * distance**3) for side, distance in ends.items()),
        "Bz_T": sum(side * (z + 1.75 * side) / distance for side, distance in ends.items()),
    }
    case = curlew.Case(applied_fields=[curlew.AppliedField(file=columns, interpolation="linear")])
    return case.set("swim.inside.radius", 0.58).set("swim.inside.z", [-1.75, 2]).set("swim.max_path", 20)


def swims(count: int) -> None:
    random = np.random.default_rng(1)
    pions = [0, 0, -1.25], np.c_[random.normal(0, 2e8, (count, 2)), random.uniform(5e8, 3e9, count)], "pi+"
    electrons = random.normal([0, 0, -0.49], [0.004, 0.004, 0], (count, 3)), [0, 0, 5e6], "e-"
    for name, case, (starts, momenta, species) in (
        ("in a solenoid's linear map", solenoid(), pions),
        ("through a lens's cubic map", curlew.example("swimming").set("swim.max_step", None), electrons),
    ):
        best = min(seconds(lambda: curlew.swim(case, starts, momenta, species)) for _ in range(3))
        print(f"{count} particles {name}: {count / best / 1e6:.2f} million a second")


if __name__ == "__main__":
    overhead()
    swims(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
