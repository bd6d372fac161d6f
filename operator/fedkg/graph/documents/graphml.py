"""GraphML, as NetworkX, Gephi, yEd and Neo4j write it."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from fedkg.graph.core import Triple
from fedkg.graph.documents.markup import Element, add_child, parse_xml, xml_bytes
from fedkg.graph.documents.network import Role, add_nodes
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import UNNAMED_RELATION, Reading
from fedkg.graph.text import clean


@dataclass(frozen=True)
class GraphML:
    path: Path
    root: Element
    options: ReadOptions

    def read(self) -> Reading:
        reading = Reading(str(self.path), "GraphML")
        declared, nodes = self._declared("node"), []
        for node in self.root.iter("{*}node"):
            if entity := clean(node.get("id", "")):
                drawn = {"label": text} if (text := _drawn(node, "NodeLabel")) else {}
                nodes.append((node.sourceline or 0, entity, drawn | _attributes(node, declared)))
        add_nodes(reading, self.path, nodes, self.options)
        for edge, relation in self._edges(self.root)[0]:
            head, tail = clean(edge.get("source", "")), clean(edge.get("target", ""))
            if head and tail:
                reading.links.append((head, relation, tail))
            else:
                reading.skip(edge.sourceline or 0, "an edge without a source or a target")
        for hyperedge in self.root.iter("{*}hyperedge"):
            reading.skip(hyperedge.sourceline or 0, "a hyperedge")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        root = parse_xml(self.path, content)
        edges, keys = self._edges(root)
        models = {relation: edge for edge, relation in edges}
        ids = {clean(node.get("id", "")): node.get("id", "") for node in root.iter("{*}node")}
        taken = {edge.get("id") for edge, _ in edges}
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

    def _declared(self, kind: str) -> dict[str, tuple[str, str]]:
        """The name and the default of each key, by its id."""
        return {
            key.get("id", ""): (key.get("attr.name", key.get("id", "")), key.findtext("{*}default", ""))
            for key in self.root.iterfind("{*}key")
            if key.get("for", "all") in (kind, "all")
        }

    def _edges(self, root: Element) -> tuple[list[tuple[Element, str]], set[str]]:
        """Each edge with its relation, and the keys that may give one."""
        declared = self._declared("edge")
        role = Role(self.path, "relation", (name for name, _ in declared.values()), self.options)
        texts = (
            (edge, role.of(_attributes(edge, declared)) or _drawn(edge, "EdgeLabel") or edge.get("label", ""))
            for edge in root.iter("{*}edge")
        )
        keys = {key for key, (name, _) in declared.items() if name in role.names}
        return [(edge, clean(text) or UNNAMED_RELATION) for edge, text in texts], keys


def _attributes(element: Element, declared: dict[str, tuple[str, str]]) -> dict[str, str]:
    data = {child.get("key"): child.text or "" for child in element.iterfind("{*}data")}
    return {
        name: text for key, (name, default) in declared.items() if (text := data.get(key, default)).strip()
    }


def _drawn(element: Element, tag: str) -> str:
    return element.findtext(f"{{*}}data//{{*}}{tag}", "").strip()
