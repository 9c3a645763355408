"""What all the generated classes of tables share."""

from __future__ import annotations

import dataclasses
import difflib
import functools
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError
from .files import InMemory, table_in_memory

if TYPE_CHECKING:
    import pandas as pd

Quantity: TypeAlias = float | str
Values: TypeAlias = "Quantity | Sequence[Values] | NDArray[Any]"
Integers: TypeAlias = int | Sequence[int] | NDArray[np.integer[Any]]
Names: TypeAlias = str | int | Sequence[str | int]
Place: TypeAlias = str | os.PathLike[str]
File: TypeAlias = "Place | InMemory | Mapping[Any, ArrayLike] | pd.DataFrame | NDArray[np.void]"


@dataclasses.dataclass(frozen=True)
class Key:
    name: str  # as in TOML
    table: type[Table] | None = None
    is_list: bool = False
    is_path: bool = False
    excludes: Sequence[str] = ()

    def adopt(self, value: Any) -> Any:
        """Turns dicts into tables, and arrays into lists or a file's content."""
        if self.is_list:
            items = [] if value is None else [value] if isinstance(value, Mapping | Table) else value
            return [self.adopt_item(item) for item in items]
        if self.is_path and not isinstance(value, str | os.PathLike | InMemory | None):
            return table_in_memory(value)
        return self.adopt_item(value)

    def adopt_item(self, value: Any) -> Any:
        if self.table and isinstance(value, Mapping):
            return self.table.from_dict(value)
        if isinstance(value, Table) and not (self.table and isinstance(value, self.table)):
            raise InputError(f'"{self.name}" does not take a {type(value).__name__}.')
        own = plain(value)
        for item in own if isinstance(own, list) else [own]:
            if isinstance(item, complex):
                raise InputError(
                    f'"{self.name}" is real. A loss or a phase has its own key, such as loss_tangent.'
                )
            if callable(item):
                raise InputError(
                    f'"{self.name}" takes no function. Give a formula as text, such as "sin(x)".'
                )
        return own


def key(name: str, default: str | None = None, **rules: Any) -> Any:
    own = Key(name, **rules)
    if own.is_list:
        return dataclasses.field(default_factory=list, metadata={"key": own})
    return dataclasses.field(default=default, metadata={"key": own})


def plain(value: Any) -> Any:
    if hasattr(value, "__array__"):
        if unit := getattr(value, "units", None) or getattr(value, "unit", None):  # xarray, pint and astropy
            return np.char.add(np.asarray(value).astype(str), f" {unit}").tolist()
        return np.asarray(value).tolist()
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def suggestion(word: str, known: Iterable[str]) -> str:
    known = list(known)
    near = difflib.get_close_matches(word, known, 1)
    return f'Did you mean "{near[0]}"?' if near else f"It has {', '.join(known) or 'none'}."


def steps_of(path: str) -> list[str | int]:
    if not re.fullmatch(r"[^.[\]]+(\.[^.[\]]+|\[\d+\])*", path):
        raise InputError(f'"{path}" is no key. Write it as in solver.order or material[0].permittivity.')
    return [int(index) if index else name for name, index in re.findall(r"([^.[\]]+)|\[(\d+)\]", path)]


