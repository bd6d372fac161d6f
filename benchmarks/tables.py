"""Print results as Markdown tables."""

from collections.abc import Iterable, Sequence

import numpy as np


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come, because some take minutes."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def spread(values: Sequence[float]) -> str:
    """The mean and the standard deviation over seeds."""
    return f"{np.mean(values):.3f} ± {np.std(values):.3f}"
