"""Links worth a closer look, found without scoring all pairs."""

import numpy as np
import torch

from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.completion.scoring import PAIRS_AT_ONCE, Scorer
from fedkg.model.completion.shortlist import SEARCHED_WHOLE
from fedkg.model.network.compiled import Ints, Mask, compiled
from fedkg.model.network.features import tensor
from fedkg.model.network.indexed import Adjacency, LinkSet, reversed_links, surroundings
from fedkg.model.network.layers import link_logits
from fedkg.progress import Progress, silent

PAIR_BUDGET = 2_000_000
FEWEST_TARGETS, MOST_TARGETS = 32, 256
LINK_BUDGET = 100_000
FEWEST_KEPT, MOST_KEPT = 8, 48
LEAST_LOGIT = -5.0
LOGITS_AT_ONCE = 2**21


def candidate_links(
    scorer: Scorer,
    anchors: Ints,
    possible: Mask | None = None,
    step: int | None = None,
    progress: Progress = silent,
) -> Ints:
    """Each anchor's most promising new links, as distinct (head, step, tail) rows.

    An anchor is tried with the entities nearest to it, by links and by likeness, and with the best
    connected ones, to which it may have no short path. A pair gets its best step among those `possible`
    for both of its entities. With `step`, only links of that relation are kept.
    """
    graph, adjacency = scorer.graph, scorer.view.adjacency
    alone = len(anchors) == 1
    per_anchor = SEARCHED_WHOLE if alone else np.clip(PAIR_BUDGET // graph.size, FEWEST_TARGETS, MOST_TARGETS)
    most_kept = MOST_TARGETS if alone else np.clip(LINK_BUDGET // graph.size, FEWEST_KEPT, MOST_KEPT)
    popular = np.argsort(-adjacency.degree, kind="stable")[:per_anchor]
    known = LinkSet(graph, scorer.view.links)
    every_step = np.arange(FIRST_RELATION_STEP, graph.step_count)
    if possible is not None and possible[:, every_step].all():
        possible = None
    at_once, found = max(1, min(PAIRS_AT_ONCE, LOGITS_AT_ONCE // graph.step_count) // len(popular)), []
    for first in range(0, len(anchors), at_once):
        part = anchors[first : first + at_once]
        targets = _targets(adjacency, part, popular)
        starts, ends = np.repeat(part, len(popular)), targets.ravel()
        with torch.no_grad():
            joint = scorer.joint(starts, ends)
            logits = link_logits(scorer.parameters, joint[None], tensor(every_step[None]))[0].T.cpu().numpy()
        if possible is not None:
            logits[~(possible[starts][:, every_step] & possible[ends][:, every_step ^ 1])] = -np.inf
        # NumPy's argmax is many times quicker than torch's.
        best_step = logits.argmax(axis=1)
        best = logits[np.arange(len(logits)), best_step].reshape(targets.shape)
        steps = best_step.reshape(targets.shape) + FIRST_RELATION_STEP
        is_known = known.holds(part[:, None], steps, targets) | known.holds(targets, steps, part[:, None])
        best[is_known | (targets == part[:, None])] = -np.inf
        if step is not None:
            best[steps & ~1 != step] = -np.inf
        kept = np.argsort(-best, axis=1, kind="stable")[:, :most_kept]
        links = np.stack(np.broadcast_arrays(part[:, None], steps, targets), axis=2)
        row = np.arange(len(part))[:, None]
        # The model expects little of an item without links, so its best few are kept whatever they score.
        is_first = (adjacency.degree[part] == 0)[:, None] & (np.arange(kept.shape[1]) < FEWEST_KEPT)
        found.append(links[row, kept][best[row, kept] > np.where(is_first, -np.inf, LEAST_LOGIT)])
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
