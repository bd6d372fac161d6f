import csv
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import read_graph
from fedkg.graph.text import guard
from tests.graph.helpers import delimited, fedkg, graphs, links, quick, write

ROWS = [("Sets", "requires", "Counting"), ("Ratios, rates", "requires", "6.10"), ("007", "part of", "Sets")]
HEADER = ("head", "relation", "tail")


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "top", [[], [HEADER], [["Our graph"], [], ["HEAD ", "Relation", "Tail"]], [["Title"], []]]
)
def test_separators_line_ends_and_titles_change_nothing(tmp_path, separator, ending, top):
    text = delimited([*top, *ROWS[:2], [], ["", "", ""], ROWS[2]], delimiter=separator, lineterminator=ending)
    assert links(write(tmp_path, "graph.csv", text)) == set(ROWS)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((encoding, "一元二次方程") for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        ("utf-8", "x² ± y°"),
        ("cp1252", "Newton’s équations"),
    ],
)
def test_encodings(tmp_path, encoding, name):
    rows = [(name, "requires", "Algebra"), ("Calculus", "requires", name)]
    assert links(write(tmp_path, "graph.csv", delimited(rows), encoding)) == set(rows)


def test_another_encoding_can_be_named(tmp_path):
    path = write(tmp_path, "graph.csv", "Дроби,requires,Числа\n", "cp1251")
    assert links(path, ReadOptions(encoding="cp1251")) == {("Дроби", "requires", "Числа")}


@pytest.mark.parametrize(
    "header",
    [
        "头实体,关系,尾实体",
        "Subject,Predicate,Object",
        "source_id,type,target_id",
        ":START_ID,:TYPE,:END_ID",
        "实体1,关系,实体2",
    ],
)
def test_known_headers_in_any_order(tmp_path, header):
    head, relation, tail = header.split(",")
    text = f"{tail},note,{head},{relation}\nb,,a,r\n"
    assert links(write(tmp_path, "graph.csv", text)) == {("a", "r", "b")}


@pytest.mark.parametrize("header", ["h,r,t", "Topic,Relationship,Related topic", "Concept,Relation,Concept"])
def test_a_relation_between_two_columns(tmp_path, header):
    assert links(write(tmp_path, "graph.csv", f"{header}\na,needs,b\n")) == {("a", "needs", "b")}


def test_plain_tsv_keeps_quotation_marks(tmp_path):
    rows = [('"Hamlet"', "r", '"open'), ('5" disk', "r", "a, b"), ("'=1", "r", 'close"')]
    assert links(write(tmp_path, "graph.tsv", "".join("\t".join(row) + "\n" for row in rows))) == set(rows)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_tsv_quoted_by_a_program(tmp_path, quoting):
    rows = [('say "a"', "r", "b"), ("c", "r", "d")]
    assert links(write(tmp_path, "graph.tsv", delimited(rows, delimiter="\t", quoting=quoting))) == set(rows)


@pytest.mark.parametrize(
    "first", [("Subject", "precedes", "Object"), ("Lone", "rare", "Link"), ("Course", "precedes", "Name")]
)
def test_a_first_link_is_not_taken_for_a_header(tmp_path, first):
    rows = [first, *((f"a{number}", "precedes", f"b{number}") for number in range(12))]
    assert links(write(tmp_path, "graph.tsv", delimited(rows, delimiter="\t"))) == set(rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("head,relation,tail\n", "no links"),
        ("a\tr\tb\nc\tr\nd\tr\te\n", "row 2: 2 cells where the table has 3"),
        ("head,relation,tail\na,r,b\nRatios, rates,r,b\n", "row 3: 4 cells"),
        ('a,r,b\n"c,r,d\ne,r,f\n', "row 2: a quotation mark"),
        ("a\nb\n", "only one column"),
        ("a,r,a\n", "joins a name to itself"),
    ],
)
def test_bad_tables_are_refused_with_their_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_graph(write(tmp_path, "graph.csv", text))
    assert "graph.csv" in str(refusal.value)


def test_links_above_a_row_of_header_words_are_kept(tmp_path):
    text = "a\tr\tb\nsubject\trelation\tobject\nc\tr\td\n"
    assert len(links(write(tmp_path, "graph.tsv", text))) == 3


def test_a_header_is_known_though_an_entity_shares_its_words(tmp_path):
    text = "head,relation,tail\nhead,part of,body\nspine,ends in,tail\n"
    assert len(links(write(tmp_path, "graph.csv", text))) == 2


