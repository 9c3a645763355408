"""Models with known answers. Each gives no setting but its band."""

import cmath
import csv
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import exact
from harness import ROOT, Run

Curves = Callable[[float], Sequence[float]]


@dataclass
class KnownCase:
    text: str
    true_error: Callable[[Run], float]
    """That of the result "r", in the measure of [solver] accuracy."""


def curve_error(hertz: list[float], found: list[list[float]], truth: Curves) -> float:
    """The least share of each curve's peak within which it lies, once it may shift by a quarter of that."""
    peaks = [max(curve) for curve in zip(*map(truth, hertz), strict=True)]

    # A curve may take any value that it has within the shift, so the samples crowd towards the centre.
    shifts = [sign * 0.05 * 0.8**n for n in range(55) for sign in (-1, 1)]
    samples = [[(abs(shift), truth(centre * (1 + shift))) for shift in [0, *shifts]] for centre in hertz]

    def is_within(share: float) -> bool:
        for row, around in enumerate(samples):
            near = [values for shift, values in around if shift <= share / 4]
            for own, peak, values in zip(found, peaks, zip(*near, strict=True), strict=True):
                if not min(values) - share * peak <= own[row] <= max(values) + share * peak:
                    return False
        return True

    low, high = 1e-7, 1.0
    while high > 1.03 * low:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if is_within(middle) else (middle, high)
    return high


def powers(columns: list[str], truth: Curves) -> Callable[[Run], float]:
    return lambda run: curve_error(
        run.column("r", "frequency_Hz"),
        [[math.sqrt(abs(value)) for value in run.column("r", name)] for name in columns],
        lambda hertz: [math.sqrt(abs(value)) for value in truth(hertz)[: len(columns)]],
    )


def sphere(filling: str, index: Callable[[float], complex | None], band: str, radius: float = 1) -> KnownCase:
    """The frequencies are those of the band, unless it lists them."""
    is_lossy = "file" in filling or "conductivity" in filling

    def areas(hertz: float) -> list[float]:
        scattering, absorption, back = exact.mie(exact.wave_number(hertz) * radius, index(hertz))
        return [math.pi * radius**2 * each for each in (scattering, back, absorption)]

    return KnownCase(
        f"""model = {{ open = true, solid = [{{ name = "ball", sphere = {{ radius = {radius} }} }}] }}
        {filling}
        source = [{{ type = "plane_wave", direction = [0, 0, 1], polarization = [1, 0, 0], band = {band} }}]
        monitor = [{{ type = "cross_sections", name = "r", frequencies = 41 }}]""",
        powers(["scattering_m2", "backscatter_m2", "absorption_m2"][: 2 + is_lossy], areas),
    )


GOLD = ROOT / "examples/gold_sphere_nk.csv"


def gold_index(hertz: float) -> complex:
    """By a cubic through the table's four nearest rows."""
    lines = [line for line in GOLD.read_text().splitlines() if line[0].isdigit()]
    rows = [(float(nm), complex(float(n), -float(k))) for nm, n, k in csv.reader(lines)]
    at = 1e9 * exact.C0 / hertz
    near = sorted(rows, key=lambda row: abs(row[0] - at))[:4]
    return sum(value * math.prod((at - x) / (own - x) for x, _ in near if x != own) for own, value in near)


def cavity(solids: str, source: str, band: str, modes: list[float], sheets: str = "") -> KnownCase:
    def true_error(run: Run) -> float:
        found = run.column("r", "frequency_Hz")
        return 4 * max((min(abs(own / mode - 1) for mode in modes) for own in found), default=1)

    return KnownCase(
        f"""model = {{ solid = [{solids}], sheet = [{sheets}] }}
        {'boundary = [{ surfaces = "metal", type = "pec" }]' if "metal" in solids + sheets else ""}
        source = [{{ type = "dipole", position = {source}, direction = [1, 2, 3], band = {band} }}]
        monitor = [{{ type = "resonances", name = "r" }}]""",
        true_error,
    )


