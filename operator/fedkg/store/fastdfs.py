"""A store in one FastDFS group, on the `fastdfs-client` package."""

import errno
import re
import socket
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from fedkg.errors import InputError
from fedkg.manifest.endpoints import FastDFSStoreSettings
from fedkg.store.interface import NotStored, StoreUnreachable, TooLarge

try:
    from fastdfs_client.connection import Connection, ConnectionPool
    from fastdfs_client.exceptions import FDFSError
    from fastdfs_client.storage_client import StorageClient
    from fastdfs_client.tracker_client import TrackerClient
except ImportError as error:
    raise InputError("A FastDFS store needs the `fastdfs` extra: pip install '.[fastdfs]'") from error

TIMEOUT_SECONDS = 15
MAX_REPLY_BYTES = 4096
"""Of any reply but a file's content."""
EXTENSION = "bin"

_FAILURES = (FDFSError, OSError, OverflowError, UnicodeError, struct.error)


class FastDFSStore:
    """FastDFS names files itself. A key is that name without the group, so it cannot leave the group."""

    def __init__(self, settings: FastDFSStoreSettings) -> None:
        self._trackers = settings.trackers
        self._group = settings.group

    def put(self, name: str, content: bytes) -> str:
        def locate(tracker: TrackerClient) -> Any:
            return tracker.tracker_query_storage_stor_with_group(self._group.encode())

        with self._storage(name, locate) as (storage, server):
            reply = storage.storage_upload_by_buffer(None, server, content, EXTENSION)
        return str(reply["Remote file_id"]).removeprefix(f"{self._group}/")

    def get(self, key: str, max_bytes: int) -> bytes:
        def locate(tracker: TrackerClient) -> Any:
            return tracker.tracker_query_storage_fetch(self._group, key)

        with self._storage(key, locate, max_bytes) as (storage, server):
            content: bytes = storage.storage_download_to_buffer(None, server, None, 0, 0, key)["Content"]
        if len(content) > max_bytes:
            raise TooLarge(f"{self._group}/{key}: larger than {max_bytes} bytes")
        return content

    def delete(self, key: str) -> None:
        def locate(tracker: TrackerClient) -> Any:
            return tracker.tracker_query_storage_update(self._group, key)

        with suppress(NotStored), self._storage(key, locate) as (storage, server):
            storage.storage_delete_file(None, server, key)

    @contextmanager
    def _storage(
        self, key: str, locate: Callable[[TrackerClient], Any], file_bytes: int = 0
    ) -> Iterator[tuple[StorageClient, Any]]:
        """A client of the storage server that a tracker names for this key."""
        server = self._ask_trackers(key, locate)
        host = server.ip_addr.decode("ascii", "ignore")
        storage = StorageClient(host, server.port, TIMEOUT_SECONDS)
        try:
            with _connecting(host, server.port, file_bytes) as storage.pool:
                yield storage, server
        except _FAILURES as error:
            if _error_number(error) in (errno.ENOENT, errno.EINVAL):
                raise NotStored(f"{self._group}/{key}: no such file") from error
            raise StoreUnreachable(f"FastDFS storage server {host}:{server.port}: {error}") from error

    def _ask_trackers(self, key: str, locate: Callable[[TrackerClient], Any]) -> Any:
        failures = []
        for tracker in self._trackers:
            host, _, port = tracker.rpartition(":")
            try:
                with _connecting(host.strip("[]"), int(port)) as pool:
                    return locate(TrackerClient(pool))
            except (*_FAILURES, TooLarge) as error:
                # A tracker's ENOENT is about the group: none of its storage servers is up.
                if _error_number(error) == errno.EINVAL:
                    raise NotStored(f"{self._group}/{key}: not the name of a FastDFS file") from error
                failures.append(f"FastDFS tracker {tracker}, asked for {self._group}: {error}")
                if "response length" in str(error):
                    failures.append("Set `response_ip_addr_size = IPv6` in its tracker.conf.")
        raise StoreUnreachable("\n".join(failures))


def _error_number(error: Exception) -> int | None:
    """The client gives a server's error number only as text."""
    found = re.match(r"Error: (\d+)", str(error))
    return int(found[1]) if found else None


class _GuardedSocket:
    """The client reads as much as a server announces, and spins for ever if the server hangs up early."""

    def __init__(self, connected: socket.socket, allowance: int) -> None:
        self._recv, self.sendall, self.close = connected.recv, connected.sendall, connected.close
        self._allowance = allowance

    def recv(self, size: int) -> bytes:
        received = self._recv(size)
        if not received:
            raise ConnectionResetError("the server hung up")
        self._allowance -= len(received)
        if self._allowance < 0:
            raise TooLarge("the FastDFS server sent more than the reader allows")
        return received


@contextmanager
def _connecting(host: str, port: int, file_bytes: int = 0) -> Iterator[ConnectionPool]:
    """A pool of one guarded connection."""
    with socket.create_connection((host, port), TIMEOUT_SECONDS) as connected:
        # The client sends a request in several small pieces.
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection = Connection((host,), port, TIMEOUT_SECONDS)
        connection._sock = _GuardedSocket(connected, file_bytes + MAX_REPLY_BYTES)
        yield ConnectionPool(conn_class=lambda: connection)
