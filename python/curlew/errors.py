"""The exceptions, which stand for the command's exit statuses."""

import importlib
from types import ModuleType


class Error(Exception):
    """Something failed, such as a write to a full disk."""

    status = 1


class InputError(Error, ValueError):
    """The input is invalid."""

    status = 2


class Stopped(Error):
    """A time limit or a signal other than Ctrl-C stopped the run, with a checkpoint."""

    status = 3


class UnconvergedWarning(UserWarning):
    """The run gave up before its results had converged, or had met their accuracy."""

    status = 4


def error_for(status: int, message: str) -> Error:
    return next((kind for kind in (InputError, Stopped) if kind.status == status), Error)(message)


def optional(module: str, package: str) -> ModuleType:
    """Imports a package that curlew does not install by itself."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(f"this needs {package}. Run: pip install {package}") from error
