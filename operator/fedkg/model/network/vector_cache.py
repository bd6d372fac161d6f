"""Texts' vectors, kept between runs for their owner alone. A cache that fails costs time and nothing else."""

import hashlib
import os
import re
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import platformdirs

from fedkg.model.network.compiled import Floats

_OUT_OF_REACH = re.compile("SQLITE_(BUSY|LOCKED|READONLY|CANTOPEN|FULL|IOERR)")


class VectorCache:
    def __init__(self, encoder: str) -> None:
        """`encoder` names all that a vector depends on, other than its text."""
        root = Path(os.environ.get("FEDKG_CACHE") or platformdirs.user_cache_dir("fedkg")).expanduser()
        self._path = root / "vectors" / f"{_key(encoder).hex()}.sqlite"

    def read(self, texts: Sequence[str]) -> dict[str, Floats]:
        """The vectors of those texts that are there, and whole."""
        found: dict[str, Floats] = {}
        with self._survive_failure(), self._connect() as database:
            database.execute("BEGIN")  # One lock for all the queries.
            for text in texts:
                key = _key(text)
                query = "SELECT CAST(vector AS BLOB), crc FROM vectors WHERE key = ? AND vector NOT NULL"
                row = database.execute(query, (key,)).fetchone()
                if row and row[1] == zlib.crc32(key + row[0]):
                    found[text] = np.frombuffer(row[0], np.float32)
        return found

    def write(self, vectors: Mapping[str, Floats]) -> None:
        rows = [(_key(text), vector.tobytes()) for text, vector in vectors.items()]
        with self._survive_failure(), self._connect() as database, database:
            database.executemany(
                "REPLACE INTO vectors VALUES (?, ?, ?)",
                ((key, vector, zlib.crc32(key + vector)) for key, vector in rows),
            )

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        if not self._path.exists():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        with closing(sqlite3.connect(self._path, timeout=10)) as database:
            database.execute("PRAGMA synchronous = OFF")  # What a power cut damages is encoded again.
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, crc INT)"
            )
            yield database

    @contextmanager
    def _survive_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if not isinstance(error, OSError) and not _OUT_OF_REACH.match(
                getattr(error, "sqlite_errorname", "")
            ):
                with suppress(OSError):
                    self._path.unlink()  # It is damaged, and the next write starts a new one.


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:16]
