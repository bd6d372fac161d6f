"""What one input may hold. Past these, a file is refused before it costs much time or memory."""

from pathlib import Path

from fedkg.errors import InputError

MEGABYTE = 1 << 20
TABLE_BYTES = 512 * MEGABYTE
DOCUMENT_BYTES = 64 * MEGABYTE
"""RDF, GraphML, JSON and workbooks, which take many times their size in memory."""
UNPACKED_BYTES = 256 * MEGABYTE
COMPRESSION_RATIO = 100
LINKS = 10_000_000
LINE_LENGTH = 1_000_000
SHEET_CELLS = 5_000_000
TAGS = 8_000_000
"""In an XML file or in one part of a workbook, closing tags included."""
JSON_CONTAINERS = 2_000_000
NESTING = 100


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        require_size(path, path.stat().st_size, limit)
        with path.open("rb") as file:
            # A pipe has no size to check beforehand.
            content = file.read(-1 if path.is_file() else limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    require_size(path, len(content), limit)
    return content


def require_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path}: holds more than {limit // MEGABYTE} MB, the limit for this kind of file. "
            "Split it into several files in one folder."
        )


def require_count(place: object, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{place}: more than {limit:,} {things}, which is the limit. Use a smaller part.")
