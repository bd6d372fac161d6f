"""The jobs of the commands, for Python programs."""

from typing import Literal

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.graph.decisions import read_decisions
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import read_graph, read_test
from fedkg.graph.review import Decisions, Doubt, Review, Suggestion
from fedkg.model.blueprint import Blueprint, ModelSettings
from fedkg.model.completion.completer import Answer, Completer
from fedkg.model.completion.evaluation import Evaluation, evaluate
from fedkg.model.file import Model
from fedkg.model.interface import Comparison, RelationGain
from fedkg.model.training.fitting import Fitter
from fedkg.model.training.holdout import Split
from fedkg.progress import Progress, silent
from fedkg.report.export import export_suggestions
from fedkg.simulate.run import Simulation, simulate

__all__ = [
    "Answer",
    "Comparison",
    "Completer",
    "Decisions",
    "Doubt",
    "Evaluation",
    "Graph",
    "InputError",
    "Model",
    "ModelSettings",
    "ReadOptions",
    "RelationGain",
    "Review",
    "Simulation",
    "Suggestion",
    "Triple",
    "evaluate",
    "export_suggestions",
    "read_decisions",
    "read_graph",
    "read_test",
    "simulate",
    "train",
]


def train(
    graph: Graph,
    *,
    seed: int = 0,
    task: Literal["links", "relations"] = "links",
    settings: ModelSettings | None = None,
    progress: Progress = silent,
) -> Model:
    """Train on one graph alone. The task "relations" skips learning whether a link exists."""
    if task not in ("links", "relations"):
        raise InputError(f'There is no task {task!r}. Choose "links" or "relations".')
    if not graph.triples:
        raise InputError("The graph has no links to learn from.")
    blueprint = Blueprint(graph.relations, settings or ModelSettings())
    fitter = Fitter(Split(graph, blueprint, progress=progress), blueprint, seed, learns_links=task == "links")
    fitted = fitter.from_nothing(progress)
    if task == "relations":
        return Model(blueprint, fitted.weights, learned_links=False)
    return fitter.finish(fitter.blended(fitted))
