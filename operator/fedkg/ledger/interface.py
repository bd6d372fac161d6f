"""What every ledger offers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from fedkg.errors import FedkgError
from fedkg_chaincode.rules.state import Call


class LedgerError(FedkgError):
    pass


class CallRefused(LedgerError):
    """The contract refused the call. The message is the contract's reason."""


class LedgerUnreachable(LedgerError):
    """No answer. A write may or may not have been applied."""


class CredentialRefused(LedgerError):
    """The ledger does not accept this member's identity."""


class LedgerDamaged(LedgerError):
    """What the ledger holds is not what was written to it."""


@dataclass(frozen=True)
class Entry:
    """One applied transaction."""

    call: Call
    writes: Mapping[str, bytes]


class Ledger(Protocol):
    """One member's connection. Every call is made in that member's name."""

    def submit(self, operation: str, arguments: Mapping[str, object], request_id: str | None = None) -> None:
        """Return once the write is applied and visible to `query`. A request id is applied at most once."""

    def query(self, operation: str, arguments: Mapping[str, object]) -> Any:
        """The contract's answer, decoded from JSON."""

    def wait(self, seconds: float) -> bool:
        """Wait until a write has been applied since the last wait ended. False if the time ran out first."""

    def history(self) -> Iterator[Entry]:
        """Every transaction that wrote something, oldest first."""

    def close(self) -> None: ...
