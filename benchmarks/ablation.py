"""What each kind of evidence adds: train without it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from benchmarks.accuracy import pooled_over_prerequisites
from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table, spread
from fedkg import api
from fedkg.graph.core import Item

MEMBERS = ("mathematics", "science")
NO_ENCODER = api.ModelSettings(encoder="none")

WITHOUT: dict[str, tuple[Callable[[Item], Item], api.ModelSettings | None]] = {
    "nothing": (lambda item: item, None),
    "text (descriptions and the encoder)": (lambda item: item._replace(description=""), NO_ENCODER),
    "types": (lambda item: item._replace(type=""), None),
    "levels": (lambda item: item._replace(level=None), None),
    "all three": (lambda _: Item(), NO_ENCODER),
}


def ablation(runs: Runs) -> None:
    def mrr(part: str, seed: int) -> float:
        strip, settings = WITHOUT[part]
        found = []
        for member in MEMBERS:
            whole = api.read_graph(path := runs.members("marble+items", seed) / member)
            graph = replace(whole, items={entity: strip(item) for entity, item in whole.items.items()})
            found.append(
                api.evaluate(graph, api.train(graph, seed=seed, settings=settings), api.read_test(path))
            )
        return pooled_over_prerequisites(found)

    def rows() -> Iterator[tuple[object, ...]]:
        for part in WITHOUT:
            yield part, spread([mrr(part, seed) for seed in SEEDS])

    print_table("Marble's mathematics and science, trained alone", ("Without", "Prerequisite MRR"), rows())
