"""CSV and TSV."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.tables.table import Edits, Row, filled
from fedkg.graph.text import clean, decode, guard, unguard

_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", "，": "full-width comma"}
_SAMPLE_LENGTH = 100_000
_SEPARATOR_HINT = re.compile(r'"?sep=([\t;|,])"?[\t;|,]*[\r\n]', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"((?:[^"\t]++|"")*+)"(?![^\t\r\n])')

csv.field_size_limit(limits.LINE_LENGTH)


class DelimitedTable:
    can_be_ragged = True

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self.name, self.place = path, path.stem, str(path)
        self._content = limits.read_bytes(path, limits.TABLE_BYTES)
        limits.require_count(path, max(map(self._content.count, b"\r\n")), limits.LINKS, "rows")
        text, self._encoding = decode(path, self._content, encoding)
        _require_short_lines(path, text)
        self._separator = _find_separator(text[:_SAMPLE_LENGTH])
        self._quoted = self._separator != "\t" or _has_spreadsheet_quotes(text)
        self.format = f"{_SEPARATORS[self._separator]}-separated, {self._encoding}"

    def rows(self) -> Iterator[Row]:
        numbers = count(1)
        try:
            yield from zip(numbers, self._parse(self._lines()), strict=False)
        except csv.Error as error:
            raise InputError(
                f"{self.path}, row {next(numbers) - 1}: a quotation mark is left open in a cell "
                f'({error}). Close it, and write a mark inside a cell twice ("").'
            ) from error

    def text(self, cell: str) -> str:
        return clean(cell) if self._separator == "\t" else unguard(clean(cell))

    def edit(self, content: bytes, edits: Edits) -> bytes:
        """Rewrite the edited rows alone, in the file's own separator, line ends and encoding."""
        lines = list(self._lines())
        ending = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
        if not lines[-1].endswith(("\r", "\n")):
            lines[-1] += ending
        reader = self._parse(lines)
        records = [(cells, reader.line_num) for cells in reader]  # type: ignore[attr-defined]
        spelled = {cell.strip() for cells, _ in records for cell in cells}
        width = Counter(len(cells) for cells, _ in records if cells).most_common(1)[0][0]
        records += [([], len(lines))] * (max(edits) - len(records))
        pieces, start = [], 0
        for number, (cells, end) in enumerate(records, 1):
            if number in edits:
                cells = cells + [""] * (max(width, max(edits[number]) + 1) - len(cells))
                for column, text in edits[number].items():
                    # A name that the file already holds unguarded must stay the same name for other programs.
                    cells[column] = text if text in spelled or self._separator == "\t" else guard(text)
                pieces.append(self._line(cells) + ending)
            else:
                pieces += lines[start:end]
            start = end
        return self._encode("".join(pieces))

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._content), self._encoding, newline="")

    def _parse(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self._separator,
            quoting=csv.QUOTE_MINIMAL if self._quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )

    def _line(self, cells: list[str]) -> str:
        if not self._quoted:
            return "\t".join(cells)
        line = io.StringIO()
        csv.writer(line, delimiter=self._separator).writerow(cells)
        return line.getvalue().removesuffix("\r\n")

    def _encode(self, text: str) -> bytes:
        if self._content.startswith(codecs.BOM_UTF16_BE):
            return codecs.BOM_UTF16_BE + text.removeprefix("\ufeff").encode("utf-16-be")
        return text.encode(self._encoding)


def _require_short_lines(path: Path, text: str) -> None:
    for end in range(limits.LINE_LENGTH, len(text), limits.LINE_LENGTH):
        if all(text.find(mark, end - limits.LINE_LENGTH, end) < 0 for mark in "\n\r"):
            raise InputError(
                f"{path}: a line is longer than {limits.LINE_LENGTH:,} characters. Is it a table?"
            )


def _find_separator(sample: str) -> str:
    """The one that cuts most rows, into the most even number of cells. Names hold any of them but a tab."""
    if hint := _SEPARATOR_HINT.match(sample):
        return hint[1]

    def evenness(separator: str) -> float:
        widths: Counter[int] = Counter()
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            widths.update(len(cells) for cells in islice(filter(filled, reader), 200))
        cut = [rows for width, rows in widths.items() if width > 1]
        share = sum(cut) / (widths.total() or 1)
        return 2 if separator == "\t" and share > 0.5 else share + max(cut, default=0) / (widths.total() or 1)

    return max(_SEPARATORS, key=evenness)


def _has_spreadsheet_quotes(text: str) -> bool:
    """In TSV, quotation marks are part of the names unless all stand where a program would put them."""
    if '"' not in text:
        return False
    rest = _QUOTED_CELL.sub("", text)
    if '"' in rest:
        return False
    if not any(map(str.isalpha, rest)):
        return True
    reason_to_quote = re.compile(r'["\r\n]' if "," in rest else r'["\r\n,;]')
    return all(reason_to_quote.search(cell[1]) for cell in _QUOTED_CELL.finditer(text))
