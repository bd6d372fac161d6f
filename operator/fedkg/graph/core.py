"""A graph in memory, and what is suggested for it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fedkg.graph.text import fold


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str


def ends_of(links: Iterable[tuple[str, str, str]]) -> set[str]:
    """The entities that `links` mention."""
    return {end for head, _, tail in links for end in (head, tail)}


class Renaming(NamedTuple):
    """One of a file's own relations, and what the federation calls it."""

    own: str
    agreed: str
    reverse: bool

    def turn(self, triple: Triple, relation: str) -> Triple:
        head, _, tail = triple
        return Triple(tail, relation, head) if self.reverse else Triple(head, relation, tail)


class Item(NamedTuple):
    """What a file says about an entity, beside its name and its links."""

    description: str = ""
    type: str = ""
    level: float | None = None
    """A grade, age, year or term. Only its order and distances within one graph count."""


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
    items: Mapping[str, Item] = field(default_factory=dict)
    """By entity, for those about which the file says something."""
    renamings: tuple[Renaming, ...] = ()
    """How the file's relations became those of `triples`, the most used first."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What reading left out, and why. They name rows, never entities."""

    @classmethod
    def of(cls, triples: Iterable[tuple[str, str, str]]) -> "Graph":
        return cls(tuple(sorted({Triple(*triple) for triple in triples if triple[0] != triple[2]})))

    @property
    def relations(self) -> tuple[str, ...]:
        return tuple(sorted({triple.relation for triple in self.triples}))

    def label(self, entity: str) -> str:
        return self.labels.get(entity, entity)

    def spelled_as(self, relations: Iterable[str]) -> "Graph":
        """With each relation as `relations` spell it, where they differ only in case, spaces, _ or -."""
        agreed = sorted(relations)
        by_key = {fold(name): name for name in agreed}
        names = {own: by_key.get(fold(own), own) for own in self.relations if own not in agreed}
        if all(own == name for own, name in names.items()):
            return self

        def respelled(triples: Iterable[Triple]) -> tuple[Triple, ...]:
            return tuple(sorted({Triple(head, names.get(own, own), tail) for head, own, tail in triples}))

        renamings = self.renamings or tuple(Renaming(own, own, False) for own in self.relations)
        return replace(
            self,
            triples=respelled(self.triples),
            valid=respelled(self.valid),
            renamings=tuple(each._replace(agreed=names.get(each.agreed, each.agreed)) for each in renamings),
        )

    def in_own_words(self, triple: Triple) -> Triple:
        """The link as the member's file would have it."""
        for renaming in self.renamings:
            if renaming.agreed == triple.relation:
                return renaming.turn(triple, renaming.own)
        return triple

    def in_agreed_words(self, triple: Triple) -> Triple:
        """A link from the member's file, as `triples` would have it."""
        for renaming in self.renamings:
            if renaming.own == triple.relation:
                return renaming.turn(triple, renaming.agreed)
        return triple
