"""Match what someone typed to the names in a graph."""

import difflib
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable

from fedkg.errors import InputError
from fedkg.graph.core import Graph, ends_of
from fedkg.graph.reading import some
from fedkg.graph.text import clean, fold


def nearest(name: str, choices: Iterable[str], least: float = 0.0) -> str | None:
    by_key = {fold(choice): choice for choice in choices}
    return next((by_key[key] for key in difflib.get_close_matches(fold(name), by_key, 1, least)), None)


def unmapped_relations(graph: Graph, agreed: Collection[str]) -> list[str]:
    """A message for each relation that is outside the federation's terms."""
    messages = []
    for relation in graph.spelled_as(agreed).relations:
        if relation not in agreed:
            own = next((each.own for each in graph.renamings if each.agreed == relation), relation)
            name = nearest(relation, agreed)
            messages.append(
                f"The relation {relation} is not one of the federation's, so it helps this member only. "
                f"The nearest is {name}. If they mean the same, rename it ({shlex.quote(f'{own}={name}')})."
            )
    return messages


class EntityFinder:
    """Finds an entity by its id, else by its label, else by either in another letter case."""

    def __init__(self, graph: Graph) -> None:
        self._entities = ends_of(graph.triples + graph.valid).union(graph.unlinked)
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        self._graph = graph
        for entity in sorted(self._entities):
            for name in {entity.casefold(), graph.label(entity).casefold()}:
                self._by_name[name].append(entity)

    def find(self, name: str) -> str:
        if name in self._entities:
            return name
        alike = self._by_name.get(clean(name).casefold(), [])
        matches = [entity for entity in alike if self._graph.label(entity) == name] or alike
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(
                f"{len(matches)} entities are called {name}. Use one of their ids: {some(matches)}."
            )
        close = nearest(name, [*self._entities, *self._graph.labels.values()], least=0.6)
        cure = f"Did you mean {close}?" if close else "Write it as the graph does."
        raise InputError(f"the graph has no entity {name}. {cure}")
