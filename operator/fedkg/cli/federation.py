"""Commands for a running federation."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table

from fedkg.cli.console import messages, progress_bars
from fedkg.cli.output import output
from fedkg.errors import FedkgError, InputError

if TYPE_CHECKING:
    from fedkg_chaincode.rules.records import Round

app = typer.Typer()
member_commands = typer.Typer(help="Take part in a federation without a cluster.", no_args_is_help=True)
model_commands = typer.Typer(help="Fetch a federation's global models.", no_args_is_help=True)
app.add_typer(member_commands, name="member")
app.add_typer(model_commands, name="model")

DEFAULT_CONFIG = Path("member.yaml")
SourcePath = Annotated[
    Path, typer.Argument(help="A member's config file, or the output folder of `simulate`.")
]
RoundNumber = Annotated[int | None, typer.Option("--round", min=1, help="Which round. Default: the latest.")]


@member_commands.command()
def run(
    config: Annotated[Path, typer.Argument(help="This member's config file.")] = DEFAULT_CONFIG,
    metrics_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve Prometheus metrics on this port.")
    ] = None,
    metrics_address: Annotated[str, typer.Option(help="The address to serve them on.")] = "127.0.0.1",
    json_logs: Annotated[bool, typer.Option("--json-logs", help="Log one JSON object a line.")] = False,
) -> None:
    """Train, score and aggregate until the federation finishes, then write the model and suggestions."""
    from fedkg.manifest.document import read_document
    from fedkg.manifest.member import MemberConfig
    from fedkg.monitoring.member import run_monitored
    from fedkg.privacy.account import describe_spending

    settings = read_document(config, MemberConfig)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("fedkg").setLevel(logging.INFO)
    run_monitored(settings, metrics_port, metrics_address, json_logs)
    _print_joining(settings.output)
    if settings.privacy:
        output.print(describe_spending(settings), soft_wrap=True)
    output.print(f"The model, the suggestions and the report are in {settings.output}.", soft_wrap=True)


@app.command()
def status(source: SourcePath = DEFAULT_CONFIG, number: RoundNumber = None) -> None:
    """Show the round and phase, who is awaited and until when, verdicts with reasons, and trust."""
    from fedkg.cli.source import open_source
    from fedkg.ledger.reading import read_round, read_view
    from fedkg.manifest.document import read_document
    from fedkg.manifest.member import MemberConfig
    from fedkg.member.status import describe
    from fedkg.privacy.published import describe_privacy

    with open_source(source) as (member, ledger, _):
        view = read_view(ledger)
        state = describe(view, member)
        output.print(state.summary, soft_wrap=True)
        if member:
            config = read_document(source, MemberConfig)
            output.print(describe_privacy(config, ledger), soft_wrap=True)
            _print_joining(config.output)
        for name, fields in state.differences.items():
            output.print(f"The terms that {name} approves differ: {'; '.join(fields)}.", soft_wrap=True)
        if number is not None:
            _print_round(read_round(ledger, _existing(number, state.round)))
        elif current := view["round"]:
            if not current["verdicts"] and state.round > 1:
                _print_round(read_round(ledger, state.round - 1))
            _print_round(current)


@model_commands.command()
def pull(
    source: SourcePath = DEFAULT_CONFIG,
    *,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Where to write the model. Must not exist yet.")],
    number: RoundNumber = None,
) -> None:
    """Fetch a round's global model, check it against the ledger, and save it for `complete` and `predict`."""
    from fedkg.cli.source import open_source
    from fedkg.ledger.reading import read_round, read_view
    from fedkg.model.file import Model
    from fedkg.store.weights import WeightStores
    from fedkg_chaincode.rules.records import latest_model

    if out.exists():
        raise InputError(f"{out}: this exists already. Choose another name, or delete it.")
    with open_source(source) as (member, ledger, stores):
        view = read_view(ledger)
        if number is None:
            model = view["round"] and latest_model(view["round"])
        else:
            model = read_round(ledger, _existing(number, view["head"]["round"]))["model"]
        if not model or not view["terms"]:
            which = f"round {number} has" if number else "the federation has"
            raise InputError(f"{source}: {which} no global model. `fedkg status` shows where it stands.")
        weights = WeightStores(stores, member or "", view["terms"])
        Model(weights.blueprint, weights.global_weights(model)).save(out)
    output.print(
        f"Wrote the global model of round {model['round']} to {out}. "
        f"Its weights match the ledger's SHA-256, {model['addresses'][0]['sha256']}.",
        soft_wrap=True,
    )


