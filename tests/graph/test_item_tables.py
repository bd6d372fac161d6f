import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.graph.options import ReadOptions
from fedkg.graph.read import read_graph
from fedkg.graph.tables.catalogue import Catalogue
from tests.graph.helpers import delimited, links, quick, write


@pytest.mark.parametrize(
    "cell",
    [
        "1;2",
        "1, 2",
        "1，2",
        "1、2",
        "1|2",
        "1 2",
        "(Sets or 2)",
        "1\n2",
        "['1', '2']",
        "1.0;2.0",
        "sets; Logic",
    ],
)
def test_lists_in_a_cell(tmp_path, cell):
    rows = [["ID", "Name", "Prerequisites"], ["1", "Sets", "none"], ["2", "Logic", ""], ["3", "Proof", cell]]
    graph = read_graph(write(tmp_path, "graph.csv", delimited(rows)))
    assert graph.triples == (("1", "prerequisite_of", "3"), ("2", "prerequisite_of", "3"))
    assert graph.label("3") == "Proof"


def test_a_listed_name_with_commas_stays_whole(tmp_path):
    rows = [["Topic", "Builds on"], ["Ratios, rates", ""], ["Sets", ""], ["Scale", "Ratios, rates, Sets"]]
    expected = {("Scale", "builds_on", "Ratios, rates"), ("Scale", "builds_on", "Sets")}
    assert links(write(tmp_path, "graph.csv", delimited(rows))) == expected


def test_a_count_and_numbered_columns(tmp_path):
    text = "Course,PrerequisiteNumber,0,1\nA 1,0\nA 2,1,A 1\nA 3,2,A 1,A 2\nTotal,3,,\n"
    graph = read_graph(write(tmp_path, "graph.csv", text))
    assert [triple[::2] for triple in graph.triples] == [("A 1", "A 2"), ("A 1", "A 3"), ("A 2", "A 3")]
    assert graph.unlinked == ()


def test_question_numbers_are_not_item_numbers(tmp_path):
    text = 'index,知识点关联题目,知识点\n1,2，30,"经线：\n连接两极"\n2,1,纬线\n'
    graph = read_graph(write(tmp_path, "graph.csv", text))
    assert [triple[::2] for triple in graph.triples] == [("1", "题目 2"), ("1", "题目 30"), ("2", "题目 1")]
    assert graph.labels == {"1": "经线", "2": "纬线"}


def test_columns_of_ids_are_links_and_other_columns_are_not(tmp_path):
    text = "unit_id,point_id,title,hours,dependency\nU1,P1,Sets,2,\nU1,P2,Maps,3,P1\n"
    expected = {("P1", "unit_id", "U1"), ("P2", "unit_id", "U1"), ("P2", "dependency", "P1")}
    assert links(write(tmp_path, "graph.csv", text)) == expected


def test_a_mapping_names_any_columns(tmp_path):
    path = write(tmp_path, "graph.csv", "Plan\nNr,Titel,Braucht\n6.1,Mengen,\n6.10,Logik,6.1\n")
    graph = read_graph(path, ReadOptions(head="nr", label="Titel", links=["Braucht"]))
    assert (graph.triples, graph.label("6.10")) == ((("6.10", "braucht", "6.1"),), "Logik")


def test_beside_an_edge_table_items_give_names_unless_asked_for_links(tmp_path):
    write(tmp_path, "points.csv", "id,name,related\n1,Sets,2\n2,Maps,\n")
    write(tmp_path, "relations.csv", "pointA,pointB,relation\n1,2,pre\n")
    graph = read_graph(tmp_path)
    assert graph.triples == (("1", "pre", "2"),)
    assert "--links related" in graph.notes[0]
    assert links(tmp_path, ReadOptions(links=["related"])) == {("1", "pre", "2"), ("1", "related", "2")}


def test_moodle(tmp_path):
    header = ["Parent ID number", "ID number", "Short name", "Description"]
    header += ["Cross-referenced competency ID numbers", "Is framework"]
    rows = [
        ["", "F", "Frame", "<p>a\nb</p>", "", "1"],
        ["", "a", "Read", "", "", ""],
        ["a", "b", "Skim", "", "a,c", ""],
    ]
    graph = read_graph(write(tmp_path, "graph.csv", delimited([header, *rows])))
    assert graph.triples == (("b", "child_of", "a"), ("b", "related_to", "a"), ("b", "related_to", "c"))
    assert graph.labels == {"a": "Read", "b": "Skim"}


def test_curricular_analytics(tmp_path):
    header = "Course ID,Course Name,Prefix,Number,Prerequisites,Corequisites,Strict-Corequisites\n"
    text = (
        f"Curriculum,Physics,,,,,\nCourses,,,,,,\n{header}1,Calculus,MATH,1,,,\n2,Waves,PHYS,2,1,,3\n"
        f"Additional Courses,,,,,,\n{header}3,Lab,PHYS,3,,1,\n"
        "Course Learning Outcomes,,,,,,\n"
        "Course ID,Learning Outcome ID,Learning Outcome,Description,Requisites,,\n"
        "1,7,Limits,Find them,2,,\n"
    )
    graph = read_graph(write(tmp_path, "plan.csv", text))
    assert graph.triples == (
        ("1", "corequisite_of", "3"),
        ("1", "prerequisite_of", "2"),
        ("3", "strict_corequisite_of", "2"),
    )
    assert (graph.label("2"), graph.unlinked) == ("PHYS 2 Waves", ())


@quick
@given(
    st.lists(st.sampled_from(["Ratios, rates", "Sets", "007", "6.10", "分数、小数", "Unit 2"]), max_size=5),
    st.sampled_from([";", "; ", ",", ", ", "，", "、", "|"]),
)
def test_a_list_of_known_names_splits_back_into_them(listed, separator):
    known = Catalogue({name: name for name in listed})
    assert [mention.text for mention in known.mentions(separator.join(listed))] == listed
