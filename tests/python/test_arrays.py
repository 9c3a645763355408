"""Arrays in place of files, and swims and fits without files."""

import itertools

import gmsh
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import curlew

C0 = 299792458


def error_of_the_mode(results, permittivity=1):
    probe = results["probe"]
    exact = (
        np.sin(0.4 * np.pi)
        * np.sin(0.3 * np.pi)
        * np.cos(np.pi * C0 * np.sqrt(2 / permittivity) * probe.time_s)
    )
    return abs(probe.Ez_V_per_m - exact).max(skipna=False)


def test_a_mesh_from_arrays(cube):
    points = np.array(list(itertools.product([0, 1], repeat=3)))
    cells = np.array([np.cumsum([0, *order]) for order in itertools.permutations([1, 2, 4])])
    lid = [[1, 3, 7], [1, 5, 7]]
    cube.mesh = curlew.mesh_from_arrays(points, cells, 3 * ["glass", "more glass"], {"lid": lid})
    cube.materials = [curlew.Material(regions=["glass", "more glass"], permittivity=2)]
    cube.set("solver.order", 8).set("solver.end_time", "4 ns")
    assert (
        error_of_the_mode(curlew.run(cube.set("boundary[0]", curlew.PecBoundary(surfaces="lid"))), 2) < 2e-3
    )
    assert error_of_the_mode(curlew.run(cube.set("boundary[0]", curlew.PmcBoundary(surfaces="lid"))), 2) > 0.1
    assert curlew.run("cube.out/case.toml", "again").status == "finished"
    for bad, message in ((cells + 1, "from 0 to 7"), (cells[:, :3], "rows of 4"), (1.0 * cells, "integers")):
        with pytest.raises(curlew.InputError, match=message):
            curlew.mesh_from_arrays(points, bad)


@pytest.mark.parametrize("label", [0, -1, 1.5, np.nan])
def test_a_region_that_a_mesh_cannot_hold_is_refused(label):
    with pytest.raises(curlew.InputError, match="whole numbers from 1"):
        curlew.mesh_from_arrays(np.eye(4, 3), [[0, 1, 2, 3]], label)


def test_arrays_keep_their_units():
    table = xr.Dataset({"B_x": ("x_m", [1], {"units": "mT"})}, {"x_m": ("x_m", [2], {"units": "m"})})
    assert curlew.AppliedField(file=table).file.content == b"B_x (mT),x_m\n1,2\n"
    assert curlew.ProbeMonitor(position=xr.DataArray([1, 2], attrs={"units": "cm"})).position == [
        "1 cm",
        "2 cm",
    ]


@pytest.mark.parametrize("is_binary", [0, 1])
def test_a_mesh_from_gmsh(cube, is_binary):
    gmsh.initialize(interruptible=False)
    try:
        box = gmsh.model.occ.addBox(0, 0, 0, 1, 1, 1)
        centre = gmsh.model.occ.addPoint(0.5, 0.5, 0.5)
        gmsh.model.occ.synchronize()
        gmsh.model.mesh.embed(0, [centre], 3, box)  # which MSH 4.2 lists
        gmsh.option.setNumber("Mesh.Binary", is_binary)
        gmsh.model.addPhysicalGroup(3, [box], name="inside")
        with pytest.raises(curlew.InputError, match="generate"):
            curlew.mesh_from_gmsh()
        gmsh.option.setNumber("Mesh.MeshSizeMin", 0.4)
        gmsh.model.mesh.generate(3)
        cube.mesh = curlew.mesh_from_gmsh()
    finally:
        gmsh.finalize()
    assert error_of_the_mode(curlew.run(cube.set("material[0].regions", "inside"))) < 0.01


