"""Bring an institution's servers in line with its home folder and the ledger, from any state."""

import logging
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from fedkg.consortium import access, lifecycle
from fedkg.consortium.installation import Installation, installation_of
from fedkg.consortium.nodes import STORE_PORT, Nodes
from fedkg.consortium.package import CHAINCODE
from fedkg.errors import FedkgError, InputError
from fedkg.retry import not_bad_input, retry
from fedkg.store.interface import check_writing
from fedkg.store.s3 import S3Store
from fedkg_chaincode.fabric.wire import to_arguments
from fedkg_chaincode.rules.state import Call, canonical

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 900
PAUSES_SECONDS = (0.5, 3.0)
QUIET_SECONDS = 3
"""Most causes pass sooner, and are not worth reading."""

Result = TypeVar("Result")


def sync(nodes: Nodes) -> list[str]:
    """Returns the members whose approval this institution's upgrade still awaits."""
    home = nodes.home
    home.issue()
    deployed = _deploy(nodes)
    patiently(nodes, "its peer and its orderer to join the channel", nodes.join)
    catch_up(nodes)
    deployed = _deploy(nodes, unless=deployed)

    def settle() -> list[str]:
        _note_chaincode(nodes)
        current, *upgrade = home.definitions
        if awaited := lifecycle.support(nodes, current):
            raise FedkgError(f"it needs more of {', '.join(awaited)}")
        return lifecycle.support(nodes, upgrade[0]) if upgrade else []

    awaited = patiently(nodes, "a majority to approve the chaincode", settle)
    _note_chaincode(nodes)
    _deploy(nodes, unless=deployed)
    patiently(nodes, "its chaincode server", lambda: _try_chaincode(nodes))
    if home.member not in home.settings.stores:
        patiently(nodes, "its store", lambda: _try_store(nodes))
    return awaited


def catch_up(nodes: Nodes) -> None:
    """Wait until the peer has the orderer's blocks, and write what they say into the charter."""
    latest = patiently(nodes, "a majority of the members' orderers", nodes.latest_config_block)
    height = nodes.orderer_height()

    def compare() -> None:
        if (reached := nodes.peer_height()) < height:
            raise FedkgError(f"it has {reached} of {height} blocks")

    patiently(nodes, "its peer to catch up", compare)
    nodes.home.keep_charter(nodes.home.charter.model_copy(update={"latest": latest}))
    _note_chaincode(nodes)


def patiently(nodes: Nodes, awaited: str, attempt: Callable[[], Result]) -> Result:
    waiting, last_cause = f"{nodes.home.member} is waiting for {awaited}", ""

    def tell(error: BaseException, seconds: float) -> None:
        nonlocal last_cause
        if seconds > QUIET_SECONDS and str(error) != last_cause:
            last_cause = str(error)
            log.info("%s: %s", waiting, last_cause)

    try:
        return retry(attempt, when=not_bad_input, pauses=PAUSES_SECONDS, patience=PATIENCE_SECONDS, tell=tell)
    except InputError:
        raise
    except FedkgError as error:
        raise FedkgError(f"{waiting}: {error}\nNothing is lost. Run this again later.") from error


def _deploy(nodes: Nodes, unless: Installation | None = None) -> Installation:
    home, cluster = nodes.home, nodes.cluster
    release, namespace = installation_of(home), home.settings.namespace
    if release != unless:
        log.info("Installing the release of %s in the namespace %s.", home.member, namespace)
        access.write_member_config(home)
        if not cluster.kubectl("get", "namespace", namespace, "--ignore-not-found"):
            labels = {"pod-security.kubernetes.io/enforce": "restricted"}
            metadata = {"name": namespace, "labels": labels}
            cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        cluster.apply(*release.objects)
        cluster.install(release.values)
        if graph := release.values.get("graph"):
            # Release 0.1.0 kept the graph where Kubernetes' `view` role can read it.
            cluster.kubectl("delete", "configmap", graph["secret"], "--ignore-not-found")
        cluster.close()  # The pods behind the tunnels may have been replaced.
    return release


def _note_chaincode(nodes: Nodes) -> None:
    if definition := lifecycle.committed(nodes):
        nodes.home.keep_charter(nodes.home.charter.model_copy(update={"chaincode": definition}))


def _try_chaincode(nodes: Nodes) -> None:
    with closing(nodes.gateway()) as gateway:
        gateway.evaluate(CHAINCODE, to_arguments(Call(nodes.home.member, "head", canonical({}))))


def _try_store(nodes: Nodes) -> None:
    """The first write also creates the bucket."""
    home = nodes.home
    settings = access.stores(home, home.folder / access.LOCAL_FILES, home.settings.host)[home.member]
    endpoint = f"https://{nodes.cluster.tunnel('store', STORE_PORT)}"
    check_writing(S3Store(settings.model_copy(update={"endpoint": endpoint})))
