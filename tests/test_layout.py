"""The rules of import that docs/development.md describes."""

import ast
import os
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import q2_microstates

PACKAGE = Path(q2_microstates.__file__).parent
CORE = PACKAGE / "_core"
CHECKOUT = Path(__file__).parents[1]
MAY_IMPORT = {
    "_core": set(),
    "types": {"_core"},
    "reports": {"_core"},
    "actions": {"_core", "reports"},
    "notebook": {"_core", "reports"},
    "registration": {"_core", "types", "actions"},
}
FLOORS = [
    {"runtime", "results"},
    {"tables"},
    {"clustering", "labels"},
    {"verdict", "models", "description", "gradients", "dynamics", "associations"},
    {"robust", "manifold", "mixtures", "signatures"},
    {"classification"},
]
FLOOR_OF = {package: floor for floor, packages in enumerate(FLOORS, start=1) for package in packages}
GROUND_FLOOR = 1  # also that of the modules directly in _core


def imports_of(file):
    """The dotted name of all that a file imports, in functions too, as a list of its parts."""
    root = PACKAGE.parent if file.is_relative_to(PACKAGE) else CHECKOUT
    package = ".".join(file.parent.relative_to(root).parts)
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}".split(".") for alias in node.names)


def offending(files, is_forbidden):
    files = list(files)
    assert files
    return [f"{file}: {'.'.join(name)}" for file in files for name in imports_of(file) if is_forbidden(name)]


def packages_in(folder):
    return {path.name for path in folder.iterdir() if any(path.glob("*.py"))}


def core_package(name):
    """The package of the core that a dotted name lies in, if any."""
    return name[2] if name[:2] == [PACKAGE.name, CORE.name] and name[2] in FLOOR_OF else None


def test_every_layer_has_a_rule_and_every_package_of_the_core_a_floor():
    assert packages_in(PACKAGE) == set(MAY_IMPORT)
    assert packages_in(CORE) == set(FLOOR_OF)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_between_layers_run_one_way(layer):
    allowed = MAY_IMPORT[layer] | {layer, "__version__"}
    files = (PACKAGE / layer).rglob("*.py")
    assert offending(files, lambda name: name[0] == PACKAGE.name and name[1] not in allowed) == []


@pytest.mark.parametrize("package", sorted(FLOOR_OF))
def test_a_package_of_the_core_imports_only_from_lower_floors(package):
    not_below = {other for other, floor in FLOOR_OF.items() if floor >= FLOOR_OF[package]} - {package}
    assert offending((CORE / package).rglob("*.py"), lambda name: core_package(name) in not_below) == []


def test_the_modules_directly_in_the_core_stay_on_the_ground_floor():
    above = {package for package, floor in FLOOR_OF.items() if floor > GROUND_FLOOR}
    assert offending(CORE.glob("*.py"), lambda name: core_package(name) in above) == []


def test_the_core_knows_no_framework():
    frameworks = {"qiime2", "rachis", "q2_types", "biom", "matplotlib"}
    assert offending(CORE.rglob("*.py"), lambda name: name[0] in frameworks) == []


def test_init_files_import_nothing():
    """But for the outermost, which fetches `find_states` when that is asked for."""
    assert offending(PACKAGE.glob("*/**/__init__.py"), lambda name: True) == []


def test_the_package_imports_nothing_that_is_not_installed():
    assert offending(PACKAGE.rglob("*.py"), lambda name: name[0] in {"benchmarks", "ci", "simulations", "tests"}) == []


def test_tests_and_simulations_import_neither_a_benchmark_nor_a_test():
    test_modules = {file.stem for file in (CHECKOUT / "tests").rglob("test_*.py")}
    files = [*(CHECKOUT / "tests").rglob("*.py"), *(CHECKOUT / "simulations").rglob("*.py")]

    def is_forbidden(name):
        return name[0] == "benchmarks" or (name[0] == "tests" and not test_modules.isdisjoint(name))

    assert offending(files, is_forbidden) == []


def test_importing_the_package_imports_no_library():
    script = "import sys, q2_microstates; print({'numpy', 'pandas'} & set(sys.modules), *dir(q2_microstates)[-2:])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set() find_states simulate_cohort\n"


def test_loading_the_plugin_imports_no_compiler_and_writes_no_file():
    script = """
import os, sys
import q2_types.distance_matrix, q2_types.feature_data, q2_types.feature_table, q2_types.sample_data
written, before = [], set(sys.modules)
sys.addaudithook(
    lambda event, args: (event == "os.mkdir" or event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
    and written.append(args[0])
)
import q2_microstates.plugin_setup
print(written, {"numba"} & set(sys.modules) - before, "q2_microstates._core.runtime.compiling" in sys.modules)
"""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    assert subprocess.check_output([sys.executable, "-c", script], text=True, env=environment) == "[] set() False\n"
