"""The work of a round: train, score, aggregate, and at the end complete."""
