from pathlib import Path

import nbclient
import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[2] / "examples/notebooks"


def run(name, checks, parameters=""):
    """`parameters` runs after the cell with that tag, and `checks` after the last."""
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source += "\n" + parameters
    notebook.cells.append(nbformat.v4.new_code_cell(checks, id="checks"))
    nbclient.execute(notebook)


TUNED = "assert abs(dip(width) / 7e9 - 1) < 0.002 and solve.cache_info().currsize <= 6"


def test_a_coarse_patch_is_tuned():
    # A thick board has large elements, and rings briefly.
    coarse = """
case.set("model.parameters.h", 1.3).set("solver.accuracy", 0.5).set("material[0].loss_tangent", None)
case.boundaries = [curlew.PecBoundary(surfaces=["patch", "ground"])]
"""
    run("tune_a_patch", TUNED, coarse)


@pytest.mark.long
def test_the_patch_is_tuned():
    run("tune_a_patch", TUNED + " and 13.4 < width < 13.7")


def test_the_cavity_has_its_modes():
    run(
        "cavity_modes",
        "assert all(error < 1e-3 for error in errors.values())\n"
        "assert np.allclose(ez / ez[0], special.j0(2.40483 * r / radius), atol=0.01)",
    )


def test_the_lens_has_its_focal_length():
    run(
        "tracking_in_a_map",
        'assert abs(focal_length / thin_lens - 1) < 0.02 and (ends.status == "met_plane").all()',
    )
