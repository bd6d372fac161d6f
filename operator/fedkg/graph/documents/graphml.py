"""GraphML, as NetworkX, Gephi, yEd and Neo4j write it."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph.core import Triple
from fedkg.graph.documents.markup import Element, add_child, parse_xml, xml_bytes
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import UNNAMED_RELATION, Reading
from fedkg.graph.text import caption, clean, fold

_LABELS = ("name", "label", "title", "名称")
_RELATIONS = ("relation", "relationship", "predicate", "label", "edgelabel", "type", "interaction", "关系")


@dataclass(frozen=True)
class GraphML:
    path: Path
    root: Element
    options: ReadOptions

    def read(self) -> Reading:
        reading = Reading(str(self.path), "GraphML")
        label_keys, relation_keys = self._keys("node"), self._keys("edge")
        for node in self.root.iter("{*}node"):
            if entity := clean(node.get("id", "")):
                reading.add_item(node.sourceline or 0, entity, caption(_value(node, label_keys, "NodeLabel")))
        for edge in self.root.iter("{*}edge"):
            head, tail = clean(edge.get("source", "")), clean(edge.get("target", ""))
            if head and tail:
                reading.links.append((head, _relation(edge, relation_keys), tail))
            else:
                reading.skip(edge.sourceline or 0, "an edge without a source or a target")
        for hyperedge in self.root.iter("{*}hyperedge"):
            reading.skip(hyperedge.sourceline or 0, "a hyperedge")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        root = parse_xml(self.path, content)
        keys, edges = self._keys("edge"), list(root.iter("{*}edge"))
        models = {_relation(edge, keys): edge for edge in edges}
        ids = {clean(node.get("id", "")): node.get("id", "") for node in root.iter("{*}node")}
        taken = {edge.get("id") for edge in edges}
        free_ids = (name for number in count(len(edges)) if (name := f"e{number}") not in taken)
        graph = next(root.iter("{*}graph"))
        for head, relation, tail in links:
            model = models[relation]
            edge = add_child(graph, "edge", source=ids.get(head, head), target=ids.get(tail, tail))
            edge.tail = "\n"
            edge.attrib.update(
                {name: model.attrib[name] for name in ("label", "directed") if name in model.attrib}
            )
            if "id" in model.attrib:
                edge.set("id", next(free_ids))
            for data in model.iterfind("{*}data"):
                if data.get("key") in keys or data.find(".//{*}EdgeLabel") is not None:
                    edge.append(deepcopy(data))
        return xml_bytes(root)

    def _keys(self, kind: str) -> dict[str, str]:
        """The keys that may name a node or an edge, best first, each with its default."""
        chosen, usual = (
            (self.options.label, _LABELS) if kind == "node" else (self.options.relation, _RELATIONS)
        )
        declared = {
            fold(key.get("attr.name", key.get("id", ""))): key
            for key in self.root.iterfind("{*}key")
            if key.get("for", "all") in (kind, "all")
        }
        if chosen and fold(chosen) not in declared:
            raise InputError(
                f"{self.path}: no {kind} attribute {chosen}. Correct it.\nIt has: {', '.join(declared)}"
            )
        keys = [declared[name] for name in ([fold(chosen)] if chosen else usual) if name in declared]
        return {key.get("id", ""): key.findtext("{*}default", "") for key in keys}


def _relation(edge: Element, keys: dict[str, str]) -> str:
    return clean(_value(edge, keys, "EdgeLabel") or edge.get("label", "")) or UNNAMED_RELATION


def _value(element: Element, keys: dict[str, str], drawn_label: str) -> str:
    data = {child.get("key"): child.text or "" for child in element.iterfind("{*}data")}
    values = [data.get(key, default) for key, default in keys.items()]
    values.append(element.findtext(f"{{*}}data//{{*}}{drawn_label}", ""))
    return next(filter(str.strip, values), "")
