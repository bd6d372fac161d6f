"""Generates the Grafana dashboard. It needs grafana-foundation-sdk, which only developers install."""
