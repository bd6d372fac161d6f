"""Ways to write small graph files and to run commands on them."""

import csv
import io
import json

import openpyxl
from hypothesis import settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from fedkg.cli import app
from fedkg.graph.read import read_graph
from fedkg.graph.text import clean

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)

AWKWARD = ["=1+1", "<script>", "007", "6.10", '"Hamlet"', 'a "b", c', "'=x", "-ing", "分数；小数", "a|b;c"]
letters = st.characters(categories=["L", "N", "P", "S", "Zs"])
names = st.one_of(st.sampled_from(AWKWARD), st.text(letters, min_size=1, max_size=8).map(clean).filter(bool))
relations = st.sampled_from(["requires", "part of", "先修"])
graphs = st.sets(
    st.tuples(names, relations, names).filter(lambda link: link[0] != link[2]), min_size=1, max_size=7
)


def write(folder, name, text, encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if isinstance(cell.value, str)):
            cell.data_type = "s"
    return book


def write_workbook(folder, **sheets):
    workbook(**sheets).save(folder / "graph.xlsx")
    return folder / "graph.xlsx"


def write_decisions(folder, accepted=(), rejected=(), version=1):
    decisions = [
        {"head": head, "relation": relation, "tail": tail, "decision": decision}
        for decision, links in (("accepted", accepted), ("rejected", rejected))
        for head, relation, tail in links
    ]
    content = {"format": "fedkg-decisions", "version": version, "decisions": decisions}
    return write(folder, "decisions.json", json.dumps(content))


def links(path, options=None):
    return set(read_graph(path, options).triples)


def fedkg(*arguments):
    """Run a command in this process. Its InputError reaches the test."""
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result
