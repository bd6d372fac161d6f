import csv

import openpyxl
import pytest

from fedkg.errors import InputError
from tests.graph.helpers import fedkg, write, write_decisions


@pytest.fixture
def complete(gappy, model, tmp_path):
    """Runs the command on a file that calls part_of by another name, and the other way round."""
    own = [(t, "Has", h) if r == "part_of" else (h, r, t) for h, r, t in gappy[0].triples]
    graph = write(tmp_path, "north.tsv", "".join("\t".join(link) + "\n" for link in own))
    model.save(tmp_path / "model")

    def run(*flags, out="list.csv"):
        mapping = ("--rename", "Has=part_of", "--reverse", "Has")
        fedkg("complete", graph, "--model", tmp_path / "model", "--out", tmp_path / out, *mapping, *flags)
        assert (tmp_path / out).stat().st_mode & 0o777 == 0o600
        table = (tmp_path / out).read_text("utf-8-sig") if out.endswith(".csv") else ""
        return list(csv.reader(table.splitlines()))[1:]

    return run


def test_the_list_can_be_narrowed_or_widened(complete):
    rows = complete("--only-relation", "has")
    assert {row[2] for row in rows} == {"Has"}
    item = rows[0][3]
    assert {item in row for row in complete("--only-item", item.upper())} == {True}
    assert any(row[5].startswith("already implied by: ") for row in complete("--implied"))
    with pytest.raises(InputError, match="Choose one of: Has, "):
        complete("--only-relation", "uses")


def test_decisions_from_a_workbook_and_a_page_are_left_out_and_carried_on(complete, tmp_path):
    first, second, third = (tuple(row[1:4]) for row in complete()[:3])
    complete(out="list.xlsx")
    book = openpyxl.load_workbook(tmp_path / "list.xlsx")
    book.active["G2"] = "accepted"
    book.save(tmp_path / "list.xlsx")
    page = write_decisions(tmp_path, [("gone", "Has", first[2])], [second])
    complete("--decisions", tmp_path / "list.xlsx", "--decisions", page, out="next.xlsx")
    left = {tuple(row[1:4]) for row in complete("--decisions", tmp_path / "next.xlsx")}
    assert left & {first, second, third} == {third}


def test_another_schools_decisions_are_refused(complete, tmp_path):
    with pytest.raises(InputError, match="this school's decisions"):
        complete("--decisions", write_decisions(tmp_path, [(name, "Has", "x") for name in "abc"]))
