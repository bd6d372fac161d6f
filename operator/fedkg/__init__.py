"""Federated knowledge-graph completion."""
