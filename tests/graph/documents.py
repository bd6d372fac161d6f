"""One small graph in each document format."""

import json

import rdflib

EX = "http://example.org/"
TURTLE = f"""# Kept by apply.
@prefix ex: <{EX}> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
ex:a a skos:Concept ; skos:prefLabel "Sets"@en, "Mengen"@de ; skos:broader ex:b ; ex:note [ ex:by ex:c ] .
ex:b skos:prefLabel "Logic"@en ; skos:broader ex:c .
"""
RDF_SYNTAXES = {".ttl": "turtle", ".nt": "nt", ".jsonld": "json-ld", ".rdf": "xml"}

GRAPHML = """<?xml version="1.0"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <!-- Kept by apply. -->
  <key id="n" for="node" attr.name="name"/>
  <key id="r" for="edge" attr.name="Relation"><default>needs</default></key>
  <key id="w" for="edge" attr.name="weight"/>
  <graph edgedefault="directed">
    <node id="a"><data key="n">Sets</data></node><node id="b"/><node id="c"/><node id="d"/>
    <edge id="e2" source="a" target="b"/>
    <edge id="e1" source="b" target="c"><data key="r">part of</data><data key="w">2</data></edge>
  </graph>
</graphml>
"""


def rdf(suffix):
    return (
        TURTLE
        if suffix == ".ttl"
        else rdflib.Graph().parse(data=TURTLE).serialize(format=RDF_SYNTAXES[suffix])
    )


def case(links=(("a", "isChildOf", "doc"), ("b", "precedes", "a"))):
    items = [
        {"identifier": name, "uri": EX + name, "humanCodingScheme": name.upper(), "fullStatement": "Count"}
        for name in "abc"
    ]
    associations = [
        {
            "originNodeURI": {"identifier": head},
            "associationType": kind,
            "destinationNodeURI": {"identifier": tail},
        }
        for head, kind, tail in links
    ]
    document = {"identifier": "doc", "title": "Standards"}
    return json.dumps({"CFDocument": document, "CFItems": items, "CFAssociations": associations}, indent=2)
