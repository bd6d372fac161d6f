"""Suggestions as a table, in the member's own words."""

import csv
import io
from collections.abc import Iterator, Sequence

from fedkg.graph.core import Graph, Triple
from fedkg.graph.review import Suggestion
from fedkg.graph.text import guard

_NO_PATH = "no short path; inferred from the two items and the links around them"

Cells = list[str | float]


def delimited_bytes(suggestions: Sequence[Suggestion], graph: Graph, dialect: str) -> bytes:
    """With the byte-order mark by which spreadsheets know UTF-8."""
    text = io.StringIO()
    csv.writer(text, dialect).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row]
        for row in suggestion_rows(suggestions, graph)
    )
    return text.getvalue().encode("utf-8-sig")


def suggestion_rows(suggestions: Sequence[Suggestion], graph: Graph) -> Iterator[Cells]:
    """A header, then a row for each suggestion. Labels can repeat, so ids follow where there are any."""

    def shown(triple: Triple) -> tuple[str, str, str]:
        head, relation, tail = graph.in_own_words(triple)
        return graph.label(head), relation, graph.label(tail)

    id_columns = ["head_id", "tail_id"] if graph.labels else []
    yield ["rank", "head", "relation", "tail", "probability", "evidence", *id_columns]
    for rank, suggestion in enumerate(suggestions, 1):
        head, _, tail = graph.in_own_words(suggestion.triple)
        paths = (", ".join(" ".join(shown(step)) for step in path) for path in suggestion.evidence)
        ids = [head, tail] if graph.labels else []
        yield [
            rank,
            *shown(suggestion.triple),
            round(float(suggestion.probability), 4),
            "already implied by: " * suggestion.implied + (" | ".join(paths) or _NO_PATH),
            *ids,
        ]
