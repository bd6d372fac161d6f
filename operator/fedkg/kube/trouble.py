"""A cause of failure, as status shows it."""

from dataclasses import dataclass

from fedkg.ledger.interface import CredentialRefused, LedgerError
from fedkg.store.interface import AccessDenied, StoreError
from fedkg.store.weights import Unusable

MAX_MESSAGE = 600
# The most particular first.
_REASONS: list[tuple[type[Exception], str]] = [
    (CredentialRefused, "CredentialRefused"),
    (AccessDenied, "StoreAccessDenied"),
    (LedgerError, "LedgerUnreachable"),
    (StoreError, "StoreUnreachable"),
    (Unusable, "ModelUnavailable"),
]


@dataclass(frozen=True)
class Trouble:
    reason: str
    message: str

    @classmethod
    def of(cls, error: Exception, otherwise: str = "BadConfiguration") -> "Trouble":
        """Later lines of a message may quote a member's file, which must not reach status or logs."""
        reason = next((reason for kind, reason in _REASONS if isinstance(error, kind)), otherwise)
        return cls(reason, str(error).partition("\n")[0][:MAX_MESSAGE])
