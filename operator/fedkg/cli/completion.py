"""Commands that put a model to work on a graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fedkg.atomic import write_keeping
from fedkg.cli.console import messages, progress_bars
from fedkg.cli.files import GraphPath
from fedkg.cli.inputs import ModelPath, check_output, load_model, read_noted
from fedkg.cli.mapping import with_read_options
from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.graph.options import ReadOptions
from fedkg.graph.review import Decisions, Review, fitting

if TYPE_CHECKING:
    from fedkg.model.file import Model

app = typer.Typer()

_MOST_STALE = 2
"""A longer decisions file in which nothing fits the graph is another school's."""


@app.command()
@with_read_options
def complete(
    path: GraphPath,
    model: ModelPath,
    out: Annotated[Path, typer.Option(help="The .csv, .xlsx or .html file to write.")],
    top: Annotated[int, typer.Option(min=1, help="The most links to suggest.")] = 1000,
    decisions: Annotated[
        list[Path] | None,
        typer.Option(help="Saved from the review page, or a reviewed workbook. The list learns from it."),
    ] = None,
    only_relation: Annotated[
        str | None, typer.Option(metavar="NAME", help="List one relation's links.")
    ] = None,
    only_item: Annotated[str | None, typer.Option(metavar="NAME", help="List one item's links.")] = None,
    implied: Annotated[
        bool, typer.Option("--implied", help="In a table, also list links that known ones already imply.")
    ] = False,
    *,
    options: ReadOptions,
) -> None:
    """Rank the links that a graph lacks, each with a probability and its evidence."""
    from fedkg.graph.decisions import read_decisions
    from fedkg.graph.names import EntityFinder
    from fedkg.report.export import check_export_path, exported

    graph, trained = _graph_and_model(path, model, options)
    check_export_path(out)
    check_output(out, path)
    if out.resolve().parent == path.resolve():
        raise InputError(f"{out}: would become part of the graph in {path}. Choose an --out outside it.")
    decided = read_decisions(decisions or (), graph)
    _note_decisions(decided, graph)
    relation = _agreed(only_relation, graph) if only_relation else None
    item = EntityFinder(graph).find(only_item) if only_item else None
    from fedkg.model.completion.completer import Completer

    completer = Completer(graph, trained)
    with progress_bars() as progress:
        if out.suffix.lower() == ".html":
            review = completer.review(decided, progress, top=top, relation=relation, item=item)
        else:
            review = Review(
                completer.suggest(
                    top, progress=progress, decisions=decided, relation=relation, item=item, implied=implied
                )
            )
    school = path.resolve().name if path.is_dir() else path.stem
    if kept := write_keeping(out, exported(out, review, graph, decided, school), private=True):
        messages.print(f"Kept the earlier {out.name} as {kept}")
    messages.print(f"Wrote {len(review.suggestions):,} suggestions to {out}")


def _graph_and_model(path: Path, model: Path, options: ReadOptions) -> tuple[Graph, "Model"]:
    graph, trained = read_noted(path, options), load_model(model)
    return graph.spelled_as(trained.blueprint.relations), trained


def _agreed(relation: str, graph: Graph) -> str:
    """The relation that the user means, by the file's name for it or by the federation's."""
    from fedkg.graph.text import fold

    names = {name: name for name in graph.relations} | {each.own: each.agreed for each in graph.renamings}
    for name, agreed in names.items():
        if fold(name) == fold(relation):
            return agreed
    raise InputError(f"The graph has no relation {relation}. Choose one of: {', '.join(sorted(names))}.")


def _note_decisions(decisions: Decisions, graph: Graph) -> None:
    links = {graph.in_agreed_words(record.link) for record in decisions.records}
    stale = links - fitting(links, graph)
    if stale == links and len(links) > _MOST_STALE:
        raise InputError(
            "None of the decisions is on this graph's items and relations. Give this school's decisions, "
            "and the mapping from which the suggestions came."
        )
    if stale:
        messages.print(
            f"Decisions on items or relations that the graph lacks: {len(stale):,}. They stay on file."
        )
    if decisions.disputed:
        messages.print(
            f"Links on which the decisions disagree: {len(decisions.disputed):,}. They count as undecided."
        )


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

    (graph, trained), asked = _graph_and_model(path, model, options), read_queries(queries)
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
def doubts(
    path: GraphPath,
    model: ModelPath,
    top: Annotated[int, typer.Option(min=1, help="Links to list.")] = 20,
    *,
    options: ReadOptions,
) -> None:
    """List the links of a graph that look wrong or reversed, the most doubtful first."""
    graph, trained = _graph_and_model(path, model, options)
    from fedkg.model.completion.completer import Completer

    with progress_bars() as progress:
        found = Completer(graph, trained).doubts(progress)
    print("head\trelation\ttail\tscore\tlooks")
    for doubt in found[:top]:
        looks = "reversed" if doubt.looks_reversed else "wrong"
        print(*graph.in_own_words(doubt.triple), f"{doubt.score:.3f}", looks, sep="\t")
