import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.graph.core import Item
from fedkg.graph.levels import level_of
from fedkg.graph.read import read_graph
from tests.graph.helpers import quick, write

LEVELS = {
    "Grade 3": 3,
    "K": 0,
    "Pre-K": -1,
    "9-12": 10.5,
    "K–2": 1,
    "09, 10, 11, 12": 10.5,
    "6.5": 6.5,
    "6,5": 6.5,
    "third grade": 3,
    "Year IV": 4,
    "Ages 7 to 9": 8,
    "七年级": 7,
    "七年级下册": 7.5,
    "十一年级": 11,
    "初二": 8,
    "高一上": 10,
    "高中": 11,
    "第3学期": 3,
    "Semester 5": 5,
    "Year 2, term 2": 2.25,
    "Y1S2": 1.25,
    "大二第二学期": 14.25,
    "Spring 2024": 2024.25,
    "Year 1 Fall": 1,
    "Sophomore": 14,
    "High school": 11,
    "KS2": 2,
    "": None,
    "varies": None,
}


@pytest.mark.parametrize(("text", "level"), LEVELS.items())
def test_levels_as_people_write_them(text, level):
    assert level_of(text) == level


@quick
@given(st.text("0123456789.,-k 年级十一下term²", max_size=70))
def test_any_text_gives_a_finite_level_or_none(text):
    assert abs(level_of(text) or 0) < float("inf")


@pytest.mark.parametrize("links", ["train.tsv", "links.tsv"])
def test_items_describe_a_folders_entities(tmp_path, links):
    write(tmp_path, links, "a\tr\tb\n")
    write(tmp_path, "items.csv", "ID,Level,Name,Description,Type\na,Grade 3,Sets,Of things,idea\nc,K,,,\n")
    graph = read_graph(str(tmp_path))
    assert graph.items == {"a": Item("Of things", "idea", 3), "c": Item(level=0)}
    assert (graph.triples, graph.labels, graph.unlinked) == ((("a", "r", "b"),), {"a": "Sets"}, ("c",))
