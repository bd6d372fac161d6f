"""How a committee member scores the round's updates."""
