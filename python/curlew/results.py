"""The output folder of a run."""

from __future__ import annotations

import functools
import io
import json
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any


from .errors import Error, InputError, Stopped, UnconvergedWarning, optional
from .table import Place, suggestion

if TYPE_CHECKING:
    import pyvista
    import skrf
    from matplotlib.figure import Figure

    from .datasets import Result

TOUCHSTONE = r"\.s\d+p"
TABLE = r"\.(csv|hdf5)"
VTK = r"\.(pvd|vt[upr])"
MOST_BYTES_KEPT = 1 << 24


def heed_status(status: str, folder: Path) -> None:
    if status == "stopped":
        raise Stopped(f"stopped, with a checkpoint in {folder}. Go on with resume=True, or the same sweep.")
    if status != "finished":
        words = (
            "have not converged. See their estimated errors"
            if status == "unconverged"
            else "are of a run that failed"
        )
        warnings.warn(f"The results in {folder} {words}.", UnconvergedWarning, stacklevel=3)


def identity_of(path: Path) -> tuple[int, int] | None:
    found = path.stat() if path.exists() else None
    return (found.st_ino, found.st_mtime_ns) if found else None


class Results(Mapping[str, "Result"]):
    """The results of a run. Each table is an xarray Dataset, by the name of its file.

    Small tables are read at once, so that they outlast the next run in the same folder.
    """

    def __init__(self, folder: Place) -> None:
        self.folder = Path(folder).absolute()
        if not (self.folder / "summary.json").is_file():
            for file, opener in ("sweep.csv", "Sweep"), ("convergence.json", "OrderStudy"):
                if (self.folder / file).is_file():
                    raise InputError(f"{folder}: this holds several runs. Open it with curlew.{opener}.")
            raise InputError(f"{folder}: no run has ended here, since there is no summary.json.")
        self._identity = identity_of(self.folder / "summary.json")
        self.summary: dict[str, Any] = json.loads((self.folder / "summary.json").read_bytes())
        self._files = self._own_files()
        self._datasets: dict[str, Result] = {}
        self._kept = {
            name: (self.folder / name).read_bytes()
            for name in self._files
            if re.search(rf"({TABLE}|\.json|{TOUCHSTONE})$", name)
            and (self.folder / name).stat().st_size < MOST_BYTES_KEPT
        }

    def _own_files(self) -> list[str]:
        """The folder may also hold the user's. Release 0.1 left no list."""
        names = sorted(entry.name for entry in os.scandir(self.folder) if entry.is_file())
        if ".manifest.json" not in names:
            return names
        listed = json.loads((self.folder / ".manifest.json").read_bytes())["results"]
        return [name for name in names if name in listed or re.sub(TOUCHSTONE + "$", ".snp", name) in listed]

    def _path(self, name: str) -> Path:
        if identity_of(self.folder / "summary.json") != self._identity:
            raise Error(f'a later run has replaced the results in {self.folder}. Give each its own "out".')
        return self.folder / name

    def _read(self, name: str) -> bytes:
        return self._kept[name] if name in self._kept else self._path(name).read_bytes()

    def _named(self, ending: str) -> dict[str, str]:
        return {Path(name).stem: name for name in self._files if re.fullmatch(ending, Path(name).suffix)}

    def _choose(self, name: str | None, ending: str, what: str) -> str:
        files = self._named(ending)
        if name is None and len(files) == 1:
            return files.popitem()[1]
        if name not in files:
            wanted = f'has no {what} "{name}"' if name else f"does not have exactly one {what}"
            raise InputError(f"{self.folder} {wanted}. {suggestion(name or '', files)}")
        return files[name]

    @functools.cached_property
    def _report(self) -> dict[str, Any]:
        found = json.loads(self._read("report.json")) if "report.json" in self._files else {}
        return {"results": {}, "chapters": {}} | found

    @property
    def status(self) -> str:
        """One of "finished", "unconverged", "stopped" and "failed"."""
        return str(self.summary["status"])

    def __iter__(self) -> Iterator[str]:
        return iter(self._named(TABLE))

    def __len__(self) -> int:
        return len(self._named(TABLE))

    def __contains__(self, name: object) -> bool:
        return name in self._named(TABLE)

    def __getitem__(self, name: str) -> Result:
        from .datasets import frame_in_hdf5, frame_in_text, scattering_of, table_of

        if name not in self:
            hint = "It is no table, so use mesh()." if name in self._named(VTK) else suggestion(name, self)
            raise KeyError(f"{self.folder} has no table {name!r}. {hint}")
        if name not in self._datasets:
            file = self._named(TABLE)[name]
            source = io.BytesIO(self._kept[file]) if file in self._kept else self._path(file)
            frame = (frame_in_text if file.endswith(".csv") else frame_in_hdf5)(source)
            result = table_of(frame, self._report["results"].get(name, {}))
            if touchstone := self._named(TOUCHSTONE).get(name):
                result["S"] = scattering_of(self._read(touchstone), int(Path(touchstone).suffix[2:-1]))
            facts = self.summary.get("results", {}).get(name, {})
            result.attrs = {
                key: value for key, value in facts.items() if isinstance(value, int | float | str)
            }
            self._datasets[name] = result
        return self._datasets[name]

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {self.status}, with {', '.join([*self, *self._named(VTK)])}>"

    def network(self, name: str | None = None) -> skrf.Network:
        """The S-parameters of a Touchstone file. The name may be left out if there is only one.

        A monitor that drives only some ports writes none. Its table has the entries that are known.
        """
        if not self._named(TOUCHSTONE):
            raise InputError(
                f'{self.folder} has no Touchstone file. It takes an s_parameters monitor without "drive": with '
                "that, the table has the known entries, such as S21_real."
            )
        file = self._choose(name, TOUCHSTONE, "Touchstone file")
        text = io.StringIO(self._read(file).decode(errors="replace"))
        text.name = file
        return optional("skrf", "scikit-rf").Network(text)

    def _reader(self, name: str | None) -> Any:
        return optional("pyvista", "pyvista").get_reader(self._path(self._choose(name, VTK, "VTK file")))

    def frames(self, name: str | None = None) -> list[float]:
        """The times of a monitor's frames, or the frequencies of a spectrum's or of saved modes."""
        return list(getattr(self._reader(name), "time_values", []))

    def mesh(self, name: str | None = None, frame: int = -1, *, high_order: bool = False) -> pyvista.DataSet:
        """Fields, a tally, tracks or a pattern, as a PyVista mesh. By default, a series gives its last frame.

        Elements are split into linear cells that follow their polynomials, unless `high_order`. VTK misses many
        points in a curved cell of a high order, and samples 0 there, unless it is given a `tolerance`.
        """
        reader = self._reader(name)
        if hasattr(reader, "time_values"):
            reader.set_active_time_value(reader.time_values[frame])
            mesh = reader.read()[0]
        else:
            mesh = reader.read()
        if high_order or mesh.n_cells == 0 or mesh.get_cell(0).type.name != "LAGRANGE_TETRAHEDRON":
            return mesh
        from .elements import linear_cells

        return linear_cells(mesh)

    def plot(self, name: str | None = None) -> Figure:
        """Draws the report's figures: all of them, or those of one result or of the "Model"."""
        from .plots import draw

        parts = self._report["chapters"] | {
            name: own["figures"] for name, own in self._report["results"].items()
        }
        if name is None:
            return draw([figure for figures in parts.values() for figure in figures])
        return draw(parts[name]) if name in parts and name not in self else self[name].plot()


def open_results(folder: Place) -> Results:
    """The results of any run that has ended."""
    results = Results(folder)
    if results.status != "stopped":
        heed_status(results.status, results.folder)
    return results
