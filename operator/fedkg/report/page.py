"""The review page: one HTML file that holds its data, styles and scripts, and may load nothing else."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import chain
from typing import Any

import jinja2
from pydantic_core import to_jsonable_python

from fedkg.graph.core import Graph, Item, Triple, ends_of
from fedkg.graph.decisions import FORMAT, VERSION
from fedkg.graph.review import LIKE, Decisions, Doubt, Review, Suggestion, in_turns
from fedkg.report.federation import FederationView

_STYLES = ("page", "list", "card", "item", "federation")
_SCRIPTS = (
    "words",
    "dom",
    "storage",
    "graph",
    "decisions",
    "card",
    "item",
    "filters",
    "list",
    "actions",
    "charts",
    "joining",
    "verdicts",
    "federation",
    "main",
)
_PATHS_DRAWN = 3


def render_page(
    review: Review, graph: Graph, decisions: Decisions, school: str, federation: FederationView | None
) -> str:
    data = _Places(graph).describe(review) | {
        "stamp": {"format": FORMAT, "version": VERSION, "school": school},
        "records": [
            {**link._asdict(), "decision": decision, "id": name, "replaces": replaces}
            for link, decision, name, replaces in decisions.as_records(graph)
        ],
        "federation": to_jsonable_python(federation, inf_nan_mode="null"),
    }
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    environment = jinja2.Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.from_string(_asset("page.html")).render(
        data=data, style=style, script=script, digest=_digest
    )


class _Places:
    """Writes links in the member's own words, with items and relations as places in two lists."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._items = {item: at for at, item in enumerate(sorted(ends_of(graph.triples) | {*graph.unlinked}))}
        self._relations: dict[str, int] = {}

    def describe(self, review: Review) -> dict[str, Any]:
        graph, listed = self._graph, [*review.suggestions, *review.implied]
        kinds = ([each for each in listed if each.implied == implied] for implied in (False, True))
        entries = [*map(self._suggestion, chain(*map(in_turns, kinds))), *map(self._doubt, review.doubts)]
        return {
            "entries": entries,
            "links": [self._link(link) for link in graph.triples],
            "items": [[item, graph.label(item), *graph.items.get(item, Item())] for item in self._items],
            "relations": list(self._relations),
        }

    def _link(self, link: Triple) -> tuple[int, int, int]:
        head, relation, tail = self._graph.in_own_words(link)
        return self._item(head), self._relation(relation), self._item(tail)

    def _item(self, name: str) -> int:
        return self._items.setdefault(name, len(self._items))

    def _relation(self, name: str) -> int:
        return self._relations.setdefault(name, len(self._relations))

    def _doubt(self, doubt: Doubt) -> dict[str, Any]:
        return {"kind": "doubt", "link": self._link(doubt.triple), "looksReversed": doubt.looks_reversed}

    def _suggestion(self, suggestion: Suggestion) -> dict[str, Any]:
        head = self._graph.in_own_words(suggestion.triple).head
        onward = 1 if head == suggestion.triple.head else -1
        return {
            "kind": "implied" if suggestion.implied else "new",
            "link": self._link(suggestion.triple),
            "probability": round(float(suggestion.probability), 4),
            "paths": [list(self._walk(head, path[::onward])) for path in suggestion.evidence[:_PATHS_DRAWN]],
        }

    def _walk(self, here: str, path: Sequence[Triple]) -> Iterator[tuple[int | None, bool, int]]:
        """Each step's relation (None for likeness), whether it points onward, and where it leads."""
        for step in map(self._graph.in_own_words, path):
            onward = step.head == here
            here = step.tail if onward else step.head
            yield None if step.relation == LIKE else self._relation(step.relation), onward, self._item(here)


def _asset(name: str) -> str:
    return (files("fedkg.report") / "assets" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
