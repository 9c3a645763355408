#!/usr/bin/env python3
"""Draws docs/pictures from runs of the examples. The runs stay in build/benchmarks/examples, and are reused."""

import cmath
import csv
import json
import math
import re
import struct
import subprocess
from collections.abc import Iterable
from itertools import pairwise

import spheres
from chart import BLACK, BLUE, RED, Axis, Chart, Points
from harness import FOLDER, PROGRAM, ROOT

C0 = 299_792_458
RUNS = FOLDER / "examples"


def curlew(*arguments: str) -> str:
    return subprocess.run([PROGRAM, *arguments], cwd=RUNS, check=True, stdout=subprocess.PIPE).stdout.decode()


def result(case: str, file: str) -> bytes:
    """Reads a result of a case. If it is missing, this runs the case, which may be an example."""
    path = RUNS / f"{case}.out" / file
    if not path.exists():
        if not (RUNS / f"{case}.toml").exists():
            curlew("example", case)
        curlew("run", f"{case}.toml")
    return path.read_bytes()


def table(case: str, name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(result(case, f"{name}.csv").decode().splitlines()))


def columns(rows: Iterable[dict[str, str]], x: str, x_unit: float, y: str, y_unit: float) -> Points:
    return [(float(row[x]) / x_unit, float(row[y]) / y_unit) for row in rows]


