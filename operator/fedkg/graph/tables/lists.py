"""Several links in one cell."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator

_NEVER_IN_NAMES = re.compile(r"[;；|\r\n]")
_COMMA = re.compile(r"([,，、])")
_CODE = re.compile(r"[^\d\s]* ?\d\S*")
_AND_OR = re.compile(r" (?:and|or|&) |[和或]", re.IGNORECASE)
_NOTHING = {"", "-", "--", "—", "–", "/", "none", "n/a", "na", "nan", "null", "nil", "无", "暂无", "没有"}
_MOST_COMMAS_IN_A_NAME = 8


def split_list(cell: str, known: Container[str], *, commas_may_be_text: bool) -> list[str]:
    """Cut a cell into names, but never through a `known` one such as "Ratios, rates and scale"."""
    cell = cell.strip()
    if cell in known:
        return [cell]
    wrapping = " '\"" if cell.startswith("[") and cell.endswith("]") else ""
    names: list[str] = []
    for part in _NEVER_IN_NAMES.split(cell[1:-1] if wrapping else cell):
        pieces = [piece.strip().strip(wrapping) for piece in _split_commas(part, known)]
        if commas_may_be_text and not all(piece in known or _CODE.fullmatch(piece) for piece in pieces):
            pieces = [part.strip()]
        names += (name for piece in pieces for name in _split_words(piece, known))
    return [name for name in names if name in known or name.casefold() not in _NOTHING]


def most_names(cell: str) -> int:
    """A quick upper bound on what `split_list` finds."""
    return 1 + sum(map(cell.count, ";；|,，、和或 \n")) if cell else 0


def _split_words(text: str, known: Container[str]) -> list[str]:
    """Lists such as "CS 1 and (MA 1 or MA 2)" and "3 4", where every part is plainly a name."""
    if text in known:
        return [text]
    parts = [part.strip(" ()（）") for part in _AND_OR.split(text)]
    if len(parts) > 1 and all(part in known or _CODE.fullmatch(part) for part in parts):
        return parts
    words = text.split()
    return words if all(word in known or word.isdecimal() for word in words) else [text]


def _split_commas(text: str, known: Container[str]) -> Iterator[str]:
    parts = _COMMA.split(text)  # Pieces at even places, with their commas between.
    start = 0
    while start < len(parts):
        furthest = min(len(parts), start + 1 + 2 * _MOST_COMMAS_IN_A_NAME)
        ends = (end for end in range(furthest, start, -2) if "".join(parts[start:end]).strip() in known)
        end = next(ends, start + 1)
        yield "".join(parts[start:end])
        start = end + 1


def list_separator(cells: Iterable[str]) -> str | None:
    """The one that a column uses most."""
    found = Counter(mark for cell in cells for mark in re.findall(r"[;；|,，、] ?", cell))
    return found.most_common(1)[0][0] if found else None


def extend_list(cell: str, name: str, separator: str) -> str:
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        quote = cell[1] if cell[1] in "'\"" else ""
        return f"{cell[:-1]}, {quote}{name}{quote}]"
    return cell + separator + name
