"""The file in which the review page saves what was accepted and rejected."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.core import Graph, Triple

FORMAT = "fedkg-decisions"
VERSION = 1


class Decision(BaseModel):
    """On a link in the words of the member's own file: its ids, relation names and directions."""

    head: str
    relation: str
    tail: str
    decision: Literal["accepted", "rejected"]


class _Stamp(BaseModel):
    format: Literal["fedkg-decisions"]
    version: int


class _Decisions(BaseModel):
    decisions: list[Decision]


def read_decisions(path: Path, decision: Literal["accepted", "rejected"]) -> list[Triple]:
    """The links with this decision. Where one was decided twice, the later counts."""
    from fedkg.graph.documents.markup import parse_json

    document = parse_json(path, limits.read_bytes(path, limits.DOCUMENT_BYTES))
    try:
        version = _Stamp.model_validate(document).version
        if version > VERSION:
            raise InputError(
                f"{path}: format version {version} is newer than this fedkg reads. Upgrade fedkg."
            )
        entries = _Decisions.model_validate(document).decisions
    except ValidationError as error:
        problem = error.errors()[0]
        where = " ".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
        raise InputError(
            f"{path}: not a decisions file ({where or 'top level'}: {problem['msg']}). "
            "Save one from the review page."
        ) from error
    latest = {Triple(entry.head, entry.relation, entry.tail): entry.decision for entry in entries}
    return [triple for triple, decided in latest.items() if decided == decision]


def read_rejected(path: Path, graph: Graph) -> frozenset[Triple]:
    """The links never to suggest again, as `graph` would have them."""
    return frozenset(map(graph.in_agreed_words, read_decisions(path, "rejected")))
