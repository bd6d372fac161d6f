"""Open a federation for reading: through a member's config file, or in a simulation's output folder."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from fedkg.errors import InputError
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.interface import Ledger
from fedkg.manifest.document import read_document
from fedkg.manifest.endpoints import EmbeddedLedgerSettings, LedgerSettings
from fedkg.manifest.member import MemberConfig
from fedkg.simulate.folder import ledger_settings, members_with_stores, store_settings
from fedkg.store.connect import open_stores
from fedkg.store.interface import Store


class Source(NamedTuple):
    member: str | None
    ledger: Ledger
    stores: dict[str, Store]


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    settings: LedgerSettings
    if path.is_dir():
        member, settings, stores = (
            None,
            ledger_settings(path),
            store_settings(path, members_with_stores(path)),
        )
    else:
        config = read_document(path, MemberConfig)
        member, settings, stores = config.member, config.ledger, config.stores
    if isinstance(settings, EmbeddedLedgerSettings) and not settings.path.is_file():
        raise InputError(
            f"{settings.path}: there is no ledger here. Give the output folder of `fedkg simulate`, "
            "or the config file of a member that has started."
        )
    with closing(open_ledger(settings, member or "", read_only=True)) as ledger:
        yield Source(member, ledger, open_stores(stores))
