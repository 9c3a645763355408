"""The results of several runs."""

from __future__ import annotations

import csv
import itertools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .results import Results

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure


class OrderStudy:
    """What `converge` has found."""

    def __init__(self, folder: Path, report: Mapping[str, Any]) -> None:
        self.folder = folder.absolute()
        self.errors: list[dict[str, Any]] = report["results"]
        """An entry for each quantity of each result, with its `value`, `changes` and `error`."""
        self.runs: dict[int, Results] = {order: Results(folder / f"order_{order}") for order in report["orders"]}

    def __repr__(self) -> str:
        return "\n".join(f"{own['result']}, {own['quantity']}: {own['value']} ± {own['error']}" for own in self.errors)


class Sweep:
    """The runs of a sweep. `sweep[name]` has one result of all of them, with an axis for each swept key."""

    def __init__(self, folder: Path, over: Mapping[str, list[Any]]) -> None:
        self.folder, self.over = folder.absolute(), over
        with open(folder / "sweep.csv", encoding="utf-8", newline="") as table:
            places = [row[len(over)] for row in csv.reader(table)][1:]
        self.points = [dict(zip(over, values, strict=True)) for values in itertools.product(*over.values())]
        """The values of each run. The last key changes fastest."""
        self.runs = [Results(folder / place) for place in places]
        self._report = (folder / "report.json").read_bytes()

    def __getitem__(self, name: str) -> xr.Dataset:
        """Where the runs' own axes differ, it has the values of all, and NaN for those that a run lacks."""
        import xarray as xr

        parts: list[xr.Dataset] = [run[name] for run in self.runs]
        for key, values in reversed(list(self.over.items())):
            labels = [value if isinstance(value, int | float | str) else str(value) for value in values]
            axis = xr.DataArray(labels, dims=key, name=key)
            groups = [parts[first : first + len(values)] for first in range(0, len(parts), len(values))]
            parts = [xr.concat(group, axis, data_vars="all", join="outer", combine_attrs="drop_conflicts") for group in groups]
        return parts[0]

    def plot(self, name: str | None = None) -> Figure:
        """Draws each curve of all runs in one chart: those of all results, or of one."""
        from .plots import draw

        chapters = json.loads(self._report)["chapters"]
        return draw(chapters[name] if name else [figure for figures in chapters.values() for figure in figures])

    def __repr__(self) -> str:
        return f"<Sweep in {self.folder}: {len(self.runs)} runs over {', '.join(self.over)}>"
