"""Write files so that nothing is lost: a crash leaves the old content or the new, never half."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    """A `private` file can be read by its owner alone, from its first byte on."""
    with _draft(path, content, private) as draft:
        draft.replace(path)


def write_keeping(path: Path, content: bytes, *, private: bool = False) -> Path | None:
    """Once the write has worked, set aside a different file that is in the way. Return where it went."""
    with _draft(path, content, private) as draft:
        differs = path.is_file() and (path.stat().st_size != len(content) or path.read_bytes() != content)
        kept = set_aside(path) if differs else None
        draft.replace(path)
    return kept


def set_aside(path: Path) -> Path:
    """Rename a file to the first free one of name.1.ext, name.2.ext and so on."""
    names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))


@contextmanager
def _draft(path: Path, content: bytes, private: bool) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        try:
            mode = 0o600 if private else 0o666
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            # The draft's name would mean nothing to the user.
            raise OSError(error.errno, error.strerror, str(path)) from error
        yield draft
    finally:
        draft.unlink(missing_ok=True)
