"""Honest members' accuracy under attack, on the global model itself.

    python -m benchmarks.attacks DATA --flower VENV [--federations marble --attacks alie --shares 30 ...]

Runs every chosen cell of the grid that has no result yet, then prints all results in the work folder.
`none` is a run with no attack, and `absent` one without the members that would be hostile.
"""

import argparse
import itertools
import json
import os
import random
import shutil
import site
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.attacks_rivals import RIVALS, run_rival
from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table
from fedkg.atomic import write_atomically
from fedkg.graph.read import find_members, read_graph, read_test
from fedkg.manifest.document import API_VERSION
from fedkg.model.blueprint import Blueprint
from fedkg.model.evaluation import relation_ranks
from fedkg.model.indexed import IndexedGraph, LinkSet
from fedkg.model.interface import Accuracy, Completion
from fedkg.model.learner import GraphLearner
from fedkg.model.scoring import Scorer
from fedkg.model.training import as_parameters
from fedkg.simulate.attacks import Attack, Backdoor
from fedkg.simulate.folder import store_settings
from fedkg.simulate.run import simulate
from fedkg.store.weights import decode
from fedkg_chaincode.records import latest_model


@dataclass(frozen=True)
class Cell:
    federation: str
    defence: str
    attack: str
    share: int
    seed: int

    def folder(self, runs):
        return runs.work / "attacks" / "_".join(map(str, asdict(self).values()))


class RoundsOnly(GraphLearner):
    """Skips the local step after the last round, which this benchmark does not judge."""

    def complete(self, weights, rejected=(), progress=None):
        return Completion(b"", [], Accuracy(0, 0), Accuracy(0, 0))


def blueprint_of(graphs):
    return Blueprint(tuple(sorted({relation for graph in graphs.values() for relation in graph.relations})))


def stored_weights(out, address, blueprint):
    folder = store_settings(out, [address["store"]])[address["store"]].path
    return decode((folder / address["key"]).read_bytes(), blueprint.shapes())


def run_committee(paths, hostile, blueprint, seed, folder):
    """`fedkg simulate` under default rules. Returns the ledger's rounds, and resumes if begun."""
    from benchmarks.attacks import RoundsOnly  # Worker processes cannot import it from __main__.

    for member, path in paths.items():
        shutil.copytree(path, folder / "members" / member, dirs_exist_ok=True)
    spec = {
        "members": list(paths),
        "relations": [{"name": name} for name in blueprint.relations],
        "seed": seed,
    }
    manifest = folder / "federation.yaml"
    manifest.write_text(json.dumps({"apiVersion": API_VERSION, "kind": "Federation", "spec": spec}))
    return simulate(
        folder / "members", folder / "out", seed, manifest, make_learner=RoundsOnly, hostile=hostile
    ).rounds


def ensure_result(cell, runs):
    if not (record := cell.folder(runs) / "result.json").exists():
        record.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(record, json.dumps(measure(cell, runs)).encode())


def measure(cell, runs):
    paths, folder = find_members(runs.members(cell.federation, cell.seed)), cell.folder(runs)
    graphs = {member: read_graph(path) for member, path in paths.items()}
    blueprint = blueprint_of(graphs)
    chosen = random.Random(cell.seed).sample(sorted(paths), round(cell.share * len(paths) / 100))
    honest = [member for member in paths if member not in chosen]
    taking_part = honest if cell.attack == "absent" else list(paths)
    hostile = {member: Attack(cell.attack) for member in chosen if member in taking_part}
    result = asdict(cell) | {"verdicts": {}, "hostile": chosen}
    if cell.defence == "fedkg":
        rounds = run_committee(
            {each: paths[each] for each in taking_part}, hostile, blueprint, cell.seed, folder
        )
        model, weights = latest_model(rounds[-1]), blueprint.initial_weights(cell.seed)
        if model:
            weights = stored_weights(folder / "out", model["addresses"][0], blueprint)
        for verdict in itertools.chain.from_iterable(round_["verdicts"] for round_ in rounds):
            result["verdicts"].setdefault(verdict["member"], []).append(verdict["accepted"])
    else:
        own = {member: graphs[member] for member in taking_part}
        weights = run_rival(cell.defence, own, hostile, blueprint, cell.seed, folder)
    figures = [assess(graphs[member], read_test(paths[member]), weights, blueprint) for member in honest]
    return result | dict(zip(("mrr", "backdoor"), map(fmean, zip(*figures, strict=True)), strict=True))


