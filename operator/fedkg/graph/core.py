"""A graph in memory, and what is suggested for it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str


@dataclass(frozen=True)
class Graph:
    """One member's graph. `triples` are distinct, sorted and free of self-links."""

    triples: tuple[Triple, ...]
    valid: tuple[Triple, ...] = ()
    """Held-out links that may steer training. With none, training holds out some of its own."""
    unlinked: tuple[str, ...] = ()
    """Entities that the file lists but no triple mentions."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What people call an entity, where the triples hold ids."""

    @classmethod
    def of(cls, triples: Iterable[tuple[str, str, str]]) -> "Graph":
        return cls(tuple(sorted({Triple(*triple) for triple in triples if triple[0] != triple[2]})))

    @property
    def relations(self) -> tuple[str, ...]:
        return tuple(sorted({triple.relation for triple in self.triples}))

    def label(self, entity: str) -> str:
        return self.labels.get(entity, entity)


NAMED_LIKE = "is named like"
"""In evidence, stands for the relation between two entities whose names are alike."""


@dataclass(frozen=True)
class Suggestion:
    """A link that the graph seems to lack."""

    triple: Triple
    probability: float
    evidence: tuple[tuple[Triple, ...], ...]
    """Paths from head to tail, strongest first. Each step is written as the graph has it."""
