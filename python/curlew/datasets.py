"""Tables as xarray Datasets. It is imported on first use, since xarray takes a second to load."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .errors import optional

if TYPE_CHECKING:
    from matplotlib.figure import Figure

UNIT = re.compile(r"((?:_(?:per|(?:m|s|kg|Hz|V|A|C|J|W|T|K|N|ohm|eV|deg|rad|dB|dBi|Sv|Gy|e)\d?))+)$")
# A table that has no declared axes may still start with one.
USUAL_AXES = ("time_s", "frequency_Hz", "id")


def unit_of(column: str) -> str | None:
    """Each column's name ends in its unit, as in Ex_V_per_m."""
    found = UNIT.search(column)
    if not found:
        return None
    unit = re.sub("^_per_", "1/", found[1]).replace("_per_", "/").replace("_", " ").strip()
    return re.sub(r"(?<=[A-Za-z])(\d)", r"^\1", unit)


class Plots:
    """Draws a result when it is called, and otherwise stands for xarray's own `plot`."""

    def __init__(self, result: Result, of_xarray: Any) -> None:
        self._result, self._of_xarray = result, of_xarray

    def __call__(self) -> Figure:
        from .plots import charts_of, draw

        return draw(getattr(self._result, "_figures", None) or charts_of(self._result))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._of_xarray, name)


class Result(xr.Dataset):
    """An xarray Dataset whose `plot()` draws the report's figures.

    What is derived from it has other values, and so draws plain lines instead.
    """

    __slots__ = ("_figures",)
    _figures: list[dict[str, Any]]

    @property
    def plot(self) -> Plots:  # type: ignore[override]
        return Plots(self, super().plot)


def dataset_of(variables: Mapping[str, tuple[Any, Any]], coords: Mapping[str, Any] | None = None) -> Result:
    """Each variable is a pair of its dimensions and its values. Its name gives its unit."""
    result = Result(variables, coords)
    for name, variable in result.variables.items():
        if unit := unit_of(str(name)):
            variable.attrs = {"long_name": UNIT.sub("", str(name)), "units": unit}
    return result


def grid_of(columns: list[NDArray[Any]]) -> list[NDArray[Any]] | None:
    """The values along each axis, if the rows go through all their combinations in order."""
    if len(columns) == 1:
        return columns
    codes, values = zip(*(pd.factorize(column) for column in columns), strict=True)
    shape = tuple(map(len, values))
    is_whole = np.prod(shape, dtype=float) == len(columns[0]) > 0
    if not is_whole or not np.array_equal(codes, np.indices(shape).reshape(len(shape), -1)):
        return None
    return [np.asarray(own, dtype=column.dtype) for own, column in zip(values, columns, strict=True)]


def frame_in_text(source: Path | io.BytesIO) -> pd.DataFrame:
    return pd.read_csv(source, keep_default_na=False, na_values=["nan", "-nan"])


def frame_in_hdf5(source: Path | io.BytesIO) -> pd.DataFrame:
    h5py = optional("h5py", "h5py")
    columns = {}
    with h5py.File(source, "r") as file:
        for name, dataset in file.items():
            words = h5py.check_enum_dtype(dataset.dtype)
            columns[name] = np.array(sorted(words, key=words.get))[dataset[:]] if words else dataset[:]
    return pd.DataFrame(columns, copy=False)


def table_of(frame: pd.DataFrame, description: Mapping[str, Any]) -> Result:
    """`description` is the table's entry in report.json, if it has one."""
    columns = {}
    for name, column in frame.items():
        is_text = len(column) > 0 and not pd.api.types.is_numeric_dtype(column)
        columns[str(name)] = np.array(column, dtype=str if is_text else float if unit_of(str(name)) else None)

    first = next(iter(columns))
    axes = description.get("axes") or ([first] if first in USUAL_AXES and frame[first].is_unique else [])
    if description.get("are_modes"):
        dimensions, coords = ["mode"], {"mode": 1 + np.arange(len(frame))}
    elif axes and (grid := grid_of([columns[axis] for axis in axes])):
        dimensions, coords = axes, dict(zip(axes, grid, strict=True))
    else:
        dimensions, coords = ["row"], {"row": np.arange(len(frame))}
    shape = [len(values) for values in coords.values()] or [len(frame)]
    result = dataset_of(
        {name: (dimensions, own.reshape(shape)) for name, own in columns.items() if name not in coords},
        coords,
    )
    result._figures = description.get("figures", [])
    return result


def scattering_of(touchstone: bytes, ports: int) -> xr.DataArray:
    """Reads curlew's own files, which are in Hz and have real and imaginary parts."""
    numbers = np.array(re.sub(rb"[!#].*", b"", touchstone).split(), dtype=float).reshape(-1, 1 + 2 * ports**2)
    s = (numbers[:, 1::2] + 1j * numbers[:, 2::2]).reshape(-1, ports, ports)
    numbering = 1 + np.arange(ports)
    return xr.DataArray(
        s.swapaxes(1, 2) if ports == 2 else s,  # Touchstone lists a two-port by columns
        dims=("frequency_Hz", "to_port", "from_port"),
        coords={"to_port": numbering, "from_port": numbering},
    )
