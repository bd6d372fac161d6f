"""Remove old updates from a member's own store. Global models are never removed."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from fedkg.atomic import write_atomically
from fedkg.store.interface import Store
from fedkg.store.weights import Unusable, WeightStores
from fedkg_chaincode.rules.records import Address, Round

COPY_ROUNDS = 2


class _Pruned(BaseModel):
    """The last rounds that are dealt with."""

    format: Literal[1] = 1
    copies: int = 0
    updates: int = 0


def is_retained(number: int, latest: int, retain_rounds: int) -> bool:
    return number > latest - retain_rounds


def prune(
    member: str,
    latest: int,
    retain_rounds: int,
    read_round: Callable[[int], Round],
    own: Store,
    stores: WeightStores,
    marker: Path,
) -> None:
    """A copy of an accepted update stays as long as updates do if this member is its keeper, or if the
    original is unsound. Any other goes after two rounds."""
    pruned = _Pruned.model_validate_json(marker.read_bytes()) if marker.exists() else _Pruned()
    before = pruned.model_copy()
    while not is_retained(pruned.copies + 1, latest, COPY_ROUNDS):
        pruned.copies += 1
        copied, needed = set(), set()
        for verdict in read_round(pruned.copies)["verdicts"]:
            original, *copies = verdict["addresses"]
            keys = _own_keys(copies, member)
            copied.update(keys)
            if (
                keys
                and verdict["accepted"]
                and (_keeper(copies) == member or not _is_sound(stores, original))
            ):
                needed.update(keys)
        # Equal updates share one copy.
        for key in sorted(copied - needed):
            own.delete(key)
    while not is_retained(pruned.updates + 1, latest, retain_rounds):
        pruned.updates += 1
        for verdict in read_round(pruned.updates)["verdicts"]:
            for key in _own_keys(verdict["addresses"], member):
                own.delete(key)
    if pruned != before:
        write_atomically(marker, pruned.model_dump_json().encode())


def _own_keys(addresses: list[Address], member: str) -> list[str]:
    return [address["key"] for address in addresses if address["store"] == member]


def _keeper(copies: list[Address]) -> str:
    """One scorer for each update, so that its author alone cannot make a round unprovable."""
    return copies[int(copies[0]["sha256"], 16) % len(copies)]["store"]


def _is_sound(stores: WeightStores, address: Address) -> bool:
    if stores.unreachable:
        return False  # After one store has stalled, the rest are not worth the wait.
    try:
        stores.read(address)
    except Unusable:
        return False
    return True
