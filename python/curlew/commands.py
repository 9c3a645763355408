"""The command's `run`, `check`, `converge` and `sweep`.

Each takes a `Case` or the path of a case file, and these keywords:

ranks: how many MPI ranks to launch. By default, the call runs in this process.
comm: mpi4py's communicator, for a script under mpirun. By default, all of its ranks take part.
progress: whether to show a progress bar. By default, there is one on a terminal and in a notebook.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .calls import Calls
from .case import Case, as_case
from .errors import InputError, error_for
from .results import Results, heed_status
from .studies import OrderStudy, Sweep
from .table import Place, Table, plain

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


def folder_for(case: Case, out: Place | None, ending: str) -> Path:
    return Path(out or case.name + ending)


def run(
    case: Case | Place,
    out: Place | None = None,
    *,
    resume: bool = False,
    ranks: int | None = None,
    comm: Intracomm | None = None,
    progress: bool | None = None,
) -> Results:
    """Runs a case into the folder `out`, which by default is its name with ".out".

    Ctrl-C saves a checkpoint and raises KeyboardInterrupt, and `resume` goes on from there. `ranks` launches
    so many MPI ranks; under mpirun, `comm` chooses among the script's own.
    """
    case = as_case(case)
    folder = folder_for(case, out, ".out")
    with Calls(case, folder, resume=resume, ranks=ranks, comm=comm, progress=progress) as calls:
        results = Results(calls.command("run", folder))
    heed_status(results.status, folder)
    return results


def check(
    case: Case | Place, *, mesh: Place | None = None, ranks: int | None = None, comm: Intracomm | None = None
) -> dict[str, Any]:
    """Sets a case up without running it, and returns what it has and would cost, as `check --json` does.

    `mesh` names a .vtu file for the mesh with its regions and surfaces.
    """
    with Calls(as_case(case), ranks=ranks, comm=comm) as calls:
        return dict(json.loads(calls.command("check", mesh)))


def converge(
    case: Case | Place,
    orders: Iterable[int] = (),
    out: Place | None = None,
    *,
    resume: bool = False,
    ranks: int | None = None,
    comm: Intracomm | None = None,
    progress: bool | None = None,
) -> OrderStudy:
    """Runs a case at three or more orders, by default around its own, and gives each result an error bar."""
    case = as_case(case)
    folder = folder_for(case, out, ".converge")
    with Calls(case, folder, resume=resume, ranks=ranks, comm=comm, progress=progress) as calls:
        status, _ = calls.command("converge", folder, plain(list(orders)))
    heed_status(STATUSES[status], folder)
    return OrderStudy(folder)


def sweep(
    case: Case | Place,
    over: Mapping[str, Iterable[Any]],
    out: Place | None = None,
    *,
    ranks: int | None = None,
    comm: Intracomm | None = None,
    progress: bool | None = None,
) -> Sweep:
    """Runs a case for each combination of the values in `over`, which are by key or by parameter.

    The ranks share the runs, and a sweep goes on where it stopped. If a run fails, it raises an error
    once the others have ended.
    """
    case = as_case(case)
    folder = folder_for(case, out, ".sweep")
    if any(isinstance(values, str) or not isinstance(values, Iterable) for values in over.values()):
        raise InputError('give a list of values for each key, as in {"width": [12, 13]}.')
    lists = {key: plain(list(values)) for key, values in over.items()}
    with Calls(case, folder, ranks=ranks, comm=comm, progress=progress) as calls:
        axes = [
            f"{key}={','.join(inline(placed(calls, case, key, own)) for own in lists[key])}" for key in over
        ]
        status = calls.command("sweep", folder, axes)
    if status not in STATUSES:
        raise error_for(status, f"a run of the sweep has failed. The others' results are in {folder}.")
    heed_status(STATUSES[status], folder)
    return Sweep(folder)


STATUSES = {0: "finished", 3: "stopped", 4: "unconverged"}


def placed(calls: Calls, case: Case, key: str, value: Any) -> Any:
    """The value with absolute paths for its files and arrays. A model's parameter has none."""
    if value is None:
        raise InputError(f"{key}: a sweep cannot leave a key out. Give its default in place of None.")
    if key.isidentifier() and key not in case._keys():
        return value
    return Case.from_dict(case.copy().set(key, value).to_dict(calls.place)).get(key)


def inline(value: Any) -> str:
    """A value as TOML on one line."""
    if isinstance(value, Table):
        return inline(value.to_dict())
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)} = {inline(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, Path):
        return inline(str(value.absolute()))
    if isinstance(value, float):
        return repr(value)
    # The sweep splits its list at commas, and must be able to tell where a text ends.
    return json.dumps(value, ensure_ascii=False).replace("\\\\", "\\u005c").replace('\\"', "\\u0022")
