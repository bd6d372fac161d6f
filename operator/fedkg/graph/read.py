"""Read a GRAPH: a file, or a folder of files."""

import csv
import io
from pathlib import Path

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.graph.options import ReadOptions

SUFFIXES = {".csv", ".tsv", ".txt"}


def read_graph(path: Path, options: ReadOptions | None = None) -> Graph:
    files = _graph_files(path)
    train = _split(path, "train") or [file for file in files if file not in _split(path, "test")]
    graph = Graph.of(triple for file in train for triple in _triples(file))
    if not graph.triples:
        raise InputError(f"{path}: no links found. Give a file with head, relation and tail columns.")
    valid = Graph.of(triple for file in _split(path, "valid") for triple in _triples(file))
    return Graph(graph.triples, valid.triples)


def read_test(path: Path, options: ReadOptions | None = None) -> tuple[Triple, ...]:
    return tuple(sorted({triple for file in _split(path, "test") for triple in _triples(file)}))


def find_members(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder. Give a folder with one graph per member.")
    return {
        path.name if path.is_dir() else path.stem: path
        for path in sorted(folder.iterdir())
        if not path.name.startswith(".") and (path.is_dir() or path.suffix.lower() in SUFFIXES)
    }


def _graph_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    return [file for file in find_members(path).values() if file.is_file()] if path.is_dir() else [path]


def _split(path: Path, part: str) -> list[Path]:
    return [file for file in _graph_files(path) if file.stem == part] if path.is_dir() else []


def _triples(path: Path) -> list[Triple]:
    text = io.StringIO(path.read_text("utf-8-sig"))
    rows = (
        csv.reader(text) if path.suffix == ".csv" else csv.reader(text, "excel-tab", quoting=csv.QUOTE_NONE)
    )
    triples = []
    for number, row in enumerate(rows, 1):
        if row and len(row) != 3:
            raise InputError(f"{path}, row {number}: {len(row)} cells. Write head, relation and tail.")
        if row and row != ["head", "relation", "tail"]:
            triples.append(Triple(*row))
    return triples
