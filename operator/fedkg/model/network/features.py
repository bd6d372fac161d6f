"""What the network reads, as tensors: a view of the graph, and pairs of entities in it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fedkg.model.blueprint import Weights
from fedkg.model.network.compiled import Ints, offsets_of
from fedkg.model.network.device import device
from fedkg.model.network.indexed import IndexedGraph, View, both_ways
from fedkg.model.network.paths import Paths

Parameters = dict[str, Tensor]


def tensor(array: np.ndarray) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(device())


def as_parameters(weights: Weights) -> Parameters:
    return {name: tensor(array.copy()) for name, array in weights.items()}


def as_weights(parameters: Parameters) -> Weights:
    return {name: value.detach().cpu().numpy().copy() for name, value in parameters.items()}


class GraphFeatures(NamedTuple):
    heads: Tensor
    steps: Tensor
    tails: Tensor
    items: Tensor
    tally_start: Tensor
    """Entity i owns the rows from tally_start[i] to tally_start[i + 1] of the next two."""
    tally_step: Tensor
    tally: Tensor
    """How many of the entity's links take that step."""
    topic_codes: Tensor
    """Empty unless content is shared."""


class PairFeatures(NamedTuple):
    anchors: Tensor
    targets: Tensor
    items: Tensor
    path_start: Tensor
    path_pair: Tensor
    path_kind: Tensor
    path_strength: Tensor
    path_scale: Tensor
    """1, except where training drops paths at random."""
    kind_steps: Tensor


def graph_features(graph: IndexedGraph, view: View) -> GraphFeatures:
    sources, steps, _ = both_ways(view.links).T
    keys, tally = np.unique(sources * graph.step_count + steps, return_counts=True)
    owners, tally_step = np.divmod(keys, graph.step_count)
    tallies: list[np.ndarray] = [offsets_of(owners, graph.size), tally_step, tally.astype(np.float32)]
    codes = graph.items.topic_codes() if graph.settings.sharing == "content" else np.zeros(0, np.float32)
    arrays: list[np.ndarray] = [*view.links.T, graph.items.features, *tallies, codes]
    return GraphFeatures(*map(tensor, arrays))


def pair_features(
    graph: IndexedGraph, view: View, anchors: Ints, targets: Ints, paths: Paths
) -> PairFeatures:
    items = graph.items.compare(view.in_context, anchors, targets)
    path_pair = np.repeat(np.arange(len(anchors)), np.diff(paths.start))
    scale = np.ones(len(path_pair), np.float32)
    found: list[np.ndarray] = [paths.start, path_pair, paths.kind, paths.strength, scale, paths.steps]
    arrays: list[np.ndarray] = [anchors, targets, items, *found]
    return PairFeatures(*map(tensor, arrays))
