"""Open the ledger that a member's settings name."""

from fedkg.ledger.embedded import EmbeddedLedger
from fedkg.ledger.interface import Ledger
from fedkg.manifest.endpoints import EmbeddedLedgerSettings, LedgerSettings


def open_ledger(settings: LedgerSettings, member: str, *, read_only: bool = False) -> Ledger:
    if isinstance(settings, EmbeddedLedgerSettings):
        return EmbeddedLedger(settings.path, member, read_only=read_only)
    from fedkg.ledger.fabric import FabricLedger

    return FabricLedger(settings, member)
