"""Gradient steps on a member's graph. Each step hides a slice of the links and learns to restore it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw

from fedkg.model.network.compiled import Ints, Mask
from fedkg.model.network.enhancement import PRIVATE
from fedkg.model.network.features import Parameters, graph_features, tensor
from fedkg.model.network.indexed import View, reversed_links
from fedkg.model.network.layers import pass_messages
from fedkg.model.training.holdout import Split
from fedkg.model.training.objective import PairWeights, losses, make_batch

STEPS_PER_EPOCH = 10
NEGATIVES_PER_POOL = 5
LINK_QUERIES = 384
"""A step ranks answers for only this many queries, because each costs 20 pairs."""
LAST_LINKS_HIDDEN = 0.1
BATCH_LINKS = 2000
MOST_BATCHES = 16
"""Each batch has a gradient for every entity, so with no limit the work would grow as a square."""
SMALL_GRAPH = 3000
"""Graphs up to this many links get the next two in full. Larger ones overfit less, and get less."""
PATH_DROPOUT = 0.2
WEIGHT_DECAY = 0.3
SHARED_EPSILON = 1e-2


class Descent(NamedTuple):
    rate_factor: float
    weight_decay: float
    epsilon: float


FOR_PRIVATE = Descent(3, WEIGHT_DECAY, 1e-8)


def batches_per_step(split: Split) -> int:
    return int(np.clip(len(split.links) // STEPS_PER_EPOCH // BATCH_LINKS, 1, MOST_BATCHES))


def hidden_slices(split: Split, taught: Mask, random: np.random.Generator) -> Iterator[Mask]:
    """Endless. Each has about a tenth of the graph, and all taught links come up before any does again."""
    groups = np.flatnonzero(np.bincount(split.groups[taught]))
    slice_count = min(math.ceil(STEPS_PER_EPOCH * taught.sum() / len(split.links)), len(groups))
    slice_of = np.zeros(len(split.groups), np.int64)
    while True:
        slice_of[random.permutation(groups)] = np.arange(len(groups)) % slice_count
        for index in range(slice_count):
            yield taught & (slice_of[split.groups] == index)


@dataclass
class Trainer:
    split: Split
    parameters: Parameters
    random: np.random.Generator
    learns_links: bool = True
    link_queries: int = LINK_QUERIES
    spares_last_links: bool = False
    """Seldom hide an entity's last link. An entity left bare gives the answer away, so this teaches more,
    but from fewer links: one small graph alone has too few to spare."""
    taught: Mask | None = None
    """The links to restore, if not all. The others serve as evidence only."""
    pair_weights: PairWeights | None = None
    shares_steps: bool = False
    """The steps will be averaged with others'. That multiplies the weight decay, which all agree on, and it
    needs steps that grow with their gradient: Adam's first few would each be a bare sign."""

    def __post_init__(self) -> None:
        taught = self.split.learnable if self.taught is None else self.taught
        self._slices = hidden_slices(self.split, taught, self.random)
        self._regularisation = float(np.clip(SMALL_GRAPH / len(self.split.links), 0.1, 1))
        self._moments = {
            name: (torch.zeros_like(value), torch.zeros_like(value), value.new_zeros(()))
            for name, value in self.parameters.items()
        }
        decay = WEIGHT_DECAY * self._regularisation
        shared = Descent(1, decay / 3, SHARED_EPSILON) if self.shares_steps else Descent(1, decay, 1e-8)
        self._groups: dict[Descent, list[str]] = {}
        for name, value in self.parameters.items():
            value.requires_grad_()
            self._groups.setdefault(FOR_PRIVATE if name.startswith(PRIVATE) else shared, []).append(name)

    def step(self, rate: float) -> None:
        """Passing messages is the costly part on a large graph, so several batches share one pass, each
        with a descent for the weights that come after it."""
        split, p = self.split, self.parameters
        hidden = next(self._slices)
        if self.spares_last_links:
            hidden = self._without_last_links(hidden)
        view = split.graph.view(split.learnable & ~hidden)
        messages = pass_messages(p, graph_features(split.graph, view))
        cut = messages.detach().requires_grad_()
        queries = self._queries(split.graph.links[hidden])
        batches = np.array_split(queries, min(len(queries), batches_per_step(split)))
        for batch in batches:
            torch.autograd.backward(self._loss(view, cut, batch))
            if batch is batches[-1]:
                assert cut.grad is not None
                # Handing torch the gradient itself makes it import SymPy, which takes a second.
                torch.autograd.backward(torch.dot(messages.flatten(), cut.grad.flatten()))
            for descent, names in self._groups.items():
                self._descend(rate, descent, names)

    def _loss(self, view: View, messages: Tensor, queries: Ints) -> Tensor:
        p, ranked = self.parameters, min(len(queries), self.link_queries) if self.learns_links else 0
        if len(queries) <= 2 * ranked:
            queries = queries[:ranked]  # So few more would cost more than they teach.
        blend, dropout = float("private.entities" in p), PATH_DROPOUT * self._regularisation
        total = messages.new_zeros(())
        for part, per_pool in ((queries[:ranked], NEGATIVES_PER_POOL), (queries[ranked:], 0)):
            if len(part):
                batch = make_batch(
                    self.split, view, part, per_pool, p["path.steps"].shape[1], self.random, self.pair_weights
                )
                kept = self.random.random(len(batch.pairs.path_scale), np.float32) >= dropout
                batch.pairs.path_scale.mul_(tensor(kept) / (1 - dropout))
                loss = losses(p, messages, batch, blend)
                total = total + loss.relation.sum() / len(queries) + (loss.link + loss.enhanced).mean()
        return total

    def _without_last_links(self, hidden: Mask) -> Mask:
        split, ends = self.split, self.split.graph.links[:, ::2]
        degree = np.bincount(ends[split.learnable & ~hidden].ravel(), minlength=split.graph.size)
        anyway = self.random.random(len(ends))[split.groups] < LAST_LINKS_HIDDEN
        fewer: Mask = hidden & (degree[ends].all(axis=1) | anyway)
        return fewer if fewer.any() else hidden

    def _queries(self, links: Ints) -> Ints:
        """Each link from either end, in random order; from one end only where there are plenty."""
        queries = np.stack((links, reversed_links(links)))
        if len(links) > self.link_queries:
            queries = queries[self.random.integers(2, size=len(links)), np.arange(len(links))]
        return self.random.permutation(queries.reshape(-1, 3))

    @torch.no_grad()
    def _descend(self, rate: float, descent: Descent, group: list[str]) -> None:
        p = self.parameters
        names = [name for name in group if p[name].grad is not None]
        if not names:
            return
        gradients = [gradient for name in names if (gradient := p[name].grad) is not None]
        means, squares, counts = map(list, zip(*(self._moments[name] for name in names), strict=True))
        # The function, because the optimiser class takes over a second to import torch's compiler.
        adamw(
            [p[name] for name in names], gradients, means, squares, [], counts,
            fused=True, amsgrad=False, maximize=False,
            beta1=0.8, beta2=0.98, eps=descent.epsilon,
            lr=rate * descent.rate_factor, weight_decay=descent.weight_decay,
        )  # fmt: skip
        for name in names:
            p[name].grad = None
