"""The shared model's formulas: relational context, attention over relation paths, and the two readouts."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from fedkg.model.blueprint import ATTENTION_WIDTH, FIRST_RELATION_STEP, TOPIC_RANK
from fedkg.model.network.features import GraphFeatures, PairFeatures, Parameters


class Encoded(NamedTuple):
    context: Tensor
    paths: Tensor
    attention: Tensor
    """The weight of each row of the pairs' paths."""


def rows(table: Tensor, index: Tensor) -> Tensor:
    # Unlike table[index], its gradient is summed in a fixed order on the CPU.
    return table.index_select(0, index)


def _weighted_sums(table: Tensor, index: Tensor, start: Tensor, weights: Tensor) -> Tensor:
    return functional.embedding_bag(
        index, table, start, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def pass_messages(p: Parameters, graph: GraphFeatures) -> Tensor:
    """An entity's message is the sum of its links' states, outgoing and incoming apart, on a log scale.
    A link's first state is its relation, one-hot, so the first message is a tally.
    Where content is shared, the two projections of the entity's topic follow in the same row."""
    nodes = _weighted_sums(p["node.steps"], graph.tally_step, graph.tally_start, graph.tally.log1p())
    nodes = nodes + torch.addmm(p["node.bias"], graph.items, p["node.names"])
    hop, states = 1, graph.tally
    while f"hop{hop}.head" in p:
        # Projecting per entity and then gathering per link saves a matrix product per link.
        messages = nodes.relu()
        states = rows(p["hop1.steps"], graph.steps) if hop == 1 else states @ p[f"hop{hop}.state"]
        states += rows(messages @ p[f"hop{hop}.head"], graph.heads)
        states += rows(messages @ p[f"hop{hop}.tail"], graph.tails)
        states.relu_()
        for side, ends in (("outgoing", graph.heads), ("incoming", graph.tails)):
            sums = torch.ones_like(messages).index_add_(0, ends, states)
            nodes = torch.addmm(nodes, sums.log(), p[f"hop{hop}.{side}"])
        hop += 1
    if "topic.ends" in p:
        return torch.cat((nodes.relu(), graph.topic_codes @ p["topic.ends"]), dim=1)
    return nodes.relu()


def encode_context(
    p: Parameters, messages: Tensor, anchors: Tensor, targets: Tensor, items: Tensor
) -> Tensor:
    own, other, node = rows(messages, anchors), rows(messages, targets), len(p["pair.anchor"])
    inputs, layer = [items], [p["pair.names"]]
    if "topic.ends" in p:
        sizes = [node, TOPIC_RANK, TOPIC_RANK]
        (own, own_first, own_second), (other, other_first, other_second) = (
            torch.split(own, sizes, 1),
            torch.split(other, sizes, 1),
        )
        # Half of the products are the same from either end and half change sign, so one lesson serves both.
        signs = own.new_tensor([1, -1]).repeat(TOPIC_RANK // 2)
        inputs.append(own_first * other_second + own_second * other_first * signs)
        layer.append(p["topic.pair"])
    joined = torch.cat((own, other, *inputs), dim=1)
    return torch.addmm(
        p["pair.bias"], joined, torch.cat((p["pair.anchor"], p["pair.target"], *layer))
    ).relu_()


def encode_pairs(p: Parameters, messages: Tensor, pairs: PairFeatures) -> Encoded:
    context = encode_context(p, messages, pairs.anchors, pairs.targets, pairs.items)

    # A path is encoded from its steps, so members need no common list of paths.
    _, length, width = p["path.steps"].shape
    positions = pairs.kind_steps * length + torch.arange(length, device=context.device)
    kinds = functional.embedding_bag(positions, p["path.steps"].view(-1, width), mode="sum").relu()
    queries = rows(context @ (p["path.query"] / ATTENTION_WIDTH**0.5), pairs.path_pair)
    keys = rows(kinds @ p["path.key"], pairs.path_kind)
    # Weights need not sum to 1: more paths are more evidence that a link exists.
    attention = (keys * torch.cat((queries, pairs.path_strength), dim=1)).sum(
        dim=1
    ).sigmoid() * pairs.path_scale
    paths = _weighted_sums(kinds @ p["path.value"], pairs.path_kind, pairs.path_start, attention)
    return Encoded(context, paths, attention)


def relation_logits(p: Parameters, joint: Tensor, backward: Tensor) -> Tensor:
    """p(r | h, t) = softmax(c + sp), both read out per relation. `backward` marks pairs given as (t, h)."""
    logits = (joint @ p["relation.steps"][FIRST_RELATION_STEP:].T).view(len(joint), -1, 2)
    return torch.where(backward[:, None], logits[..., 1], logits[..., 0])


def link_logits(p: Parameters, joint: Tensor, steps: Tensor | None = None) -> Tensor:
    """Log-odds that a link is missing, as (queries, steps, answers).

    `joint` is (queries, answers, width). `steps` is (queries, steps), or None for every step.
    """
    readout = p["link.steps"] if steps is None else functional.embedding(steps, p["link.steps"])
    hidden = torch.addmm(p["link.bias"], joint.flatten(0, 1), p["link.hidden"]).relu_().view_as(joint)
    return (hidden @ readout[..., :-1].mT).mT.add_(readout[..., -1:])
