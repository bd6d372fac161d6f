"""The tuned code against a plain, slow reading of the formulas in docs/model.md."""

import math
from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings

from fedkg.model.blueprint import ATTENTION_WIDTH, NAME_STEP, Blueprint, ModelSettings
from fedkg.model.completion.scoring import Scorer
from fedkg.model.network.features import as_parameters, tensor
from fedkg.model.network.indexed import IndexedGraph
from fedkg.model.network.layers import link_logits, relation_logits
from fedkg.model.network.paths import PATHS_PER_PAIR, find_paths
from tests.model.graphs import RELATIONS, small_graphs


def relu(x):
    return np.maximum(x, 0)


def plain_paths(graph, head, tail, length):
    """For each kind of path: the sum of its paths' weights, and of their specificities."""
    moves, degree = defaultdict(list), defaultdict(int)
    for h, step, t in graph.links.tolist():
        for a, s, b in ((h, step, t), (t, step + 1, h)):
            moves[a].append((s, b, 1.0))
            degree[a] += 1
    for a, b, likeness in zip(*graph.items.alike(), strict=True):
        moves[a].append((NAME_STEP, b, likeness))
        moves[b].append((NAME_STEP, a, likeness))
    kinds = defaultdict(lambda: np.zeros(2))

    def walk(visited, steps, weight):
        if visited[-1] == tail:
            crowd = math.prod(1 + degree[entity] for entity in visited[1:-1])
            kinds[steps + (0,) * (length - len(steps))] += (weight, weight / crowd)
        elif len(steps) < length:
            for step, entity, factor in moves[visited[-1]]:
                if entity not in visited and not (step == NAME_STEP and step in steps):
                    walk((*visited, entity), (*steps, step), weight * factor)

    walk((head,), (), 1.0)
    return kinds


def plain_messages(w, graph, hops):
    links = graph.links.tolist()
    nodes = []
    for entity in range(graph.size):
        tally = np.zeros(graph.step_count)
        for h, step, t in links:
            tally[step] += h == entity
            tally[step + 1] += t == entity
        nodes.append(
            np.log1p(tally) @ w["node.steps"]
            + graph.items.features[entity] @ w["node.names"]
            + w["node.bias"]
        )
    states = None
    for hop in (f"hop{k}" for k in range(1, hops)):
        own = (
            [w["hop1.steps"][step] for _, step, _ in links] if states is None else states @ w[f"{hop}.state"]
        )
        states = np.array(
            [
                relu(state + relu(nodes[h]) @ w[f"{hop}.head"] + relu(nodes[t]) @ w[f"{hop}.tail"])
                for state, (h, _, t) in zip(own, links, strict=True)
            ]
        )
        for entity in range(graph.size):
            for side, column in (("outgoing", 0), ("incoming", 2)):
                message = states[graph.links[:, column] == entity].sum(axis=0)
                nodes[entity] = nodes[entity] + np.log1p(message) @ w[f"{hop}.{side}"]
    return relu(np.array(nodes))


def plain_joint(w, graph, messages, head, tail, length):
    names = graph.items.compare(graph.view().in_context, np.array([head]), np.array([tail]))[0]
    c = relu(
        messages[head] @ w["pair.anchor"]
        + messages[tail] @ w["pair.target"]
        + names @ w["pair.names"]
        + w["pair.bias"]
    )
    sp = 0
    for steps, (count, specificity) in plain_paths(graph, head, tail, length).items():
        kind = relu(sum(w["path.steps"][step, position] for position, step in enumerate(steps)))
        query = [
            *(c @ w["path.query"] / ATTENTION_WIDTH**0.5),
            1,
            math.log(count),
            math.log(specificity) / 2 + 1,
        ]
        sp = sp + kind @ w["path.value"] / (1 + math.exp(-(kind @ w["path.key"]) @ query))
    return c + sp


@pytest.mark.parametrize("length", [1, 2, 3, 4])
@settings(max_examples=25)
@given(small_graphs)
def test_path_search_finds_exactly_the_simple_paths(length, source):
    graph = IndexedGraph(source, RELATIONS)
    heads, tails = np.array(list(permutations(range(graph.size), 2))).T.copy()
    paths = find_paths(graph.view().adjacency, heads, tails, length, graph.step_count)
    for pair, (head, tail) in enumerate(zip(heads, tails, strict=True)):
        expected = plain_paths(graph, head, tail, length)
        rows = range(paths.start[pair], paths.start[pair + 1])
        assert len(rows) == min(len(expected), PATHS_PER_PAIR)
        for row in rows:
            count, specificity = expected[tuple(paths.steps[paths.kind[row]])]
            assert paths.strength[row] == pytest.approx(
                [1, np.log(count), np.log(specificity) / 2 + 1], abs=1e-4
            )


@pytest.mark.parametrize("hops", [1, 2, 3])
@settings(max_examples=8)
@given(small_graphs)
def test_network_matches_its_formulas(hops, source):
    blueprint = Blueprint(RELATIONS, ModelSettings(width=8, context_hops=hops, path_length=3))
    random = np.random.default_rng(0)
    w = {name: random.normal(0, 0.4, shape).astype(np.float32) for name, shape in blueprint.shapes().items()}
    graph, p = IndexedGraph(source, RELATIONS), as_parameters(w)
    pairs = [
        pair
        for pair in permutations(range(graph.size), 2)
        if len(plain_paths(graph, *pair, 3)) <= PATHS_PER_PAIR
    ]
    messages = plain_messages(w, graph, hops)
    expected = np.array([plain_joint(w, graph, messages, *pair, 3) for pair in pairs])

    joint = Scorer(p, graph, graph.view()).joint(*np.array(pairs).T.copy())

    forward = relation_logits(p, joint, tensor(np.array([False]))).cpu().numpy()
    assert forward == pytest.approx(expected @ w["relation.steps"][2::2].T, abs=1e-3)
    hidden = relu(expected @ w["link.hidden"] + w["link.bias"])
    links = link_logits(p, joint[None])[0].T.cpu().numpy()
    assert links == pytest.approx(hidden @ w["link.steps"][:, :-1].T + w["link.steps"][:, -1], abs=1e-3)
