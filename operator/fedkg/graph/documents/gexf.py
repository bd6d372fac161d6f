"""GEXF, as Gephi and NetworkX write it."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from fedkg.graph.core import Triple
from fedkg.graph.documents.markup import Element, add_child, parse_xml, xml_bytes
from fedkg.graph.documents.network import Attributes, Role, add_nodes
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import UNNAMED_RELATION, NoPlace, Reading
from fedkg.graph.text import clean
from fedkg.graph.trees import CHILD_OF


@dataclass(frozen=True)
class Gexf:
    path: Path
    root: Element
    options: ReadOptions

    def read(self) -> Reading:
        reading = Reading(str(self.path), "GEXF")
        elements = [node for node in self.root.iter("{*}node") if _id(node)]
        titles = self._titles("node")
        nodes = [(node.sourceline or 0, _id(node), _attributes(node, titles)) for node in elements]
        add_nodes(reading, self.path, nodes, self.options)
        for node in elements:
            outer = next(node.iterancestors("{*}node"), None)
            if parent := _id(node, "pid") or (outer is not None and _id(outer)):
                reading.links.append((_id(node), CHILD_OF, parent))
        for edge, relation in self._edges(self.root):
            if (head := _id(edge, "source")) and (tail := _id(edge, "target")):
                reading.links.append((head, relation, tail))
            else:
                reading.skip(edge.sourceline or 0, "an edge without a source or a target")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        root = parse_xml(self.path, content)
        models = {relation: edge for edge, relation in self._edges(root)}
        taken = {edge.get("id") for edge in root.iter("{*}edge")}
        free_ids = (name for number in count(len(taken)) if (name := str(number)) not in taken)
        named = {key for key, title in self._titles("edge").items() if title in self._relation().names}
        for head, relation, tail in links:
            if relation not in models or (parent := models[relation].getparent()) is None:
                raise NoPlace
            model = models[relation]
            kept = {name: model.attrib[name] for name in ("label", "kind", "type") if name in model.attrib}
            edge = add_child(parent, "edge", id=next(free_ids), source=head, target=tail, **kept)
            edge.tail = "\n"
            if values := [deepcopy(each) for each in model.iter("{*}attvalue") if each.get("for") in named]:
                add_child(edge, "attvalues").extend(values)
        return xml_bytes(root)

    def _edges(self, root: Element) -> list[tuple[Element, str]]:
        titles, role = self._titles("edge"), self._relation()
        relations = (
            (edge, role.of(_attributes(edge, titles)) or edge.get("kind", ""))
            for edge in root.iter("{*}edge")
        )
        return [(edge, clean(relation) or UNNAMED_RELATION) for edge, relation in relations]

    def _relation(self) -> Role:
        return Role(self.path, "relation", [*self._titles("edge").values(), "label"], self.options)

    def _titles(self, kind: str) -> dict[str, str]:
        groups = (group for group in self.root.iter("{*}attributes") if group.get("class") == kind)
        declared = (each for group in groups for each in group.iterfind("{*}attribute"))
        return {each.get("id", ""): each.get("title", each.get("id", "")) for each in declared}


def _id(element: Element, attribute: str = "id") -> str:
    return clean(element.get(attribute, ""))


def _attributes(element: Element, titles: dict[str, str]) -> Attributes:
    values = {
        each.get("for", each.get("id", "")): each.get("value", "")
        for each in element.iterfind("{*}attvalues/{*}attvalue")
    }
    return {"label": element.get("label", "")} | {titles.get(key, key): text for key, text in values.items()}
