#!/usr/bin/env python3
"""The table of docs/large-runs.md: curlew's model of efficiency, on real partitions of a large ball."""

import argparse
import json
import subprocess
from typing import Any

from harness import FOLDER, PROGRAM, mesh


def partition(ranks: int, per_node: int) -> Any:
    case = FOLDER / "scaling.toml"
    model = mesh("five_million", "ball", 0.445, algorithm=10)
    case.write_text(f'mesh.file = "{model.name}"\nsolver = {{ steps = 1, stepping = "global" }}')
    options = [
        "--ranks",
        str(ranks),
        "--per-node",
        str(per_node),
        "--out",
        str(FOLDER / "parts.h5"),
        "--json",
    ]
    return json.loads(subprocess.check_output([str(PROGRAM), "partition", str(case), *options]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="*", default=[8, 32, 128, 512])
    parser.add_argument("--per-node", type=int, default=4)
    arguments = parser.parse_args()
    for ranks in arguments.ranks:
        report = partition(ranks, arguments.per_node)
        parts = report["parts"]
        row = [
            str(ranks),
            *(f"{max(part[key] for part in parts):,}" for key in ("tetrahedra", "shared_faces")),
        ]
        between = sum(part["network_faces"] for part in parts) / sum(part["shared_faces"] for part in parts)
        print(
            "| " + " | ".join([*row, f"{between:.0%}", f"{report['modelled_efficiency']:.0%}"]) + " |",
            flush=True,
        )
