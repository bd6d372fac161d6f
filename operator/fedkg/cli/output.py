"""Results on standard output."""

from rich.console import Console

# No markup: members' names are users' text.
output = Console(markup=False, highlight=False, emoji=False)
