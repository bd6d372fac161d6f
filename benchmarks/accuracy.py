"""Accuracy on test links, beside the peers' published or recorded figures."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table, spread
from fedkg import api

PATHCON_PAPER = {"wn18rr": 0.954, "ddb14": 0.966, "fb15k-237": 0.964}
ULTRA_ZERO_SHOT = {"ccss": 0.345, "marble": 0.394, "k12": 0.543}
LINK_SAMPLE = 150


def relations(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for name, paper in PATHCON_PAPER.items():
            path = runs.data / "benchmarks" / name
            model, cost = runs.train(path, "relations")
            found = on_test_links(path, api.Model.load(model)).relations
            yield name, paper, f"{found.hits_at_1:.4f}", round(cost.cpu_seconds), f"{cost.gigabytes:.1f}"

    header = ("Graph", "PathCon paper", "fedkg", "CPU s", "GB")
    print_table("Which relation joins h and t? Hit@1 of `train --task relations`", header, rows())


def federations(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for name, ultra in ULTRA_ZERO_SHOT.items():
            by_seed = [_mean_over_members(runs, name, seed) for seed in SEEDS]
            alone_hit, alone_mrr, joined_hit, joined_mrr = map(spread, np.transpose(by_seed))
            yield name, alone_hit, joined_hit, ultra, alone_mrr, joined_mrr

    header = ("Federation", "Relation Hit@1 alone", "joined", "Link MRR, ULTRA", "alone", "joined")
    print_table("Federations", header, rows())


def on_test_links(path: Path, model: api.Model) -> api.Evaluation:
    return api.evaluate(api.read_graph(path), model, api.read_test(path), LINK_SAMPLE)


def figures(path: Path, model: api.Model) -> tuple[float, float]:
    """Relation Hit@1 and link MRR."""
    found = on_test_links(path, model)
    assert found.links
    return found.relations.hits_at_1, found.links.mrr


def _mean_over_members(runs: Runs, federation: str, seed: int) -> np.ndarray:
    rows = []
    for path, joined in runs.simulate(federation, seed)[0].items():
        alone = joined.parent.parent.with_name("alone") / f"{path.name}.safetensors"
        if not alone.exists():
            api.train(api.read_graph(path), seed=seed).save(alone)
        rows.append((*figures(path, api.Model.load(alone)), *figures(path, api.Model.load(joined))))
    return np.mean(rows, axis=0)
