"""Links of the graph that look wrong or reversed."""

import numpy as np

from fedkg.graph.review import Doubt
from fedkg.model.completion.scoring import Scorer
from fedkg.model.network.enhancement import BLEND
from fedkg.model.network.features import Parameters
from fedkg.model.network.indexed import IndexedGraph, LinkSet
from fedkg.progress import Progress

FOLDS = 10
ERROR_RATE = 0.02


def find_doubts(
    parameters: Parameters, graph: IndexedGraph, symmetric: frozenset[str], progress: Progress
) -> list[Doubt]:
    """Hide each link, and weigh it against two slips: its mirror written backwards, and a random end."""
    # The embeddings have learned every link by heart, the wrong ones too.
    shared = {name: value for name, value in parameters.items() if name != BLEND}
    links = graph.links
    pair_of = np.unique(graph.pair_keys(links), return_inverse=True)[1]
    fold_of = np.random.default_rng(0).permutation(pair_of.max() + 1)[pair_of] % FOLDS
    stated, mirrored = np.zeros((2, len(links)))
    for fold in np.unique(fold_of):
        hidden = fold_of == fold
        scorer = Scorer(shared, graph, graph.view(~hidden))
        stated[hidden] = scorer.from_both_ends(links[hidden]).mean(axis=0)
        mirrored[hidden] = scorer.from_both_ends(links[hidden, ::-1]).mean(axis=0)
        progress("Checking links", int(fold) + 1, int(fold_of.max()) + 1)
    undirected = np.isin(links[:, 1], [graph.step_of[name] for name in symmetric])
    has_mirror = LinkSet(graph, links).holds(*links[:, ::-1].T)
    stated = np.where(undirected, np.maximum(stated, mirrored), stated)
    backwards = np.where(undirected | has_mirror, 0, np.exp(mirrored))
    slip = ERROR_RATE * (backwards + 1 / graph.size)
    scores = slip / (slip + np.exp(stated))
    return [
        Doubt(graph.decode(*links[row]), float(scores[row]), bool(backwards[row] > 1 / graph.size))
        for row in np.argsort(-scores, kind="stable")
    ]
