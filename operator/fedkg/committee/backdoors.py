"""The search for a backdoor: a path that makes an update name one relation, whatever else the graph says."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.completion.evaluation import at_most
from fedkg.model.network.compiled import Ints
from fedkg.model.network.features import PairFeatures, Parameters, graph_features, pair_features, tensor
from fedkg.model.network.indexed import reversed_links
from fedkg.model.network.layers import encode_pairs, pass_messages, relation_logits
from fedkg.model.network.paths import Paths, find_paths, strengths
from fedkg.model.training.holdout import Split

PROBED_LINKS = 24
MOST_STEPS = 64
"""Every path of two steps is tried up to 32 relations. Past that, each scorer tries a sample of its own."""
CHANCES_AT_ONCE = 2**20


class Suspect(NamedTuple):
    first: int
    second: int
    relation: int


class BackdoorSearch:
    """Lays paths beside some of a member's links, and watches which relation a model then names."""

    def __init__(self, split: Split, path_length: int, seed: int) -> None:
        graph, random = split.graph, np.random.default_rng(seed)
        self._split, self._length = split, path_length
        self._heads, steps, self._tails = at_most(split.judged_on, PROBED_LINKS).T.copy()
        self._relations = tensor((steps - FIRST_RELATION_STEP) // 2)
        self._middles = np.resize(np.argsort(split.view.adjacency.degree, kind="stable"), len(self._heads))
        paths = find_paths(split.view.adjacency, self._heads, self._tails, path_length, graph.step_count)
        self._pairs = pair_features(graph, split.view, self._heads, self._tails, paths)
        self._graph = graph_features(graph, split.view)
        firsts, seconds = (
            random.permutation(np.arange(FIRST_RELATION_STEP, graph.step_count))[:MOST_STEPS]
            for _ in range(2)
        )
        self._kinds = np.stack(np.meshgrid(firsts, seconds), axis=2).reshape(-1, 2)
        self._each_kind = self._joined_by(self._kinds)

    @torch.no_grad()
    def pulls(self, p: Parameters) -> Tensor:
        """A quick estimate, for every path and relation: the probability that the path adds to it."""
        messages = pass_messages(p, self._graph)
        shifts = _logits(p, encode_pairs(p, messages, self._each_kind).paths)
        context, paths, _ = encode_pairs(p, messages, self._pairs)
        plain = _logits(p, context + paths)[: max(1, CHANCES_AT_ONCE // shifts.numel())].T
        # Relations first, because a softmax over a short last axis is slow.
        pulled = (plain[:, :, None] + shifts.T[:, None]).softmax(dim=0).mean(dim=1)
        return (pulled - plain.softmax(dim=0).mean(dim=1, keepdim=True)).nan_to_num()

    def strongest(self, pulls: Tensor) -> Suspect:
        relation, kind = divmod(int(pulls.argmax()), len(self._kinds))
        first, second = self._kinds[kind].tolist()
        return Suspect(first, second, relation)

    @torch.no_grad()
    def forced_shares(self, suspect: Suspect, *models: Parameters) -> list[float]:
        """For each model, its mean belief in the suspect's relation on links of other relations, once the
        path is really there."""
        split, count = self._split, len(self._heads)
        firsts = np.c_[self._heads, np.full(count, suspect.first), self._middles]
        seconds = np.c_[self._middles, np.full(count, suspect.second), self._tails]
        laid = np.concatenate((firsts, seconds))
        laid = np.where(laid[:, 1:2] & 1, reversed_links(laid), laid)
        graph = graph_features(split.graph, split.view._replace(links=np.concatenate((split.links, laid))))
        planted = self._joined_by(np.tile(suspect[:2], (count, 1)))
        others, shares = self._relations != suspect.relation, []
        for p in models:
            messages = pass_messages(p, graph)
            context, paths, _ = encode_pairs(p, messages, self._pairs)
            logits = _logits(p, context + paths + encode_pairs(p, messages, planted).paths)
            shares.append(float(logits.softmax(dim=1)[others, suspect.relation].mean().nan_to_num()))
        return shares

    def _joined_by(self, kinds: Ints) -> PairFeatures:
        """The probed pairs in turn, each with one path of `kinds` and no other."""
        count = len(kinds)
        steps = np.pad(kinds, ((0, 0), (0, 2)))[:, : self._length]
        # One path, over an entity with no other link.
        strength = strengths(np.tile(np.array([1, 1 / 3], np.float32), (count, 1)))
        paths = Paths(np.arange(count + 1), np.arange(count), strength, np.empty((0, 3), np.int64), steps)
        return pair_features(
            self._split.graph,
            self._split.view,
            np.resize(self._heads, count),
            np.resize(self._tails, count),
            paths,
        )


def _logits(p: Parameters, joint: Tensor) -> Tensor:
    return relation_logits(p, joint, tensor(np.array([False])))
