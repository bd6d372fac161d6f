"""JSON with a list of nodes and a list of links, as D3, ECharts, Cytoscape, vis.js and NetworkX keep it."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fedkg.errors import InputError
from fedkg.graph import words
from fedkg.graph.core import Triple
from fedkg.graph.documents.markup import containers, json_bytes, parse_json
from fedkg.graph.documents.network import Attributes, Role, add_nodes
from fedkg.graph.options import ReadOptions
from fedkg.graph.reading import UNNAMED_RELATION, Reading, some
from fedkg.graph.text import clean
from fedkg.graph.trees import CHILD_OF

_LINKS = ("links|edges", "relations(hips)?|connections|dependencies|关系|边")
_NODES = ("nodes", f"vertices|entities|{words.ITEM}s?", "data")
_NESTED = ("data", "properties", "attributes")


def find_network(document: Any) -> dict[str, Any] | None:
    """The object with the longest list of links."""
    holders = (value for _, value in containers(document) if isinstance(value, dict) and _list(value, _LINKS))
    return max(holders, key=lambda holder: len(_list(holder, _LINKS)), default=None)


class NodeLink:
    def __init__(self, path: Path, holder: dict[str, Any], options: ReadOptions) -> None:
        self.path, self._options = path, options
        self._nodes = [_attributes(node, holder.get("categories")) for node in _list(holder, _NODES)]
        self._links = list(map(_attributes, _list(holder, _LINKS)))
        names = list(dict.fromkeys(name for link in self._links for name in link))
        self._ends, self._unnamed = self._find_ends(names)
        self._relation = Role(path, "relation", [name for name in names if name not in self._ends], options)
        if not options.relation and any(re.search(r"[^\W\d]", link.get("value", "")) for link in self._links):
            self._relation.names.append("value")
        self._entities = self._name_nodes()
        self._by_reference = self._references()

    def read(self) -> Reading:
        reading = Reading(str(self.path), "JSON nodes and links")
        nodes = zip(range(1, len(self._nodes) + 1), self._entities, self._nodes, strict=True)
        add_nodes(reading, self.path, list(nodes), self._options)
        for number, link in enumerate(self._links, 1):
            head, tail = (self._by_reference.get(name, name) for name in self._named_by(link))
            if head and tail:
                reading.links.append((head, self._relation_of(link), tail))
            else:
                reading.skip(number, "a link without a source or a target")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        document = parse_json(self.path, content)
        entries = _list(find_network(document) or {}, _LINKS)
        models = {self._relation_of(link): entry for link, entry in zip(self._links, entries, strict=True)}
        references = {entity: reference for reference, entity in self._by_reference.items()}
        for head, relation, tail in links:
            ends = dict(
                zip(self._ends, (references.get(head, head), references.get(tail, tail)), strict=True)
            )
            entries.append(self._like(models[relation], ends))
        return json_bytes(document, like=content)

    def _like(self, model: Any, ends: dict[str, str]) -> Any:
        """A link with the model's relation, written in its way."""
        if isinstance(model, list):
            return list(self._like(dict(zip(self._ends, model, strict=False)), ends).values())
        link = {}
        for name, value in model.items():
            if name in ends:
                link[name] = (
                    int(ends[name]) if isinstance(value, int) and ends[name].isdecimal() else ends[name]
                )
            elif name in self._relation.names:
                link[name] = value
            elif name in _NESTED and isinstance(value, dict):
                link[name] = self._like(value, ends)
        return link

    def _relation_of(self, link: Attributes) -> str:
        return clean(self._relation.of(link)) or self._unnamed

    def _named_by(self, link: Attributes) -> list[str]:
        return [clean(link.get(end, "")) for end in self._ends]

    def _find_ends(self, names: list[str]) -> tuple[tuple[str, str], str]:
        if (head := self._options.head) in names and (tail := self._options.tail) in names:
            return (str(head), str(tail)), UNNAMED_RELATION
        keys = [words.key_of(name) for name in names]
        for pair in words.ENDS:
            heads, tails = (
                words.matching(keys, f"{word}{words.ID_ENDING}", f"{word}(name)?") for word in pair
            )
            if heads and tails:
                is_tree = re.match(words.PARENT, keys[tails[0]])
                return (names[heads[0]], names[tails[0]]), CHILD_OF if is_tree else UNNAMED_RELATION
        raise InputError(
            f"{self.path}: its links have no source and target. Name their ends with --head and --tail.\n"
            f"They have: {some(names, 30)}"
        )

    def _name_nodes(self) -> list[str]:
        ids = [
            clean(node.get("id") or node.get("key") or node.get("name") or node.get("label", ""))
            for node in self._nodes
        ]
        uses = Counter(ids)
        # Namesakes that links tell apart by their places.
        by_place = all(name.isdecimal() for link in self._links for name in self._named_by(link))
        return [
            f"{name} ({place})".strip()
            if not name or (by_place and uses[name] > 1 and not name.isdecimal())
            else name
            for place, name in enumerate(ids)
        ]

    def _references(self) -> dict[str, str]:
        """Links name their nodes by id, another attribute or place in the list: whichever fits most."""
        named = Counter(name for link in self._links for name in self._named_by(link))
        attributes = list(dict.fromkeys(name for node in self._nodes for name in node))[:30]
        columns = [self._entities, [str(place) for place in range(len(self._nodes))]]
        columns += [[clean(node.get(name, "")) for node in self._nodes] for name in attributes]
        ways = (dict(zip(column, self._entities, strict=True)) for column in columns)
        best = max(ways, key=lambda way: sum(named[name] for name in way if name))
        if self._nodes and sum(named[name] for name in best if name) < named.total() / 2:
            raise InputError(
                f"{self.path}: most of its links lead to no node. Export the nodes with their ids."
            )
        # In ECharts, one link may give names and the next places.
        places = {} if any(map(str.isdecimal, best)) else dict(zip(columns[1], self._entities, strict=True))
        return places | {name: entity for name, entity in best.items() if name}


def _list(holder: dict[str, Any], patterns: Sequence[str]) -> list[Any]:
    names = [name for name, value in holder.items() if isinstance(value, list) and value]
    found = words.matching([words.key_of(name) for name in names], *patterns)
    entries: list[Any] = holder[names[found[0]]] if found else []
    return entries


def _attributes(entry: Any, categories: Any = None) -> Attributes:
    if isinstance(entry, list):
        entry = dict(zip(("source", "target"), entry, strict=False))
    if not isinstance(entry, dict):
        return {"id": _text(entry)}
    fields = dict(entry)
    for name in _NESTED:
        if isinstance(entry.get(name), dict):
            fields = entry[name] | fields
    category = fields.get("category")
    if isinstance(categories, list) and isinstance(category, int) and 0 <= category < len(categories):
        fields["category"] = categories[category]
    return {name: text for name, value in fields.items() if name not in _NESTED and (text := _text(value))}


def _text(value: Any) -> str:
    """D3 leaves nodes in place of their ids, and ECharts keeps a link's text within its label."""
    if isinstance(value, dict):
        return next(
            (_text(value[name]) for name in ("id", "name", "formatter", "normal") if name in value), ""
        )
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    return "" if value is None or isinstance(value, bool) else str(value)
