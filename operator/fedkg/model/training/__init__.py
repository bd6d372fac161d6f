"""The objective, its negatives and hold-out, and fitting."""
