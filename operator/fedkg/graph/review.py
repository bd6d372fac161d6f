"""What an editor is shown about a graph, and what the editor decides."""

from dataclasses import dataclass

from fedkg.graph.core import Triple

NAMED_LIKE = "is named like"
"""In evidence, stands for the relation between two entities whose names are alike."""


@dataclass(frozen=True)
class Suggestion:
    """A link that the graph seems to lack."""

    triple: Triple
    probability: float
    evidence: tuple[tuple[Triple, ...], ...]
    """Paths from head to tail, strongest first. Each step is written as the graph has it."""


@dataclass(frozen=True)
class Doubt:
    triple: Triple
    score: float
    """From 0 to 1: how much better a slip explains the link than the rest of the graph does."""
    looks_reversed: bool


@dataclass(frozen=True)
class Decisions:
    """An editor's decisions on suggested links, as `Graph.triples` would have them."""

    accepted: frozenset[Triple] = frozenset()
    rejected: frozenset[Triple] = frozenset()


UNDECIDED = Decisions()


@dataclass(frozen=True)
class Review:
    """All that a member's report asks an editor to look at."""

    suggestions: list[Suggestion]
