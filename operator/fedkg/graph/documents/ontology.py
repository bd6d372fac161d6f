"""What RDF statements say of a curriculum: its links, and the labels and facts of its items."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from rdflib import BNode, Literal, URIRef
from rdflib.namespace import DC, DCTERMS, OWL, RDF, RDFS, SKOS

from fedkg.graph.reading import Link
from fedkg.graph.text import clean

_XL = "http://www.w3.org/2008/05/skos-xl#"
_SCHEMA_NAMES = ("http://schema.org/name", "https://schema.org/name")
_LABELS = [
    *map(str, (SKOS.prefLabel, f"{_XL}prefLabel", RDFS.label, DCTERMS.title, DC.title)),
    *_SCHEMA_NAMES,
]
_ABOUT_THE_FILE = re.compile(r"licen[cs]e|rights|rightsHolder|imports|versionIRI|priorVersion|isDefinedBy")
_ABOUT_RELATIONS = {RDFS.domain, RDFS.range, RDFS.subPropertyOf, OWL.inverseOf, OWL.equivalentProperty}
_FILLERS = (OWL.someValuesFrom, OWL.hasValue, OWL.allValuesFrom, OWL.onClass)
_OF_ANYTHING = {OWL.NamedIndividual, OWL.Thing, RDFS.Resource}


def local_name(iri: str) -> str:
    return clean(unquote(re.split(r"[/#:]", iri.rstrip("/#"))[-1]))


class Ontology:
    def __init__(self, statements: Iterable[tuple[Any, Any, Any]]) -> None:
        self._about: defaultdict[Any, defaultdict[Any, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for subject, predicate, value in statements:
            self._about[subject][predicate].append(value)
        self._subjects = sorted(filter(self._is_item, self._about))

    def _values(self, subject: Any, predicate: Any) -> list[Any]:
        return self._about[subject].get(predicate, []) if subject in self._about else []

    def _is_item(self, subject: Any) -> bool:
        """Not the ontology itself, one of its relations, or a label."""
        types = self._values(subject, RDF.type)
        return (
            isinstance(subject, URIRef)
            and not any(each == OWL.Ontology or re.match(f"({OWL}|{RDF}).*Property$", each) for each in types)
            and not self._values(subject, URIRef(f"{_XL}literalForm"))
        )

    def stated_links(self) -> list[Link]:
        return sorted(
            (str(subject), str(predicate), str(value))
            for subject in self._subjects
            for predicate, values in self._about[subject].items()
            if predicate != RDF.type and predicate not in _ABOUT_RELATIONS and not predicate.startswith(_XL)
            if not _ABOUT_THE_FILE.fullmatch(local_name(predicate))
            for value in values
            if value != OWL.Thing and self._is_item(value)
        )

    def restricted_links(self) -> list[Link]:
        """ "A is a subclass of things that precede some B" links A to B."""
        return sorted(
            {
                (str(subject), str(relation), str(other))
                for subject in self._subjects
                for predicate in (RDFS.subClassOf, OWL.equivalentClass, RDF.type)
                for part in self._members(self._values(subject, predicate), OWL.intersectionOf)
                for relation in self._values(part, OWL.onProperty)
                for filler in _FILLERS
                for other in self._members(self._values(part, filler), OWL.intersectionOf, OWL.unionOf)
                if isinstance(relation, URIRef) and isinstance(other, URIRef) and other != OWL.Thing
                if not any(str(most) == "0" for most in self._values(part, OWL.maxQualifiedCardinality))
            }
        )

    def _members(self, classes: list[Any], *joins: URIRef) -> Iterator[Any]:
        waiting, seen = list(classes), set()
        while waiting:
            if (each := waiting.pop()) not in seen and each != RDF.nil:
                seen.add(each)
                yield each
                if isinstance(each, BNode):
                    waiting += (
                        value for step in (*joins, RDF.first, RDF.rest) for value in self._values(each, step)
                    )

    def labels(self) -> dict[str, str]:
        """Of relations too."""
        return self._best({URIRef(predicate): rank for rank, predicate in enumerate(_LABELS)})

    def items(self) -> list[str]:
        return list(map(str, self._subjects))

    def properties(self) -> list[str]:
        """The short names of those that the items have."""
        return sorted({local_name(each) for subject in self._subjects for each in self._about[subject]})

    def types(self, labels: dict[str, str]) -> dict[str, str]:
        types = {each: set(self._values(each, RDF.type)) - _OF_ANYTHING for each in self._subjects}
        uses = Counter(kind for kinds in types.values() for kind in kinds if isinstance(kind, URIRef))
        # The rarest of an item's types says most about it.
        rarest = {
            each: min(kinds & uses.keys(), key=lambda kind: (uses[kind], kind), default="")
            for each, kinds in types.items()
        }
        return {str(each): labels.get(str(kind)) or local_name(kind) for each, kind in rarest.items()}

    def texts(self, properties: Sequence[str], labels: dict[str, str]) -> dict[str, str]:
        """What each item has under the first of these properties: a text, or else the name of an IRI."""
        predicates = sorted({each for subject in self._subjects for each in self._about[subject]})
        ranks = {
            each: properties.index(name) for each in predicates if (name := local_name(each)) in properties
        }
        named = {
            str(subject): labels.get(str(value)) or local_name(value)
            for subject in self._subjects
            for predicate in sorted(ranks, key=ranks.__getitem__, reverse=True)
            for value in sorted(self._values(subject, predicate))
            if isinstance(value, URIRef)
        }
        return named | self._best(ranks)

    def _best(self, ranks: dict[URIRef, int]) -> dict[str, str]:
        """Each subject's text under its best predicate, in the language that the file uses most."""
        texts = [
            (str(subject), rank, text)
            for subject in self._about
            if isinstance(subject, URIRef)
            for predicate, rank in ranks.items()
            for value in self._values(subject, predicate)
            for text in [value, *self._values(value, URIRef(f"{_XL}literalForm"))]
            if isinstance(text, Literal)
        ]
        uses = Counter(text.language for _, _, text in texts)
        texts.sort(key=lambda each: (each[1], -uses[each[2].language], each[2].language or "", str(each[2])))
        return {subject: str(text) for subject, _, text in reversed(texts)}
