"""Has a federation that says "converged" finished learning?"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from benchmarks.accuracy import rounds_of
from benchmarks.runs import Runs
from benchmarks.tables import print_table
from fedkg import api
from fedkg.graph.read import find_members
from fedkg.manifest.federation import Rules
from fedkg_chaincode.rules.records import ONE

SEED = 1


def convergence(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for name in ("us-cs", "marble+items"):
            runs.simulate(name, SEED)
            usual, longer = runs.joined(name, SEED), runs.joined(name, SEED).with_name("longer")
            members, rounds = runs.members(name, SEED), rounds_of(usual)
            travelled = sum(each["model"]["change"] for each in rounds if each["model"]) / ONE
            manifest = _manifest(members, Rules().patience + travelled, longer.with_suffix(".yaml"))
            options = ("--out", longer, "--seed", SEED, "--manifest", manifest)
            runs.fedkg(str(longer.relative_to(runs.work)), "simulate", members, *options)
            yield name, len(rounds), _mrr(members, usual), len(rounds_of(longer)), _mrr(members, longer)

    header = ("Federation", "Rounds", "MRR", "Rounds, with more patience", "MRR")
    print_table("MRR on all validation links", header, rows())


def _manifest(members: Path, patience: float, path: Path) -> Path:
    """Terms under which the weights go as far again before steps shrink."""
    paths = find_members(members)
    relations = sorted({relation for each in paths.values() for relation in api.read_graph(each).relations})
    spec = {
        "members": list(paths),
        "relations": [{"name": name} for name in relations],
        "seed": SEED,
        "rules": {"maxRounds": 500, "patience": round(patience, 3)},
    }
    path.write_text(yaml.safe_dump({"apiVersion": "fedkg.io/v1alpha1", "kind": "Federation", "spec": spec}))
    return path


def _mrr(members: Path, out: Path) -> float:
    rankings = []
    for member, path in find_members(members).items():
        graph = api.read_graph(path)
        found = api.evaluate(graph, api.Model.load(out / member / "model.safetensors"), graph.valid).links
        assert found
        rankings.append(found)
    return float(np.average([each.mrr for each in rankings], weights=[each.queries for each in rankings]))
