"""Writes case.toml, and in expected.csv the sites' last positions by OpenMM's Reference platform.

Run it in its own folder, after `pip install openmm`. The tests need only the two files.
"""

import math
from dataclasses import dataclass, field
from pathlib import Path

import openmm

Vector = tuple[float, float, float]

STEPS, STEP_PS = 300, 0.001
SPIN_PER_PS = openmm.Vec3(3, -5, 4)
VOLT = 96.48533212  # kJ/mol for one elementary charge


@dataclass
class Site:
    mass: float
    charge: float
    position: Vector


@dataclass
class Virtual:
    charge: float
    toml: str
    openmm_site: openmm.VirtualSite


@dataclass
class Cluster:
    sites: list[Site]
    constraints: list[tuple[int, int]]
    virtual: list[Virtual] = field(default_factory=list)


WATER = [Site(16, -0.2, (0, 0, 0)), Site(1, 0.5, (0.076, 0.059, 0)), Site(1, 0.4, (-0.076, 0.059, 0))]
FOUR = [
    Site(12, 0.3, (0, 0, 0)),
    Site(2, -0.5, (0.1, 0.02, 0.03)),
    Site(3, 0.4, (-0.04, 0.11, 0.02)),
    Site(5, 0.1, (-0.03, -0.05, 0.12)),
]
HINGE = [
    Site(2, 0.3, (0, 0, 0)),
    Site(12, -0.5, (0.1, 0.02, 0.03)),
    Site(14, 0.4, (-0.04, 0.11, 0.02)),
    Site(3, 0.1, (0.09, 0.13, 0.09)),
]
TRIANGLE = [(0, 1), (0, 2), (1, 2)]
THREE = 'of = ["s0", "s1", "s2"]'

CLUSTERS = {
    "settle": Cluster(WATER, TRIANGLE),
    "shake": Cluster(FOUR, [(0, 1), (0, 2), (0, 3)]),
    "ccma_triangle": Cluster(FOUR[:3], TRIANGLE),
    "ccma_chain": Cluster(FOUR, [(0, 1), (1, 2), (2, 3)]),
    "ccma_hinge": Cluster(HINGE, [*TRIANGLE, (1, 3), (2, 3)]),
    "two_averaged": Cluster(
        WATER,
        TRIANGLE,
        [
            Virtual(
                -0.7,
                'average = { of = ["s0", "s1"], weights = [0.7, 0.3] }',
                openmm.TwoParticleAverageSite(0, 1, 0.7, 0.3),
            )
        ],
    ),
    "three_averaged": Cluster(
        WATER,
        TRIANGLE,
        [
            Virtual(
                -0.7,
                f"average = {{ {THREE}, weights = [0.7, 0.2, 0.1] }}",
                openmm.ThreeParticleAverageSite(0, 1, 2, 0.7, 0.2, 0.1),
            )
        ],
    ),
    "out_of_plane": Cluster(
        WATER,
        TRIANGLE[:2],
        [
            Virtual(
                -0.3,
                f"out_of_plane = {{ {THREE}, weights = [-0.3, -0.2, {across}] }}",
                openmm.OutOfPlaneSite(0, 1, 2, -0.3, -0.2, across),
            )
            for across in (6, -5)
        ],
    ),
    "local_frame": Cluster(
        FOUR[:3],
        TRIANGLE[:2],
        [
            Virtual(
                -0.6,
                f"local_frame = {{ {THREE}, origin = [0.5, 0.3, 0.2], x = [-1, 0.5, 0.5], y = [0, -1, 1], "
                "position = [0.02, -0.03, 0.04] }",
                openmm.LocalCoordinatesSite(
                    [0, 1, 2], [0.5, 0.3, 0.2], [-1, 0.5, 0.5], [0, -1, 1], openmm.Vec3(0.02, -0.03, 0.04)
                ),
            )
        ],
    ),
}


def velocity_of(site: Site) -> openmm.Vec3:
    """In nm/ps, of a rigid turn."""
    (a, b, c), (x, y, z) = SPIN_PER_PS, site.position
    return openmm.Vec3(b * z - c * y, c * x - a * z, a * y - b * x)


def as_toml(name: str, cluster: Cluster) -> str:
    entries = [
        f'mass = "{site.mass} u", charge = {site.charge}, position = {list(site.position)}, '
        f"velocity = {[round(1000 * part, 9) for part in velocity_of(site)]}"
        for site in cluster.sites
    ] + [f"charge = {site.charge}, {site.toml}" for site in cluster.virtual]
    sites = "".join(f'  {{ name = "s{i}", {entry} }},\n' for i, entry in enumerate(entries))
    pairs = ", ".join(f'["s{a}", "s{b}"]' for a, b in cluster.constraints)
    return f'\n[[clusters]]\nname = "{name}"\nsites = [\n{sites}]\nconstraints = [{pairs}]\n'


def last_positions(cluster: Cluster) -> list[openmm.Vec3]:
    system = openmm.System()
    force = openmm.CustomExternalForce(f"-{VOLT} * q * (z + (x^2 - y^2) / 2)")
    force.addPerParticleParameter("q")
    for site in cluster.sites:
        force.addParticle(system.addParticle(site.mass), [site.charge])
    for virtual in cluster.virtual:
        index = system.addParticle(0)
        system.setVirtualSite(index, virtual.openmm_site)
        force.addParticle(index, [virtual.charge])
    for a, b in cluster.constraints:
        system.addConstraint(a, b, math.dist(cluster.sites[a].position, cluster.sites[b].position))
    system.addForce(force)

    integrator = openmm.VerletIntegrator(STEP_PS)
    integrator.setConstraintTolerance(1e-13)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("Reference"))
    unused = [openmm.Vec3(0, 0, 0)] * len(cluster.virtual)
    context.setPositions([openmm.Vec3(*site.position) for site in cluster.sites] + unused)
    context.computeVirtualSites()
    # OpenMM starts from the velocities of half a step before.
    units = openmm.unit.md_unit_system
    forces = context.getState(getForces=True).getForces().value_in_unit_system(units)
    earlier = [
        velocity_of(site) - forces[i] * (STEP_PS / 2 / site.mass) for i, site in enumerate(cluster.sites)
    ]
    context.setVelocities(earlier + unused)
    positions = []
    for _ in range(STEPS):
        integrator.step(1)
        positions = list(context.getState(getPositions=True).getPositions().value_in_unit_system(units))
        # Its CCMA gives up silently on some shapes.
        for a, b in cluster.constraints:
            length = math.dist(cluster.sites[a].position, cluster.sites[b].position)
            assert math.isclose(math.dist(positions[a], positions[b]), length, rel_tol=1e-7)
    return positions


def main() -> None:
    case = f"""# Written by make_reference.py, with OpenMM {openmm.__version__}.
length_unit = "nm"
solver.precision = "double"
applied_field = [{{ E = ["1e18 * x", "-1e18 * y", 1e9] }}]
swim = {{ time_step = "{STEP_PS} ps", end_time = "{STEPS * STEP_PS} ps" }}
"""
    rows = "cluster,x_nm,y_nm,z_nm\n"
    for name, cluster in CLUSTERS.items():
        case += as_toml(name, cluster)
        rows += "".join(f"{name},{x!r},{y!r},{z!r}\n" for x, y, z in last_positions(cluster))
    Path("case.toml").write_text(case, encoding="utf-8")
    Path("expected.csv").write_text(rows, encoding="utf-8")


if __name__ == "__main__":
    main()
