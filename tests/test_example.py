"""The bundled example is what its README says."""

from collections import Counter

import networkx as nx
import pytest

from fedkg.graph.core import ends_of
from fedkg.graph.read import find_members, read_graph
from fedkg.simulate.run import EXAMPLE

ENDS = {
    ("topic", "prerequisite_of", "topic"),
    ("topic", "part_of", "unit"),
    ("unit", "part_of", "course"),
    ("topic", "related_to", "topic"),
    ("exercise", "assesses", "topic"),
    ("unit", "uses", "tool"),
}


@pytest.mark.parametrize("path", find_members(EXAMPLE).values(), ids=lambda path: path.stem)
def test_a_school_is_read_whole_and_is_a_sound_curriculum(path):
    graph = read_graph(path)
    items = graph.items
    assert graph.notes == ()
    assert all(items[entity].description for entity in {*ends_of(graph.triples), *graph.unlinked})
    assert {(items[head].type, relation, items[tail].type) for head, relation, tail in graph.triples} == ENDS

    prerequisites = [(head, tail) for head, relation, tail in graph.triples if relation == "prerequisite_of"]
    assert nx.is_directed_acyclic_graph(nx.DiGraph(prerequisites))
    assert all(items[head].level <= items[tail].level for head, tail in prerequisites)

    topics = Counter(item.type for item in items.values())["topic"]
    [row] = [line for line in (EXAMPLE / "README.md").read_text("utf-8").splitlines() if path.name in line]
    assert row.endswith(f"| {topics} | {len(graph.triples)} |")
