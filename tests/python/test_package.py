"""The package as a wheel has it, away from the build."""

import os
import re
import subprocess
from pathlib import Path

import curlew

BUILD = Path(curlew.__file__).parents[2]
README = Path(__file__).parents[2] / "README.md"


def test_an_installed_copy_runs_the_readme_and_names_a_missing_library(python):
    subprocess.run(["cmake", "--install", BUILD, "--component", "python", "--prefix", "site"], check=True)
    site = {"PYTHONPATH": os.path.abspath("site")}
    assert {"py.typed", "_native.pyi", "tables.py"} <= set(os.listdir("site/curlew"))
    assert curlew.__version__ in python("-m", "curlew", "--version", **site)

    Path("script.py").write_text(re.search("```python\n(.*?)```", README.read_text(), re.DOTALL)[1])
    python("script.py", **site)
    assert Path("window.png").stat().st_size > 10_000

    for library in Path("site/curlew/lib").iterdir():
        library.unlink()
    assert "sudo apt-get install libopenmpi-dev" in python("-c", "import curlew", statuses=(1,), **site)


def test_optional_packages_are_needed_only_when_used(cube, python):
    cube.save("cube.toml")
    script = """
import sys
sys.modules.update(dict.fromkeys(["matplotlib", "skrf", "pyvista", "mpi4py", "gmsh"]))
import curlew
print(curlew.run("cube.toml")["probe"].plot())
"""
    assert python("-c", script, statuses=(1,)).endswith("Run: pip install matplotlib\n")
