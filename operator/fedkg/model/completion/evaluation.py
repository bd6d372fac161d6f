"""Filtered ranks. Other true answers are left out of a ranking, and ties share their mean rank."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.completion.scoring import Scorer, listed, open_scorer
from fedkg.model.file import Model
from fedkg.model.network.compiled import Floats, Ints, Mask
from fedkg.model.network.indexed import LinkSet, both_ways

SCORES_AT_ONCE = 2**20


@dataclass(frozen=True)
class Ranking:
    queries: int
    mrr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float

    @classmethod
    def of(cls, ranks: np.ndarray) -> "Ranking":
        return cls(len(ranks), float((1 / ranks).mean()), *(float((ranks <= k).mean()) for k in (1, 3, 10)))


@dataclass(frozen=True)
class Evaluation:
    relations: Ranking
    links: Ranking | None
    """None for a model that learned relations only."""
    by_relation: Mapping[str, Ranking] = field(default_factory=dict)
    """`links`, for each relation apart."""
    in_graph: int = 0
    """Test links that the graph holds. They are not scored, because the model sees them."""


def evaluate(
    graph: Graph, model: Model, test: Sequence[Triple], link_sample: int | None = None
) -> Evaluation:
    """Filtered MRR and Hits@k on `test`; for links, on at most `link_sample` of its triples."""
    if not test:
        raise InputError("There are no test links to evaluate on.")
    graph = graph.spelled_as(model.blueprint.relations)
    test = Graph(tuple(test)).spelled_as(model.blueprint.relations).triples
    scorer = open_scorer(graph, model, [*graph.valid, *test])
    indexed = scorer.graph
    links = indexed.encode(test)
    if not len(links):
        raise InputError(f"No test link uses a relation of the model ({listed(indexed.relations)}).")
    seen = LinkSet(indexed, indexed.links).holds(*links.T)
    if seen.all():
        raise InputError("Every test link is in the graph already. Test on links that the graph lacks.")
    links = links[~seen]
    true = LinkSet(indexed, np.concatenate((indexed.links, indexed.encode(graph.valid), links)))
    relations = Ranking.of(relation_ranks(scorer, links, true))
    if not model.learned_links:
        return Evaluation(relations, None, in_graph=int(seen.sum()))
    links = at_most(links, link_sample)
    ranks, steps = link_ranks(scorer, links, true), np.tile(links[:, 1], 2)
    by_relation = {indexed.relation_of(step): Ranking.of(ranks[steps == step]) for step in np.unique(steps)}
    return Evaluation(relations, Ranking.of(ranks), by_relation, int(seen.sum()))


def filtered_ranks(scores: Floats, right: Ints, left_out: Mask) -> np.ndarray:
    queries = np.arange(len(scores))
    rivals = ~left_out
    rivals[queries, right] = False
    own = scores[queries, right][:, None]
    # Written so that a score that is not a number ranks last.
    ahead, level = ~(scores <= own) & rivals, (scores == own) & rivals
    ranks: np.ndarray = 1 + ahead.sum(axis=1) + level.sum(axis=1) / 2
    return ranks


def relation_ranks(scorer: Scorer, links: Ints, true: LinkSet) -> np.ndarray:
    heads, steps, tails = links.T
    every_step = np.arange(FIRST_RELATION_STEP, scorer.graph.step_count, 2)
    left_out = true.holds(heads[:, None], every_step, tails[:, None])
    return filtered_ranks(scorer.relations(heads, tails), (steps - FIRST_RELATION_STEP) // 2, left_out)


def link_ranks(scorer: Scorer, links: Ints, true: LinkSet) -> np.ndarray:
    """Ranks over (h, r, ?) and (?, r, t). Every entity but the given one is a candidate."""
    everyone, queries, ranks = np.arange(scorer.graph.size), both_ways(links), []
    at_once = max(1, SCORES_AT_ONCE // len(everyone))
    for first in range(0, len(queries), at_once):
        anchors, steps, targets = queries[first : first + at_once].T
        left_out = true.holds(anchors[:, None], steps[:, None], everyone) | (anchors[:, None] == everyone)
        ranks.append(filtered_ranks(scorer.all_answers(anchors, steps), targets, left_out))
    return np.concatenate(ranks)


def at_most(links: Ints, count: int | None) -> Ints:
    """The same sample on every call."""
    return links[np.random.default_rng(0).permutation(len(links))[:count]]
