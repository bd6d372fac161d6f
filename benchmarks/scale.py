"""Graphs of awkward shape, and ten times the items."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.runs import Runs
from benchmarks.speed import COLUMNS, cells
from benchmarks.tables import print_table
from fedkg.graph.core import Triple
from fedkg.graph.write import write_plain


def shapes(runs: Runs) -> None:
    hub = [Triple(f"item {index}", "r0", "hub") for index in range(100_000)]
    graphs = {
        "30 triples": _local_links(30, 2),
        "one relation, 5,000 triples": _local_links(5000, 1),
        "1,000 relations, 20,000 triples": _local_links(20_000, 1000),
        "a hub of 100,000 links": hub + _local_links(5000, 2),
    }

    def rows() -> Iterator[tuple[object, ...]]:
        for name, triples in graphs.items():
            folder = runs.work / "shapes" / name
            write_plain(folder / "graph.tsv", triples)
            yield name, *_train_and_complete(runs, folder, folder / "graph.tsv")

    print_table("Awkward graphs: `train`, then `complete`", ("Graph", *COLUMNS, *COLUMNS), rows())


def growth(runs: Runs) -> None:
    """Every text is new to the encoder, provided that FEDKG_CACHE names an empty folder."""
    words = sorted(set(re.findall("[a-z]{4,}", (runs.data / "items" / "marble.tsv").read_text("utf-8"))))

    def row(count: int) -> tuple[object, ...]:
        rng, folder = random.Random(count), runs.work / "growth" / str(count)
        write_plain(folder / "graph" / "train.tsv", _local_links(3 * count, 2))
        items = (
            f"item {index}\t{' '.join(rng.choices(words, k=2))}\t{' '.join(rng.choices(words, k=6))}\n"
            for index in range(count + 20)
        )
        (folder / "graph" / "items.tsv").write_text("id\tname\tdescription\n" + "".join(items))
        return f"{count:,}", *_train_and_complete(runs, folder, folder / "graph")

    header = ("Items", *COLUMNS, *COLUMNS)
    print_table("Described items: `train`, then `complete`", header, map(row, (1000, 10_000)))


def _train_and_complete(runs: Runs, folder: Path, graph: Path) -> tuple[str, ...]:
    name, model = folder.relative_to(runs.work), folder / "model.safetensors"
    train = runs.fedkg(f"{name}/train", "train", graph, "--out", model)
    arguments = ("complete", graph, "--model", model, "--out", folder / "suggestions.csv")
    return *cells(train), *cells(runs.fedkg(f"{name}/complete", *arguments))


def _local_links(count: int, relations: int) -> list[Triple]:
    rng = random.Random(0)
    heads = (rng.randrange(count // 3) for _ in range(count))
    return [
        Triple(f"item {head}", f"r{index % relations}", f"item {head + rng.randint(1, 20)}")
        for index, head in enumerate(heads)
    ]
