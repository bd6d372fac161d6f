import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.graph.core import Item
from fedkg.graph.levels import level_of
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import read_graph
from tests.graph.helpers import fedkg, quick, write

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


def test_a_table_describes_its_items_and_inspect_says_how(tmp_path):
    text = (
        "code,title,Summary,Kind,Year,Term,Room,prerequisites\n"
        "A1,Sets,<p>Of things</p>,core,1,2,4,\nA2,Maps,,,2,1,5,A1\n"
    )
    path = write(tmp_path, "graph.csv", text)
    assert read_graph(path).items == {"A1": Item("Of things", "core", 1.25), "A2": Item(level=2)}
    report = fedkg("inspect", path).stdout
    assert "description: Summary; type: Kind; level: Year, Term; not used: Room" in report
    assert "Levels: 2, from 1.25 to 2" in report
    named = ReadOptions(level="Room", type="none")
    assert read_graph(path, named).items == {"A1": Item("Of things", level=4), "A2": Item(level=5)}


def test_flags_name_the_properties_of_rdf_and_inspect_says_which_are_used(tmp_path):
    text = (
        '@prefix : <http://example.org/> . :a a :Idea ; :definition "Of things" ; :aim "To count" ; '
        ':grade "3" ; :before :b .'
    )
    path = write(tmp_path, "graph.ttl", text)
    assert "(description: definition; type: rdf:type; level: grade)" in fedkg("inspect", path).stdout
    named = read_graph(path, ReadOptions(description="aim", type="none"))
    assert list(named.items.values()) == [Item("To count", level=3)]


def test_none_switches_a_fact_off_in_a_format_that_fixes_its_place(tmp_path):
    item = {"identifier": "a", "fullStatement": "Count", "educationLevel": ["03"]}
    link = {"originNodeURI": item, "associationType": "precedes", "destinationNodeURI": {"identifier": "b"}}
    path = write(tmp_path, "graph.json", json.dumps({"CFItems": [item], "CFAssociations": [link]}))
    assert read_graph(path).items == {"a": Item("Count", level=3)}
    assert read_graph(path, ReadOptions(level="none")).items == {"a": Item("Count")}


def test_a_name_that_runs_on_is_a_description_too(tmp_path):
    text = 'id,name,prerequisites\nA1,"Sets:\nOf things",\nA2,Maps,A1\n'
    graph = read_graph(write(tmp_path, "graph.csv", text))
    assert (graph.label("A1"), graph.items) == ("Sets", {"A1": Item("Sets: Of things")})


def test_a_term_without_its_year_is_no_level(tmp_path):
    text = "code,Year,Term,prerequisites\nA1,1,1,\nA2,,2,A1\nA3,2,1,A2\n"
    assert read_graph(write(tmp_path, "graph.csv", text)).items == {"A1": Item(level=1), "A3": Item(level=2)}


def test_a_second_description_is_counted(tmp_path):
    text = "code,description,prerequisites\nA1,Sets,\nA2,Maps,A1\nA2,Graphs,A1\n"
    assert "(row 4): a second description" in read_graph(write(tmp_path, "graph.csv", text)).notes[0]


def test_a_level_that_is_not_understood_is_reported(tmp_path):
    text = "id,level,parent\na,U,\nb,G,a\n"
    assert "level holds no grades" in read_graph(write(tmp_path, "graph.csv", text)).notes[0]


def test_a_table_of_links_describes_both_ends(tmp_path):
    text = "source,source_type,relation,target,target_type\na,quiz,tests,b,idea\n"
    assert read_graph(write(tmp_path, "graph.csv", text)).items == {
        "a": Item(type="quiz"),
        "b": Item(type="idea"),
    }


def test_flags_name_the_columns_of_items_beside_a_split(tmp_path):
    write(tmp_path, "train.tsv", "a\tr\tb\n")
    write(tmp_path, "valid.tsv", "b\tr\ta\n")
    write(tmp_path, "items.tsv", "id\tKlasse\na\t3\n")
    assert read_graph(tmp_path, ReadOptions(level="Klasse")).items == {"a": Item(level=3)}
    with pytest.raises(InputError, match="no column Stufe"):
        read_graph(tmp_path, ReadOptions(level="Stufe"))
