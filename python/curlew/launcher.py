"""Starts MPI ranks for one call. They report by lines of JSON on their standard output."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _build, _native
from .errors import Error, InputError, error_for

if TYPE_CHECKING:
    from .calls import Listener

MARK = "curlew event: "
# Open MPI otherwise refuses root, as in containers, and more ranks than cores, and gives a rank only one core.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}


class Job(NamedTuple):
    function: str
    text: str
    file: str
    resume: bool
    arguments: list[Any]


def start(job_file: str, ranks: int) -> subprocess.Popen[str]:
    if "OMPI_COMM_WORLD_SIZE" in os.environ or "PMI_SIZE" in os.environ:
        raise InputError('this script already runs under MPI. Leave out "ranks", or give "comm".')
    mpiexec = shutil.which(_build.MPIEXEC) or shutil.which("mpiexec")
    if not mpiexec:
        raise Error("there is no mpiexec. On Debian or Ubuntu, run: sudo apt-get install openmpi-bin")
    # os.environ lacks what MPI has set in this process, which would make mpiexec take it for one of its ranks.
    environment = SETTINGS | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    return subprocess.Popen(
        [mpiexec, "-n", str(ranks), sys.executable, "-P", "-c", f"import {__name__} as own; own.serve()", job_file],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,  # Ctrl-C would make mpiexec kill the ranks before they have saved a checkpoint
    )


def launch(job: Job, ranks: int, listener: Listener) -> Any:
    endings: dict[str, list[Any]] = {}
    others: list[str] = []

    def follow(process: subprocess.Popen[str]) -> None:
        for line in process.stdout or ():
            if not line.startswith(MARK):
                others.append(line)
                continue
            kind, *values = json.loads(line.removeprefix(MARK))
            if kind in ("log", "progress"):
                getattr(listener, kind)(*values)
            else:
                endings.setdefault(kind, values)

    with tempfile.NamedTemporaryFile("w", prefix="curlew-", suffix=".json") as job_file:
        json.dump(job, job_file, default=os.fspath)
        job_file.flush()
        with start(job_file.name, ranks) as process:
            try:
                follow(process)
            except KeyboardInterrupt:
                process.send_signal(signal.SIGUSR1)  # which mpiexec passes on
                follow(process)
                raise
            finally:
                if sys.exception():
                    process.terminate()
    if "error" in endings:
        raise error_for(*endings["error"])
    if "value" not in endings:
        raise Error(f"the ranks ended with the status {process.returncode}:\n{''.join(others[-40:])}")
    return endings["value"][0]


def serve() -> None:
    """What each rank does."""

    def tell(*event: Any) -> None:
        os.write(sys.stdout.fileno(), f"{MARK}{json.dumps(event, default=os.fspath)}\n".encode())

    speaks: list[bool] = []

    def log(line: str) -> None:
        speaks.append(True)
        tell("log", line)

    job = Job(*json.loads(Path(sys.argv[1]).read_text()))
    call = _native.Call(log, lambda *progress: tell("progress", *progress), job.resume, None)
    try:
        value = getattr(_native, job.function)(_native.Case.from_text(job.text, Path(job.file)), call, *job.arguments)
    except Exception as error:
        tell("error", getattr(error, "status", Error.status), str(error))
        os._exit(1)  # the other ranks may not know, and mpiexec then ends them
    if speaks:  # only the first rank has a log, and long lines of several would mix
        tell("value", value)
