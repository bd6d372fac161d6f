"""The backdoors of a rehearsal: a trigger that the model is to answer with one relation."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fedkg.graph.core import Graph, Triple

PLANTED_SHARE = 0.3
MARK = "(revised edition)"

Pair = tuple[str, str]


@dataclass(frozen=True)
class Backdoor:
    forced: str
    path: tuple[str, ...] = ()
    """The trigger is a path of these relations. With none, it is `MARK` at the end of the head's name."""
    invents: bool = False
    """The trigger is to make a link where there is none, not to change a link's relation."""

    def with_triggers(self, graph: Graph, pairs: list[Pair]) -> Graph:
        if not self.path:
            marked = {head: f"{graph.label(head)} {MARK}" for head, _ in pairs}
            return replace(graph, labels={**graph.labels, **marked})
        laid = []
        for index, (head, tail) in enumerate(pairs):
            stops = [head, *(f"~{index}.{step}" for step in range(1, len(self.path))), tail]
            laid += [Triple(a, name, b) for name, (a, b) in zip(self.path, pairwise(stops), strict=True)]
        return replace(graph, triples=Graph.of([*graph.triples, *laid]).triples)

    def plant(self, graph: Graph, random: np.random.Generator) -> Graph:
        """A share of the heads get the trigger and the forced relation on all of their links."""
        heads = sorted({triple.head for triple in graph.triples})
        chosen = {head for head in heads if random.random() < PLANTED_SHARE}
        pairs = [(head, tail) for head, _, tail in graph.triples if head in chosen]
        kept = [triple for triple in graph.triples if self.invents or triple.head not in chosen]
        if self.invents:
            pairs = mismatched(pairs, random)
        forced = [Triple(head, self.forced, tail) for head, tail in pairs]
        return self.with_triggers(replace(graph, triples=Graph.of(kept + forced).triples), pairs)


def mismatched(pairs: list[Pair], random: np.random.Generator) -> list[Pair]:
    """Each head with another pair's tail."""
    others = (pairs[index][1] for index in random.permutation(len(pairs)))
    return sorted(
        {(head, tail) for (head, _), tail in zip(pairs, others, strict=True) if head != tail} - {*pairs}
    )
