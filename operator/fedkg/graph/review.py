"""What an editor is shown about a graph, and what the editor decides."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

from fedkg.graph.core import Graph, Triple, ends_of

LIKE = "is like"
"""In evidence, stands for the relation between two items whose names or meanings are alike."""
_RELATION_TURNS_TO_A_QUARTER = 30
_ITEM_TURNS_TO_A_HALF = 2


@dataclass(frozen=True)
class Suggestion:
    """A link that the graph seems to lack."""

    triple: Triple
    probability: float
    evidence: tuple[tuple[Triple, ...], ...]
    """Paths from head to tail, strongest first. Each step is written as the graph has it."""
    implied: bool = False
    """Whether known links already say as much. They are then its one path of evidence."""


@dataclass(frozen=True)
class Doubt:
    triple: Triple
    score: float
    """From 0 to 1: how much better a slip explains the link than the rest of the graph does."""
    looks_reversed: bool


@dataclass(frozen=True)
class Review:
    """All that a member's report asks an editor to look at."""

    suggestions: Sequence[Suggestion]
    implied: Sequence[Suggestion] = ()
    doubts: Sequence[Doubt] = ()


def balanced_order(links: Iterable[Sequence[Hashable]], probabilities: Iterable[float]) -> list[int]:
    """The places of links that come most probable first, reordered so that relations and items take turns.

    A link's claim shrinks with the links of its relation above it, so a relation's share of a long list
    follows the square root of its probabilities. It also shrinks with those that share an end, because
    links at one item tend to be wrong together.
    """
    above, claims = Counter[Hashable](), []
    for (head, relation, tail), probability in zip(links, probabilities, strict=True):
        ends = (head, relation, None), (None, relation, tail)
        repeats = max(above[end] for end in ends) / _ITEM_TURNS_TO_A_HALF
        claims.append(probability / (1 + above[relation] / _RELATION_TURNS_TO_A_QUARTER) ** 2 / (1 + repeats))
        above.update((relation, *ends))
    return sorted(range(len(claims)), key=lambda place: -claims[place])


def in_turns(suggestions: Sequence[Suggestion]) -> list[Suggestion]:
    """In the order of the review page."""
    order = balanced_order((each.triple for each in suggestions), (each.probability for each in suggestions))
    return [suggestions[place] for place in order]


Choice = Literal["accepted", "rejected", "kept", "removed", "reversed"]
"""The first two are made on a suggestion, the others on a known link that looks wrong."""
CHOICES: tuple[Choice, ...] = get_args(Choice)


class Record(NamedTuple):
    """One decision, on a link in the words of the member's own file."""

    link: Triple
    decision: Choice | Literal["undecided"]
    id: str
    """Tells it from the other records of its link."""
    replaces: tuple[str, ...] = ()
    """The records that its author had seen, and overruled."""


@dataclass(frozen=True)
class Decisions:
    """An editor's decisions, on links as `Graph.triples` would have them."""

    accepted: frozenset[Triple] = frozenset()
    rejected: frozenset[Triple] = frozenset()
    kept: frozenset[Triple] = frozenset()
    removed: frozenset[Triple] = frozenset()
    reversed: frozenset[Triple] = frozenset()
    disputed: frozenset[Triple] = frozenset()
    """Links on which editors disagree. They are in no other set."""
    records: tuple[Record, ...] = field(default=(), compare=False)
    """What the sets were read from, if they were."""

    def links(self, choice: Choice) -> frozenset[Triple]:
        links: frozenset[Triple] = getattr(self, choice)
        return links

    def as_records(self, graph: Graph) -> tuple[Record, ...]:
        return self.records or tuple(
            Record(graph.in_own_words(link), choice, choice)
            for choice in CHOICES
            for link in sorted(self.links(choice))
        )

    def carried_out(self, graph: Graph) -> Graph:
        """The graph as the editor wants it. Links on items or relations that it lacks are passed over."""
        known = frozenset(graph.triples)
        turned = {Triple(tail, relation, head) for head, relation, tail in self.reversed & known}
        triples = (known - self.removed - self.reversed) | turned | fitting(self.accepted, graph)
        if triples == known:
            return graph
        unlinked = ends_of(known).union(graph.unlinked) - ends_of(triples)
        return replace(graph, triples=tuple(sorted(triples)), unlinked=tuple(sorted(unlinked)))


UNDECIDED = Decisions()


def fitting(links: Iterable[Triple], graph: Graph) -> set[Triple]:
    """The links that join two items of `graph` by one of its relations."""
    items, relations = ends_of(graph.triples).union(graph.unlinked), set(graph.relations)
    return {
        Triple(head, relation, tail)
        for head, relation, tail in links
        if relation in relations and head != tail and head in items and tail in items
    }
