"""The shared model, the private enhancement, training and suggestions."""