def slab(case: str, file: str, ghz: Axis, permittivity: float, length: float, cutoff: float) -> Chart:
    """S of a dielectric slab in a line, whose cutoff is a wave number."""

    def reflection(frequency: float) -> float:
        k = 2e9 * math.pi * frequency / C0
        air, inside = (math.sqrt(each * k**2 - cutoff**2) for each in (1, permittivity))
        face, delay = (air - inside) / (air + inside), cmath.exp(-2j * inside * length)
        return abs(face * (1 - delay) / (1 - face**2 * delay))

    lines = result(case, file).decode().splitlines()
    rows = [[float(word) for word in line.split()] for line in lines if line[:1].isdigit()]
    rows = rows[:: len(rows) // 28]
    chart = Chart(ghz, Axis("magnitude (dB)", -40, 2, 10))
    chart.dots("S11", [(row[0] / 1e9, 20 * math.log10(math.hypot(*row[1:3]))) for row in rows])
    chart.dots("S21", [(row[0] / 1e9, 20 * math.log10(math.hypot(*row[3:5]))) for row in rows], RED)
    chart.theory(
        "transmission-line theory",
        lambda f: 20 * math.log10(reflection(f)),
        lambda f: 10 * math.log10(1 - reflection(f) ** 2),
    )
    return chart


def bead() -> Chart:
    page = (ROOT / "docs/tutorial.md").read_text()
    for block, name in re.findall(r"```\w+\n((?://|#) (coax\.\w+)\n.*?)```", page, re.DOTALL):
        (RUNS / name).write_text(block)
    return slab("coax", "bead.s2p", Axis("frequency (GHz)", 1, 12, 1), 2.1, 0.01, 0)


def window() -> Chart:
    return slab("waveguide", "window.s2p", Axis("frequency (GHz)", 12.4, 18, 1), 3.8, 0.005, math.pi / 0.0158)


def dipole() -> Chart:
    rows = table("antenna", "dipole")
    chart = Chart(Axis("frequency (GHz)", 0.6, 1.4, 0.1), Axis("input impedance (Ω)", -150, 250, 50))
    chart.lines("resistance", [columns(rows, "frequency_Hz", 1e9, "Z1_input_real_ohm", 1)])
    chart.lines("reactance", [columns(rows, "frequency_Hz", 1e9, "Z1_input_imag_ohm", 1)], RED)
    return chart


def sphere() -> Chart:
    rows = table("scattering", "cross_sections")[::2]
    chart = Chart(Axis("k a", 0.5, 2, 0.25), Axis("scattering cross-section (m²)", 0, 6, 1))
    chart.dots("curlew", columns(rows, "frequency_Hz", C0 / (2 * math.pi), "scattering_m2", 1))
    chart.theory("Mie series", lambda size: spheres.scattering(size, 1.5))
    return chart


def pillbox() -> Chart:
    def bessel(n: int, x: float) -> float:
        return math.fsum(
            (-1) ** m * (x / 2) ** (2 * m + n) / math.gamma(m + 1) / math.gamma(m + n + 1) for m in range(12)
        )

    result("cavity", "modes.pvd")
    mode = 'applied_field = [{ mode = "cavity.out/modes.pvd", stored_energy = "2 J", phase = "-45 deg" }]'
    (RUNS / "mode.toml").write_text(mode)  # at this phase, E and B are both at the peak values of 1 J
    radii = range(2, 88, 4)
    points = [word for r in radii for word in ("--at", f"{r / 1e3},0,0.05")]
    samples = list(
        zip(radii, json.loads(curlew("check", "mode.toml", "--json", *points))["samples"], strict=True)
    )
    root, volume = 2.404826, math.pi * 0.088**2 * 0.1
    peak = math.sqrt(2 / (8.854188e-12 * volume)) / bessel(1, root) / 1e6
    chart = Chart(Axis("radius (mm)", 0, 88, 11), Axis("peak field at 1 J (MV/m)", 0, 20, 5))
    chart.dots("Ez", [(r, sample["E_V_per_m"][2] / 1e6) for r, sample in samples])
    chart.dots("c Bφ", [(r, C0 * sample["B_T"][1] / 1e6) for r, sample in samples], RED)
    chart.theory(
        "exact: J0 and J1",
        lambda r: peak * bessel(0, root * r / 88),
        lambda r: peak * bessel(1, root * r / 88),
    )
    return chart


def passband() -> Chart:
    chart = Chart(Axis("z (mm)", -30, 150, 30), Axis("Ez on the axis at 1 J (MV/m)", -50, 50, 25))
    places = range(-29, 147, 2)
    points = [f"--at=0,0,{z / 1e3}" for z in places]
    for row, colour in zip(table("modes", "modes"), (BLUE, RED, BLACK), strict=True):
        hertz = float(row["frequency_Hz"])
        (RUNS / "mode.toml").write_text(
            f'applied_field = [{{ mode = "modes.out/modes.pvd", frequency = {hertz} }}]'
        )
        samples = json.loads(curlew("check", "mode.toml", "--json", *points))["samples"]
        line = [(float(z), each["E_V_per_m"][2] / 1e6) for z, each in zip(places, samples, strict=True)]
        chart.lines(f"{hertz / 1e9:.3f} GHz", [line], colour)
    return chart


def wake() -> Chart:
    rows = table("wake", "wake")[::3]
    chart = Chart(Axis("s (mm)", -90, 360, 90), Axis("wake potential (V/pC)", -1, 1, 0.5))
    chart.lines("Wz", [columns(rows, "s_m", 1e-3, "Wz_V_per_C", 1e12)])
    chart.lines("Wx, five times", [columns(rows, "s_m", 1e-3, "Wx_V_per_C", 2e11)], RED)
    return chart


def coil() -> Chart:
    curlew("example", "swimming")
    places = range(-390, 400, 26)
    points = [f"--at=0,0,{z}" for z in places]
    samples = json.loads(curlew("check", "swimming.toml", "--json", *points))["samples"]
    chart = Chart(Axis("z (mm)", -400, 400, 100), Axis("Bz on the axis (mT)", 0, 80, 20))
    chart.dots(
        "interpolated map", [(z, 1e3 * each["B_T"][2]) for z, each in zip(places, samples, strict=True)]
    )
    chart.theory("Biot-Savart law", lambda z: 70 * (1 + (z / 100) ** 2) ** -1.5)
    return chart


def lens() -> Chart:
    header, _, appended = result("swimming", "beam.vtp").partition(b"<AppendedData")
    data = appended.partition(b"_")[2]

    def array(pattern: bytes, code: str) -> tuple[float, ...]:
        offset = int(re.findall(pattern + rb'.*?offset="(\d+)"', header, re.DOTALL)[0])
        (size,) = struct.unpack_from("<Q", data, offset)
        return struct.unpack_from(f"<{size // 8}{code}", data, offset + 8)

    xyz, ends = array(b"<Points>", "d"), array(b'<Lines>.*?Name="offsets"', "q")
    points = [(1e3 * xyz[i + 2], 1e3 * math.hypot(xyz[i], xyz[i + 1])) for i in range(0, len(xyz), 3)]
    tracks = [points[int(start) : int(end)] for start, end in pairwise((0, *ends[:20]))]
    chart = Chart(Axis("z (mm)", -500, 1000, 250), Axis("distance from the axis (mm)", 0, 12, 2))
    chart.lines("the first 20 tracks", (track[:-1:2] + track[-1:] for track in tracks), width=1)
    return chart


def pulls() -> Chart:
    values = [float(row["pull"]) for row in table("fitting", "tracks_residuals")]
    width = 0.25
    counts = {i: sum(math.floor(value / width) == i for value in values) for i in range(-16, 16)}
    chart = Chart(Axis("pull", -4, 4, 1), Axis("hits in each bin", 0, 150, 25))
    chart.lines("curlew", [[((i + edge) * width, count) for i, count in counts.items() for edge in (0, 1)]])
    chart.theory("unit normal", lambda x: len(values) * width * math.exp(-x * x / 2) / math.sqrt(2 * math.pi))
    return chart


def energy_gain() -> Chart:
    hits = columns(table("particles_in_cavity", "beam_hits")[::3], "time_s", 1e-9, "kinetic_energy_eV", 1e3)
    omega, half_transit = math.pi * math.sqrt(2) * C0 / 0.2, 0.03 / C0
    kilovolts = 2 * 8.55e3 * C0 / omega * math.sin(omega * half_transit)
    chart = Chart(
        Axis("time of arrival at the far wall (ns)", 0, 2, 0.25), Axis("energy gain (keV)", -600, 600, 200)
    )
    chart.dots("every third electron", [(time, energy - 20e3) for time, energy in hits])
    chart.theory("transit-time formula", lambda t: -kilovolts * math.cos(omega * (t * 1e-9 - half_transit)))
    return chart


def plasma() -> Chart:
    rows = table("plasma", "energy")
    chart = Chart(Axis("time (ns)", 0, 3, 0.5), Axis("energy (nJ)", 0, 2, 0.5))
    chart.lines("field", [columns(rows, "time_s", 1e-9, "field_J", 1e-9)])
    chart.lines("electrons", [columns(rows, "time_s", 1e-9, "kinetic_J", 1e-9)], RED)
    return chart


def point_source() -> Chart:
    row = [
        each for each in table("tally", "flux") if math.hypot(float(each["y_m"]), float(each["z_m"])) < 1e-6
    ]
    cells = [(x, math.log10(flux)) for x, flux in columns(row, "x_m", 0.01, "flux_per_m2", 1) if x > 0.5]
    chart = Chart(Axis("x (cm)", 0.5, 10.5, 1), Axis("log10 of the flux (per m² and history)", 0.5, 3.5, 0.5))
    chart.dots("the cells on the x axis", cells)
    chart.theory("1 / (4π r²)", lambda x: math.log10(1e4 / (4 * math.pi * x * x)))
    return chart


def water() -> Chart:
    moment = 1.04 * 1.602177e-19 * (1 - 2 * 0.128) * 0.0586e-9
    ratio = moment * 2e9 / (1.380649e-23 * 300)
    chart = Chart(Axis("time (ps)", 0, 2, 0.25), Axis("mean cosine of the dipole to E", 0, 0.8, 0.2))
    chart.lines(
        "1,000 molecules",
        [columns(table("molecules", "water_means"), "time_s", 1e-12, "dipole_z_C_m", moment)],
    )
    chart.theory("Langevin's equilibrium", lambda _: 1 / math.tanh(ratio) - 1 / ratio)
    return chart


if __name__ == "__main__":
    RUNS.mkdir(parents=True, exist_ok=True)
    for draw in (
        bead,
        window,
        dipole,
        sphere,
        pillbox,
        passband,
        wake,
        coil,
        lens,
        pulls,
        energy_gain,
        plasma,
        point_source,
        water,
    ):
        draw().save(ROOT / "docs/pictures" / f"{draw.__name__}.svg")
