from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.manifest.document import read_document
from fedkg.manifest.federation import Federation, FederationSpec, Rules
from fedkg.manifest.member import MemberConfig
from fedkg.manifest.terms import differences, from_terms, to_terms
from fedkg.model.blueprint import ModelSettings
from fedkg_chaincode.rules.shapes import TERMS
from tests.setups import write_configs

MANIFEST = """\
apiVersion: fedkg.io/v1alpha1
kind: Federation
spec:
  members: [north, south]
  relations: [{name: requires, acyclic: true}]
  rules: {maxRounds: 5}
"""


def read(tmp_path, text):
    (tmp_path / "federation.yaml").write_text(text)
    return read_document(tmp_path / "federation.yaml", Federation)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("maxRounds", "maxRound", r"spec\.rules\.maxRound: Extra inputs"),
        ("maxRounds: 5", "maxRounds: 0", "greater than or equal to 1"),
        ("maxRounds: 5", "version: 3", r"spec\.rules\.version"),
        ("v1alpha1", "v2", "apiVersion"),
        ("south", "north", "'north' is listed 2 times"),
        ("south", '"so\\tuth"', r"spec\.members\.1"),
        ("true", "true, symmetric: true", "both acyclic and symmetric"),
        ("south]", "south", "line 4"),
        (MANIFEST, "", "the document"),
    ],
)
def test_a_bad_manifest_is_refused_by_file_and_field(tmp_path, old, new, message):
    with pytest.raises(InputError, match=rf"(?s)federation\.yaml.*{message}"):
        read(tmp_path, MANIFEST.replace(old, new))


def test_order_and_spelled_out_defaults_do_not_change_the_terms(tmp_path):
    other = MANIFEST.replace("north, south", "south, north").replace("5}", "5, maxBias: 0.10}")
    assert to_terms(read(tmp_path, other).spec) == to_terms(read(tmp_path, MANIFEST).spec)


def test_differences_name_each_field(tmp_path):
    other = MANIFEST.replace("south", "west").replace("acyclic", "symmetric").replace("5}", "6}")
    assert differences(to_terms(read(tmp_path, MANIFEST).spec), to_terms(read(tmp_path, other).spec)) == [
        "members[south]: listed here, absent there",
        "members[west]: absent here, listed there",
        "relations[requires]: acyclic here, symmetric there",
        "rules.maxRounds: 5 here, 6 there",
    ]


NAMES = st.lists(
    st.text(st.characters(categories=["L", "N", "P", "Zs"]), min_size=1), min_size=2, unique=True
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(NAMES, st.floats(0, 1), st.floats(1, 1000), st.booleans())
def test_any_valid_manifest_gives_terms_that_the_contract_takes_and_gives_back(names, share, factor, flag):
    relations = [{"name": name, "acyclic": flag} for name in names]
    rules = {"convergenceThreshold": share, "normLimit": factor}
    spec = FederationSpec(members=names, relations=relations, rules=rules)
    terms = to_terms(spec)
    TERMS(terms, "terms")
    assert to_terms(from_terms(terms)) == terms
    assert from_terms(terms).blueprint() == spec.blueprint()


def test_a_members_paths_start_at_its_config_file(tmp_path):
    path = write_configs(tmp_path, ["north", "south"])["north"]
    config = read_document(path, MemberConfig)
    assert config.federation == tmp_path / "federation.yaml"
    assert config.stores["south"].path == tmp_path / "stores" / "south"
    assert config.secret_path == tmp_path / "north" / "private" / "secret"

    path.write_text(path.read_text().replace("member: north", "member: west"))
    with pytest.raises(InputError, match="no entry for 'west'"):
        read_document(path, MemberConfig)


def test_the_manual_gives_every_setting_its_true_default():
    page = (Path(__file__).parents[2] / "docs" / "federation-manifest.md").read_text()
    for field in (*Rules.model_fields.values(), *ModelSettings.model_fields.values()):
        assert f"| `{field.alias}` | {field.default} |" in page
