"""Checks what a picture from curlew-view shows. Run it with pvpython: check_picture.py KIND FILE.png"""

import sys
from typing import Any

import numpy
from paraview import simple
from paraview.vtk.util.numpy_support import vtk_to_numpy


def scene_of(file: str) -> Any:
    """The colours of the pixels between the legends, from 0 to 1."""
    image = simple.servermanager.Fetch(simple.OpenDataFile(file))
    width, height, _ = image.GetDimensions()
    pixels = vtk_to_numpy(image.GetPointData().GetScalars()).reshape(height, width, -1)
    return pixels[:, int(0.15 * width) : int(0.85 * width), :3].reshape(-1, 3) / 255


def levels_of(pixels: Any, tint: float) -> Any:
    """The values, from 0 to 1, that the pixels of a slice stand for."""
    table = simple.GetColorTransferFunction("levels")
    table.ApplyPreset("Viridis (matplotlib)", False)
    scale = numpy.reshape(list(table.RGBPoints), (-1, 4))
    colours, counts = numpy.unique(pixels, axis=0, return_counts=True)
    distances = numpy.linalg.norm(colours[:, None] - scale[None, :, 1:], axis=2)
    on_scale = distances.min(axis=1) < tint
    return numpy.repeat(scale[distances.argmin(axis=1), 0][on_scale], counts[on_scale])


def faults_of(kind: str, pixels: Any) -> list[str]:
    levels = levels_of(pixels, 0.1 if kind == "walls" else 0.02)  # walls are not quite clear
    red, green, blue = pixels.T
    checks: dict[str, bool | numpy.bool_] = {}
    if kind != "tracks":
        checks["a slice fills a twentieth of the picture"] = len(levels) > len(pixels) / 20
        checks["the slice has low and high values"] = len(levels) > 0 and numpy.ptp(levels) > 0.7
    if kind == "box_mode":
        # Such is the distribution of sin(pi x) sin(pi y) over a square.
        checks["the mean is 4 / pi^2 of the peak"] = abs(levels.mean() - 4 / numpy.pi**2) < 0.02
        checks["37% lies above half of the peak"] = abs((levels > 0.5).mean() - 0.37) < 0.02
    if kind == "walls":
        checks["the beam's spot glows"] = numpy.count_nonzero((red > 1.2 * green) & (green > 3 * blue)) > 2000
    if kind == "tracks":
        checks["tracks start blue"] = numpy.count_nonzero((blue > 1.5 * red) & (blue > 0.3)) > 20
        checks["tracks end red"] = numpy.count_nonzero((red > 1.5 * blue) & (red > 0.3)) > 20
    return [name for name, holds in checks.items() if not holds]


if faults := faults_of(sys.argv[1], scene_of(sys.argv[2])):
    sys.exit(f"In {sys.argv[2]}, it is not so that " + ", nor that ".join(faults))
