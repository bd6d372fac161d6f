"""What the readers of every format fill in."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from fedkg.graph.core import Item, Triple
from fedkg.graph.levels import level_of
from fedkg.graph.text import clean

Link = tuple[str, str, str]
UNNAMED_RELATION = "linked_to"
_TAG = re.compile(r"</?(?:p|br|div|span|ul|ol|li|b|i|em|strong|a|h\d)(?:\s[^<>]*)?/?>")


@dataclass
class Reading:
    """A file or one sheet of it, as it stands: with repeats, self-links and its own relation names."""

    place: str
    layout: str
    links: list[Link] = field(default_factory=list)
    items: dict[str, str] = field(default_factory=dict)
    """The entities that are listed in their own right, each with its label or ""."""
    facts: dict[str, Item] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    skipped: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The numbers of the rows left out, by reason."""

    left_over: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The numbers of the rows that are read in part, by what was left."""

    def leave(self, number: int, what: str) -> None:
        self.left_over[what].append(number)

    def skip(self, number: int, reason: str) -> None:
        self.skipped[reason].append(number)

    def add_item(self, number: int, entity: str, label: str) -> None:
        if not self.items.get(entity):
            self.items[entity] = label
        elif label and label != self.items[entity]:
            self.leave(number, "a second name for an id, which keeps its first")

    def describe(
        self, number: int, entity: str, description: str = "", type: str = "", level: str = ""
    ) -> None:
        item = Item(_prose(description), clean(type), level_of(level))
        if item.level is None and level.strip():
            self.leave(number, "a level that is no grade, age, year or term")
        if item != Item():
            self.facts[entity] = merged(self.facts.get(entity), item)
            if item.description not in ("", self.facts[entity].description):
                self.leave(number, "a second description of an item, which keeps its first")

    @property
    def notes(self) -> list[str]:
        skipped = [
            f"{verb} {len(rows):,} ({'row' if len(rows) == 1 else 'rows'} {some(rows)}): {reason}"
            for verb, cases in (("skipped", self.skipped), ("left over in", self.left_over))
            for reason, rows in cases.items()
        ]
        return [f"{self.place}: {note}" for note in [*self.remarks, *skipped]]


class NoPlace(Exception):
    """A file's layout has no place for a link."""


class Source(Protocol):
    """A file, or one sheet of it, whose layout is known."""

    @property
    def path(self) -> Path: ...

    def read(self) -> Reading: ...

    def add(self, links: Sequence[Triple], content: bytes) -> bytes:
        """The file's `content` with `links` written in, and all else kept. Raises `NoPlace`."""


def _prose(text: str) -> str:
    """Platforms keep descriptions as HTML."""
    return clean(" ".join(html.unescape(_TAG.sub(" ", text)).split()) if _TAG.search(text) else text)


def merged(first: Item | None, second: Item) -> Item:
    """What was said first counts, and the second fills its gaps."""
    if first is None:
        return second
    level = second.level if first.level is None else first.level
    return Item(first.description or second.description, first.type or second.type, level)


def some(things: Sequence[object], limit: int = 5) -> str:
    return ", ".join(map(str, things[:limit])) + (", …" if len(things) > limit else "")
