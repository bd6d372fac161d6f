"""Is the evidence faithful, and are planted errors found? On the joined models."""

import random
from collections.abc import Iterator

import numpy as np
from scipy.stats import mannwhitneyu

from benchmarks.accuracy import ULTRA_ZERO_SHOT
from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table
from fedkg import api
from fedkg.graph.core import ends_of
from fedkg.graph.review import LIKE
from fedkg.model.completion.scoring import Scorer
from fedkg.model.network.enhancement import realign
from fedkg.model.network.features import as_parameters
from fedkg.model.network.indexed import IndexedGraph

TOP = 20


def evidence(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for federation in ULTRA_ZERO_SHOT:
            drops = np.array([d for g, m, _ in _members(runs, federation, SEEDS[:1]) for d in _drops(g, m)])
            yield federation, len(drops), *drops.mean(axis=0), (drops[:, 0] > drops[:, 1]).mean()

    header = ("Federation", "Suggestions", "Cited links removed", "Other links removed", "Cited matter more")
    print_table("Fall of a top suggestion's logit", header, rows())


def planted_errors(runs: Runs) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for federation in ("ccss", "marble"):
            found = [
                _find_planted(graph)
                for graph, _, test in _members(runs, federation, SEEDS[:1])
                if len(test) >= TOP
            ]
            yield federation, *np.mean(found, axis=0)

    header = ("Federation", "AUC, reversed links", "AUC, wrong tails", "Planted share of the top 4%")
    print_table(
        "`doubts`, trained on a graph with 2% of links reversed and 2% given a wrong tail", header, rows()
    )


def _members(
    runs: Runs, federation: str, seeds: tuple[int, ...]
) -> Iterator[tuple[api.Graph, api.Model, set]]:
    for seed in seeds:
        for path, model in runs.simulate(federation, seed)[0].items():
            yield api.read_graph(path), api.Model.load(model), set(api.read_test(path))


def _drops(source: api.Graph, model: api.Model) -> Iterator[tuple[float, float]]:
    """Remove the cited paths' links, or as many other links of the same entities."""
    graph, rng = IndexedGraph(source, model.blueprint.relations), random.Random(0)
    parameters = as_parameters(realign(model.weights, model.entities, graph.entities))

    def logit(link: api.Triple, removed: set[api.Triple]) -> float:
        view = graph.view(np.array([triple not in removed for triple in source.triples]))
        return float(Scorer(parameters, graph, view).from_both_ends(graph.encode([link])).mean())

    for suggestion in api.Completer(source, model).suggest(top=TOP):
        cited = {step for path in suggestion.evidence for step in path if step.relation != LIKE}
        near = ends_of(cited)
        others = [t for t in source.triples if t not in cited and (t.head in near or t.tail in near)]
        if cited and len(others) >= len(cited):
            link, control = suggestion.triple, set(rng.sample(others, len(cited)))
            whole = logit(link, set())
            yield whole - logit(link, cited), whole - logit(link, control)


def _find_planted(source: api.Graph) -> tuple[float, float, float]:
    rng, known = random.Random(0), set(source.triples)
    spoiled = rng.sample(source.triples, 2 * (len(known) // 50))
    backwards = {(t, r, h) for h, r, t in spoiled[::2]} - known
    # A tail of the same relation, so that its kind does not give it away.
    strays = {
        (h, r, rng.choice([t for _, s, t in source.triples if s == r])) for h, r, _ in spoiled[1::2]
    } - known
    graph = api.Graph.of(known - set(spoiled) | backwards | strays)
    scores = {doubt.triple: doubt.score for doubt in api.Completer(graph, api.train(graph)).doubts()}
    sound = [score for link, score in scores.items() if link in known]

    def auc(planted: set[tuple[str, str, str]]) -> float:
        theirs = [scores[link] for link in planted if link in scores]
        return mannwhitneyu(theirs, sound).statistic / len(theirs) / len(sound)

    top = list(scores)[: len(scores) - len(sound)]
    return auc(backwards), auc(strays), np.mean([link not in known for link in top])