def two_port(solids: str, rest: str, band: str, truth: Curves) -> KnownCase:
    def true_error(run: Run) -> float:
        lines = (run.folder / "r.s2p").read_text().splitlines()
        rows = [[float(word) for word in line.split()] for line in lines if line.strip()[:1] not in "!#"]
        found = [[math.hypot(*row[first : first + 2]) for row in rows] for first in (1, 3)]
        return curve_error(run.column("r", "frequency_Hz"), found, truth)

    return KnownCase(
        f"""length_unit = "mm"
        model = {{ solid = [{solids}] }}
        {rest}
        port = [{{ type = "waveguide", surface = "zmin" }}, {{ type = "waveguide", surface = "zmax" }}]
        monitor = [{{ type = "s_parameters", name = "r", band = {band}, frequencies = 101 }}]""",
        true_error,
    )


def window(permittivity: float, conductivity: float, mm: float) -> KnownCase:
    return two_port(
        f"""{box("air", [0, 0, -15], [22.86, 10.16, mm + 15])}, {box("slab", [0, 0, 0], [22.86, 10.16, mm])}""",
        f"""material = [{{ regions = "air" }},
                        {{ regions = "slab", permittivity = {permittivity}, conductivity = {conductivity} }}]""",
        '["8.2 GHz", "12.4 GHz"]',
        lambda hertz: exact.slab(hertz, lossy(permittivity, conductivity, hertz), mm / 1000, 0.02286),
    )


def point_dipole(height: float) -> KnownCase:
    ground = "" if math.isinf(height) else f", sides = {{ zmin = {-height} }}"

    def true_error(run: Run) -> float:
        own = run.summary["results"]["r"]
        found = [[math.sqrt(watts) for watts in own["radiated_W"]]]
        return curve_error(own["frequency_Hz"], found, lambda f: [math.sqrt(exact.dipole_power(f, height))])

    return KnownCase(
        f"""model = {{ open = true{ground} }}
        source = [{{ type = "dipole", position = [0, 0, 0], direction = [0, 0, 1], band = [1e8, 3e8] }}]
        monitor = [{{ type = "far_field", name = "r", frequencies = [1.5e8, 2e8, 3e8] }}]""",
        true_error,
    )


def wire_dipole() -> KnownCase:
    """The answer is by finite elements in r and z, with the port as a resistive sheet around the gap."""
    with (ROOT / "benchmarks/wire_dipole.csv").open() as file:
        rows = [[float(word) for word in row] for row in csv.reader(file) if row[0][0].isdigit()]

    def reflection(ohms: complex) -> float:
        return abs((ohms - 73) / (ohms + 73))

    def truth(hertz: float) -> list[float]:
        near = sorted(rows, key=lambda row: abs(row[0] - hertz))[:4]
        weights = [math.prod((hertz - b[0]) / (a[0] - b[0]) for b in near if b != a) for a in near]
        return [reflection(sum(w * complex(*row[1:3]) for w, row in zip(weights, near, strict=True)))]

    def true_error(run: Run) -> float:
        parts = zip(*(run.column("r", f"Z1_input_{part}_ohm") for part in ("real", "imag")), strict=True)
        found = [[reflection(complex(*each)) for each in parts]]
        return curve_error(run.column("r", "frequency_Hz"), found, truth)

    return KnownCase(
        f"""length_unit = "mm"
        model = {{ open = true, solid = [{rod("wire", 1, -70, 70)}, {rod("gap", 1, -1, 1)}] }}
        boundary = [{{ surfaces = "wire", type = "pec" }}]
        port = [{{ type = "lumped", surface = "gap", resistance = 73 }}]
        monitor = [{{ type = "s_parameters", name = "r", band = [0.8e9, 1.2e9], frequencies = 81 }},
                   {{ type = "far_field", frequencies = [1e9] }}]""",
        true_error,
    )


def lossy(permittivity: float, conductivity: float, hertz: float) -> complex:
    return complex(permittivity, -conductivity * exact.Z0 / exact.wave_number(hertz))


def box(name: str, low: list[float], high: list[float]) -> str:
    return f'{{ name = "{name}", box = {{ min = {low}, max = {high} }} }}'


def rod(name: str, radius: float, start: float, end: float) -> str:
    shape = f"base = [0, 0, {start}], axis = [0, 0, {end - start}], radius = {radius}"
    return f'{{ name = "{name}", cylinder = {{ {shape} }} }}'


def medium(keys: str) -> str:
    return f'material = [{{ regions = "ball", {keys} }}]'


def of_eigenvalues(*values: float) -> list[float]:
    return [exact.C0 * math.sqrt(value) / (2 * math.pi) for value in values]


