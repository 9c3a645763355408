#!/usr/bin/env python3
"""Measures the figures of docs/performance.md. Its meshes and results stay in build/benchmarks."""

import math
import os
import resource
import subprocess
import time
from pathlib import Path

import jobs as real_jobs
import microstrips
import spheres
from harness import ROOT, bench, chosen, mesh, run

C0 = 299_792_458
GLOBAL_LSRK = ("solver.stepping=global", "solver.integrator=lsrk54")
SCATTERING = """
    material = [{ regions = "sphere", permittivity = 4 }, { regions = "air" }, { regions = "absorber", pml = true }]
    monitor = [{ type = "cross_sections", surface = "huygens", frequencies = 100 }]
    [[source]]
    type = "plane_wave"
    surface = "huygens"
    direction = [0, 0, 1]
    polarization = [1, 0, 0]
    band = ["23.86 MHz", "143.1 MHz"]"""

THROUGH_LINE = """
    length_unit = "mm"
    solver = { stepping = "local", end_time = "60 ps" }
    material = [{ regions = "board", permittivity = 2.2 }, { regions = "air" }, { regions = "absorber", pml = true }]
    boundary = [{ surfaces = "strip", type = "pec" }]
    port = [{ type = "lumped", surface = "near" }, { type = "lumped", surface = "far" }]
    monitor = [{ type = "s_parameters", band = ["1 GHz", "20 GHz"] }]"""


def kernels() -> None:
    ball = str(mesh("ball", "ball"))
    bench(ball, "--pipeline", "fused", "--integrator", "lsrk54,linear54")


def others() -> None:
    ball = str(mesh("ball", "ball"))
    bench(ball, "--pipeline", "split")
    bench(ball, "--pipeline", "fused", "--elements", "curved,conducting,drude,lorentz")
    bench("--parts", "swim,fit,tally,coupled,clusters")


def integrators() -> None:
    case = """
        mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [40, 40, 40] }
        solver.end_time = "1.5 ns"
        initial.E = [0, 0, "sin(pi * x) * sin(pi * y)"]"""
    for order in (2, 3, 4):
        default, plain = (
            run(case, None, f"solver.order={order}", *more).summary["stepping_wall_s"]
            for more in ((), GLOBAL_LSRK)
        )
        print(f"order {order}: the default takes {default / plain:.2f} of lsrk54's time")


def compare_stepping(model: Path, steps: int, *overrides: str) -> None:
    case = 'initial.E = [0, 0, "cos(3 * x)"]'
    local = run(case, model, f"solver.steps={steps}", *overrides).summary
    plain = run(case, model, f"solver.steps={2 * steps}", *GLOBAL_LSRK, *overrides).summary
    speeds = [each["steps"] * each["time_step_s"] / each["stepping_wall_s"] for each in (local, plain)]
    print(
        f"{model.name}, {local['tetrahedra']} elements on {local['time_levels']} levels: "
        f"{speeds[0] / speeds[1]:.1f} times as fast as global lsrk54"
    )


def local_steps() -> None:
    compare_stepping(mesh("graded", "graded_ball"), 150)
    compare_stepping(mesh("graded_small", "graded_ball", 3), 300)


def open_problems() -> None:
    small = run(SCATTERING, mesh("sphere", "open_sphere"))
    print(f"a sphere in {small.summary['tetrahedra']} elements: {small.wall_s:.2f} s")
    model = mesh("large", "open_sphere", 0.22, layer=0.55, shape_order=2)
    for integrator in ("lsrk54", "linear144"):
        settings = ("solver.steps=600", "solver.stepping=global", f"solver.integrator={integrator}")
        large = run(SCATTERING, model, *settings).summary
        print(f"{large['tetrahedra']} elements, {integrator}: {large['gdof_per_s']:.1f} GDOF/s")


def jobs() -> None:
    real_jobs.measure(list(real_jobs.JOBS))


