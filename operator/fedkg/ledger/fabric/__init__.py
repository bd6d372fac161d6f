"""The ledger on a Hyperledger Fabric channel, reached through the peers' Gateway service."""

from fedkg.ledger.fabric.ledger import FabricLedger

__all__ = ["FabricLedger"]
