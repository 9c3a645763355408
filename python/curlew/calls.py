"""What each call of the solver needs: the case as text, the log and the progress bar, ranks, and Ctrl-C."""

from __future__ import annotations

import contextlib
import logging
import re
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Self

from . import _native, launcher
from .errors import Error, InputError, Stopped
from .files import InMemory

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm
    from tqdm import tqdm

    from .case import Case

LOG = logging.getLogger("curlew")
# MPI, HDF5 and the handlers of signals belong to the whole process.
ONE_AT_A_TIME = threading.RLock()
KEYWORDS = {"resume": "resume=True"}


def handle_of(comm: Intracomm | None) -> int | None:
    if comm is None:
        return None
    from mpi4py import MPI

    if not MPI.Get_library_version().startswith(_native.mpi_library()):
        raise InputError(f"curlew uses {_native.mpi_library()}, and mpi4py another MPI. Build both with one.")
    return comm.py2f()


def as_index(line: re.Match[str]) -> str:
    """A table's first line is its heading."""
    return f", at index {int(line[1]) - 2}" if int(line[1]) > 1 else ""


class Listener:
    """Takes the solver's lines. They go to the logger "curlew", which by default shows only warnings."""

    def __init__(self, file: str, shows_progress: bool | None) -> None:
        self.file = file
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.shows_progress = is_watched if shows_progress is None else shows_progress
        self.bar: tqdm[NoReturn] | None = None
        self.arrays: dict[str, str] = {}  # their labels, by the files that hold them
        self.warnings: set[str] = set()

    def reworded(self, message: str) -> str:
        """The user has seen neither the files whose lines the solver counts, nor the command's flags."""
        for file, label in self.arrays.items():
            first, *rests = message.split(file)
            message = label.join([first, *(re.sub(r"^:(\d+)", as_index, rest) for rest in rests)])
        message = re.sub(
            r"(?<!\S)--(resume|out|orders|over)\b", lambda flag: KEYWORDS.get(flag[1], flag[1]), message
        )
        return re.sub(f"(?<={re.escape(self.file)}):[0-9]+", "", message)

    def log(self, line: str) -> None:
        kind, _, rest = line.partition(": ")
        level = {"warning": logging.WARNING, "error": logging.ERROR}.get(kind)
        if line in self.warnings:  # each run of a study has the same to say of the machine
            return
        if level == logging.WARNING:
            self.warnings.add(line)
        if LOG.isEnabledFor(level or logging.INFO):
            self.close()
            LOG.log(level or logging.INFO, "%s", self.reworded(rest if level else line).rstrip())

    def progress(self, message: str, share: float | None) -> None:
        if not self.shows_progress:
            return
        if self.bar is None:
            import tqdm

            self.bar = tqdm.tqdm(total=1, leave=False, bar_format="{percentage:3.0f}%|{bar:20}| {desc}")
        self.bar.n = self.bar.n if share is None else share
        self.bar.set_description_str(message)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None


class Calls:
    """The calls on one case. Its arrays are written under `out`, or else into a temporary folder."""

    def __init__(
        self,
        case: Case,
        out: Path | None = None,
        *,
        resume: bool = False,
        ranks: int | None = None,
        comm: Intracomm | None = None,
        progress: bool | None = None,
    ) -> None:
        if ranks is not None and (comm is not None or ranks < 1):
            raise InputError("give either a number of ranks from 1, or a communicator.")
        if ranks is not None and launcher.is_under_mpi():
            raise InputError('this script already runs under MPI. Leave out "ranks", or give "comm".')
        self.out, self.resume, self.ranks = out, resume, ranks or 1
        self.scratch: tempfile.TemporaryDirectory[str] | None = None
        self.file = case.folder / f"{case.name}.toml"
        self.listener = Listener(str(self.file), progress)
        self.text = case._text(self.place)
        self.case = _native.Case.from_text(self.text, self.file)
        self.call = _native.Call(self.listener.log, self.listener.progress, resume, handle_of(comm))

    def inputs(self) -> Path:
        if self.out:
            return self.out.absolute() / "inputs"
        self.scratch = self.scratch or tempfile.TemporaryDirectory(prefix="curlew-")
        return Path(self.scratch.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.scratch:
            self.scratch.cleanup()

    def place(self, file: Path | InMemory) -> Path:
        if not isinstance(file, InMemory):
            return file.absolute()
        path = file.save(self.inputs())
        self.listener.arrays[str(path)] = file.label
        return path

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """Goes around native calls. While they handle signals, Python does not see a Ctrl-C by itself."""
        with ONE_AT_A_TIME:
            try:
                yield
            except Error as error:
                raise type(error)(self.listener.reworded(str(error))) from None
            finally:
                self.listener.close()
                self.heed(_native.caught_signal())

    def heed(self, number: int) -> None:
        hint = f" If {self.out} has a checkpoint, resume=True goes on from there." if self.out else ""
        if number == signal.SIGINT:
            raise KeyboardInterrupt(f"curlew has stopped.{hint}") from None
        if number:
            raise Stopped(f"stopped by {signal.Signals(number).name}.{hint}") from None

    def command(self, name: str, *arguments: Any) -> Any:
        """Calls a native function here, or on ranks that are launched for it."""
        with self.guarded():
            if self.ranks == 1:
                return getattr(_native, name)(self.case, self.call, *arguments)
            job = launcher.Job(name, self.text, str(self.file), self.resume, list(arguments))
            return launcher.launch(job, self.ranks, self.listener, self.heed)
