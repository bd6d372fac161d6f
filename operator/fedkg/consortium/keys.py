"""An institution's two certificate authorities, and what they certify. A key is never replaced."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path
from typing import cast

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from fedkg.atomic import write_atomically

LIFETIME = timedelta(days=365)
AUTHORITY_LIFETIME = 20 * LIFETIME
CLOCK_SKEW = timedelta(hours=1)
ROLES = ("admin", "client", "peer", "orderer")
"""Fabric reads a signer's role from its certificate's organisational unit."""


@dataclass(frozen=True)
class Pair:
    """A key and its certificate, laid out as in an MSP folder."""

    folder: Path

    @property
    def key(self) -> Path:
        return self.folder / "keystore/key.pem"

    @property
    def certificate(self) -> Path:
        return self.folder / "signcerts/cert.pem"

    def is_certified_for(self, hosts: Sequence[str]) -> bool:
        if not self.certificate.exists():
            return False
        extensions = x509.load_pem_x509_certificate(self.certificate.read_bytes()).extensions
        named = [each.value for each in extensions if isinstance(each.value, x509.SubjectAlternativeName)]
        return all(any(_host_name(host) in list(names) for names in named) for host in hosts)

    def private_key(self) -> ec.EllipticCurvePrivateKey:
        return cast(
            ec.EllipticCurvePrivateKey, serialization.load_pem_private_key(self.key.read_bytes(), None)
        )


@dataclass(frozen=True)
class Keys:
    folder: Path
    member: str

    def __getitem__(self, name: str) -> Pair:
        return Pair(self.folder / name)

    def secret(self, name: str) -> str:
        return (self.folder / name).read_text()

    def issue(self, names: Sequence[str], namespace: str, renew: bool = False) -> None:
        """Make whatever is missing. A renewal certifies the same keys again, which needs nobody's vote."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        for name in ("ballot", "store-password"):
            if not (self.folder / name).exists():
                write_atomically(self.folder / name, secrets.token_hex(32).encode())

        # The chaincode's client certificate is part of each package, whose hash is on the ledger.
        for name, issuer in {"ca": "ca", "tls-ca": "tls-ca", "chaincode-client": "tls-ca"}.items():
            if not self[name].certificate.exists():
                self._certify(name, issuer, AUTHORITY_LIFETIME)

        # The commands reach the nodes through `kubectl port-forward`.
        public = [*names, "127.0.0.1"]
        hosts = {"peer-tls": public, "orderer-tls": public, "store-tls": public, "client-tls": []}
        hosts["chaincode-tls"] = [f"*.{namespace}.svc"]
        for name in (*ROLES, *hosts):
            if renew or not self[name].is_certified_for(hosts.get(name, ())):
                self._certify(name, "ca" if name in ROLES else "tls-ca", LIFETIME, hosts.get(name, ()))

    def _certify(self, name: str, issuer: str, lifetime: timedelta, hosts: Sequence[str] = ()) -> None:
        pair, is_authority, now = self[name], name == issuer, datetime.now(UTC)
        if not pair.key.exists():
            write_atomically(pair.key, _new_key())
        public_key, signer = pair.private_key().public_key(), self[issuer].private_key()
        builder = x509.CertificateBuilder(
            issuer_name=self._subject(issuer),
            subject_name=self._subject(name),
            public_key=public_key,
            serial_number=x509.random_serial_number(),
            not_valid_before=now - CLOCK_SKEW,
            not_valid_after=now + lifetime,
        )
        for critical in (x509.BasicConstraints(ca=is_authority, path_length=None), _usage(is_authority)):
            builder = builder.add_extension(critical, critical=True)
        extensions: list[x509.ExtensionType] = [
            x509.SubjectKeyIdentifier.from_public_key(public_key),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
        ]
        if issuer == "tls-ca":
            purposes = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
            extensions.append(x509.ExtendedKeyUsage(purposes))
        if hosts:
            extensions.append(x509.SubjectAlternativeName(map(_host_name, hosts)))
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        certificate = builder.sign(signer, hashes.SHA256())
        write_atomically(pair.certificate, certificate.public_bytes(serialization.Encoding.PEM))

    def _subject(self, name: str) -> x509.Name:
        parts = {
            NameOID.ORGANIZATION_NAME: self.member,
            NameOID.ORGANIZATIONAL_UNIT_NAME: name,
            NameOID.COMMON_NAME: f"{name}.{self.member}",
        }
        return x509.Name([x509.NameAttribute(*part) for part in parts.items()])


def _new_key() -> bytes:
    return ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _usage(is_authority: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )


def _host_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(IPv4Address(host))
    except ValueError:
        return x509.DNSName(host)
