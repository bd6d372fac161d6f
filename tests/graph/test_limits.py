import subprocess
import sys
import zipfile

import pytest

from fedkg.errors import InputError
from fedkg.graph import limits
from fedkg.graph.read import read_graph
from tests.graph.helpers import workbook, write, write_workbook

_CAPPED = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2)
from fedkg.errors import InputError
from fedkg.graph.read import read_graph
for path in sys.argv[1:]:
    try:
        print(len(read_graph(pathlib.Path(path)).triples), "links were read")
    except InputError as error:
        print(str(error).replace("\\n", " "))
"""


def oversized(folder, name, size):
    with (folder / name).open("wb") as file:
        file.truncate(size + 1)
    return folder / name


def with_sheet(folder, name, *pieces):
    """A workbook whose sheet is made of `pieces`."""
    model = write_workbook(folder, links=[["a", "r", "b"]])
    part = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as new:
        for other in set(old.namelist()) - {part}:
            new.writestr(other, old.read(other))
        with new.open(part, "w") as sheet:
            sheet.write(b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">')
            for piece in (*pieces, b"</worksheet>"):
                sheet.write(piece)
    return folder / name


def test_hostile_files_are_refused_under_a_memory_cap(tmp_path):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    merged = b'<sheetData/><mergeCells><mergeCell ref="XFD1:XFD1048576"/></mergeCells>'
    cases = {
        oversized(tmp_path, "big.csv", limits.TABLE_BYTES): "more than 512 MB",
        oversized(tmp_path, "big.json", limits.DOCUMENT_BYTES): "more than 64 MB",
        write(tmp_path, "rows.csv", "\n" * (limits.LINKS + 1)): "more than 10,000,000 rows",
        write(tmp_path, "line.csv", "," * 3 * limits.LINE_LENGTH): "a line is longer",
        write(tmp_path, "deep.json", "[" * 100_000): "nested more than",
        write(tmp_path, "deep.jsonld", '{"@graph":' * 200 + "[]" + "}" * 200): "nested more than",
        write(tmp_path, "deep.ttl", "<a> <b> " + "[ <b> " * 100_000): "nested more than",
        write(tmp_path, "deep.graphml", "<graphml>" + "<graph>" * 100_000): "depth",
        write(
            tmp_path, "laughs.rdf", f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}]><r>&e10;</r>'
        ): "amplification",
        with_sheet(tmp_path, "packed.xlsx", *[b" " * limits.MEGABYTE] * 20): "times its size",
        write(tmp_path, "flat.json", "[]" * (limits.JSON_CONTAINERS + 1)): "objects and lists",
        write(tmp_path, "flat.graphml", "<a/>" * (limits.TAGS + 1)): "XML tags",
        with_sheet(tmp_path, "deep.xlsx", b"<a>" * 200, b"</a>" * 200): "nested more than",
        with_sheet(tmp_path, "wide.xlsx", b"<sheetData><row>", b"<c/>" * 20_000): "cells in a row",
        with_sheet(tmp_path, "far.xlsx", b'<sheetData><row r="999999999"/></sheetData>'): "rows in a sheet",
        with_sheet(tmp_path, "merged.xlsx", merged): "cells in a sheet",
    }
    run = subprocess.run(
        [sys.executable, "-c", _CAPPED, *cases], capture_output=True, text=True, env={"OMP_NUM_THREADS": "1"}
    )
    assert run.returncode == 0, run.stderr
    for cause, message in zip(cases.values(), run.stdout.splitlines(), strict=True):
        assert cause in message


def test_links_in_lists_count_toward_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINKS", 3)
    with pytest.raises(InputError, match="more than 3 links"):
        read_graph(write(tmp_path, "graph.csv", "id,parents\na,b;c;d;e\n"))


def test_formatting_far_from_the_table_is_no_reason_to_refuse(tmp_path):
    book = workbook(links=[["a", "r", "b"]])
    book["links"]["XFD9000"].number_format = "0.00"
    book.save(tmp_path / "graph.xlsx")
    assert read_graph(tmp_path / "graph.xlsx").triples == (("a", "r", "b"),)
