"""What the contract needs of a ledger, and how its records are encoded."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


class Refused(Exception):
    """The rules do not allow this call. The message says why, and nothing was written."""


class State(Protocol):
    """A ledger's world state. A transaction need not see its own writes."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...


@dataclass(frozen=True)
class Call:
    sender: str
    """The identity that signed the call, as the ledger verified it."""
    operation: str
    arguments: bytes
    """A JSON object in canonical form."""
    request_id: str = ""
    """Chosen by the sender and kept on retries, so that a write is applied once. Queries need none."""


def canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


class Records:
    """JSON records over a state's `get`. Writes are held back until the whole call has succeeded."""

    def __init__(self, get: Callable[[str], bytes | None]) -> None:
        self._get = get
        self._seen: dict[str, bytes | None] = {}
        self.writes: dict[str, bytes] = {}

    def get(self, key: str) -> Any:
        if key not in self._seen:
            self._seen[key] = self._get(key)
        value = self._seen[key]
        return None if value is None else json.loads(value)

    def put(self, key: str, record: object) -> None:
        self._seen[key] = self.writes[key] = canonical(record)


class Draft:
    """A state that reads through `get` and only collects its writes."""

    def __init__(self, get: Callable[[str], bytes | None]) -> None:
        self._get = get
        self.writes: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self._get(key)

    def put(self, key: str, value: bytes) -> None:
        self.writes[key] = value


class MemoryState(dict[str, bytes]):
    """A state for replaying history."""

    def put(self, key: str, value: bytes) -> None:
        self[key] = value
