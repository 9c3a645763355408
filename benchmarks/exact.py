"""Closed forms, for exp(+jωt). Lengths are in metres and frequencies in hertz."""

import cmath
import math
from itertools import product

C0 = 299_792_458.0
Z0 = 376.730313668


def wave_number(hertz: float) -> float:
    return 2 * math.pi * hertz / C0


def mie(size: float, index: complex | None) -> tuple[float, float, float]:
    """Scattering, absorption and backscatter over π a², for the size k a. No index means metal."""
    terms = int(size + 4 * size ** (1 / 3)) + 4
    m = (index or 1).conjugate()
    slopes = [0j] * (terms + 40 + int(abs(m) * size))
    for n in range(len(slopes) - 1, 0, -1):
        slopes[n - 1] = n / (m * size) - 1 / (slopes[n] + n / (m * size))

    before, wave = cmath.exp(1j * size), -1j * cmath.exp(1j * size)
    scattering, extinction, back = 0.0, 0.0, 0j
    for n in range(1, terms + 1):
        before, wave = wave, (2 * n - 1) / size * wave - before
        inner = (slopes[n] / m, slopes[n] * m) if index else (0, 1e30)
        factors = [each + n / size for each in inner]
        a, b = ((factor * wave.real - before.real) / (factor * wave - before) for factor in factors)
        scattering += (2 * n + 1) * (abs(a) ** 2 + abs(b) ** 2)
        extinction += (2 * n + 1) * (a + b).real
        back += (2 * n + 1) * (-1) ** n * (a - b)
    return 2 * scattering / size**2, 2 * (extinction - scattering) / size**2, abs(back) ** 2 / size**2


def slab(hertz: float, permittivity: complex, thickness: float, width: float = math.inf) -> list[float]:
    """|S11| and |S21| of a slab across a guide of this width, or across a TEM line."""
    k, cutoff = wave_number(hertz), math.pi / width
    outside, inside = (cmath.sqrt(each * k * k - cutoff**2) for each in (1, permittivity))
    step, delay = (outside - inside) / (outside + inside), cmath.exp(-1j * inside * thickness)
    echoes = 1 - (step * delay) ** 2
    return [abs(step * (1 - delay**2) / echoes), abs((1 - step**2) * delay / echoes)]


def box_modes(sides: tuple[float, float, float]) -> list[float]:
    return [
        C0 / 2 * math.hypot(*(n / side for n, side in zip(orders, sides, strict=True)))
        for orders in product(range(7), repeat=3)
        if orders.count(0) < 2
    ]


def pillbox_modes(radius: float, length: float) -> list[float]:
    tm = (2.404825557696, 3.831705970208, 5.135622301841, 5.520078110286)
    te = (1.841183781341, 3.054236928227, 3.831705970208, 4.201188941211, 5.317553126, 5.331442774)
    orders = [*product(tm, range(5)), *product(te, range(1, 5))]
    return [C0 / 2 * math.hypot(root / (math.pi * radius), p / length) for root, p in orders]


def sphere_modes(radius: float) -> list[float]:
    roots = (2.743707269992, 3.870238580222, 4.493409457909, 4.973420350823)
    return [C0 * root / (2 * math.pi * radius) for root in roots]


def dipole_power(hertz: float, height: float = math.inf) -> float:
    """In watts, for 1 A m, upright at this height above a ground."""
    k = wave_number(hertz)
    x = 2 * k * height
    return (
        Z0 * k * k / (12 * math.pi) * (1 if math.isinf(x) else 1 + 3 * (math.sin(x) / x - math.cos(x)) / x**2)
    )
