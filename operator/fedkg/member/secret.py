"""A member's secret, from which its salts, its sealing key and its training seed derive."""

import secrets
from pathlib import Path

from filelock import FileLock

from fedkg.atomic import write_atomically
from fedkg.errors import InputError

SECRET_BYTES = 32


def load_secret(path: Path, fresh: bytes | None = None) -> bytes:
    """Read the secret. On first use it is made, of random bytes unless `fresh` is given."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.exists():
                write_atomically(path, fresh or secrets.token_bytes(SECRET_BYTES))
                path.chmod(0o600)
    secret = path.read_bytes()
    if len(secret) < SECRET_BYTES:
        raise InputError(f"{path}: a secret needs at least {SECRET_BYTES} bytes. Delete it to have one made.")
    return secret
