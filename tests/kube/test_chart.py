"""The chart's files agree with the code and the docs. tests/e2e installs it."""

import json
from pathlib import Path

import pytest
import yaml

from fedkg.kube.crds import crd_files, federation_crd, round_crd
from fedkg.kube.resources import RoundSpec
from fedkg.manifest.document import read_document
from fedkg.manifest.federation import Federation

ROOT = Path(__file__).parents[2]
CHART = ROOT / "charts/fedkg"


def fields(schema, prefix=""):
    for name, field in schema.get("properties", {}).items():
        yield f"{prefix}{name}", field
        yield from fields(field.get("items", field), f"{prefix}{name}.")


def test_the_crds_are_current():
    stored = {path.name: path.read_text() for path in (CHART / "crds").iterdir()}
    assert stored == crd_files(), "run `make generate`"


@pytest.mark.parametrize("crd", [federation_crd(), round_crd()])
def test_every_field_is_described(crd):
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    assert [name for name, field in fields(schema) if not field.get("description")] == []


def test_the_example_manifests_are_valid():
    federation = read_document(ROOT / "examples/kubernetes/federation.yaml", Federation)
    round_ = yaml.safe_load((ROOT / "examples/kubernetes/round.yaml").read_text())
    assert RoundSpec.model_validate(round_["spec"]).federation == federation.metadata["name"]


def test_every_value_has_a_schema_and_is_documented():
    schema = json.loads((CHART / "values.schema.json").read_text())
    assert set(yaml.safe_load((CHART / "values.yaml").read_text())) == set(schema["properties"]) - {"global"}
    page = (ROOT / "docs/chart-values.md").read_text()
    leaves = [name for name, field in fields(schema) if "properties" not in field and name != "global"]
    assert [
        name for name in leaves if f"`{name}`" not in page and f"`*.{name.split('.')[-1]}`" not in page
    ] == []
