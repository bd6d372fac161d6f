"""A private or output folder belongs to one member of one federation, and says so in a file."""

import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from fedkg.atomic import write_atomically
from fedkg.errors import InputError
from fedkg.manifest.endpoints import EmbeddedLedgerSettings
from fedkg.manifest.member import MemberConfig

OWNER_FILE = ".fedkg-owner"


class _Owner(BaseModel):
    format: Literal[1] = 1
    member: str
    ledger: str | None = None
    """Where the ledger is, from the member's first task on. It stands in until there is a `federation`."""
    federation: str | None = None
    """The seed that round 1 ended with. It never changes, wherever the ledger moves."""


def claim_for_member(config: MemberConfig) -> None:
    for setting, folder, mode in (("private", config.private, 0o700), ("output", config.output, 0o777)):
        folder.mkdir(mode=mode, parents=True, exist_ok=True)
        if not (folder / OWNER_FILE).exists():
            write_atomically(folder / OWNER_FILE, _Owner(member=config.member).model_dump_json().encode())
        if (owner := _read(folder).member) != config.member:
            raise _taken(folder, setting, owner, config)


def claim_for_federation(config: MemberConfig, federation: str | None, *, only_check: bool = False) -> None:
    claim_for_member(config)
    for setting, folder in (("private", config.private), ("output", config.output)):
        ours = _Owner(member=config.member, ledger=_place(config, folder), federation=federation)
        owner = _read(folder)
        if owner.federation != federation if owner.federation else owner.ledger not in (None, ours.ledger):
            raise _taken(folder, setting, "another federation", config)
        if owner != ours and not only_check:
            write_atomically(folder / OWNER_FILE, ours.model_dump_json().encode())


def _place(config: MemberConfig, folder: Path) -> str:
    if isinstance(config.ledger, EmbeddedLedgerSettings):
        return os.path.relpath(config.ledger.path.resolve(), folder.resolve())
    return f"{config.ledger.channel}/{config.ledger.chaincode}"


def _read(folder: Path) -> _Owner:
    try:
        return _Owner.model_validate_json((folder / OWNER_FILE).read_bytes())
    except ValidationError:
        raise InputError(
            f"{folder / OWNER_FILE}: damaged, or of a newer fedkg, so the folder's owner is unknown. "
            "If the folder is this member's own, delete this file and start again."
        ) from None


def _taken(folder: Path, setting: str, owner: str, config: MemberConfig) -> InputError:
    return InputError(
        f"{folder}: this folder belongs to {owner}. "
        f"Set `{setting}` in the config of {config.member} to a new folder."
    )
