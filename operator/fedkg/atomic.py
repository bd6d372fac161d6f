"""Write files so that nothing is lost: a crash leaves the old content or the new, never half."""

import os
import uuid
from itertools import count
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def set_aside(path: Path) -> Path:
    """Rename a file to the first free one of name.1.ext, name.2.ext and so on."""
    names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))
