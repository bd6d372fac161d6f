"""Accuracy on test links, beside the peers' published or recorded figures."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.finished import rounds_of
from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table, spread
from fedkg import api

PATHCON_PAPER = {"wn18rr": 0.954, "ddb14": 0.966, "fb15k-237": 0.964}
ULTRA_ZERO_SHOT = {"ccss": 0.345, "marble": 0.394, "k12": 0.543}
FOR_PREREQUISITES = (
    ("us-cs", "patterns"),
    ("us-cs", "content"),
    ("marble+items", "patterns"),
    ("copies", "content"),
)
LINK_SAMPLE = 150

Models = Mapping[Path, Path]
"""Each member's graph with its model."""


def relations(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for name, paper in PATHCON_PAPER.items():
            path = runs.data / "benchmarks" / name
            model, cost = runs.train(path, "relations")
            found = on_test_links(path, api.Model.load(model)).relations
            yield name, paper, f"{found.hits_at_1:.4f}", round(cost.cpu_seconds), f"{cost.gigabytes:.1f}"

    header = ("Graph", "PathCon paper", "fedkg", "CPU s", "GB")
    print_table("Which relation joins h and t? Hit@1 of `train --task relations`", header, rows())


def wordnet(runs: Runs) -> None:
    path = runs.data / "benchmarks" / "wn18rr"
    model, cost = runs.train(path, "links")
    found = api.evaluate(api.read_graph(path), api.Model.load(model), api.read_test(path), 1000).links
    assert found
    print_table(
        "Links of wn18rr, 1,000 test triples", ("MRR", "CPU s"), [(found.mrr, round(cost.cpu_seconds))]
    )


def prerequisites(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for name, sharing in FOR_PREREQUISITES:
            alone = [prerequisite_mrr(runs.alone(name, seed)) for seed in SEEDS]
            joined = [prerequisite_mrr(runs.simulate(name, seed, sharing)[0]) for seed in SEEDS]
            histories = [rounds_of(runs.joined(name, seed, sharing)) for seed in SEEDS]
            yield (
                name,
                sharing,
                spread(alone),
                spread(joined),
                ", ".join(str(len(each)) for each in histories),
            )

    print_table("Prerequisite MRR", ("Federation", "`sharing`", "Alone", "Joined", "Rounds"), rows())


def federations(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for name, ultra in ULTRA_ZERO_SHOT.items():
            joined = np.transpose([_mean_figures(runs.simulate(name, seed)[0]) for seed in SEEDS])
            yield name, spread(joined[0]), ultra, spread(joined[1])

    header = ("Federation", "Relation Hit@1", "Link MRR, ULTRA", "fedkg")
    print_table("Federations", header, rows())


def on_test_links(path: Path, model: api.Model, sample: int | None = LINK_SAMPLE) -> api.Evaluation:
    return api.evaluate(api.read_graph(path), model, api.read_test(path), sample)


def figures(path: Path, model: api.Model) -> tuple[float, float]:
    """Relation Hit@1 and link MRR."""
    found = on_test_links(path, model)
    assert found.links
    return found.relations.hits_at_1, found.links.mrr


def pooled_over_prerequisites(evaluations: list[api.Evaluation]) -> float:
    rankings = [
        each for found in evaluations for name, each in found.by_relation.items() if "requisite" in name
    ]
    return float(np.average([each.mrr for each in rankings], weights=[each.queries for each in rankings]))


def prerequisite_mrr(models: Models) -> float:
    return pooled_over_prerequisites([_on_all_test_links(*each) for each in models.items()])


@cache
def _on_all_test_links(path: Path, model: Path) -> api.Evaluation:
    return on_test_links(path, api.Model.load(model), None)


def _mean_figures(models: Models) -> np.ndarray:
    return np.mean([figures(path, api.Model.load(model)) for path, model in models.items()], axis=0)
