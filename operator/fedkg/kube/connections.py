"""Check that the ledger and the stores accept this member. `helm test` runs this."""

import sys
from contextlib import closing, suppress

from fedkg.errors import FedkgError
from fedkg.kube.release import read_member_config
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_head
from fedkg.store.connect import open_stores
from fedkg.store.interface import NotStored, Store

PROBE = "probe"


def check_writing(store: Store) -> None:
    store.delete(store.put(PROBE, b"probe"))


def main() -> None:
    config = read_member_config()
    with closing(open_ledger(config.ledger, config.member)) as ledger:
        print(f"The ledger answers. Its phase is {read_head(ledger)['phase']}.")
    for member, store in open_stores(config.stores).items():
        if member == config.member:
            check_writing(store)
        with suppress(NotStored):
            store.get(PROBE, 100)
        print(f"The store of {member} {'takes writes' if member == config.member else 'answers reads'}.")


if __name__ == "__main__":
    try:
        main()
    except FedkgError as error:
        sys.exit(f"error: {error}")
