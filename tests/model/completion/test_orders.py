from dataclasses import replace
from unittest import mock

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.graph.core import Graph, Item, Triple
from fedkg.model.blueprint import Blueprint
from fedkg.model.completion.constraints import Constraints, possible_steps
from fedkg.model.completion.orders import Orders
from fedkg.model.network.indexed import IndexedGraph


def graph_of(**relations):
    return Graph.of((h, name, t) for name, pairs in relations.items() for h, t in pairs.split())


def orders_of(source, **terms):
    graph = IndexedGraph(source, source.relations)
    return graph, Orders(graph, graph.links, Blueprint(source.relations, **terms))


def chain(source, *link, **terms):
    graph, orders = orders_of(source, **terms)
    (encoded,) = graph.encode([Triple(*link)]).tolist()
    return [" ".join(graph.decode(*each)) for each in orders.chain(*encoded)]


@pytest.mark.parametrize(
    ("relations", "link", "expected"),
    [
        ({"r": "ab bc cd"}, "a r d", ["a r b", "b r c", "c r d"]),
        ({"r": "ab bc cd"}, "d r a", []),
        ({"r": "ab bc ca cd"}, "a r d", []),
        ({"related_to": "ab bc"}, "a related_to c", []),
        ({"hard_needs": "ab", "soft_needs": "bc"}, "a soft_needs b", ["a hard_needs b"]),
        ({"hardBefore": "ab", "softBefore": "bc"}, "a softBefore c", ["a hardBefore b", "b softBefore c"]),
        ({"part_of": "bc", "prerequisite_of": "ab"}, "a part_of c", []),
        ({"has": "ab ac ad", "in": "ba ca ed"}, "d in a", ["a has d"]),
        ({"has": "ab ac ad", "in": "ba ca ed"}, "e in a", ["e in d", "a has d"]),
    ],
)
def test_what_known_links_imply(relations, link, expected):
    assert chain(graph_of(**relations), *link.split()) == expected


def test_the_terms_overrule_a_relations_looks():
    assert not chain(graph_of(r="ab bc"), "a", "r", "c", symmetric=frozenset("r"))
    assert chain(graph_of(related="ab bc"), "a", "related", "c", acyclic=frozenset(["related"]))


@given(st.sets(st.tuples(*[st.sampled_from("abcdefg")] * 2).filter(lambda e: e[0] < e[1]), min_size=1))
def test_in_an_order_a_link_is_implied_exactly_if_a_path_leads_there(edges):
    source, order = Graph.of((h, "r", t) for h, t in edges), nx.DiGraph(list(edges))
    for head in order:
        assert {t for t in order if t != head and chain(source, head, "r", t)} == nx.descendants(order, head)


@given(st.sets(st.tuples(*[st.sampled_from("abcdefg")] * 2).filter(lambda e: e[0] != e[1]), min_size=1))
def test_many_links_at_once_are_implied_as_each_is_alone(edges):
    graph, orders = orders_of(Graph.of((h, "r", t) for h, t in edges), acyclic=frozenset("r"))
    links = graph.encode(Triple(h, "r", t) for h in graph.entities for t in graph.entities if h != t)
    with mock.patch("fedkg.model.completion.orders.SOURCES_AT_ONCE", 2):
        assert orders.imply(links).tolist() == [bool(orders.chain(*link)) for link in links.tolist()]


def test_no_cycle_is_closed_through_an_inverse_relation():
    graph, orders = orders_of(graph_of(has="ab ac ad", within="ba ca ed"))
    (link,) = graph.encode([Triple("e", "has", "a")]).tolist()
    assert not Constraints(orders).admit(*link)


@pytest.mark.parametrize(
    ("heads", "refused"), [("quiz quiz quiz", "tu"), ("quiz Quiz unit", "t"), ("quiz unit film", "")]
)
def test_an_end_takes_the_types_that_it_has_unless_they_vary(heads, refused):
    types = dict(zip("abc", heads.split(), strict=True)) | {"t": "topic", "u": "unit"}
    source = replace(
        graph_of(r="at bt ct"), unlinked=("u", "x"), items={e: Item("", k) for e, k in types.items()}
    )
    graph = IndexedGraph(source, ["r", "unused"])
    possible = possible_steps(source, graph)
    assert (
        "".join(e for e in graph.entities if not possible[graph.entity_index[e], graph.step_of["r"]])
        == refused
    )
    assert not possible[:, graph.step_of["unused"]].any()
