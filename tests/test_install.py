import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = "analyses", "bpl", "cogmodels", "copinet", "omniglot"
# Modules that come with a declared package: with Dask or torch.
BROUGHT = {"cloudpickle", "distributed", "triton"}


def files_of(root):
    found = (each for name in PACKAGES for each in (root / name).rglob("[!.]*.*"))
    return {each.relative_to(root) for each in found if "__pycache__" not in each.parts}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, since building leaves files beside the source."""
    source = tmp_path_factory.mktemp("source")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)
    (built,) = source.glob("dist/*.whl")
    return built


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def test_the_wheel_is_small_and_has_every_file(wheel, installed):
    assert wheel.stat().st_size < 30e6
    assert files_of(installed) == files_of(ROOT)


def test_the_wheel_runs_outside_the_checkout(installed, tmp_path):
    script = """
import runpy, sys
import bpl
bpl.load_library()
runpy.run_module("analyses.raven_humans", run_name="__main__")
print(bpl.__file__, sys.modules["copinet"].__file__, sys.modules["analyses"].__file__, sep="\\n")
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script, "--count", "14", "--models", "rowcontrast"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(installed), "COGMODELS_DATA": str(tmp_path / "none")},
        text=True,
    )
    assert all(Path(line).is_relative_to(installed) for line in printed.splitlines()[-3:])
    assert (tmp_path / "results/raven_humans/trials.csv").exists()


def test_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = project["dependencies"] + project["optional-dependencies"]["dask"]
    declared = {re.match(r"[\w-]+", each)[0] for each in requirements}
    imported = set()
    for file in (each for each in files_of(ROOT) if each.suffix == ".py"):
        for node in ast.walk(ast.parse((ROOT / file).read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {each.name.partition(".")[0] for each in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    owners = packages_distributions()
    undeclared = {
        module
        for module in imported - sys.stdlib_module_names - {*PACKAGES, *BROUGHT}
        if declared.isdisjoint(
            each.lower().replace("_", "-") for each in owners.get(module, [module])
        )
    }
    assert not undeclared
