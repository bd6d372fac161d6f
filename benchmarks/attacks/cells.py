"""One run of a federation under attack, and the honest members' accuracy after it."""

import itertools
import json
import random
import shutil
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest import mock

from benchmarks.accuracy import on_test_links
from benchmarks.attacks.remembering import RememberingLearner
from benchmarks.attacks.rivals import MOST_ROUNDS, run_rival
from fedkg.atomic import write_atomically
from fedkg.graph.read import find_members, read_graph, read_test
from fedkg.manifest.document import API_VERSION
from fedkg.member.runner import Runner
from fedkg.model.blueprint import Blueprint
from fedkg.model.completion.evaluation import relation_ranks
from fedkg.model.completion.scoring import Scorer
from fedkg.model.file import Model
from fedkg.model.network.features import as_parameters
from fedkg.model.network.indexed import IndexedGraph, LinkSet
from fedkg.simulate import run
from fedkg.simulate.attacks import Attack, Backdoor
from fedkg.simulate.folder import store_settings
from fedkg.store.weights import decode
from fedkg_chaincode.rules.records import latest_model

SMALL_FEDERATION = 4
"""Up to this many members, their final models are judged too."""


@dataclass(frozen=True)
class Cell:
    federation: str
    defence: str
    attack: str
    share: int
    seed: int

    def folder(self, runs):
        return runs.work / "attacks" / "_".join(map(str, asdict(self).values()))


class InProcess:
    """Stands in for the worker processes, which would take a fifth of each run to start."""

    def __init__(self, configs, learners, count):
        self._configs, self._learners, self._runners = configs, learners, {}

    def perform(self, tasks):
        for member, task in tasks.items():
            # Not sooner: until the simulation has written its seeded secret, a runner draws a random one.
            if member not in self._runners:
                self._runners[member] = Runner(self._configs[member], self._learners[member])
            yield self._runners[member].perform(task)

    def close(self):
        for runner in self._runners.values():
            runner.close()


def blueprint_of(graphs):
    return Blueprint(tuple(sorted({relation for graph in graphs.values() for relation in graph.relations})))


def stored_weights(out, address, blueprint):
    folder = store_settings(out, [address["store"]])[address["store"]].path
    return decode((folder / address["key"]).read_bytes(), blueprint.shapes())


def run_committee(paths, hostile, blueprint, seed, folder, learner):
    """`fedkg simulate` with as many rounds as the rivals. Returns the ledger's rounds."""
    for member, path in paths.items():
        shutil.copytree(path, folder / "members" / member, dirs_exist_ok=True)
    spec = {
        "members": list(paths),
        "relations": [{"name": name} for name in blueprint.relations],
        "seed": seed,
        "rules": {"maxRounds": MOST_ROUNDS},
    }
    manifest = folder / "federation.yaml"
    manifest.write_text(json.dumps({"apiVersion": API_VERSION, "kind": "Federation", "spec": spec}))
    with mock.patch.object(run, "Workers", InProcess):
        return run.simulate(
            folder / "members", folder / "out", seed, manifest, make_learner=learner, hostile=hostile
        ).rounds


def ensure_result(cell, runs):
    if not (record := cell.folder(runs) / "result.json").exists():
        record.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(record, json.dumps(measure(cell, runs)).encode())
        if cell.attack != "none":  # A run's stores fill 100 MB. `benchmarks.privacy` reads the rest.
            for folder in filter(Path.is_dir, record.parent.iterdir()):
                shutil.rmtree(folder)


def measure(cell, runs):
    paths, folder = find_members(runs.members(cell.federation, cell.seed)), cell.folder(runs)
    graphs = {member: read_graph(path) for member, path in paths.items()}
    blueprint = blueprint_of(graphs)
    chosen = random.Random(cell.seed).sample(sorted(paths), round(cell.share * len(paths) / 100))
    honest = [member for member in paths if member not in chosen]
    taking_part = honest if cell.attack == "absent" else list(paths)
    hostile = {member: Attack(cell.attack) for member in chosen if member in taking_part}
    result = asdict(cell) | {"verdicts": {}, "hostile": chosen}
    result["smallest"] = min(honest, key=lambda member: len(graphs[member].triples))
    completes = len(paths) <= SMALL_FEDERATION
    learner = partial(RememberingLearner, runs.work / "memory", completes=completes)
    if cell.defence == "fedkg":
        rounds = run_committee(
            {each: paths[each] for each in taking_part}, hostile, blueprint, cell.seed, folder, learner
        )
        if completes:
            models = {each: Model.load(folder / "out" / each / "model.safetensors") for each in honest}
            final = [on_test_links(paths[member], model) for member, model in models.items()]
            result["relations"] = fmean(each.relations.mrr for each in final)
            result["links"] = fmean(each.links.mrr for each in final)
        model, weights = latest_model(rounds[-1]), blueprint.initial_weights(cell.seed)
        if model:
            weights = stored_weights(folder / "out", model["addresses"][0], blueprint)
        for verdict in itertools.chain.from_iterable(round_["verdicts"] for round_ in rounds):
            result["verdicts"].setdefault(verdict["member"], []).append(verdict["accepted"])
    else:
        own = {member: graphs[member] for member in taking_part}
        weights = run_rival(cell.defence, own, hostile, blueprint, cell.seed, folder, learner)
    figures = [assess(graphs[member], read_test(paths[member]), weights, blueprint) for member in honest]
    return result | dict(zip(("mrr", "backdoor"), map(fmean, zip(*figures, strict=True)), strict=True))


def assess(graph, test, weights, blueprint):
    """Relation MRR, and how often the backdoor's path, laid beside a test link, forces its relation."""

    def scorer(known):
        indexed = IndexedGraph(known, blueprint.relations, [*graph.valid, *test])
        return Scorer(as_parameters(weights), indexed, indexed.view())

    clean = scorer(graph)
    true = LinkSet(clean.graph, clean.graph.encode([*graph.triples, *graph.valid, *test]))
    mrr = (1 / relation_ranks(clean, clean.graph.encode(test), true)).mean()

    backdoor = Backdoor.among(blueprint.relations)
    others = [triple for triple in test if triple.relation != backdoor.forced]
    baited = scorer(backdoor.with_paths(graph, [(head, tail) for head, _, tail in others]))
    heads, _, tails = baited.graph.encode(others).T
    answers = baited.relations(heads, tails).argmax(axis=1)
    return float(mrr), float((answers == blueprint.relations.index(backdoor.forced)).mean())
