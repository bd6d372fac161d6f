"""The peers of a member's own organisation, from a Fabric connection profile."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, field_validator

from fedkg.errors import InputError
from fedkg.manifest.document import LocalPath, Section, read_document


@dataclass(frozen=True)
class Endpoint:
    address: str
    authority: bytes
    """PEM certificates of whoever certifies the peer's TLS."""
    certified_name: str | None = None
    client_key: bytes | None = None
    client_certificate: bytes | None = None


class _Part(Section):
    """Profiles also serve other clients, so fields that are not needed here are passed over."""

    model_config = ConfigDict(extra="ignore")


class _Pem(_Part):
    pem: str | list[str] | None = None
    path: LocalPath | None = None


class _Peer(_Part):
    url: str
    authority: _Pem = Field(alias="tlsCACerts")
    grpc_options: dict[str, Any] = Field(default={})

    @field_validator("url")
    @classmethod
    def _uses_tls(cls, url: str) -> str:
        if "://" in url and not url.startswith("grpcs://"):
            raise ValueError("peers are reached over TLS only; write grpcs://host:port")
        return url.removeprefix("grpcs://").rstrip("/")


class _Organisation(_Part):
    mspid: str
    peers: list[str] = Field(default=[])


class _KeyPair(_Part):
    key: _Pem
    cert: _Pem


class _ClientTls(_Part):
    client: _KeyPair | None = None


class _Client(_Part):
    tls_certs: _ClientTls = _ClientTls()


class _Profile(_Part):
    client: _Client = _Client()
    organizations: dict[str, _Organisation]
    peers: dict[str, _Peer]


def read_endpoints(path: Path, msp_id: str) -> list[Endpoint]:
    """Other organisations' peers are left out: one of them could lie about the state."""
    profile = read_document(path, _Profile)
    names = [name for each in profile.organizations.values() if each.mspid == msp_id for name in each.peers]
    if not names:
        raise InputError(
            f"{path}: no organization with the mspid {msp_id!r} lists a peer. "
            "The member's name must be its MSP id, and the profile must be its own organisation's."
        )
    pair = profile.client.tls_certs.client
    endpoints = []
    for name in names:
        if not (peer := profile.peers.get(name)):
            raise InputError(f"{path}: {name} is not described under `peers`. Add its url and tlsCACerts.")
        override = peer.grpc_options.get("ssl-target-name-override")
        endpoints.append(
            Endpoint(
                address=peer.url,
                authority=_read_pem(peer.authority, f"{path}: peers.{name}.tlsCACerts"),
                certified_name=str(override) if override else None,
                client_key=_read_pem(pair.key, f"{path}: client.tlsCerts.client.key") if pair else None,
                client_certificate=_read_pem(pair.cert, f"{path}: client.tlsCerts.client.cert")
                if pair
                else None,
            )
        )
    return endpoints


def _read_pem(source: _Pem, place: str) -> bytes:
    if source.path:
        try:
            content = source.path.read_bytes()
        except OSError as error:
            raise InputError(f"{place}: {source.path}: {error.strerror}. Check the path.") from error
    else:
        content = ("\n".join(source.pem) if isinstance(source.pem, list) else source.pem or "").encode()
    if b"-----BEGIN " not in content:
        raise InputError(f"{place}: holds no PEM text. Give it under `pem`, or its file under `path`.")
    return content
