"""Several links in one cell."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

SEPARATOR = re.compile(r"([;；|\r\n,，、])")
_NEVER_IN_NAMES = re.compile(r"[;；|\r\n]")
_COMMA = re.compile(r"[,，、]")
_CODE = re.compile(r"[^\d\s]* ?\d\S*")
_AND_OR = re.compile(r" (?:and|or|&) |[和或]", re.IGNORECASE)
_NOTHING = re.compile(
    r"[\W_]*(none|n/?a|n\.a|nan|null|nil|no|false|tb[ad]|not (applicable|required|specified)"
    r"|(no|none|there are no) (formal |specific )?(pre-?req|co-?req|require|listed).*"
    r"|(暂?无|没有|無)(要求|先修.*|前置.*)?)?[\W_]*",
    re.IGNORECASE,
)
_MOST_PARTS_IN_A_NAME = 8


def is_nothing(text: str) -> bool:
    """Such as "None.", "-" or "[]"."""
    return len(text) < 100 and bool(_NOTHING.fullmatch(text))


def unwrapped(cell: str) -> str:
    """A list as Python or JSON writes it, as one with semicolons."""
    cell = cell.strip()
    if not (cell.startswith("[") and cell.endswith("]")):
        return cell
    quoted = re.findall(r"""(?:^|[\[,(])\s*(?:'([^']*)'|"([^"]*)")(?=\s*[,\])])""", cell)
    return ";".join(single or double for single, double in quoted) or cell[1:-1]


def split_around(text: str, separator: re.Pattern[str], is_known: Callable[[str], object]) -> Iterator[str]:
    """Cut at each `separator`, but never through a known name such as "Ratios, rates and scale"."""
    parts = separator.split(text)  # Pieces at even places, with their separators between.
    start = 0
    while start < len(parts):
        furthest = min(len(parts), start + 1 + 2 * _MOST_PARTS_IN_A_NAME)
        ends = (end for end in range(furthest, start + 1, -2) if is_known("".join(parts[start:end]).strip()))
        end = next(ends, start + 1)
        yield "".join(parts[start:end]).strip()
        start = end + 1


def split_unlisted(cell: str) -> list[str]:
    """Names that the table does not list. Commas and spaces cut between codes alone, as names hold them."""
    names: list[str] = []
    for part in _NEVER_IN_NAMES.split(unwrapped(cell)):
        pieces = [each.strip(" ()（）") for piece in _COMMA.split(part) for each in _AND_OR.split(piece)]
        pieces = [name for piece in pieces for name in _numbers(piece)]
        names += pieces if all(map(_CODE.fullmatch, pieces)) else [part.strip()]
    return [name for name in names if not is_nothing(name)]


def _numbers(text: str) -> list[str]:
    return text.split() if all(map(str.isdecimal, text.split())) else [text]


def most_names(cell: str) -> int:
    """A quick upper bound on the names in a cell."""
    return 1 + sum(map(cell.count, ";；|,，、和或/ \n")) if cell else 0


def list_separator(cells: Iterable[str]) -> str | None:
    """The one that a column uses most."""
    found = Counter(mark for cell in cells for mark in re.findall(r"[;；|,，、] ?", cell))
    return found.most_common(1)[0][0] if found else None


def extend_list(cell: str, name: str, separator: str, quote: str) -> str:
    """`quote` is what the column's lists in brackets put around a name."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        return f"{cell[:-1]}{', ' if cell[1:-1].strip() else ''}{quote}{name}{quote}]"
    return name if is_nothing(cell) else cell + separator + name
