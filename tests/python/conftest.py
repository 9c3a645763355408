import functools
import os
import subprocess
import sys

import pytest

import curlew

os.environ["MPLBACKEND"] = "Agg"


@functools.cache
def has_gpu():
    case = curlew.Case(
        applied_fields=[curlew.AppliedField(B=[0, 0, 1])], solver=curlew.Solver(backend="cuda")
    )
    try:
        curlew.swim(case.set("swim.max_path", 1), [0, 0, 0], [1e6, 0, 0], "e-")
    except curlew.InputError:
        return False
    return True


@pytest.fixture(autouse=True)
def in_a_scratch_folder(request, tmp_path, monkeypatch):
    if request.node.get_closest_marker("long") and not has_gpu():
        pytest.skip("it needs a GPU")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def backend():
    return "cuda" if has_gpu() else "cpu"


@pytest.fixture
def cube(backend):
    """A metal cube with its TM110 mode."""
    return curlew.Case(
        name="cube",
        mesh=curlew.Mesh(box=curlew.MeshBox(min=[0, 0, 0], max=[1, 1, 1], cells=[2, 2, 2])),
        solver=curlew.Solver(order=4, end_time="2 ns", backend=backend),
        initial=curlew.Initial(E=[0, 0, "sin(pi*x) * sin(pi*y)"]),
        monitors=[curlew.ProbeMonitor(position=[0.4, 0.3, 0.6])],
    )


@pytest.fixture
def python():
    """Runs the interpreter, and returns what it prints. os.environ lacks what MPI has set in this process."""

    def run(*arguments, under=(), statuses=(0,), **settings):
        done = subprocess.run(
            [*under, sys.executable, *arguments], env=os.environ | settings, capture_output=True, text=True
        )
        assert done.returncode in statuses, done.stderr
        return done.stdout + done.stderr

    return run
