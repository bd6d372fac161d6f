"""Turtle, N-Triples, JSON-LD and RDF/XML."""

import json
import logging
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import rdflib
from lxml import etree
from rdflib.namespace import DC, DCTERMS, RDF, RDFS, SKOS, split_uri

from fedkg.errors import InputError
from fedkg.graph.core import Triple, ends_of
from fedkg.graph.documents.markup import containers, json_bytes, parse_json, parse_xml, too_deep, xml_bytes
from fedkg.graph.reading import Link, Reading
from fedkg.graph.text import caption, clean, decode

_NAMES = {"turtle": "Turtle", "nt": "N-Triples", "json-ld": "JSON-LD", "xml": "RDF/XML"}
_BASE = "http://relative.invalid/"
"""Stands in for the file's own address, so that names do not depend on where it is kept."""
_SCHEMA_NAMES = ("http://schema.org/name", "https://schema.org/name")
_LABELS = [*map(str, (SKOS.prefLabel, RDFS.label, DCTERMS.title, DC.title)), *_SCHEMA_NAMES]

# rdflib logs a traceback, with the user's text in it, for each literal that it cannot convert.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


class RdfDocument:
    def __init__(self, path: Path, content: bytes, syntax: str) -> None:
        self.path, self._syntax = path, syntax
        self._statements = _parse(path, _self_contained(path, content, syntax), syntax)
        self._links = sorted(
            (str(subject), str(predicate), str(value))
            for subject, predicate, value in self._statements
            if isinstance(subject, rdflib.URIRef)
            and isinstance(value, rdflib.URIRef)
            and predicate != RDF.type
        )
        self._relations = _short_names({predicate for _, predicate, _ in self._links})

    def read(self) -> Reading:
        reading = Reading(str(self.path), _NAMES[self._syntax])
        reading.links = [(_id(head), self._relations[kind], _id(tail)) for head, kind, tail in self._links]
        labels = self._labels()
        for iri in sorted(ends_of(self._links).union(labels)):
            reading.items[_id(iri)] = caption(labels.get(iri, "")) or _local_name(iri)
        if others := len(self._statements) - len(self._links):
            reading.remarks.append(f"{others:,} statements are not links: text values, types and blank nodes")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        predicates = {name: iri for iri, name in self._relations.items()}
        iris = {_id(end): end.removeprefix(_BASE) for end in ends_of(self._links)}
        statements = [
            (iris.get(head, head), predicates[relation].removeprefix(_BASE), iris.get(tail, tail))
            for head, relation, tail in links
        ]
        writer = {"xml": _add_to_xml, "json-ld": _add_to_json}.get(self._syntax, _add_lines)
        return writer(self.path, content, statements)

    def _labels(self) -> dict[str, str]:
        """The best label of each subject, in the language that the file uses most."""
        texts = [
            (str(subject), _LABELS.index(str(predicate)), value)
            for subject, predicate, value in self._statements
            if isinstance(subject, rdflib.URIRef) and isinstance(value, rdflib.Literal)
            if str(predicate) in _LABELS
        ]
        uses = Counter(value.language for _, _, value in texts)
        texts.sort(key=lambda text: (text[1], -uses[text[2].language], text[2].language or "", str(text[2])))
        return {subject: str(value) for subject, _, value in reversed(texts)}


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
    return clean(unquote(re.split(r"[/#:]", iri.rstrip("/#"))[-1])) or _id(iri)


def _short_names(iris: Iterable[str]) -> dict[str, str]:
    names = {iri: _local_name(iri) for iri in iris}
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
