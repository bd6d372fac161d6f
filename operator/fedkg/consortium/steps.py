"""What the `fedkg consortium` commands do. Each can be repeated."""

from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from fedkg.consortium import changes, charter
from fedkg.consortium.bundle import Bundle
from fedkg.consortium.changes import Proposal
from fedkg.consortium.charter import Charter, Definition
from fedkg.consortium.home import Home, Settings, write_document
from fedkg.consortium.kubectl import Kubectl
from fedkg.consortium.nodes import ORDERER_PORT, open_nodes
from fedkg.consortium.sync import catch_up, patiently, sync
from fedkg.consortium.tools import ToolFailed, run
from fedkg.errors import InputError
from fedkg.manifest.document import describe, read_document
from fedkg.manifest.federation import Federation
from fedkg_chaincode.rules.records import majority


def init(folder: Path, member: str, address: str, graph: Path, **options: Any) -> Home:
    """`options` are further fields of the settings."""
    if not graph.exists():
        raise InputError(f"{graph}: no such file. Give this institution's graph.")
    host, _, port = address.lower().partition(":")
    fields = {"member": member, "host": host, "port": port or ORDERER_PORT, "graph": graph.absolute()}
    given = {name: value for name, value in options.items() if value}
    given["context"] = given.get("context") or run("kubectl", "config", "current-context").strip()
    try:
        return Home.create(folder, Settings.model_validate({"namespace": member} | fields | given))
    except ValidationError as error:
        raise InputError(
            f"Names are up to 40 small letters, digits and hyphens, and an address is HOST or HOST:PORT.\n"
            f"{describe(error)}"
        ) from error


def assemble(bundles: list[Bundle], out: Path) -> None:
    assembled = charter.assemble(bundles, version("fedkg"))
    if not out.exists():
        write_document(out, assembled)
    elif charter.read_config(read_document(out, Charter).genesis) != charter.read_config(assembled.genesis):
        raise InputError(f"{out}: this is the charter of other founders. Choose another name, or delete it.")


def check_charter(home: Home, path: Path) -> Charter:
    offered = read_document(path, Charter)
    listed = offered.members.get(home.member)
    if listed is None or listed.fingerprint != home.bundle.fingerprint:
        raise InputError(
            f"{path}: it does not list {home.member} with the keys and the address of {home.bundle_path}. "
            "Send that bundle to whoever assembles the charter, or to a member who can propose to admit you."
        )
    if home.has_joined and home.charter.genesis != offered.genesis:
        raise InputError(f"{path}: {home.member} has joined with another charter, {home.charter_path}.")
    if not all(map(charter.is_standard, {offered.genesis, offered.latest})):
        raise InputError(
            f"{path}: the channel's rules are not those that its members' bundles give. Do not join it. "
            "Have it assembled again, with your versions of fedkg and configtxgen."
        )
    return offered


def synchronise(home: Home) -> list[str]:
    """Returns the members whose approval an upgrade awaits."""
    with open_nodes(home) as nodes:
        return sync(nodes)


def upgrade(home: Home, to: str) -> list[str]:
    try:
        Definition(sequence=1, version=to)
    except ValidationError:
        raise InputError(f"{to!r} is no version. Give the tag of the chaincode's image.") from None
    with open_nodes(home) as nodes:
        catch_up(nodes)
        if (current := home.charter.chaincode).version != to:
            home.keep_upgrade(Definition(sequence=current.sequence + 1, version=to))
        return sync(nodes)


def propose(action: Literal["admit", "remove"], bundle: Bundle, path: Path) -> None:
    """A file that holds this proposal already keeps its signatures."""
    if not path.exists():
        write_document(path, Proposal(action=action, bundle=bundle))
    found = read_document(path, Proposal)
    if (found.action, found.bundle.fingerprint) != (action, bundle.fingerprint):
        raise InputError(f"{path}: this is another proposal. Move it away, and run this again.")


def sign(home: Home, path: Path) -> list[str]:
    """Sign, and submit if that makes a majority. Returns who else could sign, if it does not."""
    proposal = read_document(path, Proposal)
    with open_nodes(home) as nodes:
        catch_up(nodes)
        block, members = home.charter.latest, home.charter.members
        if not proposal.is_in_force(block):
            proposal = changes.signed(changes.checked(proposal, block), nodes)
            write_document(path, proposal)
            unsigned = [name for name in members if name not in proposal.signatures]
            if len(members) - len(unsigned) < majority(list(members)):
                return unsigned
            changes.submit(proposal, nodes)
            if proposal.bundle.member == home.member:
                return []

            def look() -> None:
                if not proposal.is_in_force(nodes.latest_config_block()):
                    raise ToolFailed("it is in no block yet")

            patiently(nodes, "the change to be ordered", look)
            catch_up(nodes)
        sync(nodes)
    return []


def apply_terms(home: Home, path: Path) -> str:
    """Returns what the operator says of them."""
    federation, name = read_document(path, Federation), home.settings.release
    if strangers := [each for each in federation.spec.members if each not in home.charter.members]:
        raise InputError(
            f"{path}: the channel has no member {', '.join(strangers)}. Correct `members`, or admit them "
            "first. If they have been admitted, run `fedkg consortium sync`."
        )
    if federation.metadata.get("name") != name:
        raise InputError(f"{path}: set metadata.name to {name}, the name of this institution's release.")
    cluster, resource = Kubectl(home.settings), f"federation/{name}"
    generation = cluster.kubectl("apply", "--filename", path, "--output=jsonpath={.metadata.generation}")
    cluster.kubectl(
        "wait", resource, f"--for=jsonpath={{.status.observedGeneration}}={generation}", "--timeout=2m"
    )
    message = '{.status.conditions[?(@.type=="TermsAgreed")].message}'
    return cluster.kubectl("get", resource, f"--output=jsonpath={message}")
