"""The package, the lock and the images name the libraries that the code needs."""

import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from fedkg.model.blueprint import ENCODER, ENCODER_REVISION
from fedkg.model.network.encoder_files import FILES

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PINS = [line.split("==") for line in (ROOT / "requirements.lock").read_text().split()]
LOCKED = {canonicalize_name(name): version for name, version in PINS}
CONTAINERFILE = (ROOT / "images/Containerfile").read_text().replace("\\\n", " ")
STAGES = {stage.split()[2]: stage for stage in CONTAINERFILE.split("\nFROM ")[1:]}
# Modules that only an extra provides, each imported where its feature is used.
OPTIONAL = {"fastdfs_client", "grafana_foundation_sdk", "kopf", "kubernetes", "opendp"}


def modules_of(requirements):
    """The top-level modules that installing these gives."""
    names, waiting = set(), [Requirement(each) for each in requirements]
    seen = set()
    while waiting:
        if str(wanted := waiting.pop()) in seen:
            continue
        seen.add(str(wanted))
        names.add(canonicalize_name(wanted.name))
        for needed in map(Requirement, metadata.requires(wanted.name) or []):
            if not needed.marker or any(needed.marker.evaluate({"extra": x}) for x in ("", *wanted.extras)):
                waiting.append(needed)
    providers = metadata.packages_distributions()
    return {module for module, each in providers.items() if names & set(map(canonicalize_name, each))}


def libraries_of(stage):
    if stage == "python":
        return []
    installed = re.findall(r"--constraint \S+ +([a-z][\w -]+)", STAGES[stage])
    return " ".join(installed).split() + libraries_of(STAGES[stage].split()[0])


def test_the_default_install_has_all_that_the_code_imports_but_the_extras():
    graph = grimp.build_graph("fedkg", "fedkg_chaincode", include_external_packages=True, cache_dir=None)
    imported = {name for name in graph.modules if "." not in name and not name.startswith("fedkg")}
    assert imported - sys.stdlib_module_names - modules_of(PROJECT["dependencies"]) == OPTIONAL


def test_the_lock_is_within_the_packages_ranges():
    extras = [
        each for name, extra in PROJECT["optional-dependencies"].items() if name != "bench" for each in extra
    ]
    for wanted in map(Requirement, PROJECT["dependencies"] + extras):
        assert wanted.specifier.contains(LOCKED[canonicalize_name(wanted.name)], prereleases=True), wanted


def test_the_lock_installs_on_the_oldest_python():
    """Debian 12 has 3.11.2, and a library may ask for a later patch."""
    oldest = PROJECT["requires-python"].removeprefix(">=")
    needs = {
        each.name: each.metadata.get("Requires-Python", "")
        for each in metadata.distributions()
        if LOCKED.get(canonicalize_name(each.name)) == each.version
    }
    assert {name: needed for name, needed in needs.items() if oldest not in SpecifierSet(needed)} == {}


@pytest.mark.parametrize("image", ["chaincode", "operator"])
def test_an_image_starts_with_only_its_own_libraries(image):
    present = modules_of(libraries_of(image)) | {"fedkg", "fedkg_chaincode"}
    absent = set(metadata.packages_distributions()) - present - sys.stdlib_module_names
    start = re.search(r'RUN python -c "(.*)"', STAGES[image])[1]
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); {start}"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_worker_image_holds_the_default_encoder():
    words = STAGES["worker-libraries"].split()
    assert {f"ENCODER={ENCODER}", f"ENCODER_REVISION={ENCODER_REVISION}", *FILES} <= set(words)


def test_the_package_holds_no_symbolic_link():
    folders = ("operator", "chaincode", "charts")
    assert [path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_symlink()] == []