def test_a_medium_from_arrays(cube):
    table = np.rec.fromarrays(
        [np.linspace(0.5, 4, 30), np.full(30, 1.5), np.zeros(30)], names="wavelength_m,n,k"
    )
    cube.materials = [curlew.Material(regions="box", file=table)]
    cube.monitors.append(curlew.ResonancesMonitor(band=["100 MHz", "200 MHz"]))
    assert error_of_the_mode(curlew.run(cube.set("solver.end_time", "40 ns")), 2.25) < 0.02


@pytest.fixture
def solenoid(backend):
    return curlew.Case(
        applied_fields=[curlew.AppliedField(B=[0, 0, "2 T"])],
        swim=curlew.Swim(max_path=0.5),
        solver=curlew.Solver(precision="double", backend=backend),
    )


def helix(position, momentum, charge, path):
    size = np.linalg.norm(momentum, axis=-1)
    rate = -charge * 2 * C0 / size
    across = (momentum[:, 0] + 1j * momentum[:, 1]) / size * (np.exp(1j * rate * path) - 1) / (1j * rate)
    return position + np.column_stack([across.real, across.imag, momentum[:, 2] / size * path])


def positions(ends):
    return np.column_stack([ends.x_m, ends.y_m, ends.z_m])


@pytest.mark.parametrize("seed", range(4))
def test_swims_follow_helices_from_arrays_of_any_layout(solenoid, seed):
    random = np.random.default_rng(seed)
    count = [1, 7, 300, 70_000][seed]
    table = np.asarray(random.normal(size=(count, 7)), order="CF"[seed % 2])[:: (-1) ** seed]
    start, momentum, charge = table[:, :3], 1e9 * table[:, 3:6], np.sign(table[:, 6]).astype(int)
    before = table.copy()
    ends = curlew.swim(solenoid, start, momentum, charge=charge, mass=1e8)
    np.testing.assert_allclose(
        positions(ends), helix(start, momentum, charge, 0.5), atol=1e-7, equal_nan=False
    )
    np.testing.assert_array_equal(table, before)
    assert (ends.status == "path_limit").all()


def test_maps_and_particles_from_arrays_give_what_a_swim_does(solenoid):
    axis = np.linspace(-1000, 1000, 3)
    grid = {name: (name, axis, {"units": "mm"}) for name in "xyz"}
    field = xr.Dataset({"Bx_T": 0.0, "By_T": 0.0, "Bz_T": (("z", "x", "y"), np.full((3, 3, 3), 2.0))}, grid)
    starts = pd.DataFrame(
        {"x_cm": [1, 2], "y_cm": 0, "z_cm": 0, "px_MeV": 300, "py_MeV": 0, "pz_MeV": [0, 100]}
    )
    position, momentum = starts.values[:, :3] / 100, starts.values[:, 3:] * 1e6
    solenoid.applied_fields = [curlew.AppliedField(file=field)]
    solenoid.particles = [curlew.Particles(species="mu-", file=starts)]
    for ends in curlew.run(solenoid)["particles"], curlew.swim(solenoid, position, momentum, "mu-"):
        np.testing.assert_allclose(
            positions(ends), helix(position, momentum, -1, 0.5), atol=1e-7, equal_nan=False
        )


def test_bad_swims_are_named(solenoid, caplog):
    assert curlew.swim(solenoid, np.empty((0, 3)), np.empty((0, 3)), "p").sizes == {"id": 0}
    for arguments, message in [
        (([0, 0, 0], [[1, 0, 0], [np.nan, 0, 0]], "p"), "particle 1: its numbers must be finite"),
        ((np.zeros((3, 5)), [1, 0, 0], "p"), r"shape \(n, 3\)"),
        ((np.zeros((2, 3)), np.ones((3, 3)), "p"), "position has 2, momentum has 3"),
        (([0, 0, 0], [1, 0, 0], ["p", "e-"]), "give one name"),
        (([0, 0, 0], [1, 0, 0], "pi"), "sign"),
        (([0, 0, 0], [1, 0, 0]), "either a species"),
    ]:
        with pytest.raises(curlew.InputError, match=message):
            curlew.swim(solenoid, *arguments)
    for charge, mass in (1, 1.67e-27), (1.6e-19, 9.38e8), (1, "938 MeV"):
        with pytest.raises(curlew.InputError, match="in e"):
            curlew.swim(solenoid, [0, 0, 0], [1e9, 0, 0], charge=charge, mass=mass)
    curlew.swim(solenoid.set("swim.inside.radius", 1), [2, 0, 0], [1, 0, 0], "p")
    assert "started outside" in caplog.text


