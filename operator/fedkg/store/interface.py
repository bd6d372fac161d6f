"""What every store offers. Each member has one, and writes to no other."""

from typing import Protocol

from fedkg.errors import FedkgError

PROBE = "probe"


class StoreError(FedkgError):
    pass


class StoreUnreachable(StoreError):
    """No answer, or a failure that may pass."""


class AccessDenied(StoreError):
    """The store does not accept these credentials for this operation."""


class NotStored(StoreError):
    """Nothing is stored under this key."""


class TooLarge(StoreError):
    """The file is larger than the reader allows."""


class Store(Protocol):
    """Safe to share between threads. Keys are relative paths of letters, digits and `._-`."""

    def put(self, name: str, content: bytes) -> str:
        """Store `content` and return its key, which is `name` unless the store chooses its own."""

    def get(self, key: str, max_bytes: int) -> bytes:
        """Read a file, without taking in much more than `max_bytes` of one that is too large."""

    def delete(self, key: str) -> None:
        """Remove a file. One that is already gone is no error."""


def check_writing(store: Store) -> None:
    store.delete(store.put(PROBE, b"probe"))
