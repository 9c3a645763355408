#!/usr/bin/env python3
"""The model of docs/large-runs.md: efficiency on many GPUs, from real partitions and one GPU's times."""

import argparse
import json
import math
import subprocess
from dataclasses import dataclass
from typing import Any

from harness import FOLDER, PROGRAM, mesh, run

ORDER = 3
FACE_BYTES = 10 * 6 * 4  # nodes, components, single precision


@dataclass
class Machine:
    launch_s: float
    element_s: float
    link_bytes_per_s: float
    message_s: float

    def stage_s(self, part: dict[str, int], size: float) -> float:
        """The interior hides the exchange, and the rim follows it. Packing is a third launch."""
        elements, faces = size * part["tetrahedra"], math.pow(size, 2 / 3) * part["shared_faces"]
        rim = min(elements, faces)
        interior = self.launch_s + (elements - rim) * self.element_s
        exchange = part["peers"] * self.message_s + faces * FACE_BYTES / self.link_bytes_per_s
        return max(interior, exchange) + 2 * self.launch_s + rim * self.element_s


def measure_stage() -> tuple[float, float]:
    """A line through the stages of a small box and a large one."""
    points = []
    for cells, steps in ((6, 2000), (60, 50)):
        case = f"""
            mesh.box = {{ min = [0, 0, 0], max = [1, 1, 1], cells = [{cells}, {cells}, {cells}] }}
            solver = {{ order = {ORDER}, steps = {steps}, backend = "cuda" }}
            initial.E = [0, 0, "sin(pi * x) * sin(pi * y)"]"""
        done = run(case, None).summary
        points.append((done["tetrahedra"], done["stepping_wall_s"] / steps / done["stages_per_step"]))
    (few, short), (many, long) = points
    slope = (long - short) / (many - few)
    return short - few * slope, slope


def parts_of(ranks: int) -> Any:
    case = FOLDER / "scaling.toml"
    model = mesh("five_million", "ball", 0.445, algorithm=10)
    case.write_text(f'mesh.file = "{model.name}"\nsolver = {{ steps = 1, stepping = "global" }}')
    command = [str(PROGRAM), "partition", str(case), "--ranks", str(ranks), "--out", str(FOLDER / "parts.h5")]
    return json.loads(subprocess.check_output([*command, "--json"]))["parts"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stage", type=float, nargs=2, help="seconds a launch and an element; else measured")
    parser.add_argument("--ranks", type=int, nargs="*", default=[8, 32, 128, 512, 1024])
    arguments = parser.parse_args()
    launch_s, element_s = arguments.stage or measure_stage()
    print(f"a stage takes {launch_s:.3g} s, and {element_s:.3g} s an element")
    direct = Machine(launch_s, element_s, 25e9, 3e-6)
    staged = Machine(launch_s, element_s, 1 / (1 / 25e9 + 2 / 50e9), 3e-6)
    for ranks in arguments.ranks:
        parts = parts_of(ranks)
        row = [str(ranks), *(f"{max(part[key] for part in parts):,}" for key in parts[0])]
        for machine, size in ((direct, 1), (staged, 1), (direct, 40), (staged, 40)):
            ideal = size * sum(part["tetrahedra"] for part in parts) * element_s / ranks
            row.append(f"{ideal / max(machine.stage_s(part, size) for part in parts):.0%}")
        print("| " + " | ".join(row) + " |", flush=True)
