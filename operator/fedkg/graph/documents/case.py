"""1EdTech CASE packages."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fedkg.errors import InputError
from fedkg.graph.core import Triple
from fedkg.graph.documents.markup import json_bytes, parse_json
from fedkg.graph.reading import Reading
from fedkg.graph.text import caption, clean, fold

_ENDS = ("originNodeURI", "destinationNodeURI")


def is_case(document: Any) -> bool:
    return any(_field(document, name) is not None for name in ("CFDocument", "CFItems", "CFAssociations"))


@dataclass(frozen=True)
class CasePackage:
    path: Path
    package: Any

    def read(self) -> Reading:
        reading = Reading(
            str(self.path),
            "1EdTech CASE (description: fullStatement; type: CFItemType; level: educationLevel)",
        )
        for number, item in enumerate(self._items()):
            if identifier := _text(item, "identifier"):
                reading.add_item(number, identifier, _label(item))
                facts = (_text(item, name) for name in ("fullStatement", "CFItemType", "educationLevel"))
                reading.describe(number, identifier, *facts)
            elif number:
                reading.skip(number, "in CFItems, without an identifier")
        by_uri = {
            _text(item, "uri"): _text(item, "identifier") for item in self._items() if _text(item, "uri")
        }
        for number, association in enumerate(self._list(self.package, "CFAssociations"), 1):
            head, tail = (_end(_field(association, end), by_uri) for end in _ENDS)
            link = head, _text(association, "associationType"), tail
            if all(link):
                reading.links.append(link)
            else:
                reading.skip(number, "in CFAssociations, without an origin, a type or a destination")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        package = parse_json(self.path, content)
        associations = self._list(package, "CFAssociations")
        references = {
            _text(item, "identifier"): {
                "title": _label(item),
                "identifier": _field(item, "identifier"),
                "uri": _field(item, "uri"),
            }
            for item in self._items()
        }
        ends = (_field(association, end) for association in associations for end in _ENDS)
        references |= {_end(end, {}): end for end in ends}
        now = datetime.now(UTC).isoformat(timespec="seconds")
        for link in links:
            identifier = uuid.uuid5(uuid.NAMESPACE_URL, "\t".join(link))
            associations.append(
                {
                    "identifier": str(identifier),
                    "uri": identifier.urn,
                    "lastChangeDateTime": now,
                    "originNodeURI": references.get(link.head, {"identifier": link.head}),
                    "associationType": link.relation,
                    "destinationNodeURI": references.get(link.tail, {"identifier": link.tail}),
                }
            )
        return json_bytes(package, like=content)

    def _items(self) -> list[Any]:
        """The document, which top-level items are children of, and then the items."""
        return [_field(self.package, "CFDocument"), *self._list(self.package, "CFItems")]

    def _list(self, package: Any, name: str) -> list[Any]:
        entries = _field(package, name) or []
        if not isinstance(entries, list):
            raise InputError(f"{self.path}: {name} is not a list. Export the package again.")
        return entries


def _field(entry: Any, name: str) -> Any:
    if not isinstance(entry, dict):
        return None
    if name in entry:
        return entry[name]
    return next((value for key, value in entry.items() if fold(key) == name.lower()), None)


def _text(entry: Any, name: str) -> str:
    value = _field(entry, name)
    values = value if isinstance(value, list) else [value]
    return ", ".join(clean(str(each)) for each in values if isinstance(each, str | int))


def _end(reference: Any, by_uri: dict[str, str]) -> str:
    uri = clean(reference) if isinstance(reference, str) else _text(reference, "uri")
    return _text(reference, "identifier") or by_uri.get(uri, uri)


def _label(item: Any) -> str:
    statement = _text(item, "abbreviatedStatement") or _text(item, "fullStatement") or _text(item, "title")
    return caption(f"{_text(item, 'humanCodingScheme')} {statement}")
