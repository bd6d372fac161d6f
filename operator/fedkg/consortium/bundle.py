"""What an institution tells the others about itself. It holds nothing secret."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from pydantic import AfterValidator, Field, model_validator

from fedkg.atomic import write_atomically
from fedkg.consortium.tools import CHART
from fedkg.errors import InputError
from fedkg.manifest.document import Section

Service = Literal["orderer", "peer", "store"]
SERVICES: tuple[Service, ...] = ("orderer", "peer", "store")
"""On consecutive ports of one host."""

MAX_INSTITUTIONS = 15
"""Fabric lists every majority of the peers, and past 10,000 majorities leaves peers out at random."""

Label = Annotated[str, Field(pattern=r"^[a-z]([a-z0-9-]{0,38}[a-z0-9])?$")]
"""Serves as an MSP id, a namespace, a release's name and a file's name."""


def _one_certificate(pem: str) -> str:
    """Written afresh, so that nothing else in the text travels on."""
    return x509.load_pem_x509_certificate(pem.encode()).public_bytes(Encoding.PEM).decode()


Certificate = Annotated[str, AfterValidator(_one_certificate)]


class Site(Section):
    format: Literal[1] = 1
    member: Label
    host: str = Field(pattern=r"^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$")
    port: int = Field(ge=1, le=65536 - len(SERVICES))

    def port_of(self, service: Service) -> int:
        return self.port + SERVICES.index(service)

    def address(self, service: Service) -> str:
        return f"{self.host}:{self.port_of(service)}"


class Bundle(Site):
    authority: Certificate
    tls_authority: Certificate
    orderer_certificate: Certificate

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        try:
            _parse(self.orderer_certificate).verify_directly_issued_by(_parse(self.tls_authority))
        except (InvalidSignature, TypeError, ValueError):
            raise ValueError(
                "tlsAuthority did not issue ordererCertificate; ask for the file again"
            ) from None
        return self

    @property
    def fingerprint(self) -> str:
        """Short enough to read out. A renewal keeps the orderer's key, and so this."""
        orderer_key = _parse(self.orderer_certificate).public_key()
        parts = [self.member, self.address("orderer"), self.authority, self.tls_authority]
        content = "\n".join(parts).encode() + orderer_key.public_bytes(
            Encoding.DER, PublicFormat.SubjectPublicKeyInfo
        )
        return hashlib.sha256(content).digest()[:16].hex("-", 2)

    def write_msp(self, folder: Path) -> None:
        """The public part of an MSP folder."""
        write_atomically(folder / "cacerts/ca.pem", self.authority.encode())
        write_atomically(folder / "tlscacerts/ca.pem", self.tls_authority.encode())
        write_atomically(folder / "config.yaml", (CHART / "files/msp.yaml").read_bytes())


def check_size(institutions: int) -> None:
    if institutions > MAX_INSTITUTIONS:
        raise InputError(
            f"A consortium has at most {MAX_INSTITUTIONS} institutions, and this would have {institutions}. "
            "With more, Fabric may refuse a write although a majority is up. Found two consortia."
        )


def check_distinct(bundles: Sequence[Bundle]) -> None:
    """One institution must not hold two votes."""
    traits = {
        "name": [each.member for each in bundles],
        "address": [each.address(service) for each in bundles for service in SERVICES],
        "authority": [pem for each in bundles for pem in (each.authority, each.tls_authority)],
    }
    for trait, values in traits.items():
        value, count = Counter(values).most_common(1)[0]
        if count > 1:
            which = "" if trait == "authority" else f", {value}"
            raise InputError(f"Two bundles have the same {trait}{which}. Each institution needs its own.")


def _parse(pem: str) -> x509.Certificate:
    return x509.load_pem_x509_certificate(pem.encode())