@app.command()
def audit(
    source: SourcePath = DEFAULT_CONFIG,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on warnings too, and unless the federation has finished.")
    ] = False,
) -> None:
    """Replay the ledger, recompute every verdict and model, and name what is wrong."""
    from fedkg.audit import run
    from fedkg.cli.source import open_source

    with open_source(source) as (_, ledger, stores), progress_bars() as progress:
        result = run.audit(ledger, stores, progress)
    for warning in result.warnings:
        messages.print(f"warning: {warning}")
    if not result.finished:
        unfinished = (
            f"The ledger ends in round {result.rounds}: it is still running, or this copy is cut off."
        )
        if strict:
            raise FedkgError(f"{unfinished} --strict needs a finished one.")
        messages.print(unfinished)
    if strict and result.warnings:
        raise FedkgError("The audit has warnings, and --strict allows none.")
    output.print(
        f"The audit passed{', with warnings' if result.warnings else ''}.\n"
        f"Replayed {result.transactions} transactions: {result.rounds} rounds, {result.verdicts} verdicts.\n"
        f"Checked {result.models} global models. Recomputed {result.recomputed} from retained updates.\n"
        f"State digest: {result.state_digest}",
        soft_wrap=True,
    )


def _existing(number: int, latest: int) -> int:
    if number > latest:
        raise InputError(
            f"--round {number}: the federation has reached round {latest}. Ask for no later one."
        )
    return number


def _print_joining(folder: Path) -> None:
    from fedkg.model.interface import describe_comparison
    from fedkg.tasks.complete import read_receipt

    if (receipt := read_receipt(folder)) and receipt.comparison:
        output.print(f"Was joining worth it? With the global model of round {receipt.round}:")
        for line in describe_comparison(receipt.comparison):
            output.print(f"  {line}", soft_wrap=True)


def _print_round(round_: "Round") -> None:
    from fedkg.member.status import describe_outcome
    from fedkg_chaincode.rules.records import ONE, decimal

    change = f", weights changed by {round_['model']['change'] / ONE:.4f}" if round_["model"] else ""
    output.print(
        f"\nRound {round_['number']} ({describe_outcome(round_)}{change}): "
        f"ws {decimal(round_['ws'])}, bs {decimal(round_['bs'])}"
    )
    verdicts = {verdict["member"]: verdict for verdict in round_["verdicts"]}
    table = Table(Column("Member", overflow="fold"), "Role", "Trust", "Verdict", "Score", box=box.SIMPLE_HEAD)
    for member, standing in round_["standings"].items():
        verdict = verdicts.get(member)
        code, score = (verdict["code"], verdict["score"]) if verdict else ("", None)
        trust = decimal(standing["trust"])
        table.add_row(member, _role(round_, member), trust, code, "" if score is None else decimal(score))
    output.print(table)
    rejections = [verdict for verdict in round_["verdicts"] if not verdict["accepted"]]
    for each in rejections + round_["incidents"]:
        output.print(f"{each['member']}: {each['code']}. {each['reason']}", soft_wrap=True)


def _role(round_: "Round", member: str) -> str:
    standing = round_["standings"][member]
    through = standing["suspended_through"]
    roles = {
        "priority seat": member in round_["priority"],
        "random seat": member in round_["random"],
        "trainer": member in round_["trainers"],
        "away": standing["away_since"] > 0,
        f"suspended through round {through}": through >= round_["number"],
    }
    return ", ".join(role for role, held in roles.items() if held)
