"""The output folder of a simulation."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from fedkg.atomic import write_atomically
from fedkg.errors import InputError
from fedkg.graph.options import ReadOptions
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_view
from fedkg.manifest.endpoints import EmbeddedLedgerSettings, FolderStoreSettings, StoreSettings
from fedkg.manifest.member import MemberConfig, PrivacySettings
from fedkg_chaincode.rules.records import Terms
from fedkg_chaincode.rules.state import canonical

SHARED = "_shared"
_STORES = Path(SHARED, "stores")
_MARKER = ".fedkg-run"
_LOCK = ".fedkg-lock"


def ledger_settings(out: Path) -> EmbeddedLedgerSettings:
    return EmbeddedLedgerSettings(kind="embedded", path=out / SHARED / "ledger.sqlite")


def terms_in_force(out: Path) -> Terms | None:
    """Of an earlier start in this folder."""
    settings = ledger_settings(out)
    if not settings.path.is_file():
        return None
    with closing(open_ledger(settings, "", read_only=True)) as ledger:
        return read_view(ledger)["terms"]


def store_settings(out: Path, members: Iterable[str]) -> dict[str, StoreSettings]:
    return {member: FolderStoreSettings(kind="folder", path=out / _STORES / member) for member in members}


def members_with_stores(out: Path) -> list[str]:
    return [folder.name for folder in (out / _STORES).glob("*")]


def published_updates(out: Path, number: int) -> dict[str, list[Path]]:
    """The files that each member has published as updates in one round."""
    return {
        member: sorted((out / _STORES / member / "updates").glob(f"{number}-*.safetensors"))
        for member in sorted(members_with_stores(out))
    }


def member_configs(
    out: Path,
    graphs: Mapping[str, Path],
    privacy: PrivacySettings | None = None,
    read: Mapping[str, ReadOptions] | None = None,
) -> dict[str, MemberConfig]:
    stores = store_settings(out, graphs)
    return {
        member: MemberConfig(
            api_version="fedkg.io/v1alpha1",
            kind="MemberConfig",
            member=member,
            ledger=ledger_settings(out),
            stores=stores,
            graph=graph,
            read=read[member] if read else ReadOptions(),
            private=out / member / "private",
            output=out / member,
            privacy=privacy,
        )
        for member, graph in graphs.items()
    }


@contextmanager
def claimed(out: Path, inputs: str) -> Iterator[None]:
    """Hold a folder that is new, empty, or has an earlier start of the run whose digest is `inputs`."""
    marker = canonical({"format": 1, "inputs": inputs})
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: this is a file. Give a new or empty folder for the output.")
    _refuse_other_content(out, marker)
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{out}: another simulation is running there. Wait, or choose another folder."
        ) from None
    try:
        _refuse_other_content(out, marker)
        write_atomically(out / _MARKER, marker)
        yield
    finally:
        lock.release()


def _refuse_other_content(out: Path, marker: bytes) -> None:
    if (out / _MARKER).exists():
        if (out / _MARKER).read_bytes() != marker:
            raise InputError(
                f"{out}: it holds another run, with other graphs, terms, seed, attacks or epsilon. "
                "Choose another folder, or delete this one."
            )
    elif any(not entry.name.startswith(".") for entry in out.glob("*")):
        raise InputError(f"{out}: it holds files that are not this run's. Give a new or empty folder.")
