"""Commands that put a model to work on a graph."""

from pathlib import Path
from typing import Annotated

import typer

from fedkg.atomic import set_aside
from fedkg.cli.console import messages, progress_bars
from fedkg.cli.files import GraphPath
from fedkg.cli.inputs import ModelPath, check_output, load_model, read_noted
from fedkg.cli.mapping import with_read_options
from fedkg.errors import InputError
from fedkg.graph.core import Triple
from fedkg.graph.options import ReadOptions

app = typer.Typer()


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

    graph, trained = read_noted(path, options), load_model(model)
    check_export_path(out)
    check_output(out, path)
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

    graph, trained, asked = read_noted(path, options), load_model(model), read_queries(queries)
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
    graph, trained = read_noted(path, options), load_model(model)
    from fedkg.model.completion.completer import Completer

    with progress_bars() as progress:
        found = Completer(graph, trained).doubts(progress)
    print("head\trelation\ttail\tscore\tlooks")
    for doubt in found[:top]:
        looks = "reversed" if doubt.looks_reversed else "wrong"
        print(*graph.in_own_words(doubt.triple), f"{doubt.score:.3f}", looks, sep="\t")
