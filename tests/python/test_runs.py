import gc
import logging
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import curlew
from curlew import _build

C0 = 299792458


def exact(probe, permittivity=1):
    return (
        np.sin(0.4 * np.pi)
        * np.sin(0.3 * np.pi)
        * np.cos(np.pi * C0 * np.sqrt(2 / permittivity) * probe.time_s)
    )


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_run_gives_the_exact_mode(cube, ranks, caplog):
    with caplog.at_level(logging.INFO, "curlew"):
        results = curlew.run(cube, ranks=ranks)
    assert results.folder == Path("cube.out").absolute()
    assert results.summary["ranks"] == (ranks or 1)
    assert abs(results["probe"].Ez_V_per_m - exact(results["probe"])).max(skipna=False) < 0.01
    assert caplog.messages[-1].startswith("finished")


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_failed_run_leaves_the_next_one_working(cube, ranks):
    with pytest.raises(curlew.InputError, match=r"^cube.toml: solver.order = 11: "):
        curlew.run(cube.copy().set("solver.order", 11), ranks=ranks)
    with pytest.raises(curlew.Error, match="stopped being finite") as caught:
        curlew.run(cube.copy().set("initial.E[2]", 3e38), ranks=ranks)
    assert not isinstance(caught.value, curlew.InputError)
    assert curlew.run(cube, ranks=ranks).status == "finished"


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize(
    ("number", "raised"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, curlew.Stopped)]
)
def test_a_signal_stops_with_a_checkpoint(cube, ranks, number, raised, monkeypatch):
    cube.set("solver.end_time", 1e-3).set("monitor[0].every", "1 ns")
    shares = []

    def interrupt(_listener, message, share):
        shares.append(share)
        if len(shares) == 1:
            signal.raise_signal(number)

    monkeypatch.setattr(curlew.calls.Listener, "progress", interrupt)
    with pytest.raises(raised):
        curlew.run(cube, ranks=ranks)
    assert 0 < shares[0] < 1
    stopped = curlew.open_results("cube.out")
    assert stopped.status == "stopped"
    with pytest.raises(curlew.InputError, match="resume=True"):
        curlew.run(cube)

    end = (stopped.summary["steps"] + 10) * stopped.summary["time_step_s"]
    resumed = curlew.run(cube.set("solver.end_time", end), resume=True)
    assert resumed.summary["resumed_from_step"] == stopped.summary["steps"]
    assert float(resumed["probe"].time_s[-1]) == pytest.approx(end, rel=1e-9, abs=0)  # the table rounds it


def test_a_time_limit_is_an_exception(cube):
    with pytest.raises(curlew.Stopped, match="resume=True"):
        curlew.run(cube.set("checkpoint.wall_time_limit", 1e-9))


def test_the_progress_bar_shows_the_share(cube, capsys):
    curlew.run(cube, progress=True)
    assert "%|" in capsys.readouterr().err
    curlew.run(cube, progress=False)
    assert capsys.readouterr().err == ""


def test_a_script_under_mpirun_uses_its_communicators(cube, python):
    cube.save("cube.toml")
    Path("script.py").write_text("""
import curlew
from mpi4py import MPI
assert curlew.run("cube.toml").summary["ranks"] == 3
group = MPI.COMM_WORLD.rank % 2
case = curlew.load("cube.toml").set("material[0]", {"regions": "box", "permittivity": 2 + group})
curlew.run(case, f"group_{group}", comm=MPI.COMM_WORLD.Split(group))
left_open = curlew.Simulation(case, record=False)
""")
    python("-m", "mpi4py", "script.py", under=[_build.MPIEXEC, "-n", "3"])
    for group in 0, 1:
        results = curlew.open_results(f"group_{group}")
        assert results.summary["ranks"] == 2 - group
        assert abs(results["probe"].Ez_V_per_m - exact(results["probe"], 2 + group)).max(skipna=False) < 0.01


def resources(backend):
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    held = [
        pages * os.sysconf("SC_PAGESIZE") / 1e6,
        len(os.listdir("/proc/self/fd")),
        len(os.listdir("/proc/self/task")),
    ]
    if backend == "cuda":
        query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
        held.append(sum(map(float, subprocess.check_output(query).split())))
    return np.array(held)


