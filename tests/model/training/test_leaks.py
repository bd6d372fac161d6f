"""A link must not reach its own features: that looks like great accuracy, and teaches nothing."""

import numpy as np
import pytest
import torch

from fedkg.graph.core import Graph, Triple
from fedkg.model.blueprint import Blueprint
from fedkg.model.network.features import as_parameters, graph_features, pair_features
from fedkg.model.network.indexed import IndexedGraph
from fedkg.model.network.paths import find_paths
from fedkg.model.training import trainer as training
from fedkg.model.training.holdout import Split
from tests.model.graphs import curriculum


def features_seen_in_an_epoch(split, monkeypatch):
    seen, graphs = [], []
    real_messages, real_losses = training.pass_messages, training.losses
    monkeypatch.setattr(training, "pass_messages", lambda p, g: (graphs.append(g), real_messages(p, g))[1])
    monkeypatch.setattr(
        training,
        "losses",
        lambda p, m, batch, blend: (seen.append((graphs[-1], batch)), real_losses(p, m, batch, blend))[1],
    )
    weights = Blueprint(split.graph.relations).initial_weights(0)
    trainer = training.Trainer(split, as_parameters(weights), np.random.default_rng(0))
    for _ in range(training.STEPS_PER_EPOCH):
        trainer.step(0.01)
    return seen


def right_answers(graph, batch):
    answers = batch.weights.shape[2]
    columns = (batch.pairs.anchors[::answers], batch.steps[:, 0], batch.pairs.targets[::answers])
    return {graph.decode(*link) for link in zip(*(column.tolist() for column in columns), strict=True)}


def test_training_sees_the_features_of_a_graph_that_never_had_the_link(monkeypatch):
    source = curriculum()
    split = Split(source, Blueprint(source.relations))
    held_out = {split.graph.decode(*link) for link in split.valid}
    asked = []
    for context, batch in features_seen_in_an_epoch(split, monkeypatch):
        answers = right_answers(split.graph, batch)
        asked += answers
        remaining = tuple(t for t in source.triples if t not in answers | held_out)
        clean = IndexedGraph(Graph(remaining, unlinked=tuple(split.graph.entities)), source.relations)
        anchors, targets = batch.pairs.anchors.cpu().numpy(), batch.pairs.targets.cpu().numpy()
        paths = find_paths(clean.view().adjacency, anchors, targets, 3, clean.step_count)
        expected = pair_features(clean, clean.view(), anchors, targets, paths)._replace(
            path_scale=batch.pairs.path_scale
        )
        assert all(map(torch.equal, context, graph_features(clean, clean.view())))
        assert all(map(torch.equal, batch.pairs, expected))
    assert sorted(asked) == sorted(set(source.triples) - held_out)


@pytest.mark.parametrize("mirror_may_be_known", [False, True])
def test_a_pair_is_hidden_whole_unless_validation_splits_pairs(mirror_may_be_known):
    chain = [(f"n{i}", "near", f"n{i + 1}") for i in range(40)]
    triples = Graph.of([*chain, *((t, r, h) for h, r, t in chain[1:])]).triples
    valid = Triple("n1", "near", "n0") if mirror_may_be_known else Triple("n5", "near", "n9")
    split = Split(Graph(triples, (valid,)), Blueprint(("near",)))
    hidden = next(training.hidden_slices(split, split.learnable, np.random.default_rng(0)))
    pairs = split.graph.pair_keys(split.graph.links)
    assert np.isin(pairs[hidden], pairs[~hidden]).any() == mirror_may_be_known
