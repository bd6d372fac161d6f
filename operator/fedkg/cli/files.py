"""Commands on graph files."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from fedkg.cli.console import messages
from fedkg.cli.mapping import with_read_options
from fedkg.errors import InputError
from fedkg.graph.core import Triple
from fedkg.graph.options import ReadOptions

app = typer.Typer()

GraphPath = Annotated[Path, typer.Argument(metavar="GRAPH", help="A graph file, or a folder of files.")]
_CASES_SHOWN = 5


@app.command()
@with_read_options
def inspect(
    path: GraphPath,
    everything: Annotated[
        bool, typer.Option("--all", help="List every case, not just the first few.")
    ] = False,
    *,
    options: ReadOptions,
) -> None:
    """Show what is read from a graph, and what looks wrong in it."""
    from fedkg.graph.checks import find_problems
    from fedkg.graph.read import graph_of, read_contents
    from fedkg.graph.summary import summary_lines

    contents = read_contents(path, options)
    graph = graph_of(path, contents)
    print(*summary_lines(contents, graph), sep="\n")
    findings = find_problems(contents, graph)
    for finding in findings:
        shown = finding.cases if everything else finding.cases[:_CASES_SHOWN]
        print(f"\n{finding.title}: {len(finding.cases):,}. {finding.cure}", *shown, sep="\n  ")
        if more := len(finding.cases) - len(shown):
            print(f"  and {more:,} more (--all lists them)")
    if not findings:
        print("\nNo duplicates, near-duplicate names, cycles or dangling ids.")


@app.command()
@with_read_options
def convert(
    path: GraphPath,
    out: Annotated[Path, typer.Option(help="The .tsv or .csv file to write.")],
    labels: Annotated[bool, typer.Option("--labels", help="Write labels in place of ids.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Write the triples as read, in three columns, and report what was skipped."""
    from fedkg.graph.read import read_contents
    from fedkg.graph.write import labelled, write_plain

    contents = read_contents(path, options)
    if out.exists() and any(out.samefile(source.path) for source in contents.sources):
        raise InputError(f"{out}: is the graph itself. Choose another --out.")
    if out.is_dir():
        raise InputError(f"{out}: is a folder. Give --out a file name.")
    kept = write_plain(out, labelled(contents) if labels else contents.triples)
    for note in contents.notes:
        messages.print(note)
    if repeats := contents.uses.total() - len(contents.triples):
        messages.print(f"{path}: skipped {repeats:,}: a duplicate of an earlier link")
    if kept:
        messages.print(f"{out} held something else, which is kept as {kept}")
    messages.print(f"Wrote {len(contents.triples):,} links to {out}")


@app.command()
@with_read_options
def apply(
    path: GraphPath,
    decisions: Annotated[
        list[Path],
        typer.Option(help="A file saved from the review page, or a reviewed table. Repeat for more."),
    ],
    out: Annotated[Path, typer.Option(help="Where the copy goes. It must not exist yet.")],
    *,
    options: ReadOptions,
) -> None:
    """Copy a graph, in its own format, with the accepted links added."""
    from fedkg.graph.apply import table_beside, write_with_links
    from fedkg.graph.decisions import read_decisions

    decided = read_decisions(decisions)
    done = write_with_links(path, sorted(decided.accepted), out, options)
    messages.print(
        f"Wrote {out}. Accepted links added: {len(done.added):,}; already there: {len(done.present):,}."
    )
    if done.beside:
        messages.print(
            f"Its layout has no place for {len(done.beside):,} more, "
            f"so they are in a table beside it: {table_beside(out)}"
        )
    _list("Skipped, as the graph lacks an end or the relation", done.stale)
    _list("Left out, as the decisions on them disagree", decided.disputed)
    _list("Marked as wrong, for you to remove", decided.removed)
    _list("Marked as reversed, for you to turn round", decided.reversed)


def _list(title: str, links: Collection[Triple]) -> None:
    if links:
        messages.print("\n  ".join([f"{title}: {len(links):,}", *map(" → ".join, sorted(links))]))
