"""Commands that found a consortium on Fabric, change it, and check a member's part in it."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fedkg.cli.output import output
from fedkg.errors import FedkgError, InputError

if TYPE_CHECKING:
    from fedkg.consortium.bundle import Bundle
    from fedkg.consortium.home import Home

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="consortium")

HERE = Path()
Folder = Annotated[Path, typer.Option("--home", help="This institution's home folder.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")]
Context = Annotated[str | None, typer.Option(help="kubectl's context. Default: the current one.")]
Registry = Annotated[str | None, typer.Option(help="Where the images of `make images` are.")]


@commands.callback()
def show_progress() -> None:
    """Found a consortium on Fabric, and change it by majority. Every command can be run again."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("fedkg").setLevel(logging.INFO)


@commands.command()
def init(
    member: Annotated[str, typer.Argument(help="This institution's name, such as north-school.")],
    address: Annotated[
        str, typer.Option(help="HOST or HOST:PORT. Others reach you on that port (7050) and the next two.")
    ],
    graph: Annotated[Path, typer.Option(help="This institution's graph.")],
    registry: Registry = None,
    release: Annotated[
        str, typer.Option(help="The name of the Helm release and the Federation.")
    ] = "schools",
    namespace: Annotated[str | None, typer.Option(help="Default: the institution's name.")] = None,
    context: Context = None,
    folder: Folder = HERE,
) -> None:
    """Make this institution's keys, and the public bundle to send to the others."""
    from fedkg.consortium import steps

    options = {"release": release, "namespace": namespace, "context": context, "values": _images(registry)}
    home = steps.init(folder, member, address, graph, **options)
    _list([home.bundle])
    _say(
        f"The keys are in {home.keys.folder}. Back up this folder, and send nothing from it but the bundle.",
        f"Next: send {home.bundle_path} to whoever assembles the charter, or to a member who can admit you.",
        "When the charter comes back, run `fedkg consortium join charter.yaml`.",
    )


@commands.command()
def assemble(
    bundles: Annotated[list[Path], typer.Argument(help="One bundle of each founder.")],
    out: Annotated[Path, typer.Option(help="Where to write the charter.")] = Path("charter.yaml"),
) -> None:
    """Assemble the channel from the founders' bundles. This needs no key, so anyone can."""
    from fedkg.consortium import steps

    founders = list(map(_read_bundle, bundles))
    steps.assemble(founders, out)
    _list(founders)
    _say(f"Next: send {out} to every founder. Each runs `fedkg consortium join {out.name}`.")


@commands.command()
def join(
    charter: Annotated[Path, typer.Argument(help="From the founding, or a member's current one.")],
    yes: Yes = False,
    folder: Folder = HERE,
) -> None:
    """Check the charter, install the release, join the channel and approve the chaincode."""
    from fedkg.consortium import steps

    home = _open(folder)
    offered = steps.check_charter(home, charter)
    if home.is_news(offered):
        _list(list(offered.members.values()))
        _confirm("Has each of them given you this same fingerprint?", yes)
        home.keep_charter(offered)
    _report(home, steps.synchronise(home))
    _say(f"Then take part: `kubectl -n {home.settings.namespace} apply -f federation.yaml -f round.yaml`.")


@commands.command()
def sync(folder: Folder = HERE) -> None:
    """Follow a change of members, of the graph or of the settings, or recover from a lost volume."""
    from fedkg.consortium import steps

    _report(home := _open(folder), steps.synchronise(home))


@commands.command()
def admit(
    bundle: Annotated[Path, typer.Argument(help="The newcomer's bundle.")],
    yes: Yes = False,
    folder: Folder = HERE,
) -> None:
    """Propose to admit an institution, and sign the proposal."""
    from fedkg.consortium import steps

    _open(folder)
    newcomer = _read_bundle(bundle)
    steps.propose("admit", newcomer, path := folder / f"admit-{newcomer.member}.yaml")
    sign(path, yes, folder)


@commands.command()
def remove(
    member: Annotated[str, typer.Argument(help="The member's name.")], yes: Yes = False, folder: Folder = HERE
) -> None:
    """Propose to remove a member from the channel, and sign the proposal. Take it out of the terms first."""
    from fedkg.consortium import steps

    known = {each.member: each for each in _open(folder).acquaintances}
    if member not in known:
        raise InputError(f"There is no member {member}. Give one of {', '.join(known)}.")
    steps.propose("remove", known[member], path := folder / f"remove-{member}.yaml")
    sign(path, yes, folder)


