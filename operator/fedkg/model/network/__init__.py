"""The shared model's formulas, and what they read: paths, text and features."""
