"""Tables in HDF5, as users save them with h5py, and planar hits."""

import h5py
import numpy as np
import pandas as pd
import pytest

import curlew

STARTS = pd.DataFrame(
    {
        "id": [7, 3, 9],
        "species": ["p", "e-", "mu+"],
        "x_cm": [1.0, 2.0, 0.5],
        "y_cm": [0, 0, 1],
        "z_cm": 0.0,
        "px_MeV": [10.0, 0.25, -3.0],
        "py_MeV": 0.0,
        "pz_MeV": [300.0, 20.0, 150.0],
    }
)


def swim_from(path):
    case = curlew.Case(
        applied_fields=[curlew.AppliedField(B=[0, 0, 1])],
        particles=[curlew.Particles(name="beam", file=path)],
        swim=curlew.Swim(max_path=1, materials=[curlew.SwimMaterial(name="air")]),
    )
    return curlew.run(case.set("solver.backend", "cpu"), out=path.with_suffix(".out"))


def save(path, frame, **options):
    with h5py.File(path, "w") as file:
        for name, column in frame.items():
            is_text = not pd.api.types.is_numeric_dtype(column)
            file.create_dataset(name, data=column.tolist() if is_text else column, **options)
    return path


def as_records(file):
    file["events/particles"] = STARTS.to_records(index=False, column_dtypes={"species": "S8"})


def with_units_in_attributes(file):
    for name, column in STARTS.items():
        stem, _, unit = name.partition("_")
        file[stem] = np.array(column, "S" if name == "species" else ">f4").reshape(-1, 1)
        file[stem].attrs["units"] = unit.replace("MeV", "MeV/c")
    file["seed"] = 5


def test_each_layout_gives_the_result_of_the_text(tmp_path):
    STARTS.to_csv(tmp_path / "text.csv", index=False)
    expected = swim_from(tmp_path / "text.csv")["beam"].to_pandas()
    paths = [save(tmp_path / "columns.h5", STARTS, compression="gzip")]
    for write in as_records, with_units_in_attributes:
        paths.append(tmp_path / f"{write.__name__}.dat")
        with h5py.File(paths[-1], "w") as file:
            write(file)
    for path in paths:
        results = swim_from(path)
        assert (results.folder / "beam.hdf5").is_file()
        pd.testing.assert_frame_equal(results["beam"].to_pandas(), expected, rtol=1e-13, check_dtype=False)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("x_cm", [1.0, np.nan, 2.0], 'row 1, counted from 0: x_cm = "nan"'),
        ("x_cm", [1.0, 2.0], "Give all columns one length"),
        ("x_cm", np.zeros((3, 3)), "one value for each row"),
        ("x_cm", ["a", "b", "c"], "expected a finite number"),
        ("species", [1, 2, 3], "expected a name"),
        ("id", np.array([1, 2, 2**63 + 5], "u8"), "or more"),
        ("id", [1.5, 2, 3], "expected a whole number"),
    ],
)
def test_a_bad_column_is_named(tmp_path, name, values, message):
    with h5py.File(save(tmp_path / "bad.h5", STARTS), "a") as file:
        del file[name]
        file[name] = values
    with pytest.raises(curlew.InputError, match=message):
        swim_from(tmp_path / "bad.h5")


def test_an_unknown_compression_is_named(tmp_path):
    with pytest.raises(curlew.InputError, match="lzf"):
        swim_from(save(tmp_path / "packed.h5", STARTS, compression="lzf"))


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    path = save(tmp_path / "cut.h5", STARTS)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(curlew.InputError, match="cannot be read as a table"):
        swim_from(path)


def test_planes_fit_alike_from_text_binary_and_arrays(tmp_path, backend):
    random = np.random.default_rng(1)
    tracks, heights, sigma = 50, np.linspace(0.1, 0.8, 8), 1e-5
    momentum = random.normal([0, 0, 1e9], 5e7, (tracks, 3))
    case = curlew.Case(applied_fields=[curlew.AppliedField(B=[0, 1, 0])]).set("solver.backend", backend)
    rows = []
    for plane, z in enumerate(heights):
        case.set("swim.planes", [{"point": [0, 0, z], "normal": [0, 0, 1]}])
        ends = curlew.swim(case, [0, 0, 0], momentum, "pi+")
        u, v = np.array([ends.x_m, ends.y_m]) + random.normal(0, sigma, (2, tracks))
        v = np.full(tracks, np.nan) if plane % 3 == 1 else v  # strips
        columns = {
            "track": range(tracks),
            "plane": plane,
            "u_m": u,
            "sigma_u_m": sigma,
            "v_m": v,
            "sigma_v_m": sigma,
        }
        rows.append(pd.DataFrame(columns))
    hits = pd.concat(rows, ignore_index=True)
    frames = np.array([[[0, 0, z], [1, 0, 0], [0, 1, 0]] for z in heights])
    planes = pd.DataFrame(frames.reshape(-1, 9), columns="x_m y_m z_m ux uy uz vx vy vz".split())
    guesses = pd.DataFrame(1.05 * momentum, columns=["px_eV", "py_eV", "pz_eV"])
    guesses = guesses.assign(track=range(tracks), charge=1, x_m=0.0, y_m=0.0, z_m=0.0)

    fitted = curlew.fit(
        case,
        None,
        None,
        curlew.Guesses(1, [0, 0, 0], 1.05 * momentum),
        planes=frames,
        plane_hits=curlew.PlaneHits(*hits.values.T),
    ).sel(species="pi")
    assert abs(float(fitted.plane_pull.std()) - 1) < 0.1
    assert np.all(abs(fitted.pz_eV - momentum[:, 2]) < 4 * fitted.sigma_p_eV)
    assert int(fitted.plane_pull.count()) == tracks * 13

    for plane_hits in hits, save(tmp_path / "hits.h5", hits):
        case.fit = curlew.Fit(planes=planes.assign(plane=range(8)), plane_hits=plane_hits, guesses=guesses)
        results = curlew.run(case, out=tmp_path / "out")
        np.testing.assert_allclose(results["fit"].chi2.squeeze(), fitted.chi2, rtol=1e-3, equal_nan=False)
        residuals = results["fit_plane_residuals"]
        assert list(residuals["axis"].values[:4]) == ["u", "v", "u", "u"]
        assert "fit_residuals" not in results
    assert not (tmp_path / "out/fit.csv").exists()
