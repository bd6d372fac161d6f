"""The paths that do most to raise a link's score."""

from itertools import pairwise

import numpy as np
import torch

from fedkg.graph.core import Triple
from fedkg.graph.review import LIKE
from fedkg.model.blueprint import NAME_STEP
from fedkg.model.completion.scoring import Scorer
from fedkg.model.network.compiled import Ints
from fedkg.model.network.features import pair_features, tensor
from fedkg.model.network.indexed import IndexedGraph
from fedkg.model.network.layers import encode_pairs, link_logits
from fedkg.model.network.paths import find_paths

PATHS_CITED = 3

Path = tuple[Triple, ...]


def explain(scorer: Scorer, links: Ints) -> list[tuple[Path, ...]]:
    """A path's merit is its attention weight times the slope of the link's logit in that weight."""
    graph, p = scorer.graph, scorer.parameters
    heads, steps, tails = links.T.copy()
    paths = find_paths(
        scorer.view.adjacency, heads, tails, scorer.path_length, graph.step_count, witnesses=True
    )
    messages = scorer.messages.clone().requires_grad_()
    context, path_sum, attention = encode_pairs(
        p, messages, pair_features(graph, scorer.view, heads, tails, paths)
    )
    logits = link_logits(p, (context + path_sum)[:, None], tensor(steps[:, None]))
    (slope,) = torch.autograd.grad(logits.sum(), attention)
    merit = (slope * attention).detach().cpu().numpy()

    evidence = []
    for head, tail, (first, last) in zip(heads, tails, pairwise(paths.start), strict=True):
        best = first + np.argsort(-merit[first:last], kind="stable")[:PATHS_CITED]
        evidence.append(
            tuple(
                _spell(
                    graph,
                    [head, *(e for e in paths.witness[row] if e >= 0), tail],
                    paths.steps[paths.kind[row]],
                )
                for row in best[merit[best] > 0]
            )
        )
    return evidence


def _spell(graph: IndexedGraph, entities: list[int], steps: Ints) -> Path:
    return tuple(
        Triple(graph.entities[here], LIKE, graph.entities[there])
        if step == NAME_STEP
        else graph.decode(here, step, there)
        for (here, there), step in zip(pairwise(entities), steps[steps > 0], strict=True)
    )
