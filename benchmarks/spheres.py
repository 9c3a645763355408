"""Exact answers for spheres of radius 1."""

import math

LOWEST_MODE = 2.743707269992269  # k of TM011 in a metal sphere
SIZES = [0.5 + 0.025 * i for i in range(101)]


def scattering(size: float, index: float | None) -> float:
    """The cross-section by the Mie series. Without an index, the sphere is a perfect conductor."""
    terms = int(size + 4 * size ** (1 / 3)) + 3
    inside = size * (index or 1)
    slopes = [0.0] * (terms + 40)
    for n in range(len(slopes) - 1, 0, -1):
        slopes[n - 1] = n / inside - 1 / (slopes[n] + n / inside)

    before, wave = complex(math.cos(size), math.sin(size)), complex(math.sin(size), -math.cos(size))
    total = 0.0
    for n in range(1, terms + 1):
        before, wave = wave, (2 * n - 1) / size * wave - before
        factors = [slopes[n] / index + n / size, slopes[n] * index + n / size] if index else [n / size, 1e30]
        for factor in factors:
            total += (2 * n + 1) * abs((factor * wave.real - before.real) / (factor * wave - before)) ** 2
    return 2 * math.pi * total / size**2


def worst_error(areas: list[float], index: float | None) -> float:
    return max(abs(area / scattering(size, index) - 1) for area, size in zip(areas, SIZES, strict=True))
