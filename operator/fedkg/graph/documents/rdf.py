"""Turtle, N-Triples, JSON-LD and RDF/XML."""

import json
import logging
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import rdflib
from lxml import etree
from rdflib.namespace import RDF, split_uri

from fedkg.errors import InputError
from fedkg.graph.core import Item, Triple, ends_of
from fedkg.graph.documents.markup import containers, json_bytes, parse_json, parse_xml, too_deep, xml_bytes
from fedkg.graph.documents.network import Role
from fedkg.graph.documents.ontology import Ontology, local_name
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import Link, NoPlace, Reading, some
from fedkg.graph.text import caption, clean, decode

_NAMES = {"turtle": "Turtle", "nt": "N-Triples", "json-ld": "JSON-LD", "xml": "RDF/XML"}
_BASE = "http://relative.invalid/"
"""Stands in for the file's own address, so that names do not depend on where it is kept."""
_OPAQUE = re.compile(r".*\d.*|R([a-z]*[A-Z]){6}.*")
"""Such as BFO_0000050, or the ids that WebProtégé draws."""

# rdflib logs a traceback, with the user's text in it, for each literal that it cannot convert.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


class RdfDocument:
    def __init__(self, path: Path, content: bytes, syntax: str, options: ReadOptions) -> None:
        self.path, self._syntax, self._options = path, syntax, options
        statements = _parse(path, _self_contained(path, content, syntax), syntax)
        self._count, self._ontology = len(statements), Ontology(statements)
        self._stated = self._ontology.stated_links()
        self._links = self._stated + self._ontology.restricted_links()
        self._labels = self._ontology.labels()
        self._relations = _short_names({predicate for _, predicate, _ in self._links}, self._labels)

    def read(self) -> Reading:
        properties = self._ontology.properties()
        used = {fact: Role(self.path, fact, properties, self._options).names for fact in Item._fields}
        facts = {fact: self._ontology.texts(names, self._labels) for fact, names in used.items()}
        if not self._options.type:
            used["type"], facts["type"] = ["rdf:type"], self._ontology.types(self._labels)
        parts = "; ".join(f"{fact}: {some(used[fact])}" for fact in used if any(facts[fact].values()))
        reading = Reading(str(self.path), _NAMES[self._syntax] + (f" ({parts})" if parts else ""))
        reading.links = [(_id(head), self._relations[kind], _id(tail)) for head, kind, tail in self._links]
        for number, iri in enumerate(
            sorted(ends_of(self._links) | (self._labels.keys() & self._ontology.items())), 1
        ):
            reading.items[_id(iri)] = caption(self._labels.get(iri, "")) or _local_name(iri)
            reading.describe(number, _id(iri), **{fact: texts.get(iri, "") for fact, texts in facts.items()})
        if others := self._count - len(self._stated):
            kinds = "text values, types, blank nodes, and what the ontology says of itself and its relations"
            reading.remarks.append(f"{others:,} statements are not links: {kinds}")
        if restricted := len(self._links) - len(self._stated):
            reading.remarks.append(f"{restricted:,} links are read from OWL restrictions")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        # To a reasoner, a plain statement between classes does not say what a restriction says.
        predicates = {self._relations[iri]: iri for _, iri, _ in self._stated}
        if not all(link.relation in predicates for link in links):
            raise NoPlace
        iris = {_id(end): end.removeprefix(_BASE) for end in ends_of(self._links)}
        statements = [
            (iris.get(head, head), predicates[relation].removeprefix(_BASE), iris.get(tail, tail))
            for head, relation, tail in links
        ]
        writer = {"xml": _add_to_xml, "json-ld": _add_to_json}.get(self._syntax, _add_lines)
        return writer(self.path, content, statements)


def _self_contained(path: Path, content: bytes, syntax: str) -> str:
    """The document with nothing left in it that rdflib would fetch."""
    if syntax == "xml":
        return etree.tostring(parse_xml(path, content), encoding="unicode")
    if syntax != "json-ld":
        return decode(path, content)[0]
    document = parse_json(path, content)
    for _, value in containers(document):
        if isinstance(value, dict) and ("@import" in value or _is_address(value.get("@context"))):
            raise InputError(
                f"{path}: its @context is in another file, which fedkg never opens. "
                "Paste the context into this file, or export the graph as Turtle."
            )
    return json.dumps(document)


def _is_address(context: Any) -> bool:
    return any(map(_is_address, context)) if isinstance(context, list) else isinstance(context, str)


def _parse(path: Path, text: str, syntax: str) -> set[tuple[Any, Any, Any]]:
    graph = rdflib.Graph()
    try:
        with warnings.catch_warnings(action="ignore"):
            graph.parse(data=text, format=syntax, publicID=_BASE)
    except RecursionError as error:
        raise too_deep(path) from error
    except Exception as error:  # Each of rdflib's parsers raises errors of its own.
        cause = caption(" ".join(str(error).split()))
        raise InputError(
            f"{path}: not valid {_NAMES[syntax]}. Correct it, or export it again.\n{cause}"
        ) from error
    # The store also holds the named graphs of JSON-LD.
    return {statement for statement, _ in graph.store.triples((None, None, None), None)}


def _id(iri: str) -> str:
    return clean(iri.removeprefix(_BASE)) or "."


def _local_name(iri: str) -> str:
    return local_name(iri) or _id(iri)


def _short_names(iris: Iterable[str], labels: dict[str, str]) -> dict[str, str]:
    names = {iri: _local_name(iri) for iri in iris}
    names |= {
        iri: caption(labels.get(iri, "")) or name for iri, name in names.items() if _OPAQUE.fullmatch(name)
    }
    uses = Counter(name.casefold() for name in names.values())
    return {iri: name if uses[name.casefold()] == 1 else _id(iri) for iri, name in names.items()}


def _add_lines(path: Path, content: bytes, statements: list[Link]) -> bytes:
    text, encoding = decode(path, content)
    ending = "\r\n" if "\r\n" in text else "\n"
    lines = [" ".join(f"<{iri}>" for iri in statement) + f" .{ending}" for statement in statements]
    return "".join([text, "" if text.endswith("\n") else ending, *lines]).encode(encoding)


def _add_to_json(path: Path, content: bytes, statements: list[Link]) -> bytes:
    document = parse_json(path, content)
    nodes = [{"@id": head, predicate: {"@id": tail}} for head, predicate, tail in statements]
    if isinstance(document, dict) and isinstance(document.get("@graph"), list):
        document["@graph"] += nodes
    else:
        document = [*(document if isinstance(document, list) else [document]), *nodes]
    return json_bytes(document, like=content)


def _add_to_xml(path: Path, content: bytes, statements: list[Link]) -> bytes:
    root = parse_xml(path, content)
    rdf = f"{{{RDF}}}"
    for head, predicate, tail in statements:
        description = etree.SubElement(root, f"{rdf}Description", {f"{rdf}about": head})
        etree.SubElement(description, etree.QName(*split_uri(predicate)), {f"{rdf}resource": tail})
        description.tail = "\n"
    return xml_bytes(root)
