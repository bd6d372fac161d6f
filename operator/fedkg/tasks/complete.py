"""The last task: turn the final global model into this member's own model, suggestions and report."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from fedkg.atomic import set_aside, write_atomically
from fedkg.graph.core import Graph, Triple
from fedkg.graph.review import Decisions
from fedkg.model.interface import Accuracy, Comparison, Learner
from fedkg.report.export import export_suggestions
from fedkg.report.federation import FederationView, Gain, RoundView, VerdictView
from fedkg.store.weights import WeightStores
from fedkg_chaincode.rules.records import ONE, Round, Terms, committee, latest_model
from fedkg_chaincode.rules.state import digest

MODEL_FILE = "model.safetensors"
SUGGESTIONS_FILE = "suggestions.csv"
REPORT_FILE = "report.html"
RECEIPT_FILE = "completion.json"


class Receipt(BaseModel):
    """What an output folder holds. Written last, so that a finished completion is never repeated."""

    format: Literal[1] = 1
    inputs: str
    """Digest of the global model, the graph and the rejected links."""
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
    rejected: frozenset[Triple],
    stores: WeightStores,
    learner: Callable[[], Learner],
    output: Path,
) -> None:
    model = latest_model(rounds[-1])
    inputs = digest([model and model["addresses"][0]["sha256"], graph.triples, sorted(rejected)])
    receipt = read_receipt(output)
    files = (MODEL_FILE, SUGGESTIONS_FILE, REPORT_FILE)
    if receipt and receipt.inputs == inputs and all((output / name).exists() for name in files):
        return
    completion = learner().complete(stores.global_weights(model), Decisions(rejected=rejected))
    federation = FederationView(
        member=member,
        rounds=[_round_view(round_) for round_ in rounds if round_["outcome"] != "open"],
        threshold=terms["rules"]["convergenceThreshold"] / ONE,
        converged=rounds[-1]["outcome"] == "converged",
        gains={member: Gain(completion.alone, completion.joined)},
    )
    for name in files:
        _keep_if_edited(output / name, receipt)
    write_atomically(output / MODEL_FILE, completion.model_file)
    for name in (SUGGESTIONS_FILE, REPORT_FILE):
        export_suggestions(output / name, completion.review.suggestions, graph, federation, rejected)
    receipt = Receipt(
        inputs=inputs,
        files={name: _sha256(output / name) for name in files},
        round=model["round"] if model else 0,
        suggestions=len(completion.review.suggestions),
        alone=completion.alone,
        joined=completion.joined,
        comparison=completion.comparison,
    )
    write_atomically(output / RECEIPT_FILE, receipt.model_dump_json(indent=2).encode())


def _keep_if_edited(path: Path, receipt: Receipt | None) -> None:
    """Keep a file that someone else wrote or edited, such as a list with an editor's decisions in it."""
    if path.exists() and not (receipt and receipt.files.get(path.name) == _sha256(path)):
        set_aside(path)


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _round_view(round_: Round) -> RoundView:
    return RoundView(
        number=round_["number"],
        change=round_["model"]["change"] / ONE if round_["model"] else None,
        trust={member: standing["trust"] / ONE for member, standing in round_["standings"].items()},
        verdicts=[
            VerdictView(
                each["member"],
                each["accepted"],
                None if each["score"] is None else each["score"] / ONE,
                each["reason"],
            )
            for each in round_["verdicts"]
        ],
        committee=committee(round_),
    )
