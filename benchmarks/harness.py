"""Runs curlew on cases that are given as text."""

import argparse
import csv
import json
import os
import subprocess
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build/bin/curlew"
FOLDER = ROOT / "build/benchmarks"
UNCONVERGED = 4


@dataclass
class Run:
    wall_s: float
    summary: dict[str, Any]
    folder: Path

    def column(self, monitor: str, name: str) -> list[float]:
        with (self.folder / f"{monitor}.csv").open() as file:
            return [float(row[name]) for row in csv.DictReader(file)]


def mesh(name: str, geo: str, scale: float = 1, **constants: float) -> Path:
    """Meshes a file of meshes/, unless that has been done since it last changed."""
    path, source = FOLDER / f"{name}.msh", ROOT / "meshes" / f"{geo}.geo"
    if not path.exists() or path.stat().st_mtime < source.stat().st_mtime:
        FOLDER.mkdir(parents=True, exist_ok=True)
        numbers = [word for key, value in constants.items() for word in ("-setnumber", key, str(value))]
        options = ["-3", "-bin", "-v", "1", "-clscale", str(scale), *numbers]
        subprocess.run(["gmsh", *options, str(source), "-o", str(path)], check=True)
    return path


def chosen(names: Collection[str], what: str, description: str | None) -> list[str]:
    """The names on the command line, or else all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", metavar=what, help=f"by default all: {', '.join(names)}")
    given: list[str] = parser.parse_args().names
    if unknown := [name for name in given if name not in names]:
        parser.error(f"there is no {what} {unknown[0]}. Choose among {', '.join(names)}.")
    return given or list(names)


def launcher(ranks: int) -> list[str]:
    return ["mpirun", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []


def run(case: str, model: Path | None, *overrides: str, threads: int | None = None, ranks: int = 1) -> Run:
    FOLDER.mkdir(parents=True, exist_ok=True)
    file = FOLDER / "case.toml"
    file.write_text(case)
    settings = [*overrides, *([f"mesh.file={json.dumps(str(model))}"] if model else [])]
    return run_file(file, *settings, threads=threads, ranks=ranks)


def run_file(file: Path, *settings: str, threads: int | None = None, ranks: int = 1) -> Run:
    out = FOLDER / "out"
    command = [*launcher(ranks), str(PROGRAM), "run", str(file), "--out", str(out)]
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    start = time.perf_counter()
    ended = subprocess.run(
        command + [word for each in settings for word in ("--set", each)],
        env=environment,
        capture_output=True,
        text=True,
    )
    if ended.returncode not in (0, UNCONVERGED):
        raise SystemExit(ended.stderr)
    return Run(time.perf_counter() - start, json.loads((out / "summary.json").read_text()), out)


def bench(*arguments: str) -> None:
    ended = subprocess.run([str(PROGRAM), "bench", *arguments], capture_output=True, text=True)
    print(ended.stdout if ended.returncode == 0 else ended.stderr, flush=True)
