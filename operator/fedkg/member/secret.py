"""A member's secret, from which its salts, its sealing key and its training seed derive."""

import hashlib
import secrets
from pathlib import Path

from filelock import FileLock

from fedkg.atomic import write_atomically
from fedkg.errors import InputError
from fedkg_chaincode.rules.state import canonical

SECRET_BYTES = 32
SIMULATED = b"Made by a simulation, and no secret.\n"
SEEDS_TRIED = 1000
"""Release 0.1.0 did not mark the secrets of its simulations."""


def load_secret(path: Path, fresh: bytes | None = None) -> bytes:
    """Read the secret. On first use it is made, of random bytes unless a simulation gives `fresh`."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.exists():
                content = SIMULATED + fresh if fresh else secrets.token_bytes(SECRET_BYTES)
                write_atomically(path, content, private=True)
    secret = path.read_bytes().removeprefix(SIMULATED)
    if len(secret) < SECRET_BYTES:
        raise InputError(f"{path}: a secret needs at least {SECRET_BYTES} bytes. Delete it to have one made.")
    return secret


def simulated_secret(seed: int, member: str) -> bytes:
    return hashlib.sha256(canonical([seed, member])).digest()


def refuse_simulated(path: Path, member: str) -> None:
    content = path.read_bytes()
    if content.startswith(SIMULATED) or any(
        content == simulated_secret(seed, member) for seed in range(SEEDS_TRIED)
    ):
        raise InputError(
            f"{path}: a simulation made this secret from its seed, so others can work it out, and with it "
            "this member's noise. Set `private` to a new folder, and `secret` to a new file if it is set."
        )
