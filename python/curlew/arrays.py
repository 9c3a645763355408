"""Meshes that are made in Python."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError, optional
from .files import InMemory
from .tables import Mesh

# Gmsh's types of element, by their count of nodes.
TETRAHEDRA = {4: 4, 10: 11, 20: 29}
TRIANGLES = {3: 2, 6: 9, 10: 21}


def checked_cells(cells: ArrayLike, types: Mapping[int, int], point_count: int, what: str) -> NDArray[Any]:
    array = np.asarray(cells)
    if array.ndim != 2 or array.shape[1] not in types or array.dtype.kind not in "iu" or not array.size:
        raise InputError(
            f"{what}: expected rows of {' or '.join(map(str, types))} integers, not {array.shape} {array.dtype}."
        )
    if array.min() < 0 or array.max() >= point_count:
        raise InputError(f"{what}: the points are numbered from 0 to {point_count - 1}.")
    return array


def numbered(labels: list[Any], dimension: int, names: list[str]) -> list[int]:
    """Gives each text a number that no other label has, and adds its line to `names`."""
    for label in labels:
        if not isinstance(label, str) and not (1 <= label < 2**30 and label == int(label)):
            raise InputError(f"{label!r}: regions and surfaces have names, or whole numbers from 1.")
    free = 1 + max((int(label) for label in labels if not isinstance(label, str)), default=0)
    numbers = [free + i if isinstance(label, str) else int(label) for i, label in enumerate(labels)]
    for label, number in zip(labels, numbers, strict=True):
        if isinstance(label, str):
            if '"' in label or not label.isprintable():
                raise InputError(
                    f"{label!r}: a name in a mesh can hold neither quotes nor control characters."
                )
            names.append(f'{dimension} {number} "{label}"\n')
    return numbers


def mesh_from_arrays(
    points: ArrayLike,
    tetrahedra: ArrayLike,
    regions: ArrayLike = 1,
    surfaces: Mapping[str, ArrayLike] | Mapping[int, ArrayLike] | None = None,
) -> Mesh:
    """Makes a mesh of `points` (n, 3) in the case's length unit, and `tetrahedra` (m, 4), counted from 0.

    `regions` has a name or a number for each tetrahedron, or one for all. `surfaces` has the triangles (k, 3)
    of each name or number. Curved elements have 10 or 20 nodes, in Gmsh's order.
    """
    places = np.asarray(points, dtype=float)
    if places.ndim != 2 or places.shape[1] != 3:
        raise InputError(f"points: expected the shape (n, 3), not {places.shape}.")
    if not np.isfinite(places).all():
        raise InputError(f"points: the one at index {np.argwhere(~np.isfinite(places))[0, 0]} is not finite.")
    cells = checked_cells(tetrahedra, TETRAHEDRA, len(places), "tetrahedra")
    if np.shape(regions) not in ((), (len(cells),)):
        raise InputError(f"regions: expected one for each of the {len(cells)} tetrahedra, or one for all.")
    labels, which = np.unique(np.broadcast_to(regions, len(cells)), return_inverse=True)
    names: list[str] = []
    blocks = [(TETRAHEDRA, np.array(numbered(labels.tolist(), 3, names))[which], cells)]
    for (label, triangles), number in zip(
        (surfaces or {}).items(), numbered(list(surfaces or {}), 2, names), strict=True
    ):
        own = checked_cells(triangles, TRIANGLES, len(places), f"the surface {label!r}")
        blocks.append((TRIANGLES, np.full(len(own), number), own))

    # This is Gmsh's binary format 2.2.
    nodes = np.empty(len(places), [("tag", "i4"), ("at", "f8", 3)])
    nodes["tag"], nodes["at"] = 1 + np.arange(len(places)), places
    elements, count = b"", 0
    for types, groups, corners in blocks:
        rows = np.column_stack(
            [count + 1 + np.arange(len(corners)), groups, groups, 1 + corners.astype("i4")]
        )
        elements += (
            np.array([types[corners.shape[1]], len(rows), 2], "i4").tobytes() + rows.astype("i4").tobytes()
        )
        count += len(rows)
    parts = [
        b"$MeshFormat\n2.2 1 8\n" + np.int32(1).tobytes() + b"\n$EndMeshFormat\n",
        f"$PhysicalNames\n{len(names)}\n{''.join(names)}$EndPhysicalNames\n".encode(),
        f"$Nodes\n{len(nodes)}\n".encode() + nodes.tobytes() + b"\n$EndNodes\n",
        f"$Elements\n{count}\n".encode() + elements + b"\n$EndElements\n",
    ]
    return Mesh(file=InMemory(".msh", "the mesh from arrays", b"".join(parts)))


def mesh_from_gmsh() -> Mesh:
    """Copies the mesh of the current model of Gmsh's Python API, with its physical groups."""
    gmsh = optional("gmsh", "gmsh")
    if not gmsh.isInitialized() or not len(gmsh.model.mesh.getElementTypes(3)):
        raise InputError("Gmsh has no mesh of a volume. Call gmsh.model.mesh.generate(3) first.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.msh")
        gmsh.write(str(path))
        return Mesh(file=InMemory(".msh", "the mesh from Gmsh", path.read_bytes()))
