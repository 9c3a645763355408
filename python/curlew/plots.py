"""Draws the figures of report.json with matplotlib."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .errors import InputError, optional

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure

Data = dict[str, Any]


def numbers(values: Any) -> Any:
    """JSON has null for what is not finite."""
    return np.array(values, dtype=float)


def text(words: str) -> str:
    """Keeps a user's name from being read as a formula, or as one to leave out of a legend."""
    return ("\N{ZERO WIDTH SPACE}" if words.startswith("_") else "") + words.replace("$", r"\$")


def label(axis: Data) -> str:
    return text(axis["quantity"] + (f" ({axis['unit']})" if axis["unit"] else ""))


def draw_series(axes: Any, figure: Data) -> None:
    for series in figure["series"]:
        x, y = numbers(series["x"]), numbers(series["y"])
        style = {"line": ".-" if len(x) <= 20 else "-", "dots": ".", "stems": "o"}[series["style"]]
        (line,) = axes.plot(
            np.radians(x) if axes.name == "polar" else x, y, style, label=text(series["name"])
        )
        if series["style"] == "stems":
            axes.vlines(x, 0, y, color=line.get_color())


def chart(axes: Any, figure: Data) -> None:
    draw_series(axes, figure)
    axes.set(xlabel=label(figure["x"]), ylabel=label(figure["y"]))
    axes.grid(alpha=0.3)
    axes.locator_params("x", nbins=5)
    axes.ticklabel_format(scilimits=(-2, 4), useMathText=True)
    if figure["keeps_shapes"]:
        axes.set_aspect("equal", "datalim")


def polar(axes: Any, figure: Data) -> None:
    levels = np.concatenate([numbers(series["y"]) for series in figure["series"]])
    rim = 5 * np.ceil(np.nanmax(levels, initial=-300) / 5)
    draw_series(
        axes, {"series": [own | {"y": np.fmax(numbers(own["y"]), rim - 40)} for own in figure["series"]]}
    )
    axes.set(
        theta_zero_location="N", theta_direction=-1, rlim=(rim - 40, rim), rticks=rim - 10 * np.arange(4)
    )
    axes.set_thetagrids(90 * np.arange(len(figure["spokes"])), figure["spokes"])


def smith(axes: Any, figure: Data) -> None:
    endless = np.tan(np.linspace(-np.pi / 2, np.pi / 2, 181))
    lines: list[Any] = [r + 1j * (1 + r) * endless for r in (0, 0.2, 0.5, 1, 2, 5)]
    lines += [(1 + abs(x)) * endless[90:] + 1j * x for x in (0, 0.2, 0.5, 1, 2, 5, -0.2, -0.5, -1, -2, -5)]
    for z in lines:
        s = (z - 1) / (z + 1)
        axes.plot(s.real, s.imag, color="0.8", linewidth=0.7)
    draw_series(axes, figure)
    axes.set_aspect("equal")
    axes.set_axis_off()


def heat_map(axes: Any, figure: Data) -> None:
    values = numbers(figure["values"]).reshape(figure["pixels"], -1)
    extent = [figure[axis][end] for axis in "xy" for end in ("low", "high")]
    scale = "log" if np.any(values > 0) else "linear"
    axes.figure.colorbar(axes.imshow(values, origin="lower", extent=extent, norm=scale, aspect="auto"))
    axes.set(xlabel=label(figure["x"]), ylabel=label(figure["y"]))


def drawing(axes: Any, figure: Data) -> None:
    from matplotlib.collections import LineCollection, PolyCollection

    for number, layer in enumerate(figure["layers"]):
        colour = f"C{number}"
        axes.add_collection(
            PolyCollection(layer["triangles"], facecolor=colour, alpha=0.2, antialiased=False)
        )
        if layer["triangles"] or layer["edges"]:
            axes.add_collection(
                LineCollection(layer["edges"], color=colour, linewidth=1, label=text(layer["name"]))
            )
    for place, words in figure["labels"]:
        axes.annotate(text(words), place, (5, 5), textcoords="offset points")
    axes.autoscale()
    axes.set_aspect("equal")
    axes.set_axis_off()


KINDS = {each.__name__: each for each in (chart, polar, smith, heat_map, drawing)}


def histogram(quantity: str, counted: str, values: Any, names: list[str]) -> Data:
    """A chart with a line for each column of the values."""
    edges = np.histogram_bin_edges(values[np.isfinite(values)], 40)
    series = [
        {
            "name": name,
            "style": "line",
            "x": (edges[1:] + edges[:-1]) / 2,
            "y": np.histogram(column, edges)[0],
        }
        for name, column in zip(names, values.T, strict=True)
    ]
    axes = {"x": {"quantity": quantity, "unit": ""}, "y": {"quantity": counted, "unit": ""}}
    return {"kind": "chart", "caption": "", "keeps_shapes": False, "series": series} | axes


def charts_of(dataset: xr.Dataset) -> list[Data]:
    """A chart for each unit, with the real variables that have one axis."""
    charts: dict[tuple[str, str], Data] = {}
    for name, whole in dataset.data_vars.items():
        variable = whole.squeeze()
        if variable.ndim != 1 or variable.dtype.kind not in "fi":
            continue
        axis, unit = variable[variable.dims[0]], variable.attrs.get("units", "")
        x = {"quantity": axis.attrs.get("long_name", axis.name), "unit": axis.attrs.get("units", "")}
        empty = {
            "kind": "chart",
            "caption": "",
            "x": x,
            "y": {"quantity": "", "unit": unit},
            "keeps_shapes": False,
        }
        style = "line" if axis.dtype.kind == "f" else "dots"
        own = charts.setdefault((str(axis.name), unit or str(name)), empty | {"series": []})
        own["series"].append({"name": str(name), "style": style, "x": axis.values, "y": variable.values})
    return list(charts.values())


def draw(figures: list[Data]) -> Figure:
    figures = [figure for figure in figures if figure.get("series", True)]
    if not figures:
        raise InputError(
            "there is nothing to draw here. Select along all axes but one, or use xarray's plots."
        )
    columns = min(len(figures), 2 if len(figures) == 4 else 3)
    rows = -(-len(figures) // columns)
    page: Figure = optional("matplotlib.pyplot", "matplotlib").figure(
        figsize=(5 * columns, 3.8 * rows), layout="constrained"
    )
    for place, figure in enumerate(figures, 1):
        axes = page.add_subplot(rows, columns, place, polar=figure["kind"] == "polar")
        KINDS[figure["kind"]](axes, figure)
        axes.set_title(text(figure["caption"]), fontsize="medium")
        if 0 < len(axes.get_legend_handles_labels()[1]) <= 16:
            # Within a drawing, a legend may hide a label.
            beside: Data = (
                {"loc": "upper left", "bbox_to_anchor": (1, 1)} if figure["kind"] == "drawing" else {}
            )
            axes.legend(fontsize="small", **beside)
    return page
