#!/usr/bin/env python3
"""Opens a curlew run's fields, patterns, particles and tallies in ParaView."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# ParaView passes no arguments to a script, so this file starts it with itself, and with the request in here.
REQUEST = "CURLEW_VIEW"
ENDINGS = (".pvd", ".vtr", ".vtu", ".vtp")


def result_files(folder: Path) -> list[Path]:
    return [file for ending in ENDINGS for file in sorted(folder.iterdir()) if file.suffix == ending]


def times_of(source: Any) -> list[float]:
    times = getattr(source, "TimestepValues", [])
    return [times] if isinstance(times, float) else list(times)


class Scene:
    """One view, with all results in it."""

    def __init__(self, plane: str | None) -> None:
        from paraview import simple

        self.simple = simple
        self.plane = plane
        self.view = simple.GetActiveViewOrCreate("RenderView")
        self.view.UseColorPaletteForBackground = 0
        self.view.Background = [1, 1, 1]
        self.view.OrientationAxesLabelColor = [0, 0, 0]
        self.facing: int | None = None
        self.legends = 0
        self.has_volume = False
        self.time: float | None = None

    def add(self, file: Path) -> None:
        source = self.simple.OpenDataFile(str(file))
        self.simple.RenameSource(file.stem, source)
        # The first frame of particles may be empty, and then has no arrays.
        times = times_of(source) or [0]
        source.UpdatePipeline(self.time or times[len(times) // 2])
        arrays = set(source.PointData.keys())
        if "flux_per_m2" in source.CellData.keys():
            self.add_volume(source, "CELLS", "flux_per_m2", decades=4)
        elif arrays & {"E", "E_real"}:
            self.add_volume(source, "POINTS", "E" if "E" in arrays else "E_real")
        elif "directivity" in arrays and not self.has_volume:
            self.take_time_of(source, "directivity")
            self.show(source, "POINTS", "directivity", "Viridis (matplotlib)")
        elif "energy_J_per_m2" in arrays:
            self.add_walls(source, "power_W_per_m2" if "power_W_per_m2" in arrays else "energy_J_per_m2")
        elif name := next((each for each in ("kinetic_energy_eV", "time_s") if each in arrays), ""):
            particles = self.show(source, "POINTS", name, "Cool to Warm")
            particles.PointSize = 6
            particles.RenderPointsAsSpheres = 1

    def range_of(self, source: Any, place: str, name: str) -> tuple[float, float]:
        source.UpdatePipeline(self.time or 0)
        array = (source.PointData if place == "POINTS" else source.CellData)[name]
        low, high = array.GetRange(-1 if array.GetNumberOfComponents() > 1 else 0)
        return low, high

    def take_time_of(self, source: Any, name: str) -> None:
        """Of a few frames from the middle on, the one in which the field is strongest."""
        times = times_of(source)
        if self.time is not None or not times:
            return

        def strength(time: float) -> float:
            self.time = time
            return self.range_of(source, "POINTS", name)[1]

        self.time = max(times[len(times) // 3 :: 1 + len(times) // 10], key=strength)

    def add_volume(self, source: Any, place: str, name: str, decades: float = 0) -> None:
        """Only the first is shown, since they would hide each other."""
        if place == "POINTS":
            self.take_time_of(source, name)
        bounds = source.GetDataInformation().GetBounds()
        sizes = [bounds[2 * axis + 1] - bounds[2 * axis] for axis in range(3)]
        axis = (
            "xyz".index(self.plane)
            if self.plane
            else min((2, 1, 0), key=lambda own: round(sizes[own] / max(sizes), 2))
        )
        cut = self.simple.Slice(Input=source, registrationName=f"slice of {name}")
        cut.SliceType.Normal = [float(own == axis) for own in range(3)]
        # Faces of the mesh often lie in its middle plane, and the fields jump there.
        cut.SliceType.Origin = [bounds[2 * own] + 0.5001 * sizes[own] for own in range(3)]
        if self.has_volume:
            return
        self.has_volume, self.facing = True, axis
        outline = self.simple.Show(source, self.view)
        outline.SetRepresentationType("Outline")
        outline.ColorArrayName = [None, ""]
        outline.AmbientColor = outline.DiffuseColor = [0.3, 0.3, 0.3]
        outline.NonlinearSubdivisionLevel = 2
        shown = self.show(cut, place, name, "Viridis (matplotlib)", decades)
        shown.Ambient, shown.Diffuse = 1, 0

    def add_walls(self, source: Any, name: str) -> None:
        """They are clear where nothing has landed."""
        if self.range_of(source, "POINTS", name)[1] <= 0:
            return
        self.show(source, "POINTS", name, "Black-Body Radiation")
        self.simple.GetColorTransferFunction(name).EnableOpacityMapping = 1
        ramp = self.simple.GetOpacityTransferFunction(name)
        ramp.Points = [
            0,
            0.04 if self.has_volume else 0.15,
            0.5,
            0,
            self.range_of(source, "POINTS", name)[1],
            1,
            0.5,
            0,
        ]

    def show(self, source: Any, place: str, name: str, colours: str, decades: float = 0) -> Any:
        shown = self.simple.Show(source, self.view)
        shown.ColorArrayName = [place, name]
        shown.LookupTable = table = self.simple.GetColorTransferFunction(name)
        table.ApplyPreset(colours, True)
        table.AutomaticRescaleRangeMode = "Never"
        low, high = self.range_of(source, place, name)
        if decades and high > 0:
            table.RescaleTransferFunction(max(low, high / 10**decades), high)
            table.MapControlPointsToLogSpace()
            table.UseLogScale = 1
        elif high >= low:
            table.RescaleTransferFunction(0 if name in ("E", "E_real") else low, high)

        shown.SetScalarBarVisibility(self.view, True)
        legend = self.simple.GetScalarBar(table, self.view)
        legend.Title = {"E": "E (V/m)", "E_real": "Re E (V/m)"}.get(name, name)
        legend.ComponentTitle = ""
        legend.RangeLabelFormat = "%.3g"
        legend.TitleColor = legend.LabelColor = [0, 0, 0]
        legend.WindowLocation = "Any Location"
        legend.ScalarBarLength = 0.36
        legend.Position = [0.87 - 0.83 * (self.legends // 2), 0.55 - 0.47 * (self.legends % 2)]
        self.legends += 1
        return shown

    def finish(self, picture: str | None) -> None:
        clock = self.simple.GetAnimationScene()
        clock.UpdateAnimationUsingDataTimeSteps()
        if self.time is not None:
            clock.AnimationTime = self.view.ViewTime = self.time
        if picture:
            self.view.ViewSize = [1200, 720]
        self.simple.Render(self.view)
        eye, up = {0: ((1, -0.45, 0.3), (0, 0, 1)), 2: ((0.45, 0.3, 1), (0, 1, 0))}.get(
            1 if self.facing is None else self.facing, ((0.45, -1, 0.6), (0, 0, 1))
        )
        self.view.CameraFocalPoint, self.view.CameraPosition, self.view.CameraViewUp = (0, 0, 0), eye, up
        self.simple.ResetCamera(self.view)
        self.simple.Render(self.view)
        if picture and not self.simple.SaveScreenshot(picture, self.view):
            raise SystemExit(f"error: cannot write {picture}.")


def show_in_paraview(request: dict[str, Any]) -> None:
    scene = Scene(request["slice"])
    for file in result_files(Path(request["folder"])):
        scene.add(file)
    scene.finish(request["picture"])


def start_paraview() -> None:
    parser = argparse.ArgumentParser(prog="curlew-view", description=__doc__)
    parser.add_argument("folder", type=Path, help="a run's results, such as cavity.out")
    parser.add_argument(
        "--slice", choices=("x", "y", "z"), help="the axis to cut across; by default the shortest"
    )
    parser.add_argument("--picture", metavar="FILE.png", help="save a picture, and open no window")
    arguments = parser.parse_args()
    if not arguments.folder.is_dir() or not result_files(arguments.folder):
        parser.error(
            f'{arguments.folder} has nothing for ParaView. Give the folder of a run with a "fields" monitor.'
        )
    program = "pvbatch" if arguments.picture else "paraview"
    if not shutil.which(program):
        parser.error(f"{program} is not on the path. Install ParaView with its Python, as from paraview.org.")

    os.environ[REQUEST] = json.dumps(vars(arguments), default=lambda path: str(path.resolve()))
    # ParaView takes only a file that ends in .py, which the installed one does not.
    with tempfile.TemporaryDirectory() as scratch:
        script = shutil.copy(__file__, Path(scratch) / "curlew_view.py")
        sys.exit(subprocess.call([program, str(script) if arguments.picture else f"--script={script}"]))


if REQUEST in os.environ:
    show_in_paraview(json.loads(os.environ[REQUEST]))
elif __name__ == "__main__":
    start_paraview()
