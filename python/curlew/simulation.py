"""Stepping by hand."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .calls import ONE_AT_A_TIME, Calls
from .case import Case, as_case
from .commands import folder_for
from .errors import InputError
from .results import Results, heed_status
from .table import Place, suggestion
from .tracking import STATE, numbers, vectors

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

    from .datasets import Result

Array = NDArray[np.float64]
Field = Callable[[Array, Array, Array], Any] | Sequence[float] | Array

# A notebook's cell that is run again still holds its last Simulation, which would keep the folder locked.
RECORDING: weakref.WeakValueDictionary[Path, Simulation] = weakref.WeakValueDictionary()


class Simulation:
    """A case whose time loop the script runs. Times are in seconds, and positions in metres.

    With monitors, particles or tallies, it records into `out` as `run` does, in a run's equal steps up to the
    case's end. Otherwise, or with `record=False`, it has the fields alone, writes nothing, and has no end.
    It replaces any earlier Simulation of this script in the same folder.
    """

    def __init__(
        self,
        case: Case | Place,
        out: Place | None = None,
        *,
        record: bool | None = None,
        resume: bool = False,
        comm: Intracomm | None = None,
        progress: bool | None = False,
    ) -> None:
        case = as_case(case)
        if record is None:
            record = bool(out or resume or case.monitors or case.particles or case.clusters or case.tallies)
        self._records = record
        folder = folder_for(case, out, ".out").resolve() if record else None
        if folder and (earlier := RECORDING.get(folder)):
            earlier.close()
        self._calls = calls = Calls(case, folder, resume=resume, comm=comm, progress=progress)
        self._own: _native.Simulation | None
        with calls.guarded():
            if folder:
                self._own = _native.Simulation.recording(calls.case, calls.call, folder)
                RECORDING[folder] = self
            else:
                self._own = _native.Simulation.open_ended(calls.case, calls.call)

    @property
    def _native(self) -> _native.Simulation:
        if self._own is None:
            raise InputError("this Simulation has been closed.")
        return self._own

    @property
    def time(self) -> float:
        return self._native.time()

    @property
    def time_step(self) -> float:
        return self._native.time_step()

    @property
    def has_ended(self) -> bool:
        """Whether a recording has reached its end, or its results have converged."""
        return self._native.has_ended()

    def step(self, count: int = 1) -> None:
        """Takes so many steps, or those that a recording has left."""
        if not isinstance(count, int | np.integer):
            raise InputError(f"step: expected a whole number, not {count!r}.")
        with self._calls.guarded():
            self._native.step(int(count))

    def step_to(self, time: float) -> None:
        """Steps to exactly this time. A recording goes to the nearest of its steps."""
        with self._calls.guarded():
            self._native.step_to(float(numbers(time, "the time in seconds")))

    def set_fields(self, E: Field = (0, 0, 0), H: Field = (0, 0, 0)) -> None:
        """Each field is three components, or a function of arrays x, y and z that returns them."""
        faults: list[BaseException] = []

        def evaluate(points: Array) -> Array:
            values = np.zeros((len(points), 6))
            try:
                for first, field in ((0, E), (3, H)) if len(points) else ():
                    parts = field(*points.T) if callable(field) else field
                    if len(parts) != 3 or np.iscomplexobj(sum(parts)):
                        raise InputError("a field must have three real components.")
                    for column, part in enumerate(parts, first):
                        values[:, column] = part
            except BaseException as fault:
                faults.append(fault)
                return values[:0]  # which all ranks then refuse together
            return values

        try:
            with self._calls.guarded():
                self._native.set_fields(evaluate)
        finally:
            if faults:
                raise faults[0] from None

    def sample(self, points: ArrayLike, outside: Literal["raise", "nan"] = "raise") -> tuple[Array, Array]:
        """E and H at points of the shape (..., 3), each in that shape."""
        at = vectors(points, "points")
        with self._calls.guarded():
            values = self._native.sample(np.ascontiguousarray(at.reshape(-1, 3)), outside == "nan")
        return values[:, :3].reshape(at.shape), values[:, 3:].reshape(at.shape)

    def energy(self) -> float:
        """The energy in the fields, in joules."""
        with self._calls.guarded():
            return self._native.energy()

    def particles(self) -> Result:
        """The particles in flight, by their `set`, which counts the case's tables from 0, and their `id`."""
        from .datasets import dataset_of

        with self._calls.guarded():
            values, ids = self._native.particles()
        columns = dict(zip([*STATE, "charge_e", "mass_eV", "weight"], values.T[:-1], strict=True))
        labels = {
            "set": ("particle", values[:, -1].astype(int)),
            "id": ("particle", np.array(ids, dtype=int)),
        }
        return dataset_of({name: ("particle", own) for name, own in columns.items()}, labels)

    def __getitem__(self, name: str) -> Result:
        """A monitor's trace so far. It lags the fields by one step."""
        from .datasets import frame_in_text, table_of

        if not self._records:
            raise InputError("this Simulation does not record, so it has no traces. Use sample().")
        if self.has_ended:
            return Results(self._native.folder())[name]
        traces = {path.stem: path for path in self._native.folder().glob("*.csv")}
        if name not in traces:
            raise KeyError(f"the run has no trace {name!r} yet. {suggestion(name, traces)}")
        return table_of(frame_in_text(traces[name]), {})

    def finish(self) -> Results:
        """Takes a recording's remaining steps, closes it, and returns its results."""
        with self._calls.guarded():
            results = Results(self._native.finish())
        self.close()
        heed_status(results.status, results.folder)
        return results

    def close(self) -> None:
        """Frees its memory and its folder. A recording that has not ended leaves only its traces."""
        with ONE_AT_A_TIME:
            self._own = None
        self._calls.__exit__()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
