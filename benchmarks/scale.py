"""Graphs of awkward shape, and one ten times the size of fb15k-237."""

import random
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.runs import Runs
from benchmarks.speed import COLUMNS, cells
from benchmarks.tables import print_table
from fedkg.graph.core import Graph, Triple
from fedkg.graph.read import read_graph
from fedkg.graph.write import write_plain
from fedkg.model.blueprint import Blueprint
from fedkg.model.network.features import as_parameters
from fedkg.model.training.holdout import Split
from fedkg.model.training.trainer import Trainer

TIMED_STEPS = 2
"""Of an epoch's ten, which all do the same work."""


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
            graph, model = folder / "graph.tsv", folder / "model.safetensors"
            write_plain(graph, triples)
            train = runs.fedkg(f"shapes/{name}/train", "train", graph, "--out", model)
            arguments = ("complete", graph, "--model", model, "--out", folder / "suggestions.csv")
            yield name, *cells(train), *cells(runs.fedkg(f"shapes/{name}/complete", *arguments))

    print_table("Awkward graphs: `train`, then `complete`", ("Graph", *COLUMNS, *COLUMNS), rows())


def growth(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for copies in (1, 10):
            # A process for each size, so that the peak memory is its own.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                yield pool.submit(_timed_steps, runs.data / "benchmarks" / "fb15k-237", copies).result()

    print_table("A fifth of an epoch on copies of fb15k-237", ("Triples", *COLUMNS), rows())


def _local_links(count: int, relations: int) -> list[Triple]:
    rng = random.Random(0)
    heads = (rng.randrange(count // 3) for _ in range(count))
    return [
        Triple(f"item {head}", f"r{index % relations}", f"item {head + rng.randint(1, 20)}")
        for index, head in enumerate(heads)
    ]


def _timed_steps(path: Path, copies: int) -> tuple[object, ...]:
    source = read_graph(path)
    graph = Graph.of(
        (f"{h}/{copy}", r, f"{t}/{copy}") for copy in range(copies) for h, r, t in source.triples
    )
    weights = Blueprint(graph.relations).initial_weights(0)
    trainer = Trainer(
        Split(graph, Blueprint(graph.relations)), as_parameters(weights), np.random.default_rng(0)
    )
    trainer.step(0.01)
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(TIMED_STEPS):
        trainer.step(0.01)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"{len(graph.triples):,}", time.perf_counter() - wall, time.process_time() - cpu, peak
