"""Outlines, whose items are known by their place under others."""

from collections import Counter
from collections.abc import Iterable, Mapping

from fedkg.graph.reading import Reading
from fedkg.graph.text import caption

CHILD_OF = "child_of"
Branch = tuple[str, ...]
"""The names from the top of an outline down to one item."""


def add_tree(
    reading: Reading, branches: Iterable[Branch], ids: Mapping[Branch, str] | None = None
) -> dict[Branch, str]:
    """Add the items and their links upward. Namesakes are told apart by what is above: "Sets / Summary"."""
    depths = {branch[:end]: 1 for branch in branches for end in range(1, len(branch) + 1)}
    while True:
        uses = Counter(branch[-depth:] for branch, depth in depths.items())
        alike = [each for each, depth in depths.items() if uses[each[-depth:]] > 1 and depth < len(each)]
        if not alike:
            break
        depths |= {branch: depths[branch] + 1 for branch in alike}
    entities = {branch: " / ".join(branch[-depth:]) for branch, depth in depths.items()}
    entities |= ids or {}
    for branch, entity in entities.items():
        reading.items[entity] = caption(branch[-1])
        if len(branch) > 1:
            reading.links.append((entity, CHILD_OF, entities[branch[:-1]]))
    return entities
