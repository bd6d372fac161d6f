"""What `simulate` prints when it ends."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean

from rich import box
from rich.table import Column, Table

from fedkg.cli.output import output
from fedkg.member.status import describe_outcome
from fedkg.simulate.run import Simulation
from fedkg_chaincode.rules.records import Round


def print_result(result: Simulation, out: Path) -> None:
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
    for round_ in result.rounds:
        if round_["outcome"] == "abandoned":
            output.print(f"Round {round_['number']} was {describe_outcome(round_)}.", soft_wrap=True)
    output.print(table)
    output.print(
        f"Mean link MRR on validation links: {fmean(each.alone.link_mrr for each in members):.3f} alone, "
        f"{fmean(each.joined.link_mrr for each in members):.3f} joined.\n"
        "MRR on so few links is rough. A member whose own model has a clearly lower loss keeps that one.\n"
        f"Open {out / '<member>' / 'report.html'}, or suggestions.csv beside it.",
        soft_wrap=True,
    )


def print_privacy(epsilon: float) -> None:
    output.print(
        f"Every member published under differential privacy, at epsilon {epsilon:g}. "
        "To see what that cost, run the same seed without --epsilon.",
        soft_wrap=True,
    )


def print_rehearsal(result: Simulation, attacks: Mapping[str, str]) -> None:
    for member, attack in attacks.items():
        output.print(f"\n{member} ({attack}):")
        for round_ in result.rounds:
            for line in _events(round_, member):
                output.print(f"  {line}", soft_wrap=True)
    output.print()
    for side, is_hostile in (("Hostile", True), ("Honest", False)):
        own = [each for name, each in result.members.items() if (name in attacks) == is_hostile]
        accepted, rejected = sum(each.accepted for each in own), sum(each.rejected for each in own)
        output.print(f"{side} members: {accepted} updates accepted, {rejected} rejected.")
    if 2 * len(attacks) == len(result.members):
        output.print(
            "Half of the members were hostile. The rules hold only for fewer, so do not trust this model.",
            soft_wrap=True,
        )


def _events(round_: Round, member: str) -> Iterator[str]:
    for verdict in round_["verdicts"]:
        if verdict["member"] == member:
            attempt = f", attempt {verdict['attempt']}" if verdict["attempt"] > 1 else ""
            line = f"Round {round_['number']}{attempt}, {verdict['code']}: {verdict['reason']}"
            if verdict["accepted"] and (plan := round_["plan"]):
                share = plan["shares"][member] / sum(plan["shares"].values())
                line += f" Its weight in the average: {share:.0%}."
            yield line
    for incident in round_["incidents"]:
        if incident["member"] == member:
            yield f"Round {round_['number']}, {incident['code']}: {incident['reason']}"
