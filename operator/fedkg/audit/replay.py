"""Run every transaction through the contract again. That repeats each election, verdict and trust change."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from fedkg.errors import FedkgError
from fedkg.ledger.interface import Entry
from fedkg_chaincode.rules.contract import invoke
from fedkg_chaincode.rules.state import Draft, MemoryState, Refused


class AuditFailed(FedkgError):
    """The message names the first thing that is wrong."""


class Replay:
    """A state rebuilt from history alone."""

    def __init__(self, history: Iterable[Entry]) -> None:
        self.state = MemoryState()
        self.transactions = 0
        for entry in history:
            self.transactions += 1
            self._apply(entry)

    def _apply(self, entry: Entry) -> None:
        which = f"transaction {self.transactions} ({entry.call.operation} by {entry.call.sender})"
        draft = Draft(self.state.get)
        try:
            invoke(draft, entry.call)
        except Refused as refusal:
            raise AuditFailed(f"{which} breaks the rules: {refusal}") from None
        for key in sorted({*draft.writes, *entry.writes}):
            recorded, replayed = entry.writes.get(key), draft.writes.get(key)
            if recorded != replayed:
                raise AuditFailed(f"{which} wrote {_difference(key, recorded, replayed)}")
        self.state.update(draft.writes)


def _difference(key: str, recorded: bytes | None, replayed: bytes | None) -> str:
    try:
        ours, theirs = (dict(_leaves(key, json.loads(each or b"null"))) for each in (replayed, recorded))
    except ValueError:
        return f"{key} as something other than JSON"
    path = next((path for path in ours | theirs if ours.get(path) != theirs.get(path)), key)
    return f"{path} = {theirs.get(path)!r}, where the rules give {ours.get(path)!r}"


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{path}.{name}", item)
    else:
        yield path, value
