"""Opt-in differential privacy: a member publishes only what it computes from a noisy copy of its graph."""
