"""Commands that train a model on one graph, and measure it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fedkg.atomic import write_keeping
from fedkg.cli.console import messages, progress_bars
from fedkg.cli.files import GraphPath
from fedkg.cli.inputs import ModelPath, check_output, load_model, read_noted
from fedkg.cli.mapping import with_read_options
from fedkg.errors import InputError
from fedkg.graph.options import ReadOptions

app = typer.Typer()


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
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME[@REVISION]", help="Another sentence encoder on Hugging Face, or none."),
    ] = None,
    *,
    options: ReadOptions,
) -> None:
    """Train a model on one graph, alone."""
    graph = read_noted(path, options)
    check_output(out, path)
    if out.exists():
        try:
            load_model(out)
        except InputError:
            raise InputError(f"{out}: exists, and is not a model. Choose another --out.") from None
    from fedkg import api

    settings = api.ModelSettings()
    if encoder:
        settings = settings.model_copy(update=settings.encoder_fields(encoder))
    with progress_bars() as progress:
        model = api.train(graph, seed=seed, task=task.value, settings=settings, progress=progress)
    if kept := write_keeping(out, model.to_bytes(), private=True):
        messages.print(f"Kept the earlier, different model as {kept}")
    messages.print(f"Wrote {out}")


@app.command()
@with_read_options
def evaluate(
    path: GraphPath,
    model: ModelPath,
    sample: Annotated[int | None, typer.Option(min=1, help="Rank links for only this many triples.")] = None,
    *,
    options: ReadOptions,
) -> None:
    """Filtered MRR and Hits@k on the graph's test links, for relations, for links, and by relation."""
    from fedkg.graph.read import read_test

    graph, trained, test = read_noted(path, options), load_model(model), read_test(path, options)
    from fedkg import api
    from fedkg.model.training.holdout import validation_part

    if not test:
        graph, test = validation_part(graph)
        messages.print(f"{path} has no test.* file. These figures are on the links that steered training.")
    found = api.evaluate(graph, trained, test, sample)
    if found.in_graph:
        messages.print(f"Skipped {found.in_graph:,} of {len(test):,} links: the graph holds them already.")
    if skipped := len(test) - found.in_graph - found.relations.queries:
        messages.print(f"Skipped {skipped:,} of {len(test):,} links: the model lacks their relation.")
    print("task\tqueries\tmrr\thits@1\thits@3\thits@10")
    apart = ((f"links:{relation}", ranking) for relation, ranking in found.by_relation.items())
    for task, ranking in (("relations", found.relations), ("links", found.links), *apart):
        if ranking:
            figures = (ranking.mrr, ranking.hits_at_1, ranking.hits_at_3, ranking.hits_at_10)
            print(task, ranking.queries, *(f"{figure:.4f}" for figure in figures), sep="\t")