@dataclasses.dataclass(kw_only=True, repr=False)
class Table:
    """A table of a case. A key that is None is left out, and so has its default."""

    def __new__(cls, /, **keys: Any) -> Self:
        own = cls._of_type(keys["type"]) if keys.get("type") and "type" in cls._keys() else cls
        for name in keys.keys() - {field.name for field in dataclasses.fields(own)}:
            raise own._unknown(name)
        return object.__new__(own)

    @classmethod
    @functools.cache
    def _keys(cls) -> dict[str, Key]:
        """By the name of the attribute."""
        return {field.name: field.metadata["key"] for field in dataclasses.fields(cls) if field.metadata}

    @classmethod
    def _of_type(cls, name: str) -> type[Self]:
        family: Any = next(base for base in cls.__mro__ if Table in base.__bases__)
        types: dict[str, type[Self]] = {each.type: each for each in family.__subclasses__()}
        if name not in types:
            raise InputError(f'{family.__name__} has no type "{name}". {suggestion(str(name), types)}')
        if not issubclass(types[name], cls):
            raise InputError(
                f'a {cls.__name__} cannot be of the type "{name}". Make a {types[name].__name__}.'
            )
        return types[name]

    @classmethod
    def _unknown(cls, name: str) -> InputError:
        return InputError(f'{cls.__name__} has no key "{name}". {suggestion(name, cls._keys())}')

    @classmethod
    def _attribute(cls, name: str | int) -> str:
        """Takes a key by its name in TOML or in Python."""
        for attribute, own in cls._keys().items():
            if name in (attribute, own.name):
                return attribute
        raise cls._unknown(str(name))

    @classmethod
    def from_dict(cls, keys: Mapping[str, Any]) -> Self:
        """Takes the keys as TOML has them."""
        own = cls._of_type(keys["type"]) if "type" in keys and "type" in cls._keys() else cls
        return own(**{own._attribute(name): value for name, value in keys.items()})

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.__dataclass_fields__:
            raise self._unknown(name)
        if name == "type" and value is not None:
            object.__setattr__(self, "__class__", self._of_type(value))
        own = self._keys().get(name)
        object.__setattr__(self, name, own.adopt(value) if own else value)

    def _given(self) -> dict[str, Any]:
        values = {name: getattr(self, name, None) for name in self._keys()}
        return {
            name: value
            for name, value in values.items()
            if value is not None and (value != [] or not self._keys()[name].is_list)
        }

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self._given().items() if name != "type")
        return f"{type(self).__name__}({', '.join(shown)})"

    def to_dict(self, place: Callable[[Path | InMemory], Any] = lambda file: file) -> dict[str, Any]:
        """The keys as TOML has them. `place` gives the value for each input file."""

        def exported(value: Any) -> Any:
            if isinstance(value, Table):
                return value.to_dict(place)
            return [exported(item) for item in value] if isinstance(value, list) else value

        keys = {}
        for name, given in self._given().items():
            own = self._keys()[name]
            value = own.adopt(given)  # a list may have been added to
            keys[own.name] = (
                place(value if isinstance(value, InMemory) else Path(value))
                if own.is_path
                else exported(value)
            )
        return keys

    def get(self, path: str) -> Any:
        """The value of a key such as "material[0].permittivity", or None if it is left out."""
        node: Any = self
        for step in steps_of(path):
            if isinstance(node, Table):
                node = getattr(node, node._attribute(step), None)
            elif isinstance(node, list) and isinstance(step, int):
                node = node[step] if step < len(node) else None
            else:
                node = node.get(step) if isinstance(node, dict) else None
        return node

    def set(self, path: str, value: Any) -> Self:
        """Sets a key such as "material[0].permittivity", as the command's --set does. None leaves it out.

        An index one past the end of a list adds to it. A key displaces one that it excludes, so
        "solver.steps" replaces "solver.end_time".
        """
        try:
            self._set(steps_of(path), value)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return self

    def _set(self, steps: list[str | int], value: Any) -> None:
        name = self._attribute(steps[0])
        own = self._keys()[name]
        present = getattr(self, name, None)
        setattr(
            self,
            name,
            changed(own.table() if present is None and own.table else present, steps[1:], value, own),
        )
        for rival in own.excludes if value is not None else ():
            setattr(self, self._attribute(rival), None)


def changed(node: Any, steps: list[str | int], value: Any, owner: Key) -> Any:
    """The node, or a copy of it, with a new value at the end of the steps."""
    if not steps:
        return value
    if isinstance(node, Table):
        node._set(steps, value)
        return node
    step, rest = steps[0], steps[1:]
    if isinstance(step, str):
        if not isinstance(node, dict | None):
            hint = " It is a list: pick one entry, as with [0]." if isinstance(node, list) else ""
            raise InputError(f'what stands before ".{step}" is not a table.{hint}')
        entries = (node or {}) | {step: changed((node or {}).get(step), rest, value, owner)}
        return {name: entry for name, entry in entries.items() if entry is not None}
    if not isinstance(node, list | None):
        raise InputError(f"what stands before [{step}] is not a list.")
    items = node or []
    if step > len(items):
        raise InputError(f"the list has {len(items)}, counted from 0. Use [{len(items)}] to add one.")
    item = changed(items[step] if step < len(items) else owner.table and owner.table(), rest, value, owner)
    return items[:step] + ([] if item is None else [item]) + items[step + 1 :]
