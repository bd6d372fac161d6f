"""The page in which people review suggestions, and the other exports."""
