import pytest
from hypothesis import given, settings

from fedkg.errors import InputError
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import read_graph
from tests.graph.helpers import graphs, links, quick, workbook, write, write_workbook

HEADER = ["head", "relation", "tail"]


def test_numbers_are_read_as_shown(tmp_path):
    book = workbook(links=[["Title"], [], [None, *HEADER], [None, 6.1, "r", 7], [None, 6.1, "r", 12.0]])
    book["links"]["B4"].number_format, book["links"]["D4"].number_format = "0.00", "000"
    book.save(tmp_path / "graph.xlsx")
    assert links(tmp_path / "graph.xlsx") == {("6.10", "r", "007"), ("6.1", "r", "12")}


def test_a_merged_cell_speaks_for_its_rows(tmp_path):
    book = workbook(links=[HEADER, ["a", "r", "b"], [None, "r", "c"]])
    book["links"].merge_cells("A2:A3")
    book.save(tmp_path / "graph.xlsx")
    assert links(tmp_path / "graph.xlsx") == {("a", "r", "b"), ("a", "r", "c")}


def test_sheets_make_one_graph_and_others_are_passed_over(tmp_path):
    sheets = {"about": [["Version", "3", "draft"]], "nodes": [["id", "name"], [1, "Sets"]], "empty": []}
    graph = read_graph(write_workbook(tmp_path, **sheets, edges=[HEADER, [1, "r", 2]]))
    assert (graph.triples, graph.labels) == ((("1", "r", "2"),), {"1": "Sets"})
    assert ["sheet about: not read" in note for note in graph.notes] == [True]


def test_one_sheet_can_be_chosen(tmp_path):
    path = write_workbook(tmp_path, old=[["a", "r", "b"]], new=[["a", "r", "c"]])
    assert links(path, ReadOptions(sheet="New")) == {("a", "r", "c")}
    with pytest.raises(InputError, match="old, new"):
        read_graph(path, ReadOptions(sheet="newer"))


@pytest.mark.parametrize(
    ("name", "message"), [("graph.xlsx", "not a readable workbook"), ("graph.xls", "save it as .xlsx")]
)
def test_what_is_no_workbook_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_graph(write(tmp_path, name, "a,r,b"))


@settings(quick, max_examples=15)
@given(graphs)
def test_any_names_survive(tmp_path_factory, rows):
    assert links(write_workbook(tmp_path_factory.mktemp("xlsx"), links=[HEADER, *sorted(rows)])) == rows
