"""A ledger in one SQLite file: durable, hash-chained and safe across the processes of one machine."""

import json
import shutil
import sqlite3
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from fedkg.errors import InputError
from fedkg.ledger.interface import CallRefused, Entry, LedgerDamaged, LedgerUnreachable
from fedkg_chaincode.rules.contract import invoke
from fedkg_chaincode.rules.keys import HEAD
from fedkg_chaincode.rules.state import Call, Refused, canonical, digest

FILE_FORMAT = 1
LOCK_SECONDS = 60
POLL_SECONDS = 0.02  # SQLite has no way to wake another process.

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE transactions (
    number INTEGER PRIMARY KEY, sender TEXT NOT NULL, operation TEXT NOT NULL, arguments TEXT NOT NULL,
    request_id TEXT NOT NULL, writes TEXT NOT NULL, hash TEXT NOT NULL
);
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = {FILE_FORMAT};
COMMIT;
"""


class _Snapshot:
    """The state as one SQLite transaction sees it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.writes: dict[str, str] = {}

    def get(self, key: str) -> bytes | None:
        row = self._database.execute("SELECT CAST(value AS BLOB) FROM state WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def put(self, key: str, value: bytes) -> None:
        self.writes[key] = value.decode()


def _readable(path: Path, stack: ExitStack) -> str:
    """SQLite reads a write-ahead log through a -shm file, which it cannot make in a read-only folder."""
    path = path.resolve()
    if not Path(f"{path}-shm").exists():
        folder = Path(stack.enter_context(TemporaryDirectory()))
        for file in filter(Path.exists, (path, Path(f"{path}-wal"))):
            shutil.copyfile(file, folder / file.name)
        path = folder / path.name
    return f"{path.as_uri()}?mode=ro"


class EmbeddedLedger:
    """Whoever can write the file can speak for any member, so this suits trials and one trusted machine."""

    def __init__(self, path: Path, member: str, *, read_only: bool = False) -> None:
        """With `read_only`, no file is made. A ledger that nobody has open is then read from a copy."""
        self._path = path
        self.member = member
        with self._translating_errors(), ExitStack() as stack:
            if read_only:
                self._connect(_readable(path, stack))
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(f"{path}.lock"):
                    self._connect(path.absolute().as_uri())
                    if not self._database.execute("SELECT 1 FROM sqlite_master").fetchone():
                        self._database.executescript(_SCHEMA)
            stack.callback(self._database.close)
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version != FILE_FORMAT:
                raise InputError(
                    f"{path}: this database is in format {version}, and this fedkg reads ledgers of format "
                    f"{FILE_FORMAT}. Check the path, or upgrade fedkg."
                    if version
                    else f"{path}: this is no ledger, or a copy that lacks its -wal file. Check the path."
                )
            self._seen = self._tip()[0]
            self._resources = stack.pop_all()

    def submit(self, operation: str, arguments: Mapping[str, object], request_id: str | None = None) -> None:
        call = Call(self.member, operation, canonical(arguments), request_id or uuid.uuid4().hex)
        with self._transaction("IMMEDIATE") as snapshot:
            invoke(snapshot, call)
            if snapshot.writes:
                number, previous = self._tip()
                writes = canonical(snapshot.writes).decode()
                row = (number + 1, call.sender, operation, call.arguments.decode(), call.request_id, writes)
                self._database.execute(
                    "INSERT INTO transactions VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, digest([previous, *row]))
                )
                self._database.executemany("REPLACE INTO state VALUES (?, ?)", snapshot.writes.items())
        if HEAD in snapshot.writes:
            self._checkpoint()

    def query(self, operation: str, arguments: Mapping[str, object]) -> Any:
        with self._transaction("DEFERRED") as snapshot:
            return json.loads(invoke(snapshot, Call(self.member, operation, canonical(arguments))))

    def wait(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        with self._translating_errors():
            while (latest := self._tip()[0]) == self._seen:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(POLL_SECONDS)
        self._seen = latest
        return True

    def history(self) -> Iterator[Entry]:
        """Also checks the hash chain, and that the state is what the transactions wrote."""
        with self._transaction("DEFERRED"):
            rows = self._database.execute("SELECT * FROM transactions ORDER BY number").fetchall()
            stored = dict(self._database.execute("SELECT key, value FROM state"))
        previous, written = "", {}
        for *row, recorded in rows:
            number, sender, operation, arguments, request_id, writes = row
            if not all(isinstance(cell, str) for cell in row[1:]) or digest([previous, *row]) != recorded:
                raise LedgerDamaged(
                    f"{self._path}: transaction {number} was changed, or one before it removed"
                )
            previous, writes = recorded, json.loads(writes)
            written.update(writes)
            call = Call(sender, operation, arguments.encode(), request_id)
            yield Entry(call, {key: value.encode() for key, value in writes.items()})
        for key in written | stored:
            if written.get(key) != stored.get(key):
                raise LedgerDamaged(f"{self._path}: the record {key!r} is not what the transactions wrote")

    def close(self) -> None:
        self._checkpoint()
        self._resources.close()

    def _checkpoint(self) -> None:
        """Move the log into the file, so that a copy of that alone is whole. It is durable either way."""
        with suppress(sqlite3.Error):
            self._database.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _connect(self, uri: str) -> None:
        self._database = sqlite3.connect(
            uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )

    def _tip(self) -> tuple[int, str]:
        query = "SELECT number, hash FROM transactions ORDER BY number DESC LIMIT 1"
        return self._database.execute(query).fetchone() or (0, "")

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[_Snapshot]:
        with self._translating_errors(), self._database:
            self._database.execute(f"BEGIN {mode}")
            yield _Snapshot(self._database)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            raise CallRefused(str(refusal)) from None
        except sqlite3.OperationalError as error:
            raise LedgerUnreachable(f"{self._path}: {error}") from error
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise LedgerDamaged(f"{self._path}: not a readable ledger ({error})") from error
