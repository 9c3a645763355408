"""A whole case, and its way to and from TOML."""

from __future__ import annotations

import copy
import dataclasses
import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self

import tomli_w

from . import _native
from .calls import Calls
from .errors import InputError
from .files import InMemory
from .table import Place, suggestion
from .tables import TopLevel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = Path(__file__).parent / "examples"


@dataclasses.dataclass(kw_only=True, repr=False)
class Case(TopLevel):
    """A simulation, with an attribute for each key at the top of a case file. See `TopLevel` for them."""

    name: str = dataclasses.field(default="case", compare=False)
    """Names the default output folder, and the case in messages."""
    folder: Path = dataclasses.field(default=Path(), compare=False)
    """Where it was loaded from. An output folder tells one case from another by this and the name."""

    def copy(self) -> Self:
        return copy.deepcopy(self)

    def to_toml(self) -> str:
        """The text of a case file. If the case holds arrays in place of files, use `save`."""

        def place(file: Path | InMemory) -> Path:
            if isinstance(file, InMemory):
                raise InputError("this case holds arrays in place of a file. Write it with save().")
            return file

        return self._text(place)

    def save(self, path: Place) -> None:
        """Writes a case file. Arrays that stand for files go into the folder "inputs" beside it."""
        folder = Path(path).absolute().parent

        def place(file: Path | InMemory) -> Path:
            whole = file.save(folder / "inputs") if isinstance(file, InMemory) else file.absolute()
            return whole.relative_to(folder) if whole.is_relative_to(folder) else whole

        Path(path).write_text(self._text(place), encoding="utf-8")

    def plot(self) -> Figure:
        """Meshes the model, and draws its metal, media and ports."""
        from .plots import draw

        with Calls(self) as calls:
            return draw(json.loads(calls.command("picture")))

    def _text(self, place: Callable[[Path | InMemory], Path]) -> str:
        keys = self.to_dict(lambda file: str(place(file)))
        try:
            return tomli_w.dumps(keys)
        except TypeError as error:
            raise InputError(f"a case takes numbers, text, lists and tables: {error}.") from None


def parsed(native: _native.Case, path: Path) -> Case:
    keys = tomllib.loads(native.to_toml())
    try:
        case = Case.from_dict(keys)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    case.name, case.folder = path.stem, path.parent
    return case


def load(path: Place) -> Case:
    """Reads a case file. The paths in it become absolute."""
    return parsed(_native.Case.from_file(Path(path)), Path(path).absolute())


def loads(text: str) -> Case:
    """Reads the text of a case file, whose paths are relative to the current folder."""
    return parsed(_native.Case.from_text(text, Path("case.toml")), Path("case.toml"))


def as_case(case: Case | Place) -> Case:
    return case if isinstance(case, Case) else load(case)


def examples() -> dict[str, str]:
    """The name of each example, and what it is."""
    paths = sorted(EXAMPLES.glob("*.toml"))
    return {path.stem: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for path in paths}


def example(name: str) -> Case:
    """One of the `examples`."""
    if name not in examples():
        raise InputError(f'curlew has no example "{name}". {suggestion(name, examples())}')

    def place(file: Path | InMemory) -> Path:
        """What an example does not bring is the result of another, in the current folder."""
        return EXAMPLES / str(file) if (EXAMPLES / str(file)).is_file() else Path(str(file))

    keys = tomllib.loads((EXAMPLES / f"{name}.toml").read_text(encoding="utf-8"))
    case = Case.from_dict(Case.from_dict(keys).to_dict(lambda file: str(place(file))))
    case.name = name
    return case