def test_a_hundred_runs_leak_nothing(cube, backend):
    cube.set("mesh.box.cells", [4, 4, 4]).set("solver.steps", 3).set("monitor[1].type", "fields")
    for number in range(120):
        if number == 20:
            before = resources(backend)
        assert curlew.run(cube)["probe"].sizes == {"time_s": 4}
        if number % 10 == 0:
            with pytest.raises(curlew.InputError):
                curlew.run(cube.copy().set("monitor[0].position", [2, 0, 0]))
    # One run's fields alone take a megabyte.
    megabytes, *others = resources(backend) - before
    assert megabytes < 5
    assert max(others) <= 0


def test_check_converge_and_sweep(cube):
    assert curlew.check(cube, mesh="cube.vtu")["tetrahedra"] == 48
    assert Path("cube.vtu").exists()

    study = curlew.converge(cube, [3, 4, 5])
    true_error = abs(study.runs[5]["probe"].Ez_V_per_m - exact(study.runs[5]["probe"])).max(skipna=False)
    assert true_error < max(own["error"] for own in study.errors) < 0.05
    assert len(curlew.OrderStudy("cube.converge").plot().axes[0].lines) == len(study.errors)
    with pytest.raises(curlew.InputError, match="from 1 to 8"):
        curlew.converge(cube, [7, 8, 9])

    cube.set("material[0].regions", "box")
    over = {
        "material[0].permittivity": np.array([1, 4]),
        "monitor[0].name": ["probe"],
        "solver.end_time": ["1 ns", "2 ns"],
    }
    swept = curlew.sweep(cube, over, ranks=2)
    assert [point["solver.end_time"] for point in swept.points] == 2 * ["1 ns", "2 ns"]
    probe = (
        swept["probe"]
        .sel({"material[0].permittivity": 4, "solver.end_time": "2 ns"})
        .squeeze()
        .dropna("time_index")
    )
    assert probe.time_s[-1] == 2e-9
    assert abs(probe.Ez_V_per_m - exact(probe, 4)).max(skipna=False) < 0.01
    assert probe.sizes["time_index"] == swept.runs[3]["probe"].sizes["time_s"]
    longest = swept["probe"].Ez_V_per_m.sel({"solver.end_time": "2 ns"}).squeeze()
    assert len(longest.plot.line(x="time_s", hue="material[0].permittivity")) == 2
    lines = swept.plot().axes[0].lines
    assert len(lines) == 4 and "permittivity = 4" in lines[3].get_label()


def test_a_sweep_keeps_text_as_text_and_reports_failures(cube):
    names = ['a", b', "=1+1"]
    swept = curlew.sweep(cube, {"monitor[0].name": names})
    assert [list(run) for run in swept.runs] == [[name] for name in names]
    with pytest.raises(curlew.Error, match="has failed"):
        curlew.sweep(cube, {"initial.E[2]": [1, 3e38]}, "other")


def test_a_sweep_takes_arrays_and_opens_again(cube):
    tables = [{"wavelength_m": np.linspace(0.5, 4, 30), "n": n, "k": 0} for n in (1.25, 1.5)]
    cube.set("material[0].regions", "box").set("monitor[1]", curlew.ResonancesMonitor(band=[1e8, 2e8]))
    curlew.sweep(cube.set("solver.end_time", "60 ns"), {"material[0].file": tables})
    found = curlew.Sweep("cube.sweep")["resonances"].frequency_Hz.sel(mode=1)
    np.testing.assert_allclose(found * [1.25, 1.5], C0 / np.sqrt(2), rtol=1e-3, equal_nan=False)
    with pytest.raises(curlew.InputError, match="curlew.Sweep"):
        curlew.open_results("cube.sweep")


def test_a_sweep_keeps_each_runs_estimate(backend):
    case = curlew.example("waveguide").set("solver.backend", backend).set("solver.accuracy", 0.5)
    swept = curlew.sweep(case, {"material[0].permittivity": [1.5, 2]})
    assert swept["window"].S.dims[:2] == ("material[0].permittivity", "frequency_Hz")
    assert list(swept["window"].estimated_error) == [run["window"].estimated_error for run in swept.runs]


def test_launched_ranks_check_a_case_without_a_mesh():
    case = curlew.example("swimming").set("applied_field", [{"B": [0, 0, 1]}])
    assert curlew.check(case, ranks=2).keys() == curlew.check(case).keys()
