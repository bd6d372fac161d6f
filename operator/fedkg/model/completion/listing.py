"""The list that an editor sees: candidates with their probabilities, less all that is unsound or no news."""

from itertools import islice

import numpy as np
from scipy.special import expit

from fedkg.graph.core import Graph, Triple
from fedkg.graph.review import Decisions, Suggestion, balanced_order, fitting
from fedkg.model.blueprint import Blueprint
from fedkg.model.completion.calibration import log_odds
from fedkg.model.completion.candidates import candidate_links
from fedkg.model.completion.constraints import Constraints, possible_steps
from fedkg.model.completion.evidence import explain
from fedkg.model.completion.feedback import correction
from fedkg.model.completion.orders import Orders
from fedkg.model.completion.scoring import Scorer
from fedkg.model.network.compiled import Ints, Mask
from fedkg.model.network.indexed import LinkSet
from fedkg.progress import Progress

LEAST_PROBABILITY = 0.02
FEWEST_FOR_A_NEW_ITEM = 5
"""Whoever asks about an item without links knows that it needs some."""


class Listing:
    """For a graph in which the decisions are carried out. `step` and `anchor` narrow the search."""

    def __init__(
        self,
        source: Graph,
        scorer: Scorer,
        blueprint: Blueprint,
        decisions: Decisions,
        step: int | None,
        anchor: int | None,
        progress: Progress,
    ) -> None:
        self._scorer, graph = scorer, scorer.graph
        self._orders = Orders(graph, graph.links, blueprint)
        accepted, rejected, refused = (
            graph.encode(sorted(fitting(links, source)))
            for links in (decisions.accepted, decisions.rejected, decisions.removed.union(source.valid))
        )
        anchors = np.arange(graph.size) if anchor is None else np.array([anchor])
        links = candidate_links(scorer, anchors, possible_steps(source, graph), step, progress)
        links = links[~self._among(links, np.concatenate((rejected, refused)))]
        implied = self._orders.imply(links)
        odds = log_odds(scorer, links, implied)
        chances = expit(odds + correction(scorer, blueprint, accepted, rejected, links))
        is_new = anchor is not None and scorer.view.adjacency.degree[anchor] == 0
        count = max(int((chances >= LEAST_PROBABILITY).sum()), FEWEST_FOR_A_NEW_ITEM * is_new)
        best = np.argsort(-chances, kind="stable")[:count]
        self._links, self._chances, self._implied = links[best], chances[best], implied[best]

    def best(self, top: int, implied: bool | None) -> list[Suggestion]:
        """Those that are `implied`, or are not, or with None both. They take turns for the places."""
        rows = np.flatnonzero((self._implied == implied) | (implied is None))
        links, constraints = self._links, Constraints(self._orders)
        turns = rows[balanced_order(links[rows].tolist(), self._chances[rows].tolist())].tolist()
        chosen = sorted(
            islice((row for row in turns if constraints.admit(*links[row].tolist())), max(top, 0))
        )
        decode = self._scorer.graph.decode
        return [
            Suggestion(
                decode(*links[row]), float(self._chances[row]), (chain,) if chain else paths, bool(chain)
            )
            for row, paths in zip(chosen, explain(self._scorer, links[chosen]) if chosen else (), strict=True)
            for chain in [self._chain(links[row]) if self._implied[row] else ()]
        ]

    def _chain(self, link: Ints) -> tuple[Triple, ...]:
        return tuple(self._scorer.graph.decode(*each) for each in self._orders.chain(*link.tolist()))

    def _among(self, links: Ints, others: Ints) -> Mask:
        """In a symmetric relation, a link's mirror says the same."""
        symmetric = [self._orders.family(step).is_symmetric for step in others[:, 1].tolist()]
        mirrors = others[np.array(symmetric, np.bool_), ::-1]
        return LinkSet(self._scorer.graph, np.concatenate((others, mirrors))).holds(*links.T)
