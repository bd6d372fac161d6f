"""What a command costs before it works: a small `fedkg predict` against importing torch, in the same run."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.tables import print_table
from fedkg.graph.read import read_graph
from fedkg.simulate.run import EXAMPLE

QUERIES = 20


def cpu_seconds(*arguments: object) -> float:
    before = os.times()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measure(graph: Path, work: Path, repeats: int) -> None:
    model, queries = work / "model.safetensors", work / "queries.tsv"
    asked = read_graph(graph).triples[:QUERIES]
    queries.write_text("".join(f"{head}\t{relation}\t?\n" for head, relation, _ in asked), "utf-8")
    cpu_seconds("-m", "fedkg", "train", graph, "--out", model)
    commands = {
        '`python -c "import torch"`': ("-c", "import torch"),
        "`fedkg --help`": ("-m", "fedkg", "--help"),
        f"`fedkg predict`, {len(asked)} queries": (
            *("-m", "fedkg", "predict", graph),
            *("--model", model, "--queries", queries),
        ),
    }
    # In turns, so that a busy moment slows all alike. The first turn fills the caches.
    turns = [[cpu_seconds(*command) for command in commands.values()] for _ in range(1 + repeats)][1:]
    medians = [statistics.median(seconds) for seconds in zip(*turns, strict=True)]
    rows = [
        (name, f"{median:.2f}", f"{median / medians[0]:.2f}")
        for name, median in zip(commands, medians, strict=True)
    ]
    print_table(f"Start-up, median of {repeats}", ("Command", "CPU s", "Times torch"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.startup", description=__doc__)
    parser.add_argument("graph", type=Path, nargs="?", default=EXAMPLE / "high-school.csv")
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.graph, Path(folder), arguments.repeats)
