"""The field's own library reads the beams that curlew writes, and curlew reads its."""

import numpy as np
import pytest
from beamphysics import ParticleGroup
from beamphysics.interfaces.astra import parse_astra_phase_file

import curlew

SAVED = """
swim.planes = [{ point = [0, 0, 1], normal = [0, 0, 1] }]
monitor = [{ type = "screens", z = 1 }]

[[particles]]
name = "beam"
species = "e-"
position = [0, 0, 0]
position_spread = [1e-3, 2e-3, 1e-4]
momentum = [0, 0, 5e6]
momentum_spread = [1e3, 2e3, 1e4]
count = 300
weight = 1e5
save_as = ["openpmd", "astra"]
"""


def run(tmp_path, name, text):
    (tmp_path / f"{name}.toml").write_text(text)
    return curlew.run(curlew.load(tmp_path / f"{name}.toml"), tmp_path / name)


def test_beamphysics_agrees_with_the_screens(tmp_path):
    screen = run(tmp_path, "saved", SAVED)["screens"].isel(z_m=0)
    beam = ParticleGroup(str(tmp_path / "saved/beam.h5"))
    assert (beam.species, beam.n_alive) == ("electron", 300)
    found = [
        -beam.charge,
        beam["sigma_y"],
        beam["mean_kinetic_energy"],
        beam["mean_t"],
        beam.norm_emit_x * 299 / 300,
    ]
    names = ["charge_C", "sigma_y_m", "kinetic_energy_eV", "time_s", "emittance_x_m"]
    assert found == pytest.approx([float(screen[name]) for name in names], rel=1e-6, abs=0)

    astra = ParticleGroup(data=parse_astra_phase_file(tmp_path / "saved/beam.astra"))
    beam.drift_to_t()
    for name in ["x", "y", "z", "px", "pz", "weight"]:
        np.testing.assert_allclose(astra[name], beam[name], rtol=1e-7)

    beam.write(str(tmp_path / "theirs.h5"))
    beam.write_astra(str(tmp_path / "theirs.ini"))
    for file in ["theirs.h5", "theirs.ini"]:
        ends = run(tmp_path, "read", f"particles = [{{ file = '{file}' }}]\nswim.end_time = 1e-15")[
            "particles"
        ]
        for column, name in [("x_m", "x"), ("z_m", "z"), ("pz_eV", "pz"), ("time_s", "t")]:
            np.testing.assert_allclose(ends[column][-300:], beam[name], rtol=1e-7)
