import signal
import threading

import numpy as np
import pytest

import curlew

C0 = 299792458


def mode(x, y, z):
    return 0, 0, np.sin(np.pi * x) * np.sin(np.pi * y)


def test_fields_are_set_stepped_and_sampled_by_arrays(cube):
    simulation = curlew.Simulation(cube.set("initial", None), record=False)
    simulation.set_fields(E=mode)
    simulation.step_to(5e-9)
    points = np.random.default_rng(1).random((40, 50, 3))
    e, h = simulation.sample(points)
    assert e.shape == h.shape == points.shape
    expected = mode(*np.moveaxis(points, -1, 0))[2] * np.cos(np.sqrt(2) * np.pi * C0 * 5e-9)
    np.testing.assert_allclose(e[..., 2], expected, atol=0.02, equal_nan=False)
    assert simulation.energy() == pytest.approx(8.854e-12 / 8, rel=0.01, abs=0)

    assert np.isnan(simulation.sample([2, 0, 0], outside="nan")).all()
    with pytest.raises(curlew.InputError, match="outside the mesh"):
        simulation.sample([2, 0, 0])
    with pytest.raises(ZeroDivisionError):
        simulation.set_fields(H=lambda x, y, z: 1 / 0)
    np.testing.assert_array_equal(simulation.sample(points)[0], e)


def test_fields_that_are_set_later_need_no_warning_and_slips_are_named(cube):
    simulation = curlew.Simulation(cube.set("initial", None))
    simulation.set_fields(H=[0, 0, 2])
    np.testing.assert_allclose(simulation.sample([0.3, 0.4, 0.5])[1], [0, 0, 2], atol=1e-5)
    for slip in lambda: simulation.step(2.5), lambda: simulation.step_to("1 ns"):
        with pytest.raises(curlew.InputError, match="expected"):
            slip()
    assert simulation.finish().summary["warnings"] == []


@pytest.mark.parametrize("seed", range(3))
def test_any_pieces_give_the_results_of_a_run(seed, backend):
    case = curlew.example(["particles_in_cavity", "plasma", "waveguide"][seed]).set("solver.backend", backend)
    if case.model:
        case.set("solver.order", 2).set("solver.accuracy", 0.5)
    else:
        case.set("solver.steps", 60).set("solver.precision", "double")  # a plasma amplifies round-off
    whole = curlew.run(case, "whole")
    simulation = curlew.Simulation(case)
    for count in np.random.default_rng(seed).integers(0, 12, 5):
        simulation.step(count)
    if case.particles:
        assert simulation.particles().sizes["particle"] > 0
        assert simulation.particles().time_s.values == pytest.approx(simulation.time, rel=1e-5, abs=0)
    results = simulation.finish()
    assert list(results) == list(whole)
    for name in whole:
        assert all(own.notnull().all() for own in whole[name].values())
        for column, values in whole[name].items():
            if values.dtype.kind in "fc" and backend == "cuda":  # whose sums have no fixed order
                np.testing.assert_allclose(
                    results[name][column], values, atol=1e-4 * float(abs(values).max())
                )
            else:
                np.testing.assert_array_equal(results[name][column], values)


def test_a_recording_shows_its_traces_and_ends(cube):
    dropped = curlew.Simulation(cube.set("initial", None))
    with curlew.Simulation(cube) as simulation:
        simulation.set_fields(mode)
        seen = []
        while not simulation.has_ended:
            seen.append(simulation.sample([0.4, 0.3, 0.6])[0][2])
            simulation.step()
            np.testing.assert_allclose(simulation["probe"].Ez_V_per_m[: len(seen)], seen, rtol=1e-6)
        assert simulation.time == 2e-9
        assert seen[0] == pytest.approx(mode(0.4, 0.3, 0)[2], abs=0.01)
        with pytest.raises(curlew.InputError, match="only before its first step"):
            simulation.set_fields(mode)
    assert curlew.open_results("cube.out").status == "finished"
    with pytest.raises(curlew.InputError, match="closed"):
        dropped.step()


@pytest.mark.parametrize("record", [False, True])
@pytest.mark.parametrize("span", [1e-3, 1e-12])
def test_ctrl_c_ends_long_calls_and_loops_of_short_ones(cube, record, span):
    simulation = curlew.Simulation(
        cube.set("solver.end_time", 1e-3).set("monitor[0].every", 1e-9), record=record
    )
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        for time in np.arange(1, 100_000) * span:
            simulation.step_to(time)
    reached = simulation.time
    assert 0 < reached < 1e-3
    if simulation.has_ended:
        simulation = curlew.Simulation(cube, resume=True)
    simulation.step(2)
    assert simulation.time == pytest.approx(reached + 2 * simulation.time_step, rel=1e-9, abs=0)
