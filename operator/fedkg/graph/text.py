"""Text as people save it, and names as fedkg keeps them."""

import re
import unicodedata
from pathlib import Path

from fedkg.errors import InputError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_ENCODINGS = (*_UNICODE, "gb18030", "big5", "cp932", "cp949", "cp1251", "cp1252")
_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff\ud800-\udfff]+")
_FORMULA = re.compile(r"'*[=+\-@]")
_RUNS = re.compile(r"(\d+)|([A-Z]+)|([a-z]+)|([^\W\dA-Za-z_]+)")
_LABEL_LENGTH = 160


def decode(path: Path, content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding it was in."""
    encoding = encoding or _detect(content)
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{path}: not readable as text. Save it as UTF-8, or name its encoding with --encoding."
        ) from error


def _detect(content: bytes) -> str:
    import chardet

    return str(chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"])


def clean(text: str) -> str:
    """A name on one line, without the differences that nobody can see."""
    if text.isascii() and text.isprintable():
        return text.strip()
    visible = text.replace("\xa0", " ").replace("\u200b", "").replace("\ufeff", "")
    return unicodedata.normalize("NFC", _BREAKS.sub(" ", visible).strip())


def caption(text: str) -> str:
    """A label from text that may run to paragraphs: its heading, or else its start."""
    heading = re.match(r"([^\r\n]+)[:：] *[\r\n]", text.strip())
    line = clean(heading[1] if heading else text)
    return line if len(line) <= _LABEL_LENGTH else line[: _LABEL_LENGTH - 1].rstrip() + "…"


def fold(name: str) -> str:
    """A key under which "Part of", "part_of" and "partOf" are the same."""
    return re.sub(r"[\s_\-]+", "", unicodedata.normalize("NFKC", name).casefold())


def guard(cell: str) -> str:
    """Keep a spreadsheet from running a CSV cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def shape(name: str) -> str:
    """The same for "MATH 20" and "CS 101", and another for "Grade 12"."""
    return _RUNS.sub(lambda run: "9Aa文"[(run.lastindex or 1) - 1], name)
