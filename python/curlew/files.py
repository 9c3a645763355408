"""Arrays that stand for one of a case's input files."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .errors import InputError


@dataclass(frozen=True)
class InMemory:
    """The content of a file that is written only when the solver needs it."""

    ending: str
    label: str
    """Stands for the file's name in messages."""
    content: bytes = field(repr=False)

    def save(self, folder: Path) -> Path:
        """The name follows from the content, so that no earlier run's input is replaced."""
        path = folder / (hashlib.sha256(self.content).hexdigest()[:16] + self.ending)
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            # Several ranks may write it at once.
            with tempfile.TemporaryDirectory(dir=folder) as drafts:
                draft = Path(drafts, "draft")
                draft.write_bytes(self.content)
                os.replace(draft, path)
        return path


def columns_of(table: Any) -> Mapping[str, Any]:
    import pandas as pd
    import xarray as xr

    from .datasets import unit_of

    if isinstance(table, xr.Dataset):
        columns = {}
        for name, variable in table.variables.items():
            unit = variable.attrs.get("units")
            label = f"{name} ({unit})" if unit and unit != unit_of(str(name)) else str(name)
            columns[label] = variable.set_dims(dict(table.sizes)).values
        return columns
    if isinstance(table, pd.DataFrame):
        return {
            str(name): column for name, column in table.reset_index(drop=table.index.names == [None]).items()
        }
    if isinstance(table, np.ndarray) and table.dtype.names:
        return {name: table[name] for name in table.dtype.names}
    if isinstance(table, Mapping):
        return table
    raise InputError('give a path, or columns with their names and units, as in {"x_mm": x, "Bz_T": b}.')


def table_in_memory(table: Any) -> InMemory:
    """Takes named arrays that broadcast against each other, and makes a row of each of their elements."""
    import pandas as pd

    columns = {name: np.asarray(column) for name, column in columns_of(table).items()}
    for name, column in columns.items():
        if np.iscomplexobj(column):
            raise InputError(f"{name}: give the real and the imaginary part a column each, as with n and k.")
    try:
        arrays = np.broadcast_arrays(*columns.values())
    except ValueError:
        shapes = ", ".join(f"{name} is {column.shape}" for name, column in columns.items())
        raise InputError(f"the columns' shapes do not fit together: {shapes}.") from None
    frame = pd.DataFrame({name: array.ravel() for name, array in zip(columns, arrays, strict=True)})
    return InMemory(
        ".csv", f"the arrays {', '.join(map(str, columns))}", frame.to_csv(index=False, na_rep="NaN").encode()
    )
