import copy
import dataclasses
import json
import pickle
import random
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

import curlew
from curlew import _native

SECTIONS = {section["path"]: section for section in json.loads(_native.describe_keys())}


def counterparts(table=curlew.Case, path=""):
    """Each class that a case can reach, with the section of the registry that it stands for."""
    yield path, table
    for key in table._keys().values():
        if key.table:
            yield from counterparts(
                key.table, "range" if key.table is curlew.Range else f"{path}.{key.name}".lstrip(".")
            )
    for typed in table.__subclasses__():
        yield from (
            (f"{path}.{typed.type}", typed),
            *(("range", key.table) for key in typed._keys().values() if key.table is curlew.Range),
        )


def test_every_key_of_the_registry_has_a_counterpart_with_its_help():
    classes = dict(counterparts())
    for shared in ("inside", "energy_loss"):
        assert classes.pop(f"swim.material.{shared}") is classes[f"swim.{shared}"]
    assert classes.keys() == SECTIONS.keys()
    for path, section in SECTIONS.items():
        table = classes[path]
        assert getattr(curlew, table.__name__) is table
        described = " ".join((curlew.tables.TopLevel if path == "" else table).__doc__.split())
        for key in section["keys"]:
            assert key["name"] in [own.name for own in table._keys().values()], (path, key["name"])
            assert re.sub(r"\s", "", key["help"]) in described.replace(" ", "")


@pytest.mark.parametrize("name", curlew.examples())
def test_examples_go_to_and_from_toml_and_python_source(name):
    case = curlew.example(name)
    assert curlew.loads(case.to_toml()).to_dict(Path.absolute) == case.to_dict(Path.absolute)
    assert eval(repr(case), vars(curlew)) == case
    assert pickle.loads(pickle.dumps(case)) == copy.deepcopy(case) == case


def test_random_keys_are_set_as_the_command_sets_them():
    chooser = random.Random(5)
    keys = [
        "solver.steps",
        "solver.end_time",
        "seed",
        "material[0].permittivity",
        "material[1].conductivity",
        "model.parameters.width",
        "model.solid[0].box.max[2]",
        "monitor[1].step",
        "swim.inside.radius",
    ]
    for _ in range(30):
        case = curlew.example("patch")
        changes = {key: chooser.choice([3, 0.1, "2 mm", 'a "b" \\ c']) for key in chooser.sample(keys, 4)}
        for key, value in changes.items():
            assert case.set(key, value).get(key) == value
        written = tomllib.loads(case.to_toml())
        assert curlew.Case.from_dict(written) == case
        if "solver.steps" in changes and "solver.end_time" in changes:
            assert len(written["solver"]) == 1


def test_lists_grow_shrink_and_take_dicts_and_arrays():
    case = curlew.Case(materials=[{"regions": "a", "permittivity": np.eye(3)}])
    case.set("monitor[0].type", "probe").set("monitor[0].position", np.arange(3.0))
    case.monitors.append({"type": "energy"})
    case.set("material[1]", curlew.Material(regions=(1, np.int64(2)))).set("material[0]", None)
    assert tomllib.loads(case.to_toml()) == {
        "material": [{"regions": [1, 2]}],
        "monitor": [{"type": "probe", "position": [0, 1, 2]}, {"type": "energy"}],
    }
    assert (
        case.monitors[0]
        == curlew.ProbeMonitor(position=[0, 1, 2])
        == curlew.Monitor(type="probe", position=(0, 1, 2))
    )


def test_a_material_takes_the_tables_that_a_swim_does():
    material = curlew.SwimMaterial(
        inside=curlew.SwimInside(radius=(1, 2)), energy_loss=curlew.SwimEnergyLoss(z_over_a=0.5)
    )
    assert tomllib.loads(curlew.Case(swim={"material": [material]}).to_toml()) == {
        "swim": {"material": [{"inside": {"radius": [1, 2]}, "energy_loss": {"z_over_a": 0.5}}]}
    }


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: curlew.Material(permitivity=2), 'Did you mean "permittivity"'),
        (lambda: setattr(curlew.Solver(), "oder", 2), 'Did you mean "order"'),
        (lambda: curlew.Monitor(type="prob"), 'Did you mean "probe"'),
        (lambda: curlew.PecBoundary(type="pmc"), "Make a PmcBoundary"),
        (lambda: curlew.Case(materials=[curlew.Solver()]), "does not take a Solver"),
        (lambda: curlew.Case().set("material[1].pml", True), r"Use \[0\] to add one"),
        (lambda: curlew.Case().set("material.pml", True), "It is a list"),
        (lambda: curlew.Case().set("solver..order", 1), "is no key"),
        (lambda: curlew.Case().set("seed", object()).to_toml(), "takes numbers"),
        (lambda: curlew.loads("[solver]\noder = 2"), 'Did you mean "order"'),
        (lambda: curlew.loads("[solver"), "not valid TOML"),
        (lambda: curlew.load("absent.toml"), "absent.toml"),
        (lambda: curlew.example("pach"), 'Did you mean "patch"'),
        (lambda: curlew.AppliedField(file=np.zeros((4, 6))), "names and units"),
        (lambda: curlew.AppliedField(file={"x_m": [1, 2], "Bx_T": [1, 2, 3]}), "do not fit"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(curlew.InputError, match=message):
        attempt()


def test_a_failed_change_leaves_the_case_as_it_was():
    case = curlew.example("patch")
    for key in "material[1].permitivity", "swim.inside.radios":
        with pytest.raises(curlew.InputError):
            case.set(key, 2)
    assert case == curlew.example("patch")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_load_as_editors_save_them(encoding):
    Path("é f").mkdir()
    text = '# Längen in µm, für die Prüfung\r\n[[Material]]\r\nRegions = "Gehäuse"\r\nFILE = "n k.csv"\r\n'
    Path("é f/my case.toml").write_bytes(text.encode(encoding))
    case = curlew.load("é f/my case.toml")
    assert case.name == "my case"
    assert case.materials == [curlew.Material(regions="Gehäuse", file=str(Path("é f/n k.csv").absolute()))]


def test_a_saved_case_moves_with_its_arrays(cube):
    table = {"frequency_MHz": np.linspace(50, 900, 20), "eps_real": 2.0, "eps_imag": 0.0}
    case = dataclasses.replace(cube, materials=[curlew.Material(regions="box", file=table)])
    Path("first").mkdir()
    case.save("first/cube.toml")
    Path("first").rename("second")
    assert Path(curlew.load("second/cube.toml").materials[0].file).read_text().startswith("frequency_MHz,")
