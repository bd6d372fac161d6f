"""A member's signing identity, from its MSP folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature, encode_dss_signature
from fabric_protos.msp.identities_pb2 import SerializedIdentity

from fedkg.errors import InputError


@dataclass(frozen=True)
class Identity:
    msp_id: str
    creator: bytes
    """The MSP id and the certificate, as messages carry them."""
    key: ec.EllipticCurvePrivateKey

    def sign(self, message: bytes) -> bytes:
        r, s = decode_dss_signature(self.key.sign(message, ec.ECDSA(hashes.SHA256())))
        # Of the two valid signatures, Fabric accepts only the one with the lower s.
        return encode_dss_signature(r, min(s, self.key.curve.group_order - s))


def read_identity(folder: Path, msp_id: str) -> Identity:
    """Enrolling again leaves old keys in keystore/, so the key is the one that fits the certificate."""
    path = None
    try:
        path = next(_files(folder / "signcerts"))
        pem = path.read_bytes()
        public_key = x509.load_pem_x509_certificate(pem).public_key()
        for path in _files(folder / "keystore"):
            key = serialization.load_pem_private_key(path.read_bytes(), password=None)
            if isinstance(key, ec.EllipticCurvePrivateKey) and key.public_key() == public_key:
                return Identity(
                    msp_id, SerializedIdentity(mspid=msp_id, id_bytes=pem).SerializeToString(), key
                )
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Let this user read it.") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: not an unencrypted PEM file. Enrol again, or restore the file.") from error
    raise InputError(
        f"{folder / 'keystore'}: no ECDSA key here fits the certificate in signcerts/. "
        "Copy both folders from the same enrolment."
    )


def _files(folder: Path) -> Iterator[Path]:
    paths = sorted(path for path in folder.glob("[!.]*") if path.is_file())
    if not paths:
        raise InputError(f"{folder}: no file here. Point `msp` at the folder with signcerts/ and keystore/.")
    return iter(paths)