def batch() -> None:
    model = microstrips.mesh()
    variants = {"one port": ["monitor[0].drive=[1]"], "eight": [], "eight in turn": ["solver.batch=1"]}
    runs = {name: run(microstrips.CASE, model, *overrides) for name, overrides in variants.items()}
    one = runs["one port"]
    for name, done in runs.items():
        stepping = done.summary["stepping_wall_s"]
        print(
            f"{name}, in batches of {done.summary['batch']}: {done.summary['steps']} steps in {stepping:.2f} s "
            f"({stepping / one.summary['stepping_wall_s']:.1f} times), "
            f"{done.wall_s:.2f} s in all ({done.wall_s / one.wall_s:.1f} times)"
        )


def shared_gpu() -> None:
    """Several ranks on one GPU. Start NVIDIA's MPS first."""
    for cells, steps in ((8, 6000), (17, 2500), (27, 800), (43, 300)):
        case = f"""
            mesh.box = {{ min = [0, 0, 0], max = [1, 1, 1], cells = [{cells}, {cells}, {cells}] }}
            solver.steps = {steps}
            initial.E = [0, 0, "sin(pi * x) * sin(pi * y)"]"""
        for ranks in (1, 2, 4):
            done = run(case, None, *GLOBAL_LSRK, ranks=ranks).summary
            stage = done["stepping_wall_s"] / steps / done["stages_per_step"]
            print(
                f"{done['tetrahedra']} elements, {ranks} ranks {done['halo']}: {1e6 * stage:.1f} µs",
                flush=True,
            )


def shared_line() -> None:
    """The same with local steps, a PML and two ports. Ranks choose their own levels, so the time counts."""
    model = mesh("through_line", "through_line")
    for ranks, groups in ((1, 1), (4, 1), (4, 2)):
        done = run(THROUGH_LINE, model, f"solver.groups={groups}", ranks=ranks).summary
        print(
            f"{done['tetrahedra']} elements, {ranks} ranks in {groups} groups, {done['time_levels']} levels: "
            f"{done['gdof_per_s']:.1f} GDOF/s, {done['stepping_wall_s']:.2f} s",
            flush=True,
        )


def set_up() -> None:
    for cells in (44, 95):
        case = f"""
            mesh.box = {{ min = [0, 0, 0], max = [1, 1, 1], cells = [{cells}, {cells}, {cells}] }}
            solver.steps = 1
            initial.E = [0, 0, "sin(pi * x) * sin(pi * y)"]"""
        done = run(case, None)
        host = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
        print(
            f"{done.summary['tetrahedra']} elements: {done.wall_s:.1f} s, {host:.2f} GB on the host at most so far, "
            f"{done.summary['device_memory_bytes'] / 1e9:.2f} GB on the device"
        )


def cpu() -> None:
    bench("--backend", "cpu", "--order", "2,3,4,5,6", "--pipeline", "fused")
    if data := os.environ.get("CURLEW_TEST_DATA"):
        compare_stepping(Path(data).resolve() / "meshes/openparem_dipole.msh", 30, "solver.backend=cpu")


def our_cavity() -> tuple[float, float]:
    case = f"""
        solver = {{ order = 2, backend = "cpu", end_time = {40 / C0} }}
        boundary = [{{ surfaces = "cuts", type = "pmc" }}]
        source = [{{ type = "dipole", position = [0.1, 0.1, 0.3], direction = [0, 0, 1], band = [5e7, 2e8] }}]
        monitor = [{{ type = "resonances" }}]"""
    done = run(case, mesh("quarter_ball", "quarter_ball"), threads=1)
    lowest = 2 * math.pi * done.column("resonances", "frequency_Hz")[0] / C0
    return abs(lowest / spheres.LOWEST_MODE - 1), done.wall_s


