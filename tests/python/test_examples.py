"""Each example, built in Python, gives the command's results."""

import os
import sysconfig
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import curlew

# A coarse first pass is enough to tell any two cases apart.
COARSE = {"solver.accuracy": 0.5}
CHANGES = dict.fromkeys(["antenna", "filter", "gold_sphere", "scattering", "selective_surface"], COARSE) | {
    "patch": COARSE | {"model.parameters.h": 2},
    "modes": COARSE | {"solver.order": 1},
    "wake": {"monitor[0].bunch_length": 25, "monitor[0].length": 150},
    "gun": {"solver.order": 2, "solver.end_time": 6e-10, "particles[0].count": 2000},
    "multipacting": {"monitor[0].levels": 8, "monitor[0].count": 50, "monitor[0].periods": 8},
    "cavity_beam": {"particles[0].count": 1000},
}


def as_run(folder):
    case = curlew.load(Path(folder, "case.toml"))
    return case.to_dict(lambda file: file.name)


@pytest.mark.filterwarnings("ignore::curlew.UnconvergedWarning")
@pytest.mark.parametrize("name", sorted(curlew.examples().keys() - {"cavity_beam"}))
def test_example(name, backend, python):
    python("-m", "curlew", "example", name)
    for own in [name, "cavity_beam"] if name == "cavity" else [name]:
        changes = {"solver.backend": backend} | CHANGES.get(own, {})
        settings = [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]
        python("-m", "curlew", "run", f"{own}.toml", *settings, statuses=(0, 4))

        case = eval(repr(curlew.example(own)), vars(curlew))
        for key, value in changes.items():
            case.set(key, value)
        results, expected = curlew.run(case, f"python_{own}"), curlew.Results(f"{own}.out")
        assert as_run(results.folder) == as_run(expected.folder)
        assert list(results) == list(expected) != []
        for table in results:
            assert 2 * sum(bool(own.isnull().any()) for own in results[table].values()) < len(results[table])
            for column, values in results[table].data_vars.items():
                np.testing.assert_array_equal(values, expected[table][column], f"{table}: {column}")
        results.plot().savefig("all.png", dpi=20)
        plt.close("all")


@pytest.mark.parametrize("name", ["cavity", "patch", "scattering", "selective_surface"])
def test_the_gmsh_that_pip_installs_meshes_it_alike(name, monkeypatch):
    tetrahedra = curlew.check(curlew.example(name))["tetrahedra"]
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    assert curlew.check(curlew.example(name))["tetrahedra"] == pytest.approx(tetrahedra, rel=0.5)
