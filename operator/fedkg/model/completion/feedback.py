"""What an editor's decisions teach: a correction to the log-odds of the links that resemble them."""

import numpy as np
from scipy.sparse import csr_array, hstack

from fedkg.model.blueprint import Blueprint
from fedkg.model.completion.calibration import indicators, log_odds, regress
from fedkg.model.completion.orders import Orders
from fedkg.model.completion.scoring import PAIRS_AT_ONCE, Scorer
from fedkg.model.network.compiled import Ints
from fedkg.model.network.indexed import LinkSet

# How far the log-odds are expected to move for all links, for a relation, for an item at one end of a
# relation, and between links that the model sees quite differently.
ALL, RELATION, END, LOOK = 0.4, 0.8, 0.4, 0.4


def correction(
    scorer: Scorer, blueprint: Blueprint, accepted: Ints, rejected: Ints, links: Ints
) -> np.ndarray:
    """`scorer` sees the accepted links. They are judged as the editor saw them, in a graph without them."""
    graph = scorer.graph
    rejected = rejected[~LinkSet(graph, graph.links).holds(*rejected.T)]
    decided = np.concatenate((accepted, rejected))
    if not len(decided) or not len(links):
        return np.zeros(len(links))
    before = Scorer(scorer.parameters, graph, graph.view(~LinkSet(graph, accepted).holds(*graph.links.T)))
    stated = log_odds(before, decided, Orders(graph, before.view.links, blueprint).imply(decided))
    design = _design(np.concatenate((decided, links)), _looks(before, decided), _looks(scorer, links))
    labels = np.arange(len(decided)) < len(accepted)
    weights = regress(design[: len(decided)], stated, labels, np.ones(design.shape[1]))
    shifts: np.ndarray = design[len(decided) :] @ weights
    return shifts


def _looks(scorer: Scorer, links: Ints) -> np.ndarray:
    """Each pair as the model sees it: its context and its paths."""
    parts = np.array_split(links, 1 + len(links) // PAIRS_AT_ONCE)
    return np.concatenate(
        [scorer.joint(part[:, 0].copy(), part[:, 2].copy()).cpu().numpy() for part in parts]
    )


def _design(links: Ints, decided_looks: np.ndarray, other_looks: np.ndarray) -> csr_array:
    heads, steps, tails = links.T
    looks = np.concatenate((decided_looks, other_looks)) - decided_looks.mean(axis=0)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True) + 1e-9
    groups = [
        (ALL, 0 * steps),
        (RELATION, steps),
        *((END, end * (steps.max() + 1) + steps) for end in (heads, tails)),
    ]
    columns = [
        scale * indicators(np.unique(keys, return_inverse=True)[1], len(np.unique(keys)))
        for scale, keys in groups
    ]
    return hstack([*columns, csr_array(LOOK * looks)], "csr")
