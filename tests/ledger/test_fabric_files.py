"""Reading a connection profile and an MSP folder."""

import json
from datetime import UTC, datetime

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from hypothesis import given, settings
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.ledger.fabric.identity import read_identity
from fedkg.ledger.fabric.profile import Endpoint, read_endpoints

PEM = "-----BEGIN CERTIFICATE-----\n"


def write_profile(folder, peer=None, dump=yaml.safe_dump, **changes):
    own = {"url": "grpcs://peer0.north.example:7051", "tlsCACerts": {"pem": PEM}} | (peer or {})
    profile = {
        "version": "1.0.0",
        "client": {"organization": "North", "connection": {"timeout": {"peer": {"endorser": "300"}}}},
        "organizations": {
            "North": {"mspid": "NorthMSP", "peers": ["own"], "certificateAuthorities": ["ca"]},
            "South": {"mspid": "SouthMSP", "peers": ["foreign"]},
        },
        "peers": {"foreign": {"url": "grpcs://south.example:7051", "tlsCACerts": {"pem": PEM}}, "own": own},
    }
    path = folder / "connection"
    path.write_text(dump(profile | changes))
    return path


@pytest.mark.parametrize("dump", [yaml.safe_dump, json.dumps])
@pytest.mark.parametrize("authority", [{"pem": PEM}, {"pem": [PEM]}, {"path": "ca.pem"}])
def test_a_profile_gives_only_the_members_own_peers(tmp_path, dump, authority):
    (tmp_path / "ca.pem").write_text(PEM)
    peer = {"tlsCACerts": authority, "grpcOptions": {"ssl-target-name-override": "peer0"}}
    assert read_endpoints(write_profile(tmp_path, peer, dump), "NorthMSP") == [
        Endpoint("peer0.north.example:7051", PEM.encode(), "peer0", None, None)
    ]


def test_a_profile_may_give_a_client_certificate(tmp_path):
    client = {"tlsCerts": {"client": {"key": {"pem": PEM + "key"}, "cert": {"pem": PEM + "cert"}}}}
    (endpoint,) = read_endpoints(write_profile(tmp_path, client=client), "NorthMSP")
    assert (endpoint.client_key[-3:], endpoint.client_certificate[-4:]) == (b"key", b"cert")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"organizations": {}}, "no organization with the mspid 'NorthMSP'"),
        ({"peers": {}}, "own is not described under `peers`"),
        ({"peer": {"url": "grpc://north.example:7051"}}, "over TLS only"),
        ({"peer": {"tlsCACerts": {"path": "absent.pem"}}}, "absent.pem: No such file"),
        ({"peer": {"tlsCACerts": {}}}, "peers.own.tlsCACerts: holds no PEM"),
    ],
)
def test_a_bad_profile_is_explained(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read_endpoints(write_profile(tmp_path, **changes), "NorthMSP")


FIELDS = st.sampled_from(["url", "tlsCACerts", "grpcOptions", "pem", "path"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dictionaries(FIELDS, VALUES, max_size=2))
def test_any_profile_is_read_or_refused_by_name(tmp_path_factory, peer):
    path = write_profile(tmp_path_factory.getbasetemp(), peer)
    try:
        (endpoint,) = read_endpoints(path, "NorthMSP")
        assert endpoint.authority == PEM.encode()
    except InputError as error:
        assert str(error).startswith(str(path))


def write_key(path, curve=ec.SECP256R1):
    key = ec.generate_private_key(curve())
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(
        key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
    )
    return key


def enrol(folder, curve=ec.SECP256R1):
    key = write_key(folder / "keystore/z_sk", curve)
    name, now = x509.Name.from_rfc4514_string("CN=user"), datetime.now(UTC)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now).sign(
        key, hashes.SHA256()
    )
    (folder / "signcerts").mkdir()
    (folder / "signcerts/cert.pem").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    return key.public_key()


@pytest.mark.parametrize("curve", [ec.SECP256R1, ec.SECP384R1])
def test_signatures_are_low_and_by_the_key_that_fits_the_certificate(tmp_path, curve):
    public_key = enrol(tmp_path, curve)
    write_key(tmp_path / "keystore/an_older_sk")
    (tmp_path / "signcerts/.DS_Store").write_bytes(b"\0")
    identity = read_identity(tmp_path, "NorthMSP")
    for signature in map(identity.sign, [b"message"] * 30):
        public_key.verify(signature, b"message", ec.ECDSA(hashes.SHA256()))
        assert decode_dss_signature(signature)[1] <= curve.group_order // 2


def test_a_bad_msp_folder_is_explained(tmp_path):
    with pytest.raises(InputError, match="signcerts: no file here"):
        read_identity(tmp_path, "NorthMSP")
    enrol(tmp_path)
    write_key(tmp_path / "keystore/z_sk")
    with pytest.raises(InputError, match="no ECDSA key here fits"):
        read_identity(tmp_path, "NorthMSP")
    (tmp_path / "keystore/z_sk").write_text("garbled")
    with pytest.raises(InputError, match="z_sk: not an unencrypted PEM file"):
        read_identity(tmp_path, "NorthMSP")
