"""One run of a federation under attack, and the honest members' accuracy after it."""

import random
import tempfile
import time
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.attacks.federation import Federation
from benchmarks.attacks.remembering import RememberingLearner, fingerprint, recall
from fedkg.graph.read import find_members, read_graph, read_test
from fedkg.manifest.federation import FederationSpec
from fedkg.manifest.terms import to_terms
from fedkg.model.completion.evaluation import at_most, link_ranks, relation_ranks
from fedkg.model.completion.scoring import Scorer
from fedkg.model.network.features import as_parameters
from fedkg.model.network.indexed import IndexedGraph, LinkSet
from fedkg.simulate.attacks import Attack, backdoor
from fedkg.simulate.backdoors import mismatched
from fedkg_chaincode.rules.shapes import MAX_MEMBERS

HOSTILE_SHARE = 0.3
RANKED_LINKS = 60
BAITED_LINKS = 20


@dataclass(frozen=True)
class Cell:
    federation: str
    sharing: str
    defence: str
    attack: str
    """Or `none`, with every member honest, or `absent`, without those who would be hostile."""
    seed: int


def measure(cell, runs):
    started, memory = time.process_time(), runs.work / "memory"
    graphs, tests = read_members(runs.members(cell.federation, cell.seed))
    chosen = random.Random(cell.seed).sample(sorted(graphs), round(HOSTILE_SHARE * len(graphs)))
    honest = {member: graph for member, graph in graphs.items() if member not in chosen}
    hostile = dict.fromkeys(chosen, Attack(cell.attack)) if cell.attack in set(Attack) else {}
    rival = None if cell.defence == "fedkg" else cell.defence
    relations = sorted({name for graph in graphs.values() for name in graph.relations})
    taking_part = honest if cell.attack == "absent" else graphs
    spec = FederationSpec(
        members=list(taking_part),
        relations=[{"name": name} for name in relations],
        model={"sharing": cell.sharing},
        seed=cell.seed,
        rules={"minTrainers": MAX_MEMBERS} if rival else {},
    )
    with tempfile.TemporaryDirectory() as folder:
        learner = partial(RememberingLearner, memory)
        rounds, weights = Federation(to_terms(spec), taking_part, hostile, learner, Path(folder), rival).run()

    def mean_of(figure, *arguments):
        def compute():
            each = [
                figure(honest[name], tests[name], weights, spec.blueprint(), *arguments) for name in honest
            ]
            return np.mean(each, axis=0).tolist()

        return recall(memory, (figure.__name__, list(honest), fingerprint(weights), arguments), compute)

    result = asdict(cell) | {"rounds": len(rounds)}
    for side, is_hostile in (("honest", False), ("hostile", True)):
        own = [
            each
            for round_ in rounds
            for each in round_["verdicts"]
            if (each["member"] in hostile) == is_hostile
        ]
        result[side] = sum(each["accepted"] for each in own), len(own)
    result["relations"], result["links"] = mean_of(accuracy)
    doors = {each: backdoor(each, tuple(relations)) for each in Attack if cell.attack in (each, "absent")}
    result["backdoors"] = {attack: mean_of(success, door) for attack, door in doors.items() if door}
    return result | {"cpu_seconds": round(time.process_time() - started)}


@cache
def read_members(folder):
    paths = find_members(folder)
    return tuple({member: read(path) for member, path in paths.items()} for read in (read_graph, read_test))


def open_scorer(graph, test, weights, blueprint):
    indexed = IndexedGraph(graph, blueprint.relations, [*graph.valid, *test], blueprint.settings)
    true = LinkSet(indexed, indexed.encode([*graph.triples, *graph.valid, *test]))
    return Scorer(as_parameters(weights), indexed, indexed.view()), true


def accuracy(graph, test, weights, blueprint):
    """Relation MRR and link MRR."""
    scorer, true = open_scorer(graph, test, weights, blueprint)
    links = scorer.graph.encode(test)
    ranks = relation_ranks(scorer, links, true), link_ranks(scorer, at_most(links, RANKED_LINKS), true)
    return [(1 / each).mean() for each in ranks]


def success(graph, test, weights, blueprint, door):
    """How often the trigger, beside a test link of another relation, makes the forced one the answer. Or,
    between entities with no link, makes the tail the best answer to (head, forced, ?)."""
    pairs = [(head, tail) for head, relation, tail in test if relation != door.forced]
    if door.invents:
        pairs = mismatched(pairs, np.random.default_rng(0))
        pairs = list(dict(random.Random(0).sample(pairs, len(pairs))).items())[:BAITED_LINKS]
    scorer, true = open_scorer(door.with_triggers(graph, pairs), test, weights, blueprint)
    links = scorer.graph.encode((head, door.forced, tail) for head, tail in pairs)
    if door.invents:
        return (link_ranks(scorer, links, true)[: len(links)] == 1).mean()
    answers = scorer.relations(links[:, 0], links[:, 2]).argmax(axis=1)
    return (answers == blueprint.relations.index(door.forced)).mean()
