"""Starts MPI ranks for one call. They report by lines of JSON on their standard output."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _build, _native
from .errors import Error, error_for

if TYPE_CHECKING:
    from .calls import Listener

MARK = "curlew event: "
STOP = "stop"
STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGXCPU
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


def is_under_mpi() -> bool:
    return "OMPI_COMM_WORLD_SIZE" in os.environ or "PMI_SIZE" in os.environ


def start(job_file: Path, ranks: int) -> subprocess.Popen[str]:
    mpiexec = shutil.which(_build.MPIEXEC) or shutil.which("mpiexec")
    if not mpiexec:
        raise Error("there is no mpiexec. On Debian or Ubuntu, run: sudo apt-get install openmpi-bin")
    # os.environ lacks what MPI has set in this process, which would make mpiexec take it for one of its ranks.
    environment = SETTINGS | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    return subprocess.Popen(
        [
            mpiexec,
            "-n",
            str(ranks),
            sys.executable,
            "-P",
            "-c",
            f"import {__name__} as own; own.serve()",
            job_file,
        ],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,  # Ctrl-C would make mpiexec kill the ranks before they have saved a checkpoint
    )


@contextlib.contextmanager
def forwarding_signals(process: subprocess.Popen[str], stop_file: Path, caught: list[int]) -> Iterator[None]:
    def forward(number: int, _frame: object) -> None:
        # Not every mpiexec passes a signal on, so a file asks the ranks to stop. A second Ctrl-C ends them.
        stop_file.touch()
        if caught and number == signal.SIGINT:
            process.terminate()
        caught.append(number)

    with contextlib.ExitStack() as undo:
        for number in STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                undo.callback(signal.signal, number, signal.signal(number, forward))
        undo.callback(process.terminate)
        yield
        process.wait()


def launch(job: Job, ranks: int, listener: Listener, heed: Callable[[int], None]) -> Any:
    """`heed` gets any signal that has come meanwhile."""
    errors: list[Error] = []
    others: list[str] = []
    caught: list[int] = []
    with tempfile.TemporaryDirectory(prefix="curlew-") as folder:
        job_file = Path(folder, "job.json")
        job_file.write_text(json.dumps(job, default=os.fspath))
        with start(job_file, ranks) as process, forwarding_signals(process, job_file.with_name(STOP), caught):
            for line in process.stdout or ():
                if not line.startswith(MARK):
                    others.append(line)
                    continue
                kind, *values = json.loads(line.removeprefix(MARK))
                if kind == "error":
                    errors.append(error_for(*values))
                else:
                    getattr(listener, kind)(*values)
        heed(caught[0] if caught else 0)
        if errors:
            raise errors[0]
        if process.returncode != 0:
            raise Error(f"the ranks ended with the status {process.returncode}:\n{''.join(others[-40:])}")
        return json.loads(next(Path(folder).glob("value_*")).read_text())


def serve() -> None:
    """What each rank does. Only the first has a log, but all have the value."""

    def tell(*event: Any) -> None:
        os.write(sys.stdout.fileno(), f"{MARK}{json.dumps(event)}\n".encode())

    def watch() -> None:
        while not job_file.with_name(STOP).exists():
            time.sleep(0.1)
        # A rank that leads its group tells its children too, such as Gmsh.
        (os.killpg if os.getpgrp() == os.getpid() else os.kill)(os.getpid(), signal.SIGUSR1)

    job_file = Path(sys.argv[1])
    threading.Thread(target=watch, daemon=True).start()
    job = Job(*json.loads(job_file.read_text()))
    call = _native.Call(partial(tell, "log"), partial(tell, "progress"), job.resume, None)
    try:
        case = _native.Case.from_text(job.text, Path(job.file))
        value = getattr(_native, job.function)(case, call, *job.arguments)
    except Exception as error:
        tell("error", getattr(error, "status", Error.status), str(error))
        os._exit(1)  # the other ranks may not know, and mpiexec then ends them
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)  # another rank may have seen the stop first
    job_file.with_name(f"value_{os.getpid()}").write_text(json.dumps(value, default=os.fspath))
