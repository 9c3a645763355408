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


def swims(count: int) -> None:
    case = curlew.example("swimming").set("swim.max_step", None)
    starts = np.random.default_rng(1).normal([0, 0, -0.49], [0.004, 0.004, 0], (count, 3))
    momenta = np.tile([0, 0, 5e6], (count, 1))
    # Tracks that end at once show the rate that the host's share of the work allows.
    for name, own in (
        ("through a linear map", case.copy().set("applied_field[0].interpolation", "linear")),
        ("through a cubic map", case),
        ("with no way to go", case.copy().set("swim.max_path", 1e-6)),
    ):
        best = min(seconds(lambda: curlew.swim(own, starts, momenta, "e-")) for _ in range(3))
        print(f"{count} particles {name}: {count / best / 1e6:.2f} million a second")


if __name__ == "__main__":
    overhead()
    swims(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
