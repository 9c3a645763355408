"""Meep's side of the comparison, with two mirror planes. Prints the job's error."""

import math
import sys

import meep
import spheres


def cavity(cells_per_radius: int = 80) -> float:
    width = 2 + 4 / cells_per_radius
    simulation = meep.Simulation(
        cell_size=meep.Vector3(width, width, width),
        resolution=cells_per_radius,
        default_material=meep.metal,
        geometry=[meep.Sphere(1, material=meep.air)],
        sources=[meep.Source(meep.GaussianSource(0.53, fwidth=0.5), meep.Ez, meep.Vector3(z=0.37))],
        symmetries=[meep.Mirror(meep.X), meep.Mirror(meep.Y)],
    )
    listener = meep.Harminv(meep.Ez, meep.Vector3(0.2, 0.3, -0.4), 0.53, 0.5)
    simulation.run(meep.after_sources(listener), until_after_sources=30)
    return float(min(abs(2 * math.pi * mode.freq / spheres.LOWEST_MODE - 1) for mode in listener.modes))


def sphere(index: float | None, cells_per_radius: int = 24) -> float:
    """The first run, in empty space, gives the incident fields that the second takes away."""
    frequencies = [size / (2 * math.pi) for size in spheres.SIZES]
    half = 1.25
    walls = [
        meep.FluxRegion(axis * (side * half), (meep.Vector3(1, 1, 1) - axis) * (2 * half), weight=side)
        for axis in (meep.Vector3(x=1), meep.Vector3(y=1), meep.Vector3(z=1))
        for side in (-1, 1)
    ]
    pulse = meep.GaussianSource(frequencies[50], fwidth=0.6, is_integrated=True)
    simulation = meep.Simulation(
        cell_size=meep.Vector3(6, 6, 6),
        resolution=cells_per_radius,
        boundary_layers=[meep.PML(1)],
        k_point=meep.Vector3(),
        sources=[meep.Source(pulse, meep.Ez, meep.Vector3(x=-2), size=meep.Vector3(0, 6, 6))],
        symmetries=[meep.Mirror(meep.Y), meep.Mirror(meep.Z, phase=-1)],
    )
    box, front = simulation.add_flux(frequencies, *walls), simulation.add_flux(frequencies, walls[0])
    simulation.run(until_after_sources=8)
    incident, powers = simulation.get_flux_data(box), meep.get_fluxes(front)

    simulation.reset_meep()
    simulation.geometry = [meep.Sphere(1, material=meep.Medium(index=index) if index else meep.metal)]
    box = simulation.add_flux(frequencies, *walls)
    simulation.load_minus_flux_data(box, incident)
    watched = meep.Vector3(0.55 if index else 1.15, 0.3, 0.3)
    simulation.run(until_after_sources=meep.stop_when_fields_decayed(5, meep.Ez, watched, 1e-8))
    areas = [(2 * half) ** 2 * abs(out / power) for out, power in zip(meep.get_fluxes(box), powers)]
    return spheres.worst_error(areas, index)


if __name__ == "__main__":
    meep.verbosity(0)
    job = sys.argv[1]
    print("error", cavity() if job == "cavity" else sphere(2 if job == "glass" else None))
