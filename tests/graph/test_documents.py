import json
import socket
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.graph.read import read_graph
from tests.graph.documents import EX, GRAPHML, RDF_SYNTAXES, case, rdf
from tests.graph.helpers import graphs, links, quick, write

RDF_ROOT = f'<rdf:RDF xmlns:rdf="{rdflib.RDF}" xmlns:ex="{EX}">'


@pytest.mark.parametrize("suffix", RDF_SYNTAXES)
def test_rdf_gives_the_same_graph_in_each_syntax(tmp_path, suffix):
    graph = read_graph(write(tmp_path, f"graph{suffix}", rdf(suffix)))
    assert graph.triples == ((EX + "a", "broader", EX + "b"), (EX + "b", "broader", EX + "c"))
    assert [graph.label(EX + name) for name in "abc"] == ["Sets", "Logic", "c"]
    assert "6 statements are not links" in graph.notes[0]


def test_predicates_with_one_short_name_stay_apart(tmp_path):
    path = write(tmp_path, "graph.ttl", f"<a> <{EX}x/needs> <b> . <a> <{EX}y/needs> <b> .")
    assert links(path) == {("a", EX + "x/needs", "b"), ("a", EX + "y/needs", "b")}


def test_named_graphs_of_json_ld_are_read(tmp_path):
    document = {"@id": EX + "g", "@graph": [{"@id": EX + "a", EX + "needs": {"@id": EX + "b"}}]}
    assert links(write(tmp_path, "graph.json", json.dumps(document))) == {(EX + "a", "needs", EX + "b")}


def test_rdf_xml_may_define_its_own_entities(tmp_path):
    body = '<rdf:Description rdf:about="&ex;a"><ex:needs rdf:resource="&ex;b"/></rdf:Description>'
    text = f'<!DOCTYPE rdf:RDF [<!ENTITY ex "{EX}">]>{RDF_ROOT}{body}</rdf:RDF>'
    assert links(write(tmp_path, "graph.owl", text)) == {(EX + "a", "needs", EX + "b")}


def test_graphml(tmp_path):
    graph = read_graph(write(tmp_path, "graph.graphml", GRAPHML))
    assert graph.triples == (("a", "needs", "b"), ("b", "part of", "c"))
    assert (graph.labels, graph.unlinked) == ({"a": "Sets"}, ("d",))


def test_graphml_as_yed_draws_it(tmp_path):
    text = """<graphml xmlns:y="urn:y"><graph>
      <node id="n0"><data key="d"><y:Shape><y:NodeLabel>Sets</y:NodeLabel></y:Shape></data></node>
      <edge source="n0" target="n1"><data><y:Arc><y:EdgeLabel>needs</y:EdgeLabel></y:Arc></data></edge>
      <edge source="n1" target="n2"/></graph></graphml>"""
    graph = read_graph(write(tmp_path, "graph.graphml", text))
    assert (graph.triples, graph.labels) == (
        (("n0", "needs", "n1"), ("n1", "linked_to", "n2")),
        {"n0": "Sets"},
    )


def test_case(tmp_path):
    graph = read_graph(write(tmp_path, "graph.json", case(), "utf-16"))
    assert graph.triples == (("a", "isChildOf", "doc"), ("b", "precedes", "a"))
    assert (graph.label("a"), graph.label("doc"), graph.unlinked) == ("A Count", "Standards", ("c",))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("graph.json", "{", "not valid JSON"),
        ("graph.json", '{"nodes": []}', "not nodes and links"),
        ("graph.json", '{"CFItems": 3}', "CFItems is not a list"),
        ("graph.ttl", "<a> <b>", "not valid Turtle"),
        ("graph.graphml", "<graphml>\n<node>", "line 2: not usable XML"),
        ("graph.xml", "<html/>", "not GraphML, GEXF or"),
    ],
)
def test_bad_documents_are_refused_with_their_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_graph(write(tmp_path, name, text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("graph.jsonld", '{"@context": "ADDRESS", "@id": "a"}'),
        ("graph.jsonld", '{"@context": [{}, ["ADDRESS"]], "@id": "a"}'),
        ("graph.jsonld", '{"@context": {"@import": "ADDRESS"}, "@id": "a"}'),
        ("graph.jsonld", '{"@context": {"p": {"@id": "urn:p", "@context": "ADDRESS"}}, "p": {"@id": "a"}}'),
        ("graph.graphml", '<!DOCTYPE graphml [<!ENTITY x SYSTEM "ADDRESS">]><graphml>&x;</graphml>'),
        ("graph.rdf", f'<!DOCTYPE r [<!ENTITY x SYSTEM "ADDRESS">]>{RDF_ROOT}&x;</rdf:RDF>'),
    ],
)
def test_nothing_that_a_document_names_is_opened(tmp_path, name, text):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        other_file = write(tmp_path, "other", '{"@context": {}}').as_uri()
        for address in (other_file, f"http://127.0.0.1:{server.getsockname()[1]}/"):
            with pytest.raises(InputError, match=r"never opens|includes no other"):
                read_graph(write(tmp_path, name, text.replace("ADDRESS", address)))
        with pytest.raises(BlockingIOError):
            server.accept()


@quick
@given(graphs)
def test_any_names_survive_case(tmp_path_factory, rows):
    assert links(write(tmp_path_factory.mktemp("case"), "graph.json", case(sorted(rows)))) == rows


@quick
@given(graphs)
def test_any_names_survive_graphml(tmp_path_factory, rows):
    edges = "".join(
        f"<edge source={quoteattr(head)} target={quoteattr(tail)}>"
        f'<data key="label">{escape(kind)}</data></edge>'
        for head, kind, tail in rows
    )
    text = f'<graphml><key id="label"/><graph>{edges}</graph></graphml>'
    assert links(write(tmp_path_factory.mktemp("graphml"), "graph.graphml", text)) == rows


@settings(quick, max_examples=24)
@given(graphs, st.sampled_from(sorted(RDF_SYNTAXES)))
def test_any_names_survive_rdf(tmp_path_factory, rows, suffix):
    document = rdflib.Graph()
    for head, _, tail in rows:
        document.add(tuple(rdflib.URIRef(f"urn:x:{quote(name, safe='')}") for name in (head, "r", tail)))
    text = document.serialize(format=RDF_SYNTAXES[suffix])
    graph = read_graph(write(tmp_path_factory.mktemp("rdf"), f"graph{suffix}", text))
    assert {(graph.label(head), graph.label(tail)) for head, _, tail in graph.triples} == {
        row[::2] for row in rows
    }
