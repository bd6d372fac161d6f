"""Commands that run a whole federation on this machine."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fedkg.cli.console import progress_bars

app = typer.Typer()

Out = Annotated[Path, typer.Option(metavar="DIR", help="Output folder. An interrupted run resumes there.")]


class Sharing(StrEnum):
    PATTERNS = "patterns"
    CONTENT = "content"


@app.command()
def demo(out: Out = Path("fedkg-demo")) -> None:
    """Run `simulate` on the bundled example: five schools with model-written curricula."""
    from fedkg.simulate.run import EXAMPLE

    simulate(EXAMPLE, out)


@app.command()
def simulate(
    members: Annotated[Path, typer.Argument(help="Folder with one graph for each member, named after it.")],
    out: Out,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same models.")] = 0,
    manifest: Annotated[
        Path | None, typer.Option(help="Federation manifest. Default: MEMBERS/federation.yaml, if it exists.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes to use. Default: one a core.")] = None,
    hostile: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MEMBER=ATTACK",
            help="Rehearse with this member hostile; repeat for more. Attacks include sign-flip, "
            "relation-flip, alie, backdoor and free-ride. A wrong name lists them all.",
        ),
    ] = None,
    epsilon: Annotated[
        float | None, typer.Option(help="Rehearse differential privacy, at this epsilon for each triple.")
    ] = None,
    sharing: Annotated[
        Sharing | None,
        typer.Option(
            help="What members teach each other: how links arise, or also which topics link to which. "
            "Default: as in the manifest, else patterns."
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME[@REVISION]",
            help="The sentence encoder on Hugging Face, or none. Default: as in the manifest, else fedkg's.",
        ),
    ] = None,
) -> None:
    """Run a federation to convergence, and write each member's model and suggestions."""
    from fedkg.cli.summary import print_privacy, print_rehearsal, print_result
    from fedkg.simulate import run
    from fedkg.simulate.rehearsal import parse_hostile

    attacks = parse_hostile(hostile or ())
    try:
        with progress_bars() as progress:
            result = run.simulate(
                members,
                out,
                seed,
                manifest,
                progress,
                workers=workers,
                hostile=attacks,
                epsilon=epsilon,
                sharing=sharing.value if sharing else None,
                encoder=encoder,
            )
    except run.NoGlobalModel as failure:
        print_rehearsal(failure.result, attacks)
        raise
    print_result(result, out)
    if epsilon is not None:
        print_privacy(epsilon)
    if attacks:
        print_rehearsal(result, attacks)
