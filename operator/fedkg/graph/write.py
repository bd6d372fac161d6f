"""Write a graph in three columns."""

import csv
import io
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fedkg.atomic import write_keeping
from fedkg.errors import InputError
from fedkg.graph.core import Triple, ends_of
from fedkg.graph.read import Contents, read_contents
from fedkg.graph.text import guard


def write_plain(path: Path, triples: Sequence[Triple]) -> Path | None:
    """Three tab-separated columns, or CSV if the name ends so. Return where a file in the way was kept."""
    if path.suffix.lower() == ".csv":
        content = _quoted([[guard(name) for name in triple] for triple in triples], ",").encode("utf-8-sig")
    elif path.suffix.lower() in (".tsv", ".txt"):
        content = "".join("\t".join(triple) + "\n" for triple in triples).encode()
        # Names such as "head", or in quotation marks, can make the plainest form read as something else.
        if not _reads_as(content, triples):
            content = _quoted(triples, "\t").encode()
    else:
        raise InputError(f"{path}: triples are written as .tsv or .csv. Change the name's ending.")
    return write_keeping(path, content, private=True)


def labelled(contents: Contents) -> list[Triple]:
    """The triples under their labels. Entities that share one keep their ids beside it, and stay apart."""
    labels = {entity: contents.items.get(entity) or entity for entity in ends_of(contents.triples)}
    uses = Counter(labels.values())
    names = {entity: label if uses[label] == 1 else f"{label} ({entity})" for entity, label in labels.items()}
    return sorted(Triple(names[head], relation, names[tail]) for head, relation, tail in contents.triples)


def _quoted(rows: Sequence[Sequence[str]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([Triple._fields, *rows])
    return text.getvalue()


def _reads_as(content: bytes, triples: Sequence[Triple]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.tsv")
        draft.write_bytes(content)
        try:
            return set(read_contents(draft).triples) == set(triples)
        except InputError:
            return False
