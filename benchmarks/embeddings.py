"""PyKEEN's embedding models, each member alone, on the same splits and under the same ranking rules."""

import gc
import itertools
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from benchmarks.accuracy import LINK_SAMPLE, ULTRA_ZERO_SHOT
from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table, spread
from fedkg.graph.read import find_members, read_graph, read_test
from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.completion.evaluation import Ranking, at_most, link_ranks, relation_ranks
from fedkg.model.network.indexed import IndexedGraph, LinkSet

SETTINGS = list(itertools.product(("TransE", "RotatE", "DistMult"), (2.0, 6.0)))
"""The model and the loss's margin."""
WIDTH = 64
RATE = 0.02
EPOCHS = (15, 30, 60)


def pykeen(runs: Runs) -> None:
    logging.getLogger("pykeen").setLevel(logging.ERROR)

    def rows() -> Iterator[tuple[object, ...]]:
        for federation in ULTRA_ZERO_SHOT:
            by_seed = [list(find_members(runs.members(federation, seed)).values()) for seed in SEEDS]
            typical = sorted(by_seed[0], key=lambda path: len(read_graph(path).triples))[len(by_seed[0]) // 2]
            best = max(SETTINGS, key=lambda setting: _fit(typical, *setting)[0])
            means = [np.mean([_fit(path, *best)[1:] for path in members], axis=0) for members in by_seed]
            yield federation, "{}, margin {:g}".format(*best), *map(spread, np.transpose(means))

    print_table("PyKEEN, alone", ("Federation", "Best on validation", "Relation Hit@1", "Link MRR"), rows())


class _Scorer:
    """A PyKEEN model, as fedkg's ranking functions expect a scorer."""

    def __init__(self, model, graph: IndexedGraph) -> None:
        self.model, self.graph = model, graph

    @torch.no_grad()
    def relations(self, heads, tails):
        return self.model.predict_r(torch.tensor(np.c_[heads, tails])).numpy()

    @torch.no_grad()
    def all_answers(self, anchors, steps):
        relations = (steps - FIRST_RELATION_STEP) // 2
        tails = self.model.predict_t(torch.tensor(np.c_[anchors, relations]))
        heads = self.model.predict_h(torch.tensor(np.c_[relations, anchors]))
        return np.where(steps[:, None] & 1, heads, tails)


def _fit(path: Path, name: str, margin: float) -> tuple[float, float, float]:
    """At the epoch that validates best: link MRR on validation, then relation Hit@1 and link MRR on test."""
    from pykeen.losses import NSSALoss
    from pykeen.models import model_resolver
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    source, held = read_graph(path), read_test(path)
    graph = IndexedGraph(source, source.relations, [*source.valid, *held])
    valid, test = graph.encode(source.valid), graph.encode(held)
    true = LinkSet(graph, np.concatenate((graph.links, valid, test)))
    heads, steps, tails = graph.links.T
    mapped = torch.tensor(np.c_[heads, (steps - FIRST_RELATION_STEP) // 2, tails])
    triples = CoreTriplesFactory.create(mapped, graph.size, len(graph.relations))
    model = model_resolver.make(
        name, triples_factory=triples, embedding_dim=WIDTH, loss=NSSALoss(margin), random_seed=0
    )
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=torch.optim.Adam(model.parameters(), RATE),
        negative_sampler_kwargs={"num_negs_per_pos": 16},
        automatic_memory_optimization=False,
    )
    gc.freeze()  # PyKEEN calls gc.collect, which is slow over all of torch's objects.
    scorer, found = _Scorer(model, graph), []
    for epochs in EPOCHS:
        loop.train(
            triples,
            epochs,
            batch_size=512,
            continue_training=epochs > EPOCHS[0],
            use_tqdm=False,
            pin_memory=False,
        )
        mrr = [Ranking.of(link_ranks(scorer, at_most(each, LINK_SAMPLE), true)).mrr for each in (valid, test)]
        found.append((mrr[0], Ranking.of(relation_ranks(scorer, test, true)).hits_at_1, mrr[1]))
    return max(found, key=lambda figures: figures[0])
