"""Four coupled microstrips with eight lumped ports, in 10,200 elements. The mesh needs no Gmsh."""

from itertools import permutations, product
from pathlib import Path

from harness import FOLDER

CELLS = (17, 5, 20)
STRIPS = (2, 6, 10, 14)  # the x at which each starts; each is one cell wide, at y = 1
ENDS = (2, 18)  # along z
METAL, GROUND, OUTSIDE, FIRST_PORT = 10, 11, 12, 21

PORTS = ", ".join(f'{{ type = "lumped", surface = {FIRST_PORT + i} }}' for i in range(8))
CASE = f"""
    length_unit = "mm"
    material = [{{ regions = 1, permittivity = 3 }}, {{ regions = 2 }}]
    boundary = [{{ surfaces = [{METAL}, {GROUND}], type = "pec" }},
                {{ surfaces = {OUTSIDE}, type = "absorbing" }}]
    port = [{PORTS}]
    monitor = [{{ type = "s_parameters", band = ["1 GHz", "10 GHz"] }}]"""

Vertex = tuple[int, ...]


def surface_at(x: float, y: float, z: float) -> int | None:
    """The surface of the face that has this centre, if any."""
    if y == 0:
        return GROUND
    if x in (0, CELLS[0]) or y == CELLS[1] or z in (0, CELLS[2]):
        return OUTSIDE
    for number, start in enumerate(STRIPS):
        if start < x < start + 1 and y == 1 and ENDS[0] < z < ENDS[1]:
            return METAL
        if start < x < start + 1 and y < 1 and z in ENDS:
            return FIRST_PORT + 2 * number + ENDS.index(int(z))
    return None


def tetrahedra_of(cell: Vertex) -> list[list[Vertex]]:
    """Each path along three edges from the cell's lowest corner to its highest is a tetrahedron."""
    return [
        [tuple(low + (axis in order[:steps]) for axis, low in enumerate(cell)) for steps in range(4)]
        for order in permutations(range(3))
    ]


def mesh() -> Path:
    vertices = product(*(range(count + 1) for count in CELLS))
    numbers: dict[Vertex, int] = {vertex: number for number, vertex in enumerate(vertices, 1)}
    elements: dict[tuple[Vertex, ...], tuple[int, int]] = {}  # Gmsh's type, and the group
    for cell in product(*map(range, CELLS)):
        for corners in tetrahedra_of(cell):
            elements[tuple(corners)] = (4, 1 if cell[1] == 0 else 2)
            for face in (corners[1:], corners[:-1]):  # the other two lie inside the cell
                if surface := surface_at(*(sum(axis) / 3 for axis in zip(*face, strict=True))):
                    elements[tuple(face)] = (2, surface)

    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", str(len(numbers))]
    lines += [" ".join(map(str, (number, *vertex))) for vertex, number in numbers.items()]
    lines += ["$EndNodes", "$Elements", str(len(elements))]
    for tag, (own, (kind, group)) in enumerate(elements.items(), 1):
        lines.append(" ".join(map(str, (tag, kind, 2, group, group, *(numbers[each] for each in own)))))
    FOLDER.mkdir(parents=True, exist_ok=True)
    path = FOLDER / "microstrips.msh"
    path.write_text("\n".join([*lines, "$EndElements", ""]))
    return path