def test_skipped_rows_are_counted_and_explained(tmp_path):
    text = "Title\nhead,relation,tail\na,r,b\nc,,d\n# a remark\nhead,relation,tail\ne,r,\nf,r,f\n"
    graph = read_graph(write(tmp_path, "graph.csv", text))
    assert [note.partition(": ")[2] for note in graph.notes] == [
        "skipped 1 (row 1): above the table",
        "skipped 2 (rows 4, 7): its head, relation or tail is empty",
        "skipped 1 (row 5): a comment",
        "skipped 1 (row 6): the header again",
        "skipped 1: a link from a name to itself",
    ]


@pytest.mark.parametrize(
    ("header", "order"),
    [("Thema,Beziehung,Grundlage\n", (0, 1, 2)), ("source,how,target\n", (0, 1, 2)), ("", (0, 2, 1))],
)
def test_an_ambiguous_table_prints_a_mapping_that_works(tmp_path, header, order):
    rows = [(f"topic {number}", "needs", f"topic {number + 1}") for number in range(12)]
    path = write(tmp_path, "graph.csv", header + delimited([row[at] for at in order] for row in rows))
    with pytest.raises(InputError) as refusal:
        read_graph(path)
    summary, advice, *_ = str(refusal.value).splitlines()
    assert "topic" not in summary.replace(str(path), "")
    fedkg("convert", path, "--out", tmp_path / "out.tsv", *shlex.split(advice[advice.index("--head") :]))
    assert links(tmp_path / "out.tsv") == set(rows)


def test_a_mapping_with_a_wrong_column_lists_the_right_ones(tmp_path):
    with pytest.raises(InputError, match=r"(?s)no column Tema.*Thema, Grundlage"):
        read_graph(
            write(tmp_path, "graph.csv", "Thema,Grundlage\na,b\n"), ReadOptions(head="Tema", tail="Grundlage")
        )


def test_neo4j_node_and_edge_tables(tmp_path):
    write(tmp_path, "courses.csv", "id:ID(Course),name:string,:LABEL\n1,Algebra,Course\n2,Poetry,Course\n")
    write(tmp_path, "topics.csv", "id:ID(Topic),name,:LABEL\n1,Fractions,Topic\n")
    write(tmp_path, "edges.csv", ":START_ID(Course),hours:int,:END_ID(Topic),:TYPE\n1,3,1,COVERS\n")
    graph = read_graph(tmp_path)
    assert graph.triples == (("Course:1", "COVERS", "Topic:1"),)
    assert (graph.label("Topic:1"), graph.unlinked) == ("Fractions", ("Course:2",))


def test_apoc_keeps_nodes_and_edges_in_one_table(tmp_path):
    text = "_id,_labels,name,_start,_end,_type\n0,:T,Sets,,,\n1,:T,Logic,,,\n,,,0,1,NEEDS\n"
    graph = read_graph(write(tmp_path, "all.csv", text))
    assert (graph.triples, graph.labels) == ((("0", "NEEDS", "1"),), {"0": "Sets", "1": "Logic"})


def test_gephi_directions_are_not_relations(tmp_path):
    text = "Source,Target,Type,Id,Label,Weight\na,b,Directed,0,needs,1\n"
    assert links(write(tmp_path, "edges.csv", text)) == {("a", "needs", "b")}


def test_tables_without_a_relation_column_are_told_apart_by_name(tmp_path):
    write(tmp_path, "needs.csv", "from,to\na,b\n")
    write(tmp_path, "covers.csv", "from,to\nc,a\n")
    assert links(tmp_path) == {("a", "needs", "b"), ("c", "covers", "a")}


@quick
@given(graphs, st.sampled_from(",;|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_names_survive_csv(tmp_path_factory, rows, separator, encoding):
    text = delimited([HEADER, *(map(guard, row) for row in sorted(rows))], delimiter=separator)
    assert links(write(tmp_path_factory.mktemp("csv"), "graph.csv", text, encoding)) == rows


@quick
@given(st.one_of(st.binary(max_size=60), st.text('ab1\t,;"\n\r id', max_size=60).map(str.encode)))
def test_any_bytes_are_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.mktemp("noise") / "graph.csv"
    path.write_bytes(content)
    try:
        assert all(all(triple) for triple in read_graph(path).triples)
    except InputError as error:
        assert str(path) in str(error)