METAL = 'boundary = [{ surfaces = "ball", type = "pec" }]'
# These eigenvalues are from M. Dauge's benchmarks for Maxwell's equations.
THICK_L = of_eigenvalues(9.63972384472, 11.3452262252, 13.4036357679, 15.1972519265)
FINNED = of_eigenvalues(8.3713297112, *(math.pi**2 + each for each in (1.0340740085, 2.4674011003)))
FICHERA = of_eigenvalues(3.21987401, 5.88041891)

CASES = {
    "glass sphere": sphere(medium("permittivity = 2.25"), lambda _: 1.5, "[25e6, 100e6]"),
    "large glass sphere": sphere(medium("permittivity = 2.25"), lambda _: 1.5, "[100e6, 220e6]"),
    "small ceramic sphere": sphere(medium("permittivity = 9"), lambda _: 3, "[5e6, 15e6]"),
    "ceramic sphere": sphere(medium("permittivity = 6.25"), lambda _: 2.5, "[30e6, 90e6]"),
    "lossy sphere": sphere(
        medium("permittivity = 3, conductivity = 0.005"),
        lambda hertz: cmath.sqrt(lossy(3, 0.005, hertz)),
        "[30e6, 110e6]",
    ),
    "metal sphere": sphere(METAL, lambda _: None, "[25e6, 140e6]"),
    "small metal sphere": sphere(METAL, lambda _: None, "[8e6, 20e6]"),
    "large metal sphere": sphere(METAL, lambda _: None, "[200e6, 330e6]"),
    "gold sphere": sphere(medium(f'file = "{GOLD}"'), gold_index, '["450 nm", "900 nm"]', 80e-9),
    "pillbox": cavity(
        rod("cell", 0.088, 0, 0.1), "[0.015, 0.009, 0.037]", "[1e9, 1.6e9]", exact.pillbox_modes(0.088, 0.1)
    ),
    "pillbox, higher modes": cavity(
        rod("cell", 1, 0, 1.3), "[0.43, 0.21, 0.37]", "[150e6, 230e6]", exact.pillbox_modes(1, 1.3)
    ),
    "box": cavity(
        box("cell", [0, 0, 0], [1, 0.8, 0.6]), "[0.3, 0.2, 0.2]", "[2e8, 4e8]", exact.box_modes((1, 0.8, 0.6))
    ),
    "spherical cavity": cavity(
        '{ name = "cell", sphere = { radius = 1 } }', "[0.3, 0.2, 0.4]", "[1e8, 2e8]", exact.sphere_modes(1)
    ),
    "coaxial cavity": cavity(
        f"{rod('cell', 0.1, 0, 1)}, {rod('metal', 0.03, 0, 1)}",
        "[0.06, 0.02, 0.3]",
        "[1e8, 4e8]",
        [exact.C0 / 2, exact.C0],
    ),
    "L-shaped cavity": cavity(
        f"{box('cell', [-1, -1, 0], [1, 1, 1])}, {box('metal', [0, -1, 0], [1, 0, 1])}",
        "[-0.4, 0.5, 0.3]",
        "[130e6, 180e6]",
        THICK_L,
    ),
    "finned cavity": cavity(
        box("cell", [-1, -1, 0], [1, 1, 1]),
        "[-0.4, 0.5, 0.3]",
        "[130e6, 172e6]",
        FINNED,
        '{ name = "metal", rectangle = { min = [0, 0, 0], max = [1, 0, 1] } }',
    ),
    "Fichera's corner": cavity(
        f"{box('cell', [-1, -1, -1], [1, 1, 1])}, {box('metal', [-1, -1, -1], [0, 0, 0])}",
        "[0.3, 0.5, -0.4]",
        "[70e6, 130e6]",
        FICHERA,
    ),
    "quartz window": window(3.8, 0, 6),
    "long plug": window(2.1, 0, 40),
    "lossy window": window(4.4, 0.3, 12),
    "coaxial bead": two_port(
        f"{rod('air', 3.5, -10, 18)}, {rod('bead', 3.5, 0, 8)}, {rod('metal', 1.52, -10, 18)}",
        """material = [{ regions = "air" }, { regions = "bead", permittivity = 2.5 }]
        boundary = [{ surfaces = "metal", type = "pec" }]""",
        '["1 GHz", "10 GHz"]',
        lambda hertz: exact.slab(hertz, 2.5, 0.008),
    ),
    "point dipole": point_dipole(math.inf),
    "dipole over a ground": point_dipole(0.3),
    "wire dipole": wire_dipole(),
}
