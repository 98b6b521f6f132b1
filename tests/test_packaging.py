"""What pip and conda are told. ci/check_install.py installs the plugin for real."""

from pathlib import Path

import tomlkit
import yaml
from packaging.requirements import Requirement

import q2_microstates

CHECKOUT = Path(__file__).parents[1]
PROJECT = tomlkit.parse((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# From the released environment file of the amplicon distribution 2024.10, the oldest that we support.
OLDEST_PINS = {
    "biom-format": "2.1.15",
    "jinja2": "3.1.4",
    "matplotlib": "3.8.4",
    "numba": "0.59.1",
    "numpy": "1.26.4",
    "pandas": "2.2.2",
    "psutil": "6.0.0",
    "python": "3.10.14",
    "scikit-bio": "0.6.0",
    "scikit-learn": "1.4.2",
    "scipy": "1.13.0",
    "threadpoolctl": "3.5.0",
    "umap-learn": "0.5.6",
}


def versions(requirements):
    return {each.name: each.specifier for each in map(Requirement, requirements)}


def read_yaml(path):
    return yaml.safe_load((CHECKOUT / path).read_text(encoding="utf-8"))


NEEDED = versions([f"python{PROJECT['requires-python']}", *PROJECT["dependencies"]])


def test_installing_changes_nothing_in_the_oldest_distribution_or_a_later_one():
    for name, allowed in NEEDED.items():
        assert OLDEST_PINS[name] in allowed, name
        assert [limit.operator for limit in allowed] == [">="], name


def test_the_conda_recipe_agrees_with_the_wheel():
    recipe = read_yaml("ci/recipe/meta.yaml")
    assert recipe["package"] == {"name": PROJECT["name"], "version": q2_microstates.__version__}
    run = versions(line.replace("matplotlib-base", "matplotlib") for line in recipe["requirements"]["run"])
    assert run == NEEDED | versions(["qiime2>=2024.10", "q2-types>=2024.10"])


def test_the_workflow_tries_every_environment_file_and_each_installs_what_its_name_says():
    targets = read_yaml(".github/workflows/ci.yml")["jobs"]["test"]["strategy"]["matrix"]["distribution"]
    files = {f"q2-microstates-{target}.yml": target.split("-") for target in targets}
    assert {path.name for path in (CHECKOUT / "environment-files").iterdir()} == set(files)
    for name, (framework, distribution, release) in files.items():
        environment = read_yaml(f"environment-files/{name}")
        assert set(environment) == {"channels", "dependencies"}  # the Library allows no name
        assert environment["channels"][0].endswith(f"/{release}/{distribution}/released")
        assert f"{framework}-{distribution}" in environment["dependencies"]
