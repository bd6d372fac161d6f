"""What was read from a graph, in words."""

from collections import Counter
from collections.abc import Iterator

from fedkg.graph.core import Graph, ends_of
from fedkg.graph.read import Contents
from fedkg.graph.reading import some


def summary_lines(contents: Contents, graph: Graph) -> Iterator[str]:
    for reading in contents.readings:
        yield f"{reading.place}: {reading.layout}"
    yield from contents.notes
    linked = ends_of(graph.triples)
    yield ""
    yield f"Links: {contents.uses.total():,} read, {len(contents.triples):,} distinct"
    if graph.valid:
        yield f"Held out for validation: {len(graph.valid):,}"
    yield f"Entities: {len(linked):,} linked, {len(graph.unlinked):,} without links"
    if graph.items:
        items = graph.items.values()
        types, levels = (
            Counter(each.type for each in items if each.type),
            [each.level for each in items if each.level is not None],
        )
        yield f"Descriptions: {sum(1 for each in items if each.description):,}"
        yield f"Types: {types.total():,}" + (
            f", such as {some([name for name, _ in types.most_common()])}" if types else ""
        )
        yield f"Levels: {len(levels):,}" + (f", from {min(levels):g} to {max(levels):g}" if levels else "")
    yield f"Relations: {len(graph.relations):,}"
    examples = {link[1]: link for reading in contents.readings for link in reversed(reading.links)}
    for own, agreed, reverse in contents.renamings:
        head, _, tail = examples[own]
        mapped = ("" if own == agreed else f" as {agreed}") + (", reversed" if reverse else "")
        yield f"{contents.uses[own]:>9,}  {own}{mapped}, such as: {graph.label(head)} → {graph.label(tail)}"
