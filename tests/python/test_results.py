import shutil
from pathlib import Path

import numpy as np
import pytest
import pyvista
import xarray as xr

import curlew
from curlew import datasets

C0 = 299792458


@pytest.mark.parametrize(
    ("column", "unit"),
    [
        ("Ex_V_per_m", "V/m"),
        ("s_m", "m"),
        ("flux_per_m2", "1/m^2"),
        ("dipole_x_C_m", "C m"),
        ("R_over_Q_ohm", "ohm"),
        ("peak_surface_H_A_per_m", "A/m"),
        ("cov_u_qop_m_per_eV", "m/eV"),
        ("S21_real", None),
        ("Q_of_decay", None),
    ],
)
def test_units_follow_from_names(column, unit):
    assert datasets.unit_of(column) == unit


def test_a_network_is_the_exact_one(backend):
    case = curlew.example("waveguide").set("solver.backend", backend).set("port[1].reference_offset", 0)
    results = curlew.run(case)
    network, table = results.network("window"), results["window"]
    np.testing.assert_array_equal(table.S, network.s)
    np.testing.assert_array_equal(table.frequency_Hz, network.f)
    np.testing.assert_allclose(network.z0[:, 0], table.Z1_line_real_ohm)

    air, glass = (
        np.sqrt(own * (2 * np.pi * network.f / C0) ** 2 - (np.pi / 15.8e-3) ** 2) for own in (1, 3.8)
    )
    step, trip = (air - glass) / (air + glass), np.exp(-2j * glass * 5e-3)
    s11 = step * (1 - trip) / (1 - step**2 * trip)
    np.testing.assert_allclose(table.S.sel(to_port=1, from_port=1), s11, atol=0.01)
    np.testing.assert_allclose(
        table.S.sel(to_port=2, from_port=2), s11 * np.exp(-2j * air * 10e-3), atol=0.01
    )
    assert 0 < table.estimated_error < 0.02

    assert any("Smith" in axes.get_title() for axes in table.plot().axes)
    assert len(results.plot("Model").axes[0].collections) == len(case.plot().axes[0].collections) > 0
    assert results.mesh("window_modes").n_points > 0


def test_a_tally_has_its_grid_as_axes(backend):
    results = curlew.run(curlew.example("tally").set("solver.backend", backend))
    flux = results["flux"].flux_per_m2
    assert flux.sizes == {"x_m": 21, "y_m": 21, "z_m": 11}
    assert flux.units == "1/m^2"
    assert flux.sel(x_m=0.03, y_m=0, z_m=0.04, method="nearest") * 4 * np.pi * 0.05**2 == pytest.approx(
        1, abs=0.2
    )
    assert results.mesh("flux")["flux_per_m2"].sum() == pytest.approx(float(flux.sum()))
    assert results["photons"].sizes == {"id": 100000}


def test_fields_are_meshes(cube):
    results = curlew.run(cube.set("monitor[1]", curlew.FieldsMonitor(every="1 ns")), ranks=2)
    assert results.frames("fields") == pytest.approx(
        [0, 1e-9, 2e-9], abs=0.51 * results.summary["time_step_s"]
    )
    mesh = results.mesh("fields", 0)
    x, y, _ = mesh.points.T
    whole = results.mesh("fields", 0, high_order=True)
    assert mesh.n_cells > whole.n_cells == 48
    np.testing.assert_allclose(mesh["E"][:, 2], np.sin(np.pi * x) * np.sin(np.pi * y), atol=0.02)
    assert mesh.volume == pytest.approx(1) and mesh.cell_data.keys() == whole.cell_data.keys()
    points = pyvista.PolyData(np.random.default_rng(1).uniform(0.01, 0.99, (300, 3)))
    np.testing.assert_allclose(points.sample(mesh)["E"], points.sample(whole, tolerance=1e-6)["E"], atol=5e-3)
    with pytest.raises(KeyError, match="use mesh"):
        results["fields"]


def test_results_outlast_the_next_run_or_say_that_they_are_gone(cube):
    cube.set("monitor[1].type", "fields")
    first, second = (curlew.run(cube.set("solver.end_time", end)) for end in (1e-9, 2e-9))
    assert (first["probe"].time_s[-1], second["probe"].time_s[-1]) == (1e-9, 2e-9)
    with pytest.raises(curlew.Error, match="a later run has replaced"):
        first.mesh("fields")


def test_plots_show_the_values_at_hand(cube):
    name = "_a $b$ <c>"
    results = curlew.run(cube.set("monitor[0].name", name), ".")
    Path("mine.csv").write_text("a,b\n1,2\n")
    assert list(curlew.open_results(".")) == [name]
    probe = results[name]
    assert isinstance(probe, xr.Dataset)
    assert probe.Ez_V_per_m.attrs == {"long_name": "Ez", "units": "V/m"}
    np.testing.assert_array_equal(probe.plot().axes[0].lines[2].get_ydata(), probe.Ez_V_per_m)
    np.testing.assert_array_equal(
        (2 * probe[["Ez_V_per_m"]]).plot().axes[0].lines[0].get_ydata(), 2 * probe.Ez_V_per_m
    )
    assert probe.plot.scatter(x="Ez_V_per_m", y="Hx_A_per_m").get_offsets().shape == (
        probe.sizes["time_s"],
        2,
    )


def test_a_folder_of_release_0_1_opens():
    shutil.copytree(Path(__file__).parents[1] / "checkpoint/release_0.1/line/results", "old")
    Path("old/summary.json").write_text('{"status": "finished", "warnings": []}')
    results = curlew.open_results("old")
    np.testing.assert_array_equal(results["s_parameters"].S, results.network().s)
    assert results["s_parameters"].plot().axes
    with pytest.raises(curlew.InputError, match="no run has ended here"):
        curlew.open_results("absent")
