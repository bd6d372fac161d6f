"""Read, index and write graphs."""
