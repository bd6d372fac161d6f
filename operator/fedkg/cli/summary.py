"""What `simulate` prints when it ends."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from rich import box
from rich.table import Column, Table

from fedkg.cli.output import output
from fedkg.member.status import describe_outcome
from fedkg.model.gains import mean_gain
from fedkg.model.interface import NOTHING_LEARNT, RelationGain
from fedkg.simulate.run import MemberResult, Simulation
from fedkg.tasks.complete import read_receipt
from fedkg_chaincode.rules.records import Round


def print_result(result: Simulation, out: Path) -> None:
    accepted, rejected = _count_updates(result.members.values())
    ending = "Converged after" if result.converged else "Stopped, not converged, at the limit of"
    _say(f"{ending} {len(result.rounds)} rounds: {accepted} updates accepted, {rejected} rejected.")
    for round_ in result.rounds:
        if round_["outcome"] == "abandoned":
            _say(f"Round {round_['number']} was {describe_outcome(round_)}.")
    members = _table(("Member",), ("Updates\naccepted", "Trust", "Suggested\nlinks", "Model\nkept"))
    gains = _table(("Member, and relation",), ("Links", "MRR\nalone", "MRR\njoined", "Gain,\n95% interval"))
    gains.add_column("Joining was")
    wholes = []
    for name, member in result.members.items():
        receipt = read_receipt(member.folder)
        comparison = receipt and receipt.comparison
        updates = f"{member.accepted}/{member.accepted + member.rejected}"
        kept = comparison.kept if comparison else ""
        members.add_row(name, updates, f"{member.trust:.2f}", str(member.suggestions), kept)
        for gain in comparison.gains if comparison else ():
            if gain.relation is None or gain.verdict != "too few links to tell":
                gains.add_row(f"  {gain.relation}" if gain.relation else name, *_cells(gain), gain.verdict)
            if gain.relation is None and gain.links:
                wholes.append(gain)
        if comparison and not comparison.learnt:
            _say(f"{name}: {NOTHING_LEARNT}")
    if len(wholes) > 1:
        mean = mean_gain(wholes)
        gains.add_row("Mean of members", *_cells(mean), mean.verdict, style="bold")
    output.print(members)
    if gains.rows:
        output.print(gains)
        _say(
            "MRR is 1 if a missing link always comes first, and 0.5 if second. It is measured on links that "
            "neither trained nor chose a model. A relation that is not listed has too few of them to tell."
        )
    _say(f"Open {out / '<member>' / 'report.html'}, or suggestions.csv beside it.")


def _say(text: str) -> None:
    output.print(text, soft_wrap=True)


def _table(names: Iterable[str], figures: Iterable[str]) -> Table:
    columns = (
        *(Column(each, overflow="fold") for each in names),
        *(Column(each, justify="right") for each in figures),
    )
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def _cells(gain: RelationGain) -> tuple[str, ...]:
    if gain.links < 2:
        return str(gain.links), "", "", ""
    return str(gain.links), f"{gain.alone:.2f}", f"{gain.joined:.2f}", f"{gain.low:+.2f} to {gain.high:+.2f}"


def _count_updates(members: Collection[MemberResult]) -> tuple[int, int]:
    return sum(each.accepted for each in members), sum(each.rejected for each in members)


def print_privacy(epsilon: float) -> None:
    _say(
        f"This rehearsed differential privacy at epsilon {epsilon:g}. Its output is not private, because a "
        "simulation's noise follows from its seed. To see what that epsilon costs, run the same seed without "
        "--epsilon."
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
        accepted, rejected = _count_updates(own)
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
