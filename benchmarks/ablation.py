"""What each part of the model adds: train without it."""

from collections.abc import Iterator
from unittest import mock

import numpy as np
import torch

from benchmarks.accuracy import figures
from benchmarks.runs import Runs
from benchmarks.tables import print_table
from fedkg import api
from fedkg.model.network import features, indexed, paths
from fedkg.model.training import fitting

GRAPHS = (("ccss", "high-school"), ("ccss", "grades-3-5"), ("marble", "mathematics"))
_index_names, _trace = indexed.index_names, paths._trace
_graph_features = features.GraphFeatures


def _no_links(heads, steps, tails, name_shapes, tally_start, tally_step, tally):
    return _graph_features(heads[:0], steps[:0], tails[:0], name_shapes, tally_start, tally_step, tally * 0)


WITHOUT = {
    "nothing": mock.patch.dict({}),
    "context": mock.patch.object(features, "GraphFeatures", _no_links),
    "paths": mock.patch.object(paths, "_trace", lambda g, a, t, _, *rest: _trace(g, a, t, 0, *rest)),
    "attention": mock.patch.object(torch.Tensor, "sigmoid", lambda logits: logits * 0 + 0.5),
    "names": mock.patch.object(indexed, "index_names", lambda labels: _index_names(["0"] * len(labels))),
    "the enhancement": mock.patch.object(fitting, "BLENDS", (1e-9,)),
}


def ablation(runs: Runs) -> None:
    graphs = [runs.members(federation, 1) / member for federation, member in GRAPHS]

    def rows() -> Iterator[tuple[object, ...]]:
        for part, removed in WITHOUT.items():
            with removed:
                found = np.array([figures(path, api.train(api.read_graph(path))) for path in graphs])
            yield part, found[:, 0].mean(), *found[:, 1]

    header = ("Without", "Mean relation Hit@1", *(f"Link MRR, {' '.join(graph)}" for graph in GRAPHS))
    print_table("Ablation, trained alone", header, rows())