def test_bad_arrays_are_named(solenoid):
    starts = dict.fromkeys(["x_mm", "y_mm", "z_mm", "px_MeV", "py_MeV", "pz_MeV"], 1) | {"x_mm": [0, np.nan]}
    solenoid.particles = [curlew.Particles(species="p", file=starts)]
    with pytest.raises(curlew.InputError, match="^the arrays x_mm, .*, at index 1: x_mm"):
        curlew.run(solenoid)
    with pytest.raises(curlew.InputError, match="n and k"):
        curlew.Material(file={"wavelength_um": [1, 2], "n": 1 + 2j})
    with pytest.raises(curlew.InputError, match="loss_tangent"):
        curlew.Material(permittivity=4 - 0.1j)
    with pytest.raises(curlew.InputError, match="formula as text"):
        curlew.Initial(E=[0, 0, np.sin])
    with pytest.raises(curlew.InputError, match="index 3 is not finite"):
        curlew.mesh_from_arrays([*np.eye(3), [0, np.nan, 0]], [[0, 1, 2, 3]])


def test_a_fit_of_arrays_is_that_of_its_files(backend, caplog):
    case = curlew.example("fitting").set("fit.hypotheses", ["pi", "p"]).set("solver.backend", backend)
    case.set("swim.energy_loss", "5 keV/cm")
    wires, hits, guesses = (
        pd.read_csv(own, comment="#") for own in (case.fit.wires, case.fit.hits, case.fit.guesses)
    )
    hits = hits.sample(frac=1, random_state=1).sort_values(
        "wire", kind="stable"
    )  # so that the tracks interleave
    case.fit.hits = hits.reset_index(drop=True)
    expected = curlew.run(case)

    measured = curlew.Hits(
        hits.track, pd.Index(wires.wire).get_indexer(hits.wire), hits.distance_cm / 100, hits.sigma_cm / 100
    )
    starts = curlew.Guesses(guesses.charge, guesses.values[:, 2:5] / 100, guesses.values[:, 5:] * 1e6)
    ends = wires.values[:, 1:].reshape(-1, 2, 3) / 100
    fitted = curlew.fit(case, ends, measured, starts)
    assert (fitted.status == "converged").all()
    assert fitted.plot().axes[0].lines[0].get_ydata().sum() == len(hits)
    assert fitted.data_vars.keys() - expected["tracks"].data_vars.keys() == set(curlew.tracking.RESIDUALS)
    for name, column in expected["tracks"].drop_vars("status").items():
        np.testing.assert_allclose(
            fitted[name], column, atol=1e-3 * float(abs(column).max()), equal_nan=False, err_msg=name
        )
    pulls = expected["tracks_residuals"].to_pandas().set_index(["species", "track", "wire"]).pull["p"]
    np.testing.assert_allclose(
        fitted.pull.sel(species="p"), pulls[list(zip(hits.track, hits.wire, strict=True))], atol=0.01
    )

    assert "chi2/dof" not in caplog.text
    curlew.fit(case, ends, measured._replace(sigma=measured.sigma / 30), starts)
    assert "have a chi2/dof above 100" in caplog.text

    with pytest.raises(curlew.InputError, match="hit 0: there is no such wire"):
        curlew.fit(case, ends, measured._replace(wire=-1), starts)
    few = curlew.fit(case, ends, curlew.Hits(0, [1, 2], 1e-3, 1e-4), starts, "K")
    assert (few.status == "too_few_hits").all() and few.pull.isnull().all()
