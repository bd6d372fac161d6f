"""Commands that run a whole federation on this machine."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table

from fedkg.cli.console import progress_bars
from fedkg.cli.output import output

if TYPE_CHECKING:
    from fedkg.simulate.run import Simulation

app = typer.Typer()

Out = Annotated[Path, typer.Option(metavar="DIR", help="Output folder. An interrupted run resumes there.")]


@app.command()
def demo(out: Out = Path("fedkg-demo")) -> None:
    """Run `simulate` on the bundled example: six schools with model-written curricula."""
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
) -> None:
    """Run a federation to convergence, and write each member's model and suggestions."""
    from fedkg.simulate import run
    from fedkg.simulate.rehearsal import parse_hostile

    attacks = parse_hostile(hostile or ())
    with progress_bars() as progress:
        result = run.simulate(
            members, out, seed, manifest, progress, workers=workers, hostile=attacks, epsilon=epsilon
        )
    _print_result(result, out)
    if attacks:
        _print_rehearsal(result, attacks)


def _print_result(result: "Simulation", out: Path) -> None:
    members = result.members.values()
    headers = ("Updates\naccepted", "Trust", "Link MRR\nalone", "Link MRR\njoined", "Suggested\nlinks")
    table = Table(
        Column("Member", overflow="fold"),
        *(Column(header, justify="right") for header in headers),
        box=box.SIMPLE_HEAD,
    )
    for name, member in result.members.items():
        table.add_row(
            name,
            f"{member.accepted}/{member.accepted + member.rejected}",
            f"{member.trust:.2f}",
            f"{member.alone.link_mrr:.3f}",
            f"{member.joined.link_mrr:.3f}",
            str(member.suggestions),
        )
    accepted, rejected = sum(each.accepted for each in members), sum(each.rejected for each in members)
    ending = "Converged after" if result.converged else "Stopped, not converged, at the limit of"
    output.print(
        f"{ending} {len(result.rounds)} rounds: {accepted} updates accepted, {rejected} rejected.",
        soft_wrap=True,
    )
    output.print(table)
    output.print(
        f"Mean link MRR on validation links: {fmean(each.alone.link_mrr for each in members):.3f} alone, "
        f"{fmean(each.joined.link_mrr for each in members):.3f} joined.\n"
        "MRR on so few links is rough. A member whose own model has a clearly lower loss keeps that one.\n"
        f"Open {out / '<member>' / 'report.html'}, or suggestions.csv beside it.",
        soft_wrap=True,
    )


def _print_rehearsal(result: "Simulation", attacks: Mapping[str, str]) -> None:
    for member, attack in attacks.items():
        output.print(f"\n{member} ({attack}):")
        for round_ in result.rounds:
            for each in (*round_["verdicts"], *round_["incidents"]):
                if each["member"] == member:
                    output.print(
                        f"  Round {round_['number']}, {each['code']}: {each['reason']}", soft_wrap=True
                    )
