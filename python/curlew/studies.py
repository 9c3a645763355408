"""The results of several runs."""

from __future__ import annotations

import csv
import io
import itertools
import json
import math
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .results import Results
from .table import Place

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure


def content_of(folder: Path, name: str) -> str:
    if not (folder / name).is_file():
        raise InputError(f"{folder}: no such study has ended here, since there is no {name}.")
    return (folder / name).read_text(encoding="utf-8")


def value_of(cell: str) -> Any:
    """As for --set, what is not TOML is text."""
    try:
        return tomllib.loads(f"value = {cell}")["value"]
    except tomllib.TOMLDecodeError:
        return cell


def with_figures(result: xr.Dataset) -> xr.Dataset:
    """Makes variables of the summary's numbers, which differ from run to run."""
    figures = {name: own for name, own in result.attrs.items() if not isinstance(own, str)}
    return result.assign({name: own for name, own in figures.items() if name not in result.variables})


def numbered(result: xr.Dataset, axis: str) -> xr.Dataset:
    """Joining by the axis itself would leave a gap in each run for every sample of another."""
    number = f"{axis.partition('_')[0]}_index"
    return result.assign_coords({number: (axis, range(result.sizes[axis]))}).swap_dims({axis: number})


class OrderStudy:
    """What `converge` has found, from its folder."""

    def __init__(self, folder: Place) -> None:
        self.folder = Path(folder).absolute()
        report = json.loads(content_of(self.folder, "convergence.json"))
        self.errors: list[dict[str, Any]] = report["results"]
        """An entry for each quantity of each result, with its `value`, `changes` and `error`."""
        self.runs = {int(order): Results(self.folder / f"order_{order}") for order in report["orders"]}

    def plot(self) -> Figure:
        """Draws how much each quantity has changed from the order before."""
        from .plots import draw

        series = [
            {
                "name": f"{own['result']}, {own['quantity']}",
                "style": "line",
                "x": list(self.runs)[1:],
                "y": [
                    20 * math.log10(each / own["value"]) if each and own["value"] else None
                    for each in own["changes"]
                ],
            }
            for own in self.errors
        ]
        axes = {"x": {"quantity": "order", "unit": ""}, "y": {"quantity": "relative change", "unit": "dB"}}
        return draw([{"kind": "chart", "caption": "", "keeps_shapes": False, "series": series} | axes])

    def __repr__(self) -> str:
        return "\n".join(
            f"{own['result']}, {own['quantity']}: {own['value']} ± {own['error']}" for own in self.errors
        )


class Sweep:
    """The runs of a sweep. `sweep[name]` has one result of all of them, with an axis for each swept key."""

    def __init__(self, folder: Place) -> None:
        self.folder = Path(folder).absolute()
        heading, *rows = csv.reader(io.StringIO(content_of(self.folder, "sweep.csv")))
        keys = heading[:-3]  # the folder, the status and the error follow
        cells = {key: dict.fromkeys(row[column] for row in rows) for column, key in enumerate(keys)}
        self.over = {key: [value_of(cell) for cell in own] for key, own in cells.items()}
        self.points = [
            dict(zip(keys, values, strict=True)) for values in itertools.product(*self.over.values())
        ]
        """The values of each run. The last key changes fastest."""
        self.runs = [Results(self.folder / row[len(keys)]) for row in rows]
        self._report = content_of(self.folder, "report.json")

    def __getitem__(self, name: str) -> xr.Dataset:
        """If the runs differ in an axis such as the time, it is a coordinate of each run's numbered samples."""
        import xarray as xr

        parts: list[xr.Dataset] = [with_figures(run[name]) for run in self.runs]
        for own, index in parts[0].indexes.items():
            if index.dtype.kind == "f" and not all(index.equals(part.indexes.get(own)) for part in parts):
                parts = [numbered(part, str(own)) for part in parts]
        for key, values in reversed(list(self.over.items())):
            labels = [value if isinstance(value, int | float | str) else str(value) for value in values]
            axis = xr.DataArray(labels, dims=key, name=key)
            groups = [parts[first : first + len(values)] for first in range(0, len(parts), len(values))]
            parts = [
                xr.concat(
                    group,
                    axis,
                    data_vars="all",
                    coords="different",
                    compat="equals",
                    join="outer",
                    combine_attrs="drop_conflicts",
                )
                for group in groups
            ]
        return parts[0]

    def plot(self, name: str | None = None) -> Figure:
        """Draws each curve of all runs in one chart: those of all results, or of one."""
        from .plots import draw

        chapters = json.loads(self._report)["chapters"]
        return draw(
            chapters[name] if name else [figure for figures in chapters.values() for figure in figures]
        )

    def __repr__(self) -> str:
        return f"<Sweep in {self.folder}: {len(self.runs)} runs over {', '.join(self.over)}>"