def our_sphere(index: float | None) -> tuple[float, float]:
    sizes = {"on_sphere": 0.55, "in_air": 1.2} if index else {"on_sphere": 0.9, "in_air": 1.9}
    model = mesh(f"quarter_{index}", "open_sphere", part=4, shape_order=2, **sizes)
    walls = '{surfaces = "cut_y", type = "pmc"}' + ("" if index else ', {surfaces = "skin", type = "pec"}')
    done = run(
        SCATTERING,
        model,
        "solver.backend=cpu",
        f"solver.order={3 if index else 2}",
        f"material[0].permittivity={(index or 1) ** 2}",
        f"boundary=[{walls}]",
        f"source[0].band={[size * C0 / (2 * math.pi) for size in (0.5, 3)]}",
        "monitor[0].frequencies=101",
        threads=1,
    )
    return spheres.worst_error(done.column("cross_sections", "scattering_m2"), index), done.wall_s


def meep() -> None:
    """It needs Debian's python3-meep and python3-matplotlib."""
    ours = {"cavity": our_cavity(), "glass": our_sphere(2), "metal": our_sphere(None)}
    for job, (error, seconds) in ours.items():
        print(f"{job}: curlew {error:.2%} in {seconds:.1f} s", end="", flush=True)
        start = time.perf_counter()
        output = subprocess.check_output(
            ["/usr/bin/python3", "-B", str(ROOT / "benchmarks/meep_jobs.py"), job],
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            text=True,
        )
        theirs = next(float(line.split()[1]) for line in output.splitlines() if line.startswith("error"))
        print(f", Meep {theirs:.2%} in {time.perf_counter() - start:.0f} s", flush=True)


def our_patch() -> tuple[float, float]:
    """As in openEMS, a conductivity stands for the loss tangent of 0.0009."""
    case = """
        length_unit = "mm"
        solver = { order = 2, backend = "cpu" }
        material = [{ regions = "board", permittivity = 2.2, conductivity = 8.26e-4 }, { regions = "air" }]
        boundary = [{ surfaces = ["patch", "ground"], type = "pec" }, { surfaces = "outside", type = "absorbing" }]
        port = [{ type = "lumped", surface = "port", resistance = 50 }]
        monitor = [{ type = "s_parameters", name = "s", band = ["5 GHz", "10 GHz"], frequencies = 501 }]"""
    done = run(case, mesh("open_patch", "open_patch"), threads=1)
    impedances = map(complex, done.column("s", "Z1_input_real_ohm"), done.column("s", "Z1_input_imag_ohm"))
    reflections = [abs((z - 50) / (z + 50)) for z in impedances]
    return min(zip(reflections, done.column("s", "frequency_Hz")))[1], done.wall_s


def openems() -> None:
    """It needs Debian's python3-openems."""

    def report(name: str, dip: float, seconds: float) -> None:
        converged_dip = 7.56e9  # fine runs of both codes span 7.55 to 7.57 GHz
        print(f"{name}: {dip / 1e9:.3f} GHz, {dip / converged_dip - 1:+.2%}, in {seconds:.1f} s", flush=True)

    report("curlew", *our_patch())
    for cell_mm in (0.8, 0.4, 0.2):
        start = time.perf_counter()
        output = subprocess.check_output(
            ["/usr/bin/python3", "-B", str(ROOT / "benchmarks/openems_jobs.py"), str(cell_mm)], text=True
        )
        dip = next(float(line.split()[1]) for line in output.splitlines() if line.startswith("dip"))
        report(f"openEMS with cells of {cell_mm} mm", dip, time.perf_counter() - start)


PARTS = {
    each.__name__: each
    for each in (
        set_up,
        kernels,
        others,
        integrators,
        local_steps,
        open_problems,
        jobs,
        batch,
        shared_gpu,
        shared_line,
        cpu,
        meep,
        openems,
    )
}

if __name__ == "__main__":
    for name in chosen(PARTS, "part", __doc__):
        print(f"== {name}", flush=True)
        PARTS[name]()
