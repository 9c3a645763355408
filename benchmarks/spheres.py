"""Exact answers for spheres of radius 1."""

import math

from exact import mie

LOWEST_MODE = 2.743707269992269  # k of TM011 in a metal sphere
SIZES = [0.5 + 0.025 * i for i in range(101)]


def scattering(size: float, index: float | None) -> float:
    """The cross-section by the Mie series. Without an index, the sphere is a perfect conductor."""
    return math.pi * mie(size, index)[0]


def worst_error(areas: list[float], index: float | None) -> float:
    return max(abs(area / scattering(size, index) - 1) for area, size in zip(areas, SIZES, strict=True))
