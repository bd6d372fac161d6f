"""What the documents that hold networks have in common: nodes and edges with attributes."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph import words
from fedkg.graph.options import NO_COLUMN, ReadOptions
from fedkg.graph.reading import Reading, some
from fedkg.graph.text import caption, clean, fold

Attributes = Mapping[str, str]
Node = tuple[int, str, Attributes]
"""Where it stands in the file, its id and its attributes."""

_ROLES = {
    "label": (*words.LABEL[:2], "text"),
    "description": (*words.FACTS["description"], "comment|scopenote"),
    "type": words.FACTS["type"],
    "level": (*words.FACTS["level"], "typicalagerange"),
    "relation": (*words.RELATION, "edgelabel", "name"),
}


class Role:
    """The attributes that may give a node's label, say, best first."""

    def __init__(self, path: Path, role: str, names: Iterable[str], options: ReadOptions) -> None:
        known = list(dict.fromkeys(names))
        chosen: str | None = getattr(options, role)
        places = words.matching([words.key_of(name) for name in known], *_ROLES[role])
        self.names = (
            [name for name in known if fold(name) == fold(chosen)] if chosen else [known[at] for at in places]
        )
        if chosen and chosen != NO_COLUMN and not self.names:
            kind = "edge" if role == "relation" else "node"
            raise InputError(f"{path}: no {kind} attribute {chosen}. Correct it.\nIt has: {some(known, 30)}")

    def of(self, attributes: Attributes) -> str:
        return next((text for name in self.names if (text := attributes.get(name, "")).strip()), "")


def add_nodes(reading: Reading, path: Path, nodes: Sequence[Node], options: ReadOptions) -> None:
    names = list(dict.fromkeys(name for _, _, attributes in nodes for name in attributes))
    roles = {role: Role(path, role, names, options) for role in ("label", *words.FACTS)}
    for number, entity, attributes in nodes:
        texts = {name: role.of(attributes) for name, role in roles.items()}
        label = caption(texts.pop("label"))
        if clean(texts["description"]) in (label, entity):
            texts["description"] = ""
        reading.add_item(number, entity, label)
        reading.describe(number, entity, **texts)
    used = {name.replace("label", "name"): role.names for name, role in roles.items()}
    used["not used"] = [name for name in names if not any(name in role.names for role in roles.values())]
    if parts := [f"{name}: {some(each, 30)}" for name, each in used.items() if each]:
        reading.layout += f" ({'; '.join(parts)})"
