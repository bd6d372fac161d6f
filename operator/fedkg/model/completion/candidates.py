"""Links worth a closer look, found without scoring all pairs."""

import numpy as np
import torch

from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.completion.scoring import PAIRS_AT_ONCE, Scorer
from fedkg.model.network.compiled import Ints, compiled
from fedkg.model.network.features import tensor
from fedkg.model.network.indexed import Adjacency, LinkSet, reversed_links, surroundings
from fedkg.model.network.layers import link_logits
from fedkg.progress import Progress, silent

PAIR_BUDGET = 2_000_000
FEWEST_TARGETS, MOST_TARGETS = 32, 256
KEPT_PER_ENTITY = 8
LOGITS_AT_ONCE = 2**22


def candidate_links(scorer: Scorer, anchors: Ints, progress: Progress = silent) -> Ints:
    """Each anchor's most promising new links, as distinct (head, step, tail) rows.

    An anchor is tried with the entities nearest to it, by links and by like names, and with the best
    connected ones, to which it may have no short path.
    """
    graph, adjacency = scorer.graph, scorer.view.adjacency
    per_anchor = int(np.clip(PAIR_BUDGET // graph.size, FEWEST_TARGETS, MOST_TARGETS))
    popular = np.argsort(-adjacency.degree, kind="stable")[:per_anchor]
    known = LinkSet(graph, scorer.view.links)
    every_step = tensor(np.arange(FIRST_RELATION_STEP, graph.step_count)[None])
    at_once, found = max(1, min(PAIRS_AT_ONCE, LOGITS_AT_ONCE // graph.step_count) // len(popular)), []
    for first in range(0, len(anchors), at_once):
        part = anchors[first : first + at_once]
        targets = _targets(adjacency, part, popular)
        with torch.no_grad():
            joint = scorer.joint(np.repeat(part, len(popular)), targets.ravel())
            logits = link_logits(scorer.parameters, joint[None], every_step)[0].T.cpu().numpy()
        # NumPy's argmax is many times quicker than torch's.
        best_step = logits.argmax(axis=1)
        best = logits[np.arange(len(logits)), best_step].reshape(targets.shape)
        steps = best_step.reshape(targets.shape) + FIRST_RELATION_STEP
        is_known = known.holds(part[:, None], steps, targets) | known.holds(targets, steps, part[:, None])
        best[is_known | (targets == part[:, None])] = -np.inf
        kept = np.argsort(-best, axis=1, kind="stable")[:, :KEPT_PER_ENTITY]
        links = np.stack(np.broadcast_arrays(part[:, None], steps, targets), axis=2)
        row = np.arange(len(part))[:, None]
        found.append(links[row, kept][np.isfinite(best[row, kept])])
        progress("Searching for links", first + len(part), len(anchors))
    links = np.concatenate(found)
    links = np.where(links[:, 1:2] & 1, reversed_links(links), links)
    return links[np.unique(graph.keys(*links.T), return_index=True)[1]]


@compiled
def _targets(graph: Adjacency, anchors: Ints, popular: Ints) -> Ints:
    """For each anchor, as many distinct entities as `popular` holds; at least an eighth come from it."""
    targets = np.empty((len(anchors), len(popular)), np.int64)
    ring_of = np.zeros(len(graph.degree), np.int64)
    for index in range(len(anchors)):
        row = targets[index]
        _, count = surroundings(graph, anchors[index], ring_of, row[: len(row) - len(row) // 8])
        for entity in popular:
            if count < len(row) and ring_of[entity] == 0:
                row[count] = entity
                count += 1
        for entity in row:
            ring_of[entity] = 0
    return targets
