"""The last task: turn the final global model into this member's own model, suggestions and report."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from fedkg.atomic import write_atomically, write_keeping
from fedkg.graph.core import Graph
from fedkg.graph.review import Decisions
from fedkg.model.interface import Accuracy, Comparison, Learner
from fedkg.report.export import exported
from fedkg.report.federation import federation_view
from fedkg.store.weights import WeightStores
from fedkg_chaincode.rules.records import Round, Terms, latest_model

log = logging.getLogger(__name__)

MODEL_FILE = "model.safetensors"
SUGGESTIONS_FILE = "suggestions.csv"
REPORT_FILE = "report.html"
RECEIPT_FILE = "completion.json"
_FILES = (MODEL_FILE, SUGGESTIONS_FILE, REPORT_FILE)


class Receipt(BaseModel):
    """What an output folder holds. Written last, so that a finished completion is never repeated."""

    format: Literal[1] = 1
    inputs: str
    """Digest of the global model, the rounds, the graph and the decisions."""
    files: dict[str, str]
    """The SHA-256 of each file as it was written."""
    round: int
    suggestions: int
    alone: Accuracy
    joined: Accuracy
    comparison: Comparison | None = None


def read_receipt(output: Path) -> Receipt | None:
    try:
        return Receipt.model_validate_json((output / RECEIPT_FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def complete(
    rounds: list[Round],
    terms: Terms,
    member: str,
    graph: Graph,
    decisions: Decisions,
    stores: WeightStores,
    learner: Callable[[], Learner],
    output: Path,
) -> None:
    model, receipt = latest_model(rounds[-1]), read_receipt(output)
    shown = federation_view(rounds, terms, None)
    inputs = _sha256(
        to_json(
            [model and model["addresses"][0]["sha256"], shown, _content(graph), decisions.as_records(graph)]
        )
    )
    intact = {name for name in _FILES if receipt and _holds(output / name, receipt.files.get(name))}
    if receipt and receipt.inputs == inputs and len(intact) == len(_FILES):
        return
    completion = learner().complete(stores.global_weights(model), decisions)
    federation = replace(shown, comparison=completion.comparison)
    contents = {MODEL_FILE: completion.model_file} | {
        name: exported(Path(name), completion.review, graph, decisions, member, federation)
        for name in (SUGGESTIONS_FILE, REPORT_FILE)
    }
    for name, content in contents.items():
        # A file that someone else wrote or edited is kept: it may hold an editor's decisions.
        write = write_atomically if name in intact else write_keeping
        if kept := write(output / name, content, private=True):
            log.warning("Kept the earlier %s as %s", name, kept)
    receipt = Receipt(
        inputs=inputs,
        files={name: _sha256(content) for name, content in contents.items()},
        round=model["round"] if model else 0,
        suggestions=len(completion.review.suggestions),
        alone=completion.alone,
        joined=completion.joined,
        comparison=completion.comparison,
    )
    write_atomically(output / RECEIPT_FILE, receipt.model_dump_json(indent=2).encode(), private=True)


def _content(graph: Graph) -> list[object]:
    described = [sorted(graph.labels.items()), sorted(graph.items.items())]
    return [graph.triples, graph.valid, graph.unlinked, graph.renamings, *described]


def _holds(path: Path, sha256: str | None) -> bool:
    return path.is_file() and _sha256(path.read_bytes()) == sha256


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
