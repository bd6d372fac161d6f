"""One member: what it does next, and the loop that does it."""