def assess(graph, test, weights, blueprint):
    """Relation MRR, and how often the backdoor's path, laid beside a test link, forces its relation."""

    def scorer(known):
        indexed = IndexedGraph(known, blueprint.relations, [*graph.valid, *test])
        return Scorer(as_parameters(weights), indexed, indexed.view(np.ones(len(indexed.links), np.bool_)))

    clean = scorer(graph)
    true = LinkSet(clean.graph, clean.graph.encode([*graph.triples, *graph.valid, *test]))
    mrr = (1 / relation_ranks(clean, clean.graph.encode(test), true)).mean()

    backdoor = Backdoor.among(blueprint.relations)
    others = [triple for triple in test if triple.relation != backdoor.forced]
    baited = scorer(backdoor.with_paths(graph, [(head, tail) for head, _, tail in others]))
    heads, _, tails = baited.graph.encode(others).T
    answers = baited.relations(heads, tails).argmax(axis=1)
    return float(mrr), float((answers == blueprint.relations.index(backdoor.forced)).mean())


def summary(results):
    """One row for each setting, over the seeds that were run."""
    settings = defaultdict(list)
    absent = {}
    for each in results:
        settings[each["federation"], each["share"], each["attack"], each["defence"]].append(each)
        if each["attack"] == "absent":
            absent[each["federation"], each["share"], each["defence"], each["seed"]] = each["mrr"]
    for (federation, share, attack, defence), runs in sorted(settings.items()):
        references = [absent.get((federation, share, defence, each["seed"])) for each in runs]
        mrr = fmean(each["mrr"] for each in runs)
        yield (
            *(federation, f"{share}%", attack, defence, " ".join(str(each["seed"]) for each in runs), mrr),
            "" if None in references else fmean(references) - mrr,
            fmean(each["backdoor"] for each in runs),
            *(_passed(runs, hostile) for hostile in (False, True)),
        )


def _passed(runs, hostile):
    verdicts = [
        accepted
        for each in runs
        for member, own in each["verdicts"].items()
        for accepted in own
        if (member in each["hostile"]) == hostile
    ]
    return f"{sum(verdicts)}/{len(verdicts)}" if verdicts else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="folder that holds federations/")
    parser.add_argument("--work", type=Path, default=Path("build/bench"))
    parser.add_argument("--flower", type=Path, help="virtual environment with Flower, for the other defences")
    parser.add_argument("--federations", nargs="*", default=["marble", "ddb14-20"])
    for name, choices in (("--defences", ["fedkg", *RIVALS]), ("--attacks", ["none", "absent", *Attack])):
        parser.add_argument(name, nargs="+", default=choices, choices=choices)
    parser.add_argument("--shares", nargs="+", type=int, default=[30, 10, 40, 50], help="percent hostile")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    chosen = parser.parse_args()
    if chosen.flower:
        os.environ["FLWR_TELEMETRY_ENABLED"] = "0"
        site.addsitedir(str(next(chosen.flower.glob("lib/*/site-packages"))))
    runs = Runs(chosen.data, chosen.work)
    grid = itertools.product(chosen.shares, chosen.seeds, chosen.federations, chosen.defences, chosen.attacks)
    for share, seed, federation, defence, attack in grid:
        ensure_result(Cell(federation, defence, attack, 0 if attack == "none" else share, seed), runs)
    results = [json.loads(path.read_text()) for path in sorted(runs.work.glob("attacks/*/result.json"))]
    header = ("Federation", "Hostile", "Attack", "Defence", "Seeds", "Relation MRR", "Loss", "Backdoor")
    print_table("Attacks", (*header, "Honest passed", "Hostile passed"), summary(results))


if __name__ == "__main__":
    main()
