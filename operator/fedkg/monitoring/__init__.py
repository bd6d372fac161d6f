"""Metrics and structured logs of one member. They carry members' names, and nothing from any graph."""
