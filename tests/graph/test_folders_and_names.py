import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Triple
from fedkg.graph.decisions import read_decisions
from fedkg.graph.names import EntityFinder, unmapped_relations
from fedkg.graph.options import ReadOptions
from fedkg.graph.queries import read_queries
from fedkg.graph.read import find_members, read_graph, read_test
from tests.graph.helpers import delimited, graphs, links, quick, write, write_decisions

MAPPING = ReadOptions(rename={"requires": "prerequisite_of", "先修": "prerequisite_of"}, reverse=["Requires"])


def test_a_split_keeps_its_parts_apart(tmp_path):
    write(tmp_path, "train.tsv", "b\tr\tc\na\tr\tb\na\tr\tb\n")
    write(tmp_path, "valid.csv", "a,r,c\n")
    write(tmp_path, "test.tsv", '"this is\nnot a graph')
    graph = read_graph(tmp_path)
    assert (graph.triples, graph.valid) == ((("a", "r", "b"), ("b", "r", "c")), (("a", "r", "c"),))
    write(tmp_path, "test.tsv", "c\tr\td\n")
    assert read_test(tmp_path) == (("c", "r", "d"),)
    assert read_test(tmp_path / "train.tsv") == ()


def test_test_links_never_join_a_graph_that_has_no_train_file(tmp_path):
    write(tmp_path, "links.tsv", "a\tr\tb\n")
    write(tmp_path, "TEST.tsv", "c\tr\td\n")
    assert links(tmp_path) == {("a", "r", "b")}


def test_suggestions_left_in_a_folder_are_not_read_as_links(tmp_path):
    write(tmp_path, "links.tsv", "a\tr\tb\n")
    write(tmp_path, "out.csv", "rank,head,relation,tail,probability,evidence\n1,a,r,c,0.5,\n")
    with pytest.raises(InputError, match="holds suggestions"):
        read_graph(tmp_path)


def test_members_are_the_graphs_in_a_folder(tmp_path):
    for name in (
        "north.CSV",
        "south/train.tsv",
        "README.txt",
        "SOURCE.md",
        "federation.yaml",
        ".x.csv",
        "~$a.xlsx",
    ):
        write(tmp_path, name, "")
    write_decisions(tmp_path)
    assert find_members(tmp_path) == {"north": tmp_path / "north.CSV", "south": tmp_path / "south"}
    write(tmp_path, "north.tsv", "")
    with pytest.raises(InputError, match="both member north"):
        find_members(tmp_path)


def test_own_relations_are_renamed_and_turned(tmp_path):
    graph = read_graph(write(tmp_path, "graph.csv", "b,Requires,a\nc,Requires,b\nc,先修,d\n"), MAPPING)
    assert graph.triples == tuple((head, "prerequisite_of", tail) for head, tail in ("ab", "bc", "cd"))
    assert graph.in_own_words(Triple("a", "prerequisite_of", "c")) == ("c", "Requires", "a")
    decisions = write_decisions(
        tmp_path, accepted=[("d", "Requires", "a")], rejected=[("c", "Requires", "a")]
    )
    assert read_decisions(decisions, graph).rejected == {("a", "prerequisite_of", "c")}


def test_a_mapping_of_an_absent_relation_is_refused(tmp_path):
    with pytest.raises(InputError, match="no relation Reqires"):
        read_graph(write(tmp_path, "graph.csv", "b,Requires,a\n"), ReadOptions(reverse=["Reqires"]))


def test_spellings_of_one_relation_are_one(tmp_path):
    graph = read_graph(write(tmp_path, "graph.csv", "a,part_of,b\nb,Part of,c\nc,part_of,d\n"))
    assert graph.relations == ("part_of",)


def test_an_unmapped_relation_is_reported_with_the_nearest_name():
    graph = Graph.of([("a", "Prereq", "b"), ("a", "part_of", "c")])
    [message] = unmapped_relations(graph, ["part_of", "prerequisite_of"])
    assert "Prereq=prerequisite_of" in message


def test_entities_are_found_by_id_or_label():
    graph = Graph(
        (Triple("1", "r", "2"),), unlinked=("3",), labels={"1": "Fractions", "2": "Lab", "3": "Lab"}
    )
    finder = EntityFinder(graph)
    assert [finder.find(name) for name in ("3", "Fractions", "fractions")] == ["3", "1", "1"]
    with pytest.raises(InputError, match="ids: 2, 3"):
        finder.find("Lab")
    with pytest.raises(InputError, match="Did you mean Fractions"):
        finder.find("Fraction")


def test_queries_keep_their_line_numbers(tmp_path):
    path = write(tmp_path, "queries.tsv", "分数\t先修\t？\r\n\r\na, b\t?\tc\r\n", "utf-16")
    assert read_queries(path) == [(1, "分数", "先修", None), (3, "a, b", None, "c")]


@pytest.mark.parametrize("line", ["a\tr\tb", "?\tr\t?", "a\t?", "a\t\tr\t?"])
def test_a_bad_query_is_refused_with_its_row(tmp_path, line):
    with pytest.raises(InputError, match="row 2"):
        read_queries(write(tmp_path, "queries.tsv", f"a\tr\t?\n{line}\n"))


@quick
@given(
    graphs.filter(lambda rows: not {"?", "？"} & {name for row in rows for name in row}), st.integers(0, 2)
)
def test_any_names_survive_queries(tmp_path_factory, rows, asked):
    parts = [[None if at == asked else name for at, name in enumerate(row)] for row in sorted(rows)]
    text = delimited(([name or "?" for name in row] for row in parts), delimiter="\t")
    queries = read_queries(write(tmp_path_factory.mktemp("queries"), "queries.tsv", text))
    assert [list(query[1:]) for query in queries] == parts
