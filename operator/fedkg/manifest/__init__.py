"""The files that people write: the agreed terms, and each member's private settings."""
