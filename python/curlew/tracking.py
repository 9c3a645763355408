"""Swims and fits from arrays to arrays. Lengths are in metres, and momenta in eV/c.

They take the case's applied fields, `swim` and `solver`. Under mpirun, each rank brings its own arrays.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .calls import Calls
from .case import Case, as_case
from .errors import InputError
from .plots import histogram
from .table import Place
from .tables import Swim

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

    from .datasets import Result

STATE = ["x_m", "y_m", "z_m", "px_eV", "py_eV", "pz_eV", "time_s", "path_m"]
RESIDUALS = ["residual_m", "pull", "unbiased_residual_m", "unbiased_sigma_m", "weight"]
PARAMETERS = ["u", "v", "du", "dv", "qop"]


class Guesses(NamedTuple):
    """An estimate of each track: `charge` (n), `position` (n, 3) and `momentum` (n, 3)."""

    charge: ArrayLike
    position: ArrayLike
    momentum: ArrayLike


class Hits(NamedTuple):
    """Each hit's `track` and `wire`, counted from 0, and its drift `distance` with its error `sigma`."""

    track: ArrayLike
    wire: ArrayLike
    distance: ArrayLike
    sigma: ArrayLike


class PlaneHits(NamedTuple):
    """Each hit's `track` and `plane`, counted from 0, and its coordinates with their errors.

    A strip has NaN for one of them.
    """

    track: ArrayLike
    plane: ArrayLike
    u: ArrayLike
    sigma_u: ArrayLike
    v: ArrayLike = np.nan
    sigma_v: ArrayLike = np.nan


def numbers(values: Any, what: str) -> NDArray[np.float64]:
    """It copies nothing that is already in doubles."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise InputError(f"{what}: expected real numbers, with no unit.")
    return np.require(array, float, "A")


def vectors(values: ArrayLike, what: str) -> NDArray[np.float64]:
    array = numbers(values, what)
    if array.shape[-1:] != (3,):
        raise InputError(f"{what}: expected the shape (n, 3), not {array.shape}.")
    return array


def as_columns(**arrays: Any) -> list[NDArray[np.float64]]:
    """Views of equal length. A position or a momentum gives three."""
    columns, counts = [], {}
    for name, given in arrays.items():
        for column in vectors(given, name).T if name in ("position", "momentum") else [numbers(given, name)]:
            if column.ndim > 1:
                raise InputError(f"{name}: give one for each row, not the shape {np.shape(given)}.")
            columns.append(column)
            if column.size != 1:
                counts[name] = column.size
    if len(set(counts.values())) > 1:
        found = ", ".join(f"{name} has {count}" for name, count in counts.items())
        raise InputError(f"give one value or vector for each row, or one for all. Here {found}.")
    return [np.broadcast_to(column, max(counts.values(), default=1)) for column in columns]


def in_atomic_units(values: Any, what: str) -> NDArray[np.float64]:
    """No particle's charge or mass is this small, so such a one is in SI units."""
    array = numbers(values, what)
    if np.any((array != 0) & (abs(array) < 1e-9)):
        raise InputError(f"{what}: this looks like a value in SI units.")
    return array


def fields_alone(case: Case) -> Case:
    return dataclasses.replace(
        case, swim=case.swim or Swim(), particles=[], clusters=[], tallies=[], fit=None
    )


def swim(
    case: Case | Place,
    position: ArrayLike,
    momentum: ArrayLike,
    species: str | None = None,
    *,
    charge: ArrayLike | None = None,
    mass: ArrayLike | None = None,
    time: ArrayLike = 0,
    path: ArrayLike = 0,
    comm: Intracomm | None = None,
) -> Result:
    """Tracks particles from `position` (n, 3) with `momentum` (n, 3) to an end that the case's `swim` gives.

    Give a `species` such as "e-", or `charge` in e and `mass` in eV/c². Each array may also be one value for
    all. The result has the final states and `status`, named as in a run's table.
    """
    import pandas as pd

    from .datasets import dataset_of

    if [charge is None, mass is None] != [species is not None] * 2:
        raise InputError("give either a species, or a charge and a mass.")
    if not isinstance(species, str | None):
        raise InputError("species: give one name. For a mixture, give each particle's charge and mass.")
    if species is not None:
        charge, mass = _native.charge_and_mass(species)
    charges, masses, *starts = as_columns(
        charge=in_atomic_units(charge, "charge, in e"),
        mass=in_atomic_units(mass, "mass, in eV/c²"),
        position=position,
        momentum=momentum,
        time=time,
        path=path,
    )
    ends, statuses = np.empty((len(STATE), len(charges))), np.empty(len(charges), np.uint8)
    with Calls(fields_alone(as_case(case)), comm=comm) as calls, calls.guarded():
        _native.swim(calls.case, calls.call, charges, masses, starts, list(ends), statuses)
    # As text, the statuses would take as much memory as all the rest.
    status = pd.Categorical.from_codes(
        statuses.view(np.int8), pd.Index(_native.swim_statuses()), validate=False
    )
    return dataset_of(
        {name: ("id", own) for name, own in zip([*STATE, "status"], [*ends, status], strict=True)}
    )


