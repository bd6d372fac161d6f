"""A model at work on a graph: suggestions, answers to queries, and accuracy."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.graph.review import UNDECIDED, Decisions, Doubt, Review, Suggestion
from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.completion.calibration import probabilities
from fedkg.model.completion.candidates import candidate_links
from fedkg.model.completion.constraints import Constraints
from fedkg.model.completion.doubts import find_doubts
from fedkg.model.completion.evidence import explain
from fedkg.model.completion.scoring import listed, open_scorer
from fedkg.model.file import Model
from fedkg.model.network.indexed import LinkSet
from fedkg.progress import Progress, silent

SUGGESTIONS = 1000
LEAST_PROBABILITY = 0.01
ALWAYS_LISTED = 20


@dataclass(frozen=True)
class Answer:
    triple: Triple
    score: float
    """The answer's share among all answers to its query that the graph lacks."""


class Completer:
    """Indexes the graph and passes messages over it once, so that each query after that is quick."""

    def __init__(self, graph: Graph, model: Model) -> None:
        self._source, self._model = graph, model
        self._scorer = open_scorer(graph, model)
        self._graph = self._scorer.graph

    def review(self, decisions: Decisions = UNDECIDED, progress: Progress = silent) -> Review:
        return Review(self.suggest(rejected=decisions.rejected, progress=progress))

    def suggest(
        self, top: int = SUGGESTIONS, rejected: Collection[Triple] = (), progress: Progress = silent
    ) -> list[Suggestion]:
        self._need_links()
        graph, scorer = self._graph, self._scorer
        links = candidate_links(scorer, np.arange(graph.size), progress)
        chances = probabilities(scorer, links)
        constraints, chosen = Constraints(graph, self._model.blueprint), list[int]()
        refused = {
            *rejected,
            *(Triple(t, r, h) for h, r, t in rejected if r in self._model.blueprint.symmetric),
        }
        for row in np.argsort(-chances, kind="stable"):
            if len(chosen) == top or (len(chosen) >= ALWAYS_LISTED and chances[row] < LEAST_PROBABILITY):
                break
            if graph.decode(*links[row]) not in refused and constraints.admit(*links[row].tolist()):
                chosen.append(row)
        return [
            Suggestion(graph.decode(*links[row]), float(chances[row]), evidence)
            for row, evidence in zip(chosen, explain(scorer, links[chosen]) if chosen else (), strict=True)
        ]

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
        else:
            self._need_links()
            if relation not in graph.step_of:
                raise InputError(
                    f"The model has no relation {relation!r}. It knows {listed(graph.relations)}."
                )
            steps, targets = np.array([graph.step_of[relation] + (head is None)]), np.arange(graph.size)
            logits = self._scorer.all_answers(anchor, steps)[0]
        new = ~self._known.holds(anchor, steps, targets) & (targets != anchor)
        links = np.stack(np.broadcast_arrays(anchor, steps, targets), axis=1)[new]
        shares = softmax(logits[new].astype(np.float64)) if new.any() else logits[new]
        best = np.argsort(-shares, kind="stable")[:top]
        return [Answer(graph.decode(*links[row]), float(shares[row])) for row in best]

    def doubts(self, progress: Progress = silent) -> list[Doubt]:
        """Every link of the graph, the most doubtful first."""
        self._need_links()
        return find_doubts(self._scorer.parameters, self._graph, self._model.blueprint.symmetric, progress)

    @cached_property
    def _known(self) -> LinkSet:
        return LinkSet(self._graph, self._graph.links)

    def _entity(self, name: str | None) -> int:
        if name not in self._graph.entity_index:
            raise InputError(f"The graph has no entity {name!r}. Check its spelling.")
        return self._graph.entity_index[name]

    def _need_links(self) -> None:
        if not self._model.learned_links:
            raise InputError(
                "The model learned relations only, so it cannot tell whether a link exists. "
                "Train it again without --task relations."
            )
