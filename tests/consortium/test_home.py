"""Keys and bundles. What needs Fabric's programs is in tests/fabric/test_consortium.py."""

import base64
import shutil

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from fedkg.consortium.bundle import Bundle, check_distinct
from fedkg.consortium.charter import Charter, assemble
from fedkg.consortium.home import Home
from fedkg.consortium.installation import service_type
from fedkg.consortium.package import package_of
from fedkg.errors import InputError
from fedkg.manifest.document import read_document
from tests.consortium.homes import make_home


@pytest.fixture
def home(tmp_path):
    return make_home(tmp_path, "north")


def contents(home, pattern):
    return {
        path.relative_to(home.keys.folder).parts[0]: path.read_bytes()
        for path in home.keys.folder.glob(pattern)
    }


def test_the_keys_are_closed_to_others_and_the_bundle_holds_none(home):
    assert home.keys.folder.stat().st_mode & 0o077 == 0
    assert "PRIVATE" not in home.bundle_path.read_text()
    assert read_document(home.bundle_path, Bundle) == home.bundle


def test_init_again_changes_nothing(home, tmp_path):
    before = contents(home, "**/*.pem"), home.keys.secret("ballot")
    make_home(tmp_path, "north")
    assert (contents(home, "**/*.pem"), home.keys.secret("ballot")) == before


def test_init_refuses_another_address_in_the_same_home(home, tmp_path):
    with pytest.raises(InputError, match=r"whose host is north\.example"):
        make_home(tmp_path, "north", "elsewhere.example")


def test_lost_keys_are_not_quietly_replaced(home, tmp_path):
    shutil.rmtree(home.keys.folder)
    with pytest.raises(InputError, match="Restore them from your backup"):
        make_home(tmp_path, "north")


@pytest.mark.parametrize(
    ("member", "address"),
    [("North School", "north.example"), ("north", "https://north.example"), ("north", "north.example:65535")],
)
def test_init_refuses_what_cannot_be_a_name_or_an_address(tmp_path, member, address):
    with pytest.raises(InputError, match="an address is HOST or HOST:PORT"):
        make_home(tmp_path, member, address)
    assert not (tmp_path / member).exists()


def test_a_renewal_keeps_the_keys_the_fingerprint_and_the_package(home):
    def lasting():
        return contents(home, "*/keystore/*"), home.bundle.fingerprint, package_of(home, 1).read_bytes()

    before, old = lasting(), contents(home, "*/signcerts/*")
    home.issue(renew=True)
    assert lasting() == before
    new = contents(home, "*/signcerts/*")
    assert {name for name in old if old[name] == new[name]} == {"ca", "tls-ca", "chaincode-client"}


@pytest.mark.parametrize(
    ("address", "expected"),
    [("a.example", "LoadBalancer"), ("192.0.2.1:30050", "NodePort"), ("s.a.svc.cluster.local", "ClusterIP")],
)
def test_the_address_chooses_the_service(tmp_path, address, expected):
    assert service_type(make_home(tmp_path, "north", address).settings) == expected


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, "same name, north"),
        ({"member": "twin"}, "same address"),
        ({"member": "twin", "port": 1}, "same authority"),
    ],
)
def test_one_institution_cannot_hand_in_two_bundles(home, change, words):
    with pytest.raises(InputError, match=words):
        check_distinct([home.bundle, home.bundle.model_copy(update=change)])


def test_certificates_of_an_earlier_release_gain_the_services_name(home):
    home.keys.issue([home.settings.host], home.settings.namespace, renew=True)
    fingerprint, names = home.bundle.fingerprint, [home.settings.host, "schools-public.north.svc"]
    assert not home.keys["store-tls"].is_certified_for(names)
    home.issue()
    assert all(home.keys[f"{server}-tls"].is_certified_for(names) for server in ("peer", "orderer", "store"))
    assert home.bundle.fingerprint == fingerprint


def test_more_founders_than_fabric_serves_are_refused(home):
    with pytest.raises(InputError, match="at most 15 institutions, and this would have 16"):
        assemble([home.bundle] * 16, "1")


def test_a_damaged_or_newer_bundle_is_refused(home, tmp_path):
    other, fields = make_home(tmp_path, "south").bundle, yaml.safe_load(home.bundle_path.read_text())
    faults = {
        "did not issue": {"ordererCertificate": other.orderer_certificate},
        "authority": {"authority": home.keys["ca"].key.read_text()},
        "member": {"member": "../north"},
        "format": {"format": 2},
    }
    for words, change in faults.items():
        (path := tmp_path / "bundle.yaml").write_text(yaml.safe_dump(fields | change))
        with pytest.raises(InputError, match=words):
            read_document(path, Bundle)


@given(st.binary(max_size=60))
def test_arbitrary_bytes_are_no_charter(content):
    block = base64.b64encode(content)
    with pytest.raises(ValidationError):
        Charter(chaincode={"sequence": 1, "version": "1"}, genesis=block, latest=block)


def test_commands_out_of_order_name_the_one_to_run(home, tmp_path):
    with pytest.raises(InputError, match="fedkg consortium init"):
        Home(tmp_path)
    with pytest.raises(InputError, match="fedkg consortium join"):
        _ = home.charter
