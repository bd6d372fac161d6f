"""Scores from trained parameters on one view of a graph."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.model.completion.shortlist import SEARCHED_WHOLE, shortlist
from fedkg.model.file import Model
from fedkg.model.network.compiled import Floats, Ints
from fedkg.model.network.enhancement import BLEND, enhancement_logits, realign
from fedkg.model.network.features import Parameters, as_parameters, graph_features, pair_features, tensor
from fedkg.model.network.indexed import IndexedGraph, View, both_ways
from fedkg.model.network.layers import (
    encode_context,
    encode_pairs,
    link_logits,
    pass_messages,
    relation_logits,
)
from fedkg.model.network.paths import find_paths

PAIRS_AT_ONCE = 16384
RERANKED = 48
OTHER_END_SHARE = 1 / 3


class Scorer:
    @torch.no_grad()
    def __init__(self, parameters: Parameters, graph: IndexedGraph, view: View) -> None:
        self.parameters, self.graph, self.view = parameters, graph, view
        self.path_length = parameters["path.steps"].shape[1]
        self.messages = pass_messages(parameters, graph_features(graph, view))

    @torch.no_grad()
    def joint(self, anchors: Ints, targets: Ints, with_paths: bool = True) -> Tensor:
        """c + sp for each pair."""
        if not with_paths:
            items = tensor(self.graph.items.compare(self.view.in_context, anchors, targets))
            return encode_context(self.parameters, self.messages, tensor(anchors), tensor(targets), items)
        # The search from an anchor is shared by the pairs that follow it.
        order = np.argsort(anchors, kind="stable")
        anchors, targets = anchors[order], targets[order]
        paths = find_paths(self.view.adjacency, anchors, targets, self.path_length, self.graph.step_count)
        pairs = pair_features(self.graph, self.view, anchors, targets, paths)
        context, path_sum, _ = encode_pairs(self.parameters, self.messages, pairs)
        return context.index_copy(0, tensor(order), context + path_sum)

    @torch.no_grad()
    def relations(self, heads: Ints, tails: Ints) -> Floats:
        """log p(r | h, t) for each pair, from the pair as seen from both of its ends."""
        parts = []
        for first in range(0, len(heads), PAIRS_AT_ONCE):
            h, t = heads[first : first + PAIRS_AT_ONCE], tails[first : first + PAIRS_AT_ONCE]
            forward = relation_logits(self.parameters, self.joint(h, t), tensor(np.array([False])))
            backward = relation_logits(self.parameters, self.joint(t, h), tensor(np.array([True])))
            parts.append(((forward + backward) / 2).log_softmax(dim=1))
        return torch.cat(parts).cpu().numpy()

    @torch.no_grad()
    def links(self, anchors: Ints, steps: Ints, targets: Ints, with_paths: bool = True) -> Floats:
        """Logits of `targets`, which is (queries, answers), for the queries (anchor, step, ?)."""
        p, parts = self.parameters, []
        answers = targets.shape[1]
        at_once = max(1, PAIRS_AT_ONCE // answers)
        for first in range(0, len(anchors), at_once):
            a, s, t = (array[first : first + at_once] for array in (anchors, steps, targets))
            joint = self.joint(np.repeat(a, answers), t.flatten(), with_paths)
            logits = link_logits(p, joint.view(len(a), answers, -1), tensor(s[:, None]))[:, 0]
            if BLEND in p:
                logits += p[BLEND] * enhancement_logits(p, tensor(a), tensor(s), tensor(t))
            parts.append(logits)
        return torch.cat(parts).cpu().numpy()

    def from_both_ends(self, links: Ints) -> Floats:
        """Each link's logit as an answer to (h, r, ?), and in a second row to (?, r, t)."""
        anchors, steps, targets = both_ways(links).T
        return self.links(anchors, steps, targets[:, None]).reshape(2, -1)

    def all_answers(self, anchors: Ints, steps: Ints) -> Floats:
        """Logits of every entity. The best are also scored from their own end, as a second opinion."""
        logits = self._from_anchors(anchors, steps)
        if self.graph.settings.version > 1:
            count = min(RERANKED, self.graph.size)
            best = np.argpartition(-logits, count - 1, axis=1)[:, :count]
            own = np.take_along_axis(logits, best, axis=1)
            other = self.links(best.ravel(), np.repeat(steps ^ 1, count), np.repeat(anchors, count)[:, None])
            change = other.reshape(own.shape) - own
            # Centred, so that the best stay comparable with the rest.
            change -= change.mean(axis=1, keepdims=True)
            np.put_along_axis(logits, best, own + OTHER_END_SHARE * change, axis=1)
        return logits

    def _from_anchors(self, anchors: Ints, steps: Ints) -> Floats:
        """In a large graph, entities off a query's shortlist count as having no path."""
        everyone = np.tile(np.arange(self.graph.size), (len(anchors), 1))
        if self.graph.size <= SEARCHED_WHOLE:
            return self.links(anchors, steps, everyone)
        logits = self.links(anchors, steps, everyone, with_paths=False)
        for row, anchor, step in zip(logits, anchors, steps, strict=True):
            if len(near := shortlist(self.view.adjacency, anchor, self.path_length, row)):
                row[near] = self.links(anchor[None], step[None], near[None])[0]
        return logits


def open_scorer(graph: Graph, model: Model, held_out: Sequence[Triple] = ()) -> Scorer:
    """`model` at work on all of `graph`. Entities that only `held_out` mentions are candidates too."""
    known = model.blueprint.relations
    if foreign := [relation for relation in graph.relations if relation not in known]:
        raise InputError(
            f"The model is for other relations: it lacks {listed(foreign)} and knows {listed(known)}. "
            "Train a model on this graph, or map the names with --rename."
        )
    indexed = IndexedGraph(graph, known, held_out, model.blueprint.settings)
    parameters = as_parameters(realign(model.weights, model.entities, indexed.entities))
    return Scorer(parameters, indexed, indexed.view())


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:8])) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