def fit_columns() -> list[str]:
    names = [
        "charge",
        *STATE[:6],
        "sigma_p_eV",
        "chi2",
        "dof",
        "status",
        "best",
        "u_m",
        "v_m",
        "du",
        "dv",
        "qop_per_eV",
    ]
    for i, j in zip(*np.triu_indices(5), strict=True):
        unit = ["", "_m", "_m2"][int(i < 2) + int(j < 2)] + ["", "_per_eV", "_per_eV2"][
            int(i == 4) + int(j == 4)
        ]
        names.append(f"cov_{PARAMETERS[i]}_{PARAMETERS[j]}{unit}")
    return names


def sensor_rows(sensors: ArrayLike | None, points: int, what: str) -> NDArray[np.float64]:
    array = np.empty((0, points, 3)) if sensors is None else numbers(sensors, what)
    if array.shape[1:] != (points, 3):
        raise InputError(f"{what}: expected the shape (n, {points}, 3), not {array.shape}.")
    return np.ascontiguousarray(array.reshape(-1, 3 * points))


def hit_rows(hits: Any, kind: type[Hits | PlaneHits], what: str) -> NDArray[np.float64]:
    if hits is None:
        return np.empty((0, len(kind._fields)))
    rows = np.column_stack(as_columns(**kind(*hits)._asdict()))
    if np.any(rows[:, :2] != np.round(rows[:, :2])):
        raise InputError(f"{what}: each track and {kind._fields[1]} is a whole number.")
    return rows


def fit(
    case: Case | Place,
    wires: ArrayLike | None,
    hits: Hits | None,
    guesses: Guesses,
    hypotheses: str | Sequence[str] | None = None,
    *,
    planes: ArrayLike | None = None,
    plane_hits: PlaneHits | None = None,
    outliers: bool | None = None,
    comm: Intracomm | None = None,
) -> Result:
    """Fits tracks to hits. `wires` (n, 2, 3) has two points of each, and `planes` (n, 3, 3) an origin, u and v.

    The `hypotheses` are species. They and `outliers` are by default those of the case's `fit`. The result has the
    columns of a run's tables: the tracks' by `track` and `species`, the wires' residuals by `hit` and `species`,
    and the planes' by `plane_hit`, `axis` and `species`, with "plane_" before their names.
    """
    from .datasets import dataset_of

    case = as_case(case)
    chosen = (case.fit and case.fit.hypotheses) or "pi" if hypotheses is None else hypotheses
    species = np.atleast_1d(chosen).astype(str).tolist()
    sensors = sensor_rows(wires, 2, "wires"), sensor_rows(planes, 3, "planes")
    starts = as_columns(**Guesses(*guesses)._asdict())
    measured = hit_rows(hits, Hits, "hits"), hit_rows(plane_hits, PlaneHits, "plane_hits")
    with Calls(fields_alone(case), comm=comm) as calls, calls.guarded():
        tracks, on_wires, on_planes = _native.fit(
            calls.case,
            calls.call,
            sensors[0],
            np.column_stack(starts),
            measured[0],
            sensors[1],
            measured[1],
            species,
            case.fit.outliers if outliers is None and case.fit else outliers,
        )
    columns = {name: own.reshape(-1, len(species)) for name, own in zip(fit_columns(), tracks.T, strict=True)}
    columns |= {name: columns[name].astype(int) for name in ("dof", "best")}
    columns["status"] = np.array(_native.fit_statuses())[columns["status"].astype(int)]
    variables: dict[str, Any] = {name: (("track", "species"), own) for name, own in columns.items()}
    coords = {"track": np.arange(len(starts[0])), "species": species}
    for name, of_wires, of_planes in zip(RESIDUALS, on_wires.T, on_planes.T, strict=True):
        variables[name] = ("hit", "species"), of_wires.reshape(-1, len(species))
        if plane_hits is not None:
            variables["plane_" + name] = (
                ("plane_hit", "axis", "species"),
                of_planes.reshape(-1, 2, len(species)),
            )
            coords["axis"] = ["u", "v"]
    result = dataset_of(variables, coords)
    pulls = np.concatenate([on_wires[:, 1], on_planes[:, 1]]).reshape(-1, len(species))
    result._figures = [
        histogram("pull", "hits", np.where(abs(pulls) < 5, pulls, np.nan), species),
        histogram("chi2 / dof", "tracks", columns["chi2"] / np.maximum(columns["dof"], 1), species),
    ]
    return result
