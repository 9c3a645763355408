"""openEMS's side of the comparison: the patch of meshes/open_patch.geo. Prints the frequency of its dip.

The argument is the size of the cells at the metal's edges. Lengths are in mm.
"""

import math
import sys
import tempfile

import CSXCAD
import numpy
import openEMS

# Debian's openEMS still uses these aliases, which NumPy has dropped.
vars(numpy).update(float=float, int=int, complex=complex)

HEIGHT, WIDTH, LENGTH = 0.794, 12.45, 16
FEED_X, FEED_Y = (2.09, 4.55), -8
BOARD_X, BOARD_Y = (-6, WIDTH + 6), (FEED_Y - 3, LENGTH + 6)
AIR = 20
PERMITTIVITY, LOSS_TANGENT, CENTRE_HZ = 2.2, 0.0009, 7.5e9
EPS0 = 8.8541878128e-12


def lines_at_edges(low: float, high: float, cell: float) -> list[float]:
    """FDTD's own edge correction, the rule of thirds: a third of the cell at each edge lies on the metal."""
    return [low - 2 * cell / 3, low + cell / 3, high - cell / 3, high + 2 * cell / 3]


def with_air(board: tuple[float, float]) -> list[float]:
    return [board[0] - AIR, *board, board[1] + AIR]


def patch_dip(cell: float) -> float:
    model = CSXCAD.ContinuousStructure()
    solver = openEMS.openEMS(EndCriteria=1e-4)
    solver.SetCSX(model)
    solver.SetGaussExcite(CENTRE_HZ, 3e9)
    solver.SetBoundaryCond(6 * ["PML_8"])

    conductivity = 2 * math.pi * CENTRE_HZ * EPS0 * PERMITTIVITY * LOSS_TANGENT
    corner, opposite = zip(BOARD_X, BOARD_Y)
    model.AddMaterial("board", epsilon=PERMITTIVITY, kappa=conductivity).AddBox(
        [*corner, 0], [*opposite, HEIGHT]
    )
    metal = model.AddMetal("metal")
    for start, stop in (
        ([*corner, 0], [*opposite, 0]),
        ([0, 0, HEIGHT], [WIDTH, LENGTH, HEIGHT]),
        ([FEED_X[0], FEED_Y, HEIGHT], [FEED_X[1], 0, HEIGHT]),
    ):
        metal.AddBox(start, stop, priority=9)

    grid = model.GetGrid()
    grid.SetDeltaUnit(1e-3)
    grid.AddLine("x", [*lines_at_edges(0, WIDTH, cell), *lines_at_edges(*FEED_X, cell), *with_air(BOARD_X)])
    grid.AddLine("y", [*lines_at_edges(0, LENGTH, cell), FEED_Y, *with_air(BOARD_Y)])
    grid.AddLine("z", [-AIR, *numpy.linspace(0, HEIGHT, max(2, round(HEIGHT / cell)) + 1), AIR + 1])
    grid.SmoothMeshLines("all", min(1.5, 4 * cell), 1.4)
    port = solver.AddLumpedPort(
        1, 50, [FEED_X[0], FEED_Y, 0], [FEED_X[1], FEED_Y, HEIGHT], "z", 1, priority=5
    )

    hertz = numpy.linspace(7e9, 8e9, 1001)
    with tempfile.TemporaryDirectory() as folder:
        solver.Run(folder, verbose=0, numThreads=1)
        port.CalcPort(folder, hertz)
    return float(hertz[abs(port.uf_ref / port.uf_inc).argmin()])


if __name__ == "__main__":
    print("dip", patch_dip(float(sys.argv[1])))
