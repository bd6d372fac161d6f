"""Check a federation's history and its stored models."""
