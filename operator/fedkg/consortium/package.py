"""The chaincode package, which tells a peer how to dial its own chaincode server."""

import hashlib
import io
import json
import tarfile
from pathlib import Path

from fedkg.atomic import write_atomically
from fedkg.consortium.home import Home

CHAINCODE = "fedkg"
PORT = 9999


def package_of(home: Home, sequence: int) -> Path:
    """Kept with the keys: it holds one, and a peer that lost its ledger needs these very bytes again."""
    keys, settings = home.keys, home.settings
    path = keys.folder / f"chaincode-{sequence}.tgz"
    if not path.exists():
        address = f"{settings.release}-chaincode-{sequence}.{settings.namespace}.svc:{PORT}"
        client = keys["chaincode-client"]
        write_atomically(path, pack(address, keys["tls-ca"].certificate, client.certificate, client.key))
    return path


def package_id(package: Path) -> str:
    return f"{CHAINCODE}:{hashlib.sha256(package.read_bytes()).hexdigest()}"


def pack(address: str, authority: Path, certificate: Path, key: Path) -> bytes:
    connection = {
        "address": address,
        "dial_timeout": "3s",
        "tls_required": True,
        "client_auth_required": True,
        "root_cert": authority.read_text(),
        "client_cert": certificate.read_text(),
        "client_key": key.read_text(),
    }
    return _archive(
        {
            "metadata.json": json.dumps({"type": "ccaas", "label": CHAINCODE}).encode(),
            "code.tar.gz": _archive({"connection.json": json.dumps(connection).encode()}),
        }
    )


def _archive(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
