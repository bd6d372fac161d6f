"""A model at work on a graph: suggestions, answers to queries, and accuracy."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.graph.review import UNDECIDED, Decisions, Doubt, Review, Suggestion
from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.completion.doubts import ERROR_RATE, find_doubts
from fedkg.model.completion.scoring import listed, open_scorer
from fedkg.model.file import Model
from fedkg.model.network.indexed import LinkSet
from fedkg.progress import Progress, silent

if TYPE_CHECKING:
    from fedkg.model.completion.listing import Listing

SUGGESTIONS = 1000
MOST_EXTRAS = 200
"""Of implied links, and of doubts, in a review."""
LEAST_DOUBT = 0.5
MOST_DOUBTED_SHARE = 2 * ERROR_RATE
"""Of a graph's links. A model that has learnt little would doubt far more than can be wrong."""


@dataclass(frozen=True)
class Answer:
    triple: Triple
    score: float
    """The answer's share among all answers to its query that the graph lacks."""


class Completer:
    """Indexes the graph and passes messages over it once, so that each query after that is quick."""

    def __init__(self, graph: Graph, model: Model) -> None:
        graph = graph.spelled_as(model.blueprint.relations)
        self._source, self._model = graph, model
        self._scorer = open_scorer(graph, model)
        self._graph = self._scorer.graph

    def suggest(
        self,
        top: int = SUGGESTIONS,
        rejected: Collection[Triple] = (),
        progress: Progress = silent,
        *,
        decisions: Decisions = UNDECIDED,
        relation: str | None = None,
        item: str | None = None,
        implied: bool = False,
    ) -> list[Suggestion]:
        """The most probable first. Links that known ones imply are left out, unless `implied` is set."""
        decisions = replace(decisions, rejected=decisions.rejected | {Triple(*link) for link in rejected})
        return self._listing(decisions, relation, item, progress).best(top, None if implied else False)

    def review(
        self,
        decisions: Decisions = UNDECIDED,
        progress: Progress = silent,
        *,
        top: int = SUGGESTIONS,
        relation: str | None = None,
        item: str | None = None,
    ) -> Review:
        """All that the review page lists: new links, implied ones, and known links that look wrong."""
        listing = self._listing(decisions, relation, item, progress)
        settled = decisions.kept | decisions.removed | decisions.reversed | decisions.accepted
        doubts = [
            doubt
            for doubt in self.doubts(progress)[: math.ceil(MOST_DOUBTED_SHARE * len(self._graph.links))]
            if doubt.score >= LEAST_DOUBT and doubt.triple not in settled
            if relation in (None, doubt.triple.relation) and item in (None, *doubt.triple[::2])
        ]
        extra = min(top, MOST_EXTRAS)
        return Review(listing.best(top, False), listing.best(extra, True), doubts[:extra])

    def predict(
        self, head: str | None, relation: str | None, tail: str | None, top: int = 10
    ) -> list[Answer]:
        """Fill in the one of the three that is None, best first. Links of the graph are left out."""
        if [head, relation, tail].count(None) != 1:
            raise InputError("A query leaves exactly one of head, relation and tail open.")
        graph = self._graph
        anchor = np.array([self._entity(tail if head is None else head)])
        if relation is None:
            # The question runs the user's way, and some of the user's relations are read reversed.
            own = [self._source.in_own_words(Triple("h", name, "t")) for name in graph.relations]
            backward = np.array([triple.head == "t" for triple in own])
            steps = np.arange(FIRST_RELATION_STEP, graph.step_count, 2) + backward
            targets = np.array([self._entity(tail)])
            forth, back = self._scorer.relations(np.append(anchor, targets), np.append(targets, anchor))
            logits = np.where(backward, back, forth)
            if backward.any() and self._model.learned_links and graph.settings.version > 1:
                # Each direction's shares add up to 1 even if no link runs that way, so weigh them by that.
                exists = self._scorer.links(
                    anchor.repeat(len(steps)), steps, np.tile(targets, (len(steps), 1))
                )
                logits -= np.logaddexp(0, -exists[:, 0])
        else:
            self._need_links()
            steps, targets = np.array([self._step(relation) + (head is None)]), np.arange(graph.size)
            logits = self._scorer.all_answers(anchor, steps)[0]
        new = ~self._known.holds(anchor, steps, targets) & (targets != anchor)
        links = np.stack(np.broadcast_arrays(anchor, steps, targets), axis=1)[new]
        shares = torch.from_numpy(logits[new]).double().softmax(0).numpy()
        best = np.argsort(-shares, kind="stable")[:top]
        return [Answer(graph.decode(*links[row]), float(shares[row])) for row in best]

    def doubts(self, progress: Progress = silent) -> list[Doubt]:
        """Every link of the graph, the most doubtful first."""
        self._need_links()
        return find_doubts(self._scorer.parameters, self._graph, self._model.blueprint.symmetric, progress)

    def _listing(
        self, decisions: Decisions, relation: str | None, item: str | None, progress: Progress
    ) -> "Listing":
        # SciPy and NetworkX take longer to import than a query takes to answer.
        from fedkg.model.completion.listing import Listing

        self._need_links()
        step = None if relation is None else self._step(relation)
        source = decisions.carried_out(self._source)
        scorer = self._scorer if source is self._source else open_scorer(source, self._model)
        anchor = None if item is None else self._entity(item)
        return Listing(source, scorer, self._model.blueprint, decisions, step, anchor, progress)

    @cached_property
    def _known(self) -> LinkSet:
        return LinkSet(self._graph, self._graph.links)

    def _entity(self, name: str | None) -> int:
        if name not in self._graph.entity_index:
            raise InputError(f"The graph has no entity {name!r}. Check its spelling.")
        return self._graph.entity_index[name]

    def _step(self, relation: str) -> int:
        if relation not in self._graph.step_of:
            raise InputError(
                f"The model has no relation {relation!r}. It knows {listed(self._graph.relations)}."
            )
        return self._graph.step_of[relation]

    def _need_links(self) -> None:
        if not self._model.learned_links:
            raise InputError(
                "The model learned relations only, so it cannot tell whether a link exists. "
                "Train it again without --task relations."
            )
