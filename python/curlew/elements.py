"""Splits the solver's polynomial elements into linear cells, which all of VTK's filters can handle."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
import numpy.typing as npt
import pyvista

Array = npt.NDArray[Any]

# Large meshes are split only at their nodes, so that they still fit in memory.
MOST_CELLS = 2_000_000
MOST_DIVISIONS = 16


def subdivisions(divisions: int) -> tuple[Array, Array]:
    """A lattice in the reference element, and Freudenthal's cells on it in each of their three orientations."""
    paths = np.array([np.tri(4, 3, -1, int)[:, axes] for axes in itertools.permutations(range(3))])
    is_inverted = np.linalg.det(paths[:, 1:]) < 0
    paths[is_inverted] = paths[is_inverted][:, [1, 0, 2, 3]]
    in_cube = (np.indices([divisions] * 3).reshape(3, -1).T[:, None, None] + paths).reshape(-1, 4, 3)
    cells = -np.diff(in_cube, append=0)
    cells = cells[(cells >= 0).all((1, 2))]
    turned = np.array([np.roll(cells, turn, -1) for turn in range(3)])
    lattice, index = np.unique(turned.reshape(-1, 3), axis=0, return_inverse=True)
    return lattice / divisions, index.reshape(3, -1, 4)


def shortest(cells: Array, corners: Array) -> Array:
    """For each element, the orientation whose cells have the shortest edges, and so the least error."""
    spread = cells - cells.mean(2, keepdims=True)
    sides = corners[:, 1:] - corners[:, :1]
    moments = np.einsum("kcvi,kcvj->kij", spread, spread)
    return np.asarray(np.einsum("kij,eix,ejx->ek", moments, sides, sides).argmin(1))


def linear_cells(mesh: pyvista.UnstructuredGrid) -> pyvista.UnstructuredGrid:
    element: Any = mesh.GetCell(0)
    order = element.GetOrder()
    divisions = max(order, min(MOST_DIVISIONS, 4 * order, int(np.cbrt(MOST_CELLS / mesh.n_cells))))
    lattice, orientations = subdivisions(divisions)
    nodes = mesh.cell_connectivity.reshape(mesh.n_cells, -1)
    weights = np.empty((len(lattice), nodes.shape[1]))
    for point, row in zip(lattice, weights, strict=True):
        element.InterpolateFunctions(point, row)

    def resampled(values: Array) -> Array:
        fine = weights.astype(values.dtype) @ np.asarray(values)[nodes].reshape(*nodes.shape, -1)
        return np.reshape(fine, (-1, *values.shape[1:]))

    cells = orientations[shortest(lattice[orientations], np.asarray(mesh.points)[nodes[:, :4]])]
    cells += len(lattice) * np.arange(mesh.n_cells)[:, None, None]
    split = pyvista.UnstructuredGrid({pyvista.CellType.TETRA: cells.reshape(-1, 4)}, resampled(mesh.points))
    split.point_data.update({name: resampled(values) for name, values in mesh.point_data.items()})
    split.cell_data.update(
        {name: np.repeat(values, cells.shape[1], 0) for name, values in mesh.cell_data.items()}
    )
    split.field_data.update(mesh.field_data)
    return split
