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
from .table import Place
from .tables import Swim

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

    from .datasets import Result

STATE = ["x_m", "y_m", "z_m", "px_eV", "py_eV", "pz_eV", "time_s", "path_m"]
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


def vectors(values: ArrayLike, what: str) -> NDArray[np.float64]:
    array = np.asarray(values, dtype=float)
    if array.shape[-1:] != (3,):
        raise InputError(f"{what}: expected the shape (n, 3), not {array.shape}.")
    return array


def as_columns(*arrays: Any) -> list[NDArray[np.float64]]:
    """Views of equal length, which copy nothing that is already in doubles."""
    own = [np.atleast_1d(np.require(array, float, "A")) for array in arrays]
    if any(array.ndim > 1 for array in own) or len({len(array) for array in own} - {1}) > 1:
        shapes = ", ".join(sorted({str(array.shape) for array in own}))
        raise InputError(
            f"give one value or vector for each row, or one for all. These have the shapes {shapes}."
        )
    return [np.broadcast_to(array, np.broadcast_shapes(*(each.shape for each in own))) for array in own]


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
    kind = (charge, mass) if species is None else _native.charge_and_mass(species)
    states = (*vectors(position, "position").T, *vectors(momentum, "momentum").T, time, path)
    charges, masses, *starts = as_columns(*kind, *states)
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


def fit(
    case: Case | Place,
    wires: ArrayLike,
    hits: Hits,
    guesses: Guesses,
    hypotheses: str | Sequence[str] | None = None,
    *,
    comm: Intracomm | None = None,
) -> Result:
    """Fits tracks to drift distances. `wires` (n, 2, 3) has two points of each.

    The `hypotheses` are species, by default those of the case's `fit`, or else "pi". The result has the
    columns of a run's table by `track` and `species`, and `residual_m` and `pull` by `hit` and `species`.
    """
    from .datasets import dataset_of

    case = as_case(case)
    chosen = (case.fit and case.fit.hypotheses) or "pi" if hypotheses is None else hypotheses
    species = np.atleast_1d(chosen).astype(str).tolist()
    ends = vectors(wires, "wires")
    if ends.shape[1:] != (2, 3):
        raise InputError(f"wires: expected the shape (n, 2, 3), not {ends.shape}.")
    starts = as_columns(
        guesses.charge, *vectors(guesses.position, "position").T, *vectors(guesses.momentum, "momentum").T
    )
    measured = np.column_stack(as_columns(*hits))
    if np.any(measured[:, :2] != np.round(measured[:, :2])):
        raise InputError("hits: each track and wire is a whole number.")
    with Calls(fields_alone(case), comm=comm) as calls, calls.guarded():
        tracks, residuals, pulls = _native.fit(
            calls.case,
            calls.call,
            np.ascontiguousarray(ends.reshape(-1, 6)),
            np.column_stack(starts),
            measured,
            species,
        )
    columns = {name: own.reshape(-1, len(species)) for name, own in zip(fit_columns(), tracks.T, strict=True)}
    columns |= {name: columns[name].astype(int) for name in ("dof", "best")}
    columns["status"] = np.array(_native.fit_statuses())[columns["status"].astype(int)]
    variables = {name: (("track", "species"), own) for name, own in columns.items()}
    variables |= {"residual_m": (("hit", "species"), residuals), "pull": (("hit", "species"), pulls)}
    return dataset_of(variables, {"track": np.arange(len(starts[0])), "species": species})
