import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Renaming, Triple
from fedkg.graph.decisions import read_decisions
from fedkg.graph.review import Decisions, Suggestion
from fedkg.report.export import export_suggestions
from tests.graph.helpers import graphs, quick, write, write_decisions

AB, BC, AC = Triple("a", "r", "b"), Triple("b", "r", "c"), Triple("a", "r", "c")
SAVED_BY_0_1_0 = """{
 "format": "fedkg-decisions",
 "version": 1,
 "decisions": [
  {"head": "a", "relation": "r", "tail": "b", "decision": "rejected"},
  {"head": "b", "relation": "r", "tail": "c", "decision": "rejected"},
  {"head": "a", "relation": "r", "tail": "b", "decision": "accepted"}
 ]
}"""


def saved(folder, name, *records):
    entries = [
        {**link._asdict(), "decision": decision, "id": own, "replaces": replaces}
        for link, decision, own, *replaces in records
    ]
    return write(folder, name, json.dumps({"format": "fedkg-decisions", "version": 2, "decisions": entries}))


def test_in_a_file_of_version_1_the_later_entry_counts(tmp_path):
    path = write(tmp_path, "decisions.json", SAVED_BY_0_1_0)
    assert read_decisions(str(path)) == Decisions(accepted={AB}, rejected={BC})


@quick
@given(st.permutations(range(3)))
def test_files_merge_alike_in_any_order(tmp_path_factory, order):
    folder = tmp_path_factory.mktemp("decisions")
    files = [
        saved(folder, "monday.json", (AB, "accepted", "1"), (BC, "rejected", "2")),
        saved(
            folder,
            "friday.json",
            (AB, "rejected", "3", "1"),
            (BC, "undecided", "4", "2"),
            (AC, "accepted", "5"),
        ),
        saved(folder, "colleague.json", (AC, "rejected", "6")),
    ]
    assert read_decisions([files[place] for place in order]) == Decisions(rejected={AB}, disputed={AC})


@quick
@given(graphs, st.sampled_from(["json", "xlsx"]))
def test_any_names_survive(tmp_path_factory, rows, kind):
    folder = tmp_path_factory.mktemp("decisions")
    earlier = Decisions(rejected=frozenset(map(Triple._make, rows)))
    write_decisions(folder, rejected=rows)
    export_suggestions(folder / "decisions.xlsx", [], Graph(()), decisions=earlier)
    assert read_decisions(folder / f"decisions.{kind}") == earlier


def test_a_reviewed_workbook_comes_back_by_ids_with_the_earlier_decisions(tmp_path):
    graph = Graph((AB,), labels=dict.fromkeys("abc", "Seminar"), renamings=(Renaming("Needs", "r", True),))
    listed = [Suggestion(link, 0.5, ()) for link in (BC, AC, Triple("c", "r", "d"))]
    export_suggestions(str(tmp_path / "list.xlsx"), listed, graph, decisions=Decisions(accepted={AB}))
    book = openpyxl.load_workbook(tmp_path / "list.xlsx")
    sheet = book["suggestions"]
    assert sheet.data_validations.dataValidation[0].formula1 == '"accepted,rejected"'
    sheet["I2"], sheet["I3"] = " Yes", "拒绝"
    sheet.insert_rows(1)
    sheet["A1"] = "Reviewed in May"
    book.save(tmp_path / "list.xlsx")
    assert read_decisions(tmp_path / "list.xlsx", graph) == Decisions(accepted={AB, BC}, rejected={AC})


def test_a_csv_list_with_an_added_column_is_read(tmp_path):
    path = write(tmp_path, "list.csv", "Head;Relation;Tail;决定\na;r;b;是\n\nb;r;c\n", "gb18030")
    assert read_decisions(path) == Decisions(accepted={AB})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.json", "[]", "not a decisions file"),
        ("d.json", '{"format": "fedkg-decisions", "version": 3}', "version 3 is newer"),
        ("d.json", '{"format": "fedkg-decisions", "version": 1, "decisions": [{"head": "a"}]}', "1 relation"),
        ("d.csv", "head,relation,tail\na,r,b\n", "Add a column named decision"),
        ("d.csv", "head,relation,tail,decision\na,r,b,maybe\n", "row 2: maybe is no decision"),
        ("d.csv", "head,relation,tail,decision\na,r,,yes\n", "row 2: has a decision, and no whole link"),
    ],
)
def test_bad_decisions_are_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_decisions(write(tmp_path, name, text))


def test_carrying_out_adds_removes_and_turns_and_passes_over_stale_links():
    decisions = Decisions(
        accepted={AC, Triple("a", "r", "gone")}, reversed={BC}, removed={AB, ("c", "r", "d")}
    )
    graph = decisions.carried_out(Graph.of([AB, BC, ("c", "r", "d")]))
    assert (graph.triples, graph.unlinked) == ((AC, ("c", "r", "b")), ("d",))
