"""Ledgers: one interface, embedded or on Hyperledger Fabric."""
