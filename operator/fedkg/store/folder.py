"""A store in a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fedkg.atomic import write_atomically
from fedkg.store.interface import AccessDenied, NotStored, StoreUnreachable, TooLarge


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()

    def put(self, name: str, content: bytes) -> str:
        with self._locating(name) as path:
            write_atomically(path, content)
        return name

    def get(self, key: str, max_bytes: int) -> bytes:
        with self._locating(key) as path:
            # Opening a pipe would block for ever.
            if not path.is_file():
                raise NotStored(f"{path}: no such file")
            with path.open("rb") as file:
                content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise TooLarge(f"{path}: larger than {max_bytes} bytes")
        return content

    def delete(self, key: str) -> None:
        with self._locating(key) as path:
            path.unlink(missing_ok=True)

    def names(self, folder: str) -> list[str]:
        return sorted(path.name for path in (self._folder / folder).glob("*"))

    @contextmanager
    def _locating(self, key: str) -> Iterator[Path]:
        path = Path(os.path.realpath(self._folder / key))
        if not path.is_relative_to(self._folder):
            raise AccessDenied(f"{key!r} leads outside the store {self._folder}")
        try:
            yield path
        except PermissionError as error:
            raise AccessDenied(f"{path}: {error.strerror}") from error
        except OSError as error:
            raise StoreUnreachable(f"{path}: {error.strerror}") from error