@commands.command()
def sign(
    proposal: Annotated[Path, typer.Argument(help="The file that `admit` or `remove` wrote.")],
    yes: Yes = False,
    folder: Folder = HERE,
) -> None:
    """Check and sign a proposal. The signature that makes a majority puts it in force."""
    from fedkg.consortium import steps
    from fedkg.consortium.changes import Proposal
    from fedkg.manifest.document import read_document

    home, change = _open(folder), read_document(proposal, Proposal)
    name = change.bundle.member
    _list([change.bundle])
    _confirm(f"Do you agree to {change.action} {name}?", yes)
    if unsigned := steps.sign(home, proposal):
        _say(
            f"Signed. Next: send {proposal} to one of {', '.join(unsigned)},",
            f"who runs `fedkg consortium sign {proposal.name}`.",
        )
        return
    _say("This is in force. Next: every other member runs `fedkg consortium sync`.")
    if change.action == "admit":
        _say(
            f"Send {home.charter_path} to {name}, who runs `fedkg consortium join` on it.",
            f"Then all add {name} to the members in federation.yaml, and run `fedkg consortium terms` on it.",
        )


@commands.command()
def terms(
    federation: Annotated[Path, typer.Argument(help="The Federation manifest.")], folder: Folder = HERE
) -> None:
    """Approve other terms. They take effect between rounds, once a majority and every newcomer have."""
    from fedkg.consortium import steps

    _say(
        steps.apply_terms(_open(folder), federation),
        f"Next: members who have not approved them run `fedkg consortium terms {federation.name}`.",
    )


@commands.command()
def renew(folder: Folder = HERE) -> None:
    """Certify this institution's keys for another year, and restart its servers."""
    from fedkg.consortium import steps

    (home := _open(folder)).issue(renew=True)
    _report(home, steps.synchronise(home))


@commands.command()
def upgrade(
    version: Annotated[str, typer.Argument(help="The tag of the new chaincode image.")], folder: Folder = HERE
) -> None:
    """Start a new chaincode beside the old one, and approve it. It takes over once a majority has."""
    from fedkg.consortium import steps

    _report(home := _open(folder), steps.upgrade(home, version))


@commands.command()
def trial(
    out: Annotated[Path, typer.Option(help="Where to keep the four home folders.")] = Path("fedkg-trial"),
    registry: Registry = None,
    context: Context = None,
) -> None:
    """Found a consortium of four example schools on one cluster, and start their rounds."""
    from fedkg.consortium.trial import MEMBERS, RELEASE, run_trial

    run_trial(out, context, _images(registry))
    _say(
        "The consortium is running. Next: follow it with `kubectl get fedkg --all-namespaces`.",
        "When it is Completed, fetch a school's results:",
        f"  kubectl -n {MEMBERS[0]} exec deploy/{RELEASE}-results -- tar -cC / output | tar -x",
        f"To end the trial: kubectl delete namespace {' '.join(MEMBERS)}",
    )


@app.command()
def doctor(
    config: Annotated[Path, typer.Argument(help="This member's config file.")] = Path("member.yaml"),
) -> None:
    """Check the identity, certificates, peer, orderers, chaincode, every store and the graph."""
    from fedkg.doctor.checks import Doctor
    from fedkg.manifest.document import read_document
    from fedkg.manifest.member import MemberConfig

    failures = 0
    for finding in Doctor(read_document(config, MemberConfig)).check_all():
        _say(str(finding))
        failures += not finding.sound
    if failures:
        raise FedkgError(f"{failures} of these checks failed. Start with the cure for the first.")


def _open(folder: Path) -> "Home":
    from fedkg.consortium.home import Home

    return Home(folder)


def _read_bundle(path: Path) -> "Bundle":
    from fedkg.consortium.bundle import Bundle
    from fedkg.manifest.document import read_document

    return read_document(path, Bundle)


def _images(registry: str | None) -> dict[str, Any]:
    return {"image": {"registry": registry}} if registry else {}


def _report(home: "Home", awaited: list[str]) -> None:
    charter = home.charter
    _say(f"The members are {', '.join(charter.members)}. Chaincode {charter.chaincode.version} is in force.")
    if awaited:
        command = f"fedkg consortium upgrade {home.definitions[-1].version}"
        _say(f"Next: the upgrade needs more of {', '.join(awaited)} to run `{command}`.")
    else:
        _say(f"Next: check everything with `fedkg doctor {home.folder / 'member.yaml'}`.")


def _list(bundles: list["Bundle"]) -> None:
    _say(*(f"{each.fingerprint}  {each.member} at {each.address('orderer')}" for each in bundles))


def _confirm(question: str, yes: bool) -> None:
    if not yes:
        typer.confirm(question, abort=True)


def _say(*lines: str) -> None:
    output.print("\n".join(lines), soft_wrap=True)
