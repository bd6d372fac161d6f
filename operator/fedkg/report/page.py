"""The review page: one HTML file that holds its data, styles and scripts, and may load nothing else."""

import base64
import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from importlib.resources import files
from typing import Any

import jinja2
from pydantic_core import to_jsonable_python

from fedkg.graph import decisions
from fedkg.graph.core import Graph, Triple
from fedkg.graph.review import NAMED_LIKE, Suggestion
from fedkg.report.federation import FederationView

_STYLES = ("page.css", "review.css", "federation.css")
_SCRIPTS = (
    "words.js",
    "dom.js",
    "decisions.js",
    "card.js",
    "review.js",
    "charts.js",
    "federation.js",
    "main.js",
)
_PATHS_DRAWN = 3


def render_page(
    suggestions: Sequence[Suggestion],
    graph: Graph,
    federation: FederationView | None = None,
    rejected: Collection[Triple] = (),
) -> str:
    entities: dict[str, int] = {}
    entries = [_entry(suggestion, graph, entities) for suggestion in suggestions]
    data: dict[str, Any] = {
        "stamp": {"format": decisions.FORMAT, "version": decisions.VERSION},
        "entities": [[entity, graph.labels.get(entity)] for entity in entities],
        "suggestions": entries,
        "rejected": sorted(map(graph.in_own_words, rejected)),
        "federation": to_jsonable_python(federation, inf_nan_mode="null"),
    }
    data["digest"] = _digest(json.dumps(data))
    style, script = ("\n".join(map(_asset, names)) for names in (_STYLES, _SCRIPTS))
    environment = jinja2.Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.from_string(_asset("page.html")).render(
        data=data, style=style, script=script, digest=_digest
    )


def _entry(suggestion: Suggestion, graph: Graph, entities: dict[str, int]) -> dict[str, Any]:
    """A suggestion in the member's own words, with entities as places in `entities`."""

    def place(entity: str) -> int:
        return entities.setdefault(entity, len(entities))

    def walk(path: Sequence[Triple]) -> Iterator[tuple[str | None, bool, int]]:
        """Each step's relation (None for alike names), whether it points onward, and where it leads."""
        here = head
        for step in map(graph.in_own_words, path if head == suggestion.triple.head else path[::-1]):
            onward = step.head == here
            here = step.tail if onward else step.head
            yield None if step.relation == NAMED_LIKE else step.relation, onward, place(here)

    head, relation, tail = graph.in_own_words(suggestion.triple)
    return {
        "head": place(head),
        "relation": relation,
        "tail": place(tail),
        "probability": round(float(suggestion.probability), 4),
        "paths": [list(walk(path)) for path in suggestion.evidence[:_PATHS_DRAWN]],
    }


def _asset(name: str) -> str:
    return (files("fedkg.report") / "assets" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
