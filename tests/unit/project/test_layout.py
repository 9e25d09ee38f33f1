"""The folders show the architecture, and the wheel holds all of them."""

import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
MAY_IMPORT = {
    "config": set(),
    "monitors": set(),
    "changes": {"config"},
    "cluster": {"config", "changes"},
    "components": {"config", "changes", "cluster"},
    "cli": {"config", "changes", "cluster", "components"},
    "testing": {"config", "changes", "components"},
}


def imports_of(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_the_layers_below_it(folder):
    imported = set(imports_of(folder))
    assert {name.split(".")[1] for name in imported if name.startswith("eyewall.")} <= {folder, *MAY_IMPORT[folder]}
    roots = {name.partition(".")[0] for name in imported}
    assert not roots & {"sandbox", "tests", "benchmarks"}
    assert folder in ("components", "testing") or not roots & {"pulumi", "pulumi_kubernetes"}


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent.relative_to(ROOT) for folder in MAY_IMPORT for file in (ROOT / folder).rglob("*.py")}
    assert set(listed) == {"eyewall", *(".".join(("eyewall", *folder.parts)) for folder in folders)}


def test_importing_the_packages_loads_nothing_heavy():
    script = "import sys, eyewall, eyewall.components, eyewall.config; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pulumi", "pydantic"} & set(loaded)
