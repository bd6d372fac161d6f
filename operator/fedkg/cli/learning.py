"""Commands for one graph and its model."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fedkg.atomic import set_aside
from fedkg.cli.console import messages, progress_bars
from fedkg.cli.files import GraphPath
from fedkg.cli.mapping import with_read_options
from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.graph.options import ReadOptions

if TYPE_CHECKING:
    from fedkg.model.file import Model

app = typer.Typer()

ModelPath = Annotated[Path, typer.Option("--model", help="A model file from `train` or `simulate`.")]


class Task(StrEnum):
    LINKS = "links"
    RELATIONS = "relations"


@app.command()
@with_read_options
def train(
    path: GraphPath,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    task: Annotated[
        Task, typer.Option(help="`relations` skips learning whether a link exists.")
    ] = Task.LINKS,
    *,
    options: ReadOptions,
) -> None:
    """Train a model on one graph, alone."""
    graph = _read(path, options)
    _check_output(out, path)
    if out.exists():
        try:
            _load(out)
        except InputError:
            raise InputError(f"{out}: exists, and is not a model. Choose another --out.") from None
    from fedkg import api

    with progress_bars() as progress:
        api.train(graph, seed=seed, task=task.value, progress=progress).save(out)
    messages.print(f"Wrote {out}")


@app.command()
@with_read_options
def complete(
    path: GraphPath,
    model: ModelPath,
    out: Annotated[Path, typer.Option(help="The .csv, .xlsx or .html file to write.")],
    top: Annotated[int, typer.Option(min=1, help="The most links to suggest.")] = 1000,
    decisions: Annotated[
        Path | None, typer.Option(help="A file saved from the review page; its rejected links are left out.")
    ] = None,
    *,
    options: ReadOptions,
) -> None:
    """Rank the links that a graph lacks, each with a probability and its evidence."""
    from fedkg.graph.decisions import read_rejected
    from fedkg.report.export import check_export_path, export_suggestions

    graph, trained = _read(path, options), _load(model)
    check_export_path(out)
    _check_output(out, path)
    if out.resolve().parent == path.resolve():
        raise InputError(f"{out}: would become part of the graph in {path}. Choose an --out outside it.")
    rejected = read_rejected(decisions, graph) if decisions else frozenset[Triple]()
    from fedkg.model.completion.completer import Completer

    with progress_bars() as progress:
        suggestions = Completer(graph, trained).suggest(top, rejected, progress)
    earlier = set_aside(out) if out.exists() else None
    export_suggestions(out, suggestions, graph, rejected=rejected)
    if earlier and earlier.read_bytes() == out.read_bytes():
        earlier.unlink()
    elif earlier:
        messages.print(f"Kept the earlier {out.name} as {earlier}")
    messages.print(f"Wrote {len(suggestions):,} suggestions to {out}")


@app.command()
@with_read_options
def predict(
    path: GraphPath,
    model: ModelPath,
    queries: Annotated[Path, typer.Option(help="A tab-separated triple on each line, with one `?`.")],
    top: Annotated[int, typer.Option(min=1, help="Answers for each query.")] = 10,
    *,
    options: ReadOptions,
) -> None:
    """Answer queries, best first. Links already in the graph are left out."""
    from fedkg.graph.names import EntityFinder
    from fedkg.graph.queries import read_queries

    graph, trained, asked = _read(path, options), _load(model), read_queries(queries)
    from fedkg.model.completion.completer import Completer

    completer, finder = Completer(graph, trained), EntityFinder(graph)
    lines = ["query\thead\trelation\ttail\tscore"]
    for query in asked:
        try:
            head, tail = (finder.find(name) if name else "" for name in (query.head, query.tail))
            agreed = graph.in_agreed_words(Triple(head, query.relation or "", tail))
            answers = completer.predict(
                agreed.head or None, agreed.relation or None, agreed.tail or None, top
            )
        except InputError as error:
            raise InputError(f"{queries}, row {query.line}: {error}") from None
        lines += [
            "\t".join((str(query.line), *graph.in_own_words(a.triple), f"{a.score:.6g}")) for a in answers
        ]
    print(*lines, sep="\n")


@app.command()
@with_read_options
def evaluate(
    path: GraphPath,
    model: ModelPath,
    sample: Annotated[int | None, typer.Option(min=1, help="Rank links for only this many triples.")] = None,
    *,
    options: ReadOptions,
) -> None:
    """Filtered MRR and Hits@k on the graph's test links, for relations and for links."""
    from fedkg.graph.read import read_test

    graph, trained, test = _read(path, options), _load(model), read_test(path, options)
    from fedkg import api
    from fedkg.model.training.holdout import validation_part

    if not test:
        graph, test = validation_part(graph)
        messages.print(f"{path} has no test.* file. These figures are on the links that steered training.")
    found = api.evaluate(graph, trained, test, sample)
    if skipped := len(test) - found.relations.queries:
        messages.print(f"Skipped {skipped:,} of {len(test):,} links: the model lacks their relation.")
    print("task\tqueries\tmrr\thits@1\thits@3\thits@10")
    for task, ranking in (("relations", found.relations), ("links", found.links)):
        if ranking:
            figures = (ranking.mrr, ranking.hits_at_1, ranking.hits_at_3, ranking.hits_at_10)
            print(task, ranking.queries, *(f"{figure:.4f}" for figure in figures), sep="\t")


@app.command()
@with_read_options
def doubts(
    path: GraphPath,
    model: ModelPath,
    top: Annotated[int, typer.Option(min=1, help="Links to list.")] = 20,
    *,
    options: ReadOptions,
) -> None:
    """List the links of a graph that look wrong or reversed, the most doubtful first."""
    graph, trained = _read(path, options), _load(model)
    from fedkg.model.completion.completer import Completer

    with progress_bars() as progress:
        found = Completer(graph, trained).doubts(progress)
    print("head\trelation\ttail\tscore\tlooks")
    for doubt in found[:top]:
        looks = "reversed" if doubt.looks_reversed else "wrong"
        print(*graph.in_own_words(doubt.triple), f"{doubt.score:.3f}", looks, sep="\t")


def _read(path: Path, options: ReadOptions) -> Graph:
    from fedkg.graph.read import read_graph

    graph = read_graph(path, options)
    for note in graph.notes:
        messages.print(note)
    return graph


def _load(path: Path) -> "Model":
    from fedkg.model.file import Model

    return Model.load(path)


def _check_output(out: Path, graph: Path) -> None:
    if out.is_dir():
        raise InputError(f"{out}: is a folder. Give --out a file name.")
    if out.resolve() == graph.resolve():
        raise InputError(f"{out}: is the graph itself. Choose another --out.")
