"""What training minimises, on a batch of links that the view hides."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.network.compiled import Floats, Ints
from fedkg.model.network.enhancement import enhancement_logits
from fedkg.model.network.features import PairFeatures, Parameters, pair_features, tensor
from fedkg.model.network.indexed import View
from fedkg.model.network.layers import encode_pairs, link_logits, relation_logits, rows
from fedkg.model.network.paths import find_paths
from fedkg.model.training.holdout import Split

EXISTENCE_WEIGHT = 0.2
FEEDBACK = 0.1
RANK_SHARPNESS = 2


PairWeights = Callable[[Ints, Ints], Floats]
"""How much each pair of entities counts as a wrong answer."""


class Batch(NamedTuple):
    """Queries (anchor, step, ?), each with its right answer first and any wrong ones after it."""

    steps: Tensor
    """(queries, 2): the query's step, then one at random. Most queries one could ask have no answer."""
    pairs: PairFeatures
    weights: Tensor
    """(queries, 2, answers): how many wrong entities an answer stands for, under each of the two steps."""


class Losses(NamedTuple):
    """Each has one entry per query."""

    relation: Tensor
    link: Tensor
    enhanced: Tensor
    rank: Tensor
    """A smooth estimate of the right answer's rank. Only outside training."""


def make_batch(
    split: Split,
    view: View,
    queries: Ints,
    per_pool: int,
    path_length: int,
    random: np.random.Generator,
    pair_weights: PairWeights | None = None,
) -> Batch:
    anchors, step, answers = (
        column[:, None] for column in queries[np.argsort(queries[:, 0], kind="stable")].T
    )
    steps = np.hstack((step, random.integers(FIRST_RELATION_STEP, split.graph.step_count, step.shape)))
    weights = np.zeros((len(queries), 2, 1), np.float32)
    if per_pool:
        wrong, stands_for = split.sampler.draw(
            view.adjacency, anchors.flatten(), steps[:, 0], per_pool, random
        )
        stands_for[(wrong == anchors) | (wrong == answers)] = 0
        if pair_weights:
            stands_for *= pair_weights(anchors, wrong)
        is_known = split.known.holds(anchors[:, None], steps[:, :, None], wrong[:, None])
        answers, weights = np.hstack((answers, wrong)), np.dstack((weights, stands_for[:, None] * ~is_known))
    anchors, targets = np.repeat(anchors, answers.shape[1]), answers.flatten()
    paths = find_paths(view.adjacency, anchors, targets, path_length, split.graph.step_count)
    return Batch(tensor(steps), pair_features(split.graph, view, anchors, targets, paths), tensor(weights))


def losses(p: Parameters, messages: Tensor, batch: Batch, blend: float = 0.0) -> Losses:
    steps, weights = batch.steps[:, 0], batch.weights[:, 0]
    context, paths, _ = encode_pairs(p, messages, batch.pairs)
    joint = (context + paths).view(*weights.shape, -1)
    right = torch.arange(0, len(paths), weights.shape[1], device=paths.device)
    by_relation = relation_logits(p, rows(joint.flatten(0, 1), right), (steps & 1).bool())
    relation = functional.cross_entropy(by_relation, (steps - FIRST_RELATION_STEP) >> 1, reduction="none")
    link = enhanced = rank = torch.zeros_like(relation)
    if weights.shape[1] > 1:
        logits = link_logits(p, joint, batch.steps)
        # The softmax ranks a query's answers; the logistic terms make scores comparable across queries.
        missed = functional.softplus(-logits[:, 0, 0])
        invented = (functional.softplus(logits) * batch.weights).sum(dim=(1, 2)).log1p()
        link = _ranking_loss(logits[:, 0], weights) + EXISTENCE_WEIGHT * (missed + invented)
        if not logits.requires_grad:
            rank = 1 + ((logits[:, 0] - logits[:, 0, :1]).mul_(RANK_SHARPNESS).sigmoid_() * weights).sum(
                dim=1
            )
        if blend:
            anchors, targets = rows(batch.pairs.anchors, right), batch.pairs.targets.view_as(weights)
            readout = rows(p["relation.steps"], steps).detach()
            path_term = (paths.view_as(joint) * readout[:, None]).sum(dim=2)
            # The value is the shared score plus the private one. The shared weights receive a gradient
            # through the path term only, and a small one: embeddings learn training links by heart.
            shared = logits[:, 0].detach() + FEEDBACK * (path_term - path_term.detach())
            enhanced = _ranking_loss(shared + blend * enhancement_logits(p, anchors, steps, targets), weights)
    return Losses(relation, link, enhanced, rank)


def _ranking_loss(logits: Tensor, weights: Tensor) -> Tensor:
    """Estimates the cross-entropy of a softmax over all entities."""
    stands_for = torch.cat((torch.ones_like(weights[:, :1]), weights[:, 1:]), dim=1)
    return (logits + stands_for.log()).logsumexp(dim=1) - logits[:, 0]
