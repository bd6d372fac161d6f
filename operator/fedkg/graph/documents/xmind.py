"""XMind outlines: JSON since XMind 2018, and XML before."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.core import Triple
from fedkg.graph.documents.markup import Element, parse_json, parse_xml
from fedkg.graph.reading import NoPlace, Reading
from fedkg.graph.text import clean
from fedkg.graph.trees import Branch, add_tree


class MindMap:
    def __init__(self, path: Path, content: bytes) -> None:
        self.path = path
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                part = archive.getinfo(
                    "content.json" if "content.json" in archive.namelist() else "content.xml"
                )
                limits.require_size(path, part.file_size, limits.DOCUMENT_BYTES)
                inner = archive.read(part)
        except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError) as error:
            raise InputError(
                f"{path}: not a readable XMind file. Save it again, without a password."
            ) from error
        if part.filename.endswith(".json"):
            self._sheets = _objects(parse_json(path, inner))
        else:
            self._sheets = list(map(_sheet, parse_xml(path, inner).iterfind("{*}sheet")))

    def read(self) -> Reading:
        reading = Reading(str(self.path), "XMind outline (description: notes)")
        topics = [
            each
            for sheet in self._sheets
            for root in _objects([sheet.get("rootTopic")])
            for each in _walk(root, ())
        ]
        entities = add_tree(reading, [branch for branch, _ in topics])
        by_id = {_text(topic, "id"): entities[branch] for branch, topic in topics}
        for number, (branch, topic) in enumerate(topics, 1):
            reading.describe(number, entities[branch], _text(topic, "notes", "plain", "content"))
        arrows = (arrow for sheet in self._sheets for arrow in _objects(sheet.get("relationships")))
        for number, arrow in enumerate(arrows, 1):
            if (head := by_id.get(_text(arrow, "end1Id"))) and (tail := by_id.get(_text(arrow, "end2Id"))):
                reading.links.append((head, _text(arrow, "title") or "related_to", tail))
            else:
                reading.skip(number, "a relationship that does not join two topics")
        return reading

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        raise NoPlace


def _walk(topic: dict[str, Any], above: Branch) -> Iterator[tuple[Branch, dict[str, Any]]]:
    """An untitled topic hands its children to its parent. A floating one starts an outline of its own."""
    branch = (*above, title) if (title := _text(topic, "title")) else above
    if title:
        yield branch, topic
    for groups in _objects([topic.get("children")]):
        for kind, children in groups.items():
            for child in _objects(children):
                yield from _walk(child, () if kind == "detached" else branch)


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _text(value: Any, *path: str) -> str:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return clean(value) if isinstance(value, str) else ""


def _sheet(sheet: Element) -> dict[str, Any]:
    """The older XML, as the JSON has it."""
    arrows = [
        {"end1Id": arrow.get("end1"), "end2Id": arrow.get("end2"), "title": arrow.findtext("{*}title")}
        for arrow in sheet.iterfind("{*}relationships/{*}relationship")
    ]
    return {"rootTopic": next(map(_topic, sheet.iterfind("{*}topic")), None), "relationships": arrows}


def _topic(topic: Element) -> dict[str, Any]:
    groups = topic.iterfind("{*}children/{*}topics")
    return {
        "id": topic.get("id"),
        "title": topic.findtext("{*}title"),
        "notes": {"plain": {"content": topic.findtext("{*}notes/{*}plain")}},
        "children": {group.get("type"): list(map(_topic, group.iterfind("{*}topic"))) for group in groups},
    }
