"""Check all that a member depends on, and give the cure for each failure."""
