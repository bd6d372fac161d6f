"""Nodes-and-links JSON, GEXF, XMind and ontologies."""

import json
import zipfile

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.graph.core import Item
from fedkg.graph.read import read_graph
from tests.graph.helpers import fedkg, graphs, links, names, quick, write, write_decisions

NODES = [{"name": "Sets"}, {"name": "Maps"}, {"name": "Limits"}]
DOCUMENTS = {
    "D3 by place": {
        "nodes": NODES,
        "links": [{"source": 0, "target": 1, "value": 2}, {"source": 1, "target": 2}],
    },
    "ECharts": {
        "series": [
            {
                "data": NODES,
                "links": [{"source": "Sets", "target": "Maps"}, {"source": "Maps", "target": "Limits"}],
            }
        ]
    },
    "ids from 1, links from 0": {
        "nodes": [{"id": at, **node} for at, node in enumerate(NODES, 1)],
        "links": [{"source": 0, "target": 1}, {"source": 1, "target": 2}],
    },
    "Cytoscape": {
        "elements": {
            "nodes": [{"data": {"id": f"n{at}", **node}} for at, node in enumerate(NODES)],
            "edges": [
                {"data": {"id": f"e{at}", "source": f"n{at}", "target": f"n{at + 1}"}} for at in (0, 1)
            ],
        }
    },
    "vis.js": {
        "nodes": [{"id": node["name"]} for node in NODES],
        "edges": [{"from": "Sets", "to": "Maps"}, {"from": "Maps", "to": "Limits"}],
    },
}


def labelled(path):
    graph = read_graph(path)
    return {(graph.label(head), graph.label(tail)) for head, _, tail in graph.triples}


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_json_is_read_and_gains_links_in_its_own_way(tmp_path, kind):
    path = write(tmp_path, "graph.json", json.dumps(DOCUMENTS[kind]))
    assert labelled(path) == {("Sets", "Maps"), ("Maps", "Limits")}
    graph = read_graph(path)
    ids = {graph.label(end): end for link in graph.triples for end in link[::2]}
    decisions = write_decisions(tmp_path, [(ids["Sets"], "linked_to", ids["Limits"])])
    fedkg("apply", path, "--decisions", decisions, "--out", tmp_path / "copy.json")
    assert ("Sets", "Limits") in labelled(tmp_path / "copy.json")


def test_one_link_may_give_names_and_the_next_places(tmp_path):
    ends = [{"source": "a", "target": "b"}, {"source": "a", "target": "c"}, {"source": 1, "target": 2}]
    text = json.dumps({"data": [{"name": name} for name in "abc"], "links": ends})
    assert ("b", "linked_to", "c") in links(write(tmp_path, "graph.json", text))


def test_json_whose_links_lead_nowhere_is_refused(tmp_path):
    document = {"nodes": NODES, "links": [{"source": "x", "target": "y"}]}
    with pytest.raises(InputError, match="lead to no node"):
        read_graph(write(tmp_path, "graph.json", json.dumps(document)))


def write_json(network, path):
    path.write_text(json.dumps(networkx.node_link_data(network)))


WRITERS = {".gexf": networkx.write_gexf, ".graphml": networkx.write_graphml, ".json": write_json}


@quick
@given(graphs, st.sampled_from(sorted(WRITERS)))
def test_what_networkx_writes_is_read(tmp_path_factory, rows, suffix):
    network = networkx.MultiDiGraph((head, tail, {"relation": relation}) for head, relation, tail in rows)
    network.add_node(min(rows)[0], description="Of things", type="idea", grade="Grade 3")
    WRITERS[suffix](network, path := tmp_path_factory.mktemp("network") / f"graph{suffix}")
    graph = read_graph(path)
    assert (set(graph.triples), graph.items) == (rows, {min(rows)[0]: Item("Of things", "idea", 3)})


def xmind(folder, part, text):
    with zipfile.ZipFile(folder / "graph.xmind", "w") as archive:
        archive.writestr(part, text)
    return folder / "graph.xmind"


def test_xmind_8(tmp_path):
    text = """<xmap-content xmlns="urn:xmind:xmap:xmlns:content:2.0"><sheet><topic id="r"><title>Maths</title>
      <children><topics type="attached"><topic id="a"><title>Sets</title>
      <notes><plain>Of things</plain></notes></topic>
      <topic id="b"><title>Maps</title></topic></topics></children></topic><relationships>
      <relationship end1="a" end2="b"><title>before</title></relationship>
      </relationships></sheet></xmap-content>"""
    graph = read_graph(xmind(tmp_path, "content.xml", text))
    assert graph.triples == (
        ("Maps", "child_of", "Maths"),
        ("Sets", "before", "Maps"),
        ("Sets", "child_of", "Maths"),
    )
    assert graph.items == {"Sets": Item("Of things")}


@quick
@given(st.lists(names, min_size=2, max_size=6))
def test_every_topic_of_a_mind_map_stays_apart(tmp_path_factory, titles):
    topic = {}
    for title in titles:
        topic = {"title": title, "children": {"attached": [topic]}}
    path = xmind(tmp_path_factory.mktemp("xmind"), "content.json", json.dumps([{"rootTopic": topic}]))
    assert len(links(path)) == len(titles) - 1


def test_an_ontology_says_nothing_of_itself_and_describes_its_items(tmp_path):
    text = """@prefix : <urn:c:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
      @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix s: <https://schema.org/> .
      :o a owl:Ontology ; rdfs:label "Ours" ; owl:imports :other ; owl:versionIRI :v1 ; s:license :mit .
      :needs a owl:ObjectProperty ; rdfs:label "needs" ; rdfs:domain :Topic ; rdfs:range :Topic .
      :a a :Topic, owl:NamedIndividual ; rdfs:comment "Of things" ; s:educationalLevel :Year7 ; :needs :b .
      :c owl:equivalentClass [ owl:intersectionOf ( [ owl:onProperty :needs ; owl:someValuesFrom :a ] ) ] ."""
    graph = read_graph(write(tmp_path, "graph.ttl", text))
    assert ("urn:c:c", "needs", "urn:c:a") in graph.triples
    assert (graph.relations, graph.unlinked) == (("educationalLevel", "needs"), ())
    assert graph.items == {"urn:c:a": Item("Of things", "Topic", 7)}
