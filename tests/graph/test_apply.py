import json
import zipfile

import networkx
import openpyxl
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from rdflib.compare import isomorphic

from fedkg.errors import InputError
from fedkg.graph.apply import write_with_links
from fedkg.graph.core import Triple
from fedkg.graph.options import ReadOptions
from fedkg.graph.write import write_plain
from tests.graph.documents import EX, GRAPHML, RDF_SYNTAXES, case, rdf
from tests.graph.helpers import fedkg, graphs, links, quick, workbook, write, write_decisions


def apply(path, accepted, *flags, rejected=()):
    out = path.with_stem("copy")
    fedkg(
        "apply", path, "--decisions", write_decisions(path.parent, accepted, rejected), "--out", out, *flags
    )
    return out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_table_keeps_its_bytes_and_gains_rows(tmp_path, encoding):
    text = '知识图谱\r\n尾实体;备注;头实体;关系\r\n"函数";"两行\n文字";集合;先修\r\n导数;;函数;先修'
    path = write(tmp_path, "graph.csv", text, encoding)
    out = apply(
        path, [("集合", "先修", "导数"), ("集合", "先修", "函数")], rejected=[("导数", "先修", "集合")]
    )
    assert out.read_bytes() == f"{text}\r\n导数;;集合;先修\r\n".encode(encoding)


def test_formula_like_names_are_written_as_the_file_has_them(tmp_path):
    text = "'=1+1,r,b\nb,r,-ing\n"
    out = apply(write(tmp_path, "graph.csv", text), [("=1+1", "r", "-ing")])
    assert out.read_text() == text + "'=1+1,r,-ing\n"


def test_links_go_back_in_the_files_own_words(tmp_path):
    path = write(tmp_path, "graph.tsv", "b\tRequires\ta\nc\tRequires\tb\n")
    out = apply(path, [("c", "Requires", "a")], "--rename", "Requires=before", "--reverse", "Requires")
    assert out.read_text().endswith("b\nc\tRequires\ta\n")


@pytest.mark.parametrize(
    ("before", "accepted", "after"),
    [
        (
            "id,name,prerequisites\n1,A,\n2,B,none\n3,C,1|2\n4,D,3\n",
            ["12", "14"],
            "2,B,1\n3,C,1|2\n4,D,3|1\n",
        ),
        ("id,name,prerequisites\n1,A,\n2,B,A\n3,C,B\n", ["13"], "3,C,B;A\n"),
        ("course,PrerequisiteNumber,0,1\n1,0\n2,1,1\n3,1,2\n", ["13"], "2,1,1\n3,2,2,1\n"),
        ("course,prerequisite\n2,1\n3,2\n4,3\n4,2\n", ["13"], "4,2\n3,1\n"),
    ],
)
def test_a_table_of_items_gains_entries_in_its_own_style(tmp_path, before, accepted, after):
    out = apply(
        write(tmp_path, "graph.csv", before), [(head, "prerequisite_of", tail) for head, tail in accepted]
    )
    assert out.read_text().endswith(after)


def test_a_folder_is_copied_with_its_edge_table_extended(tmp_path):
    nodes = "id:ID(T),name\n1,A\n2,B\n3,C\n"
    write(tmp_path, "graph/nodes.csv", nodes)
    write(tmp_path, "graph/edges.csv", ":START_ID(T),:END_ID(T),:TYPE\n1,2,r\n")
    out = apply(tmp_path / "graph", [("T:1", "r", "T:3")])
    assert (out / "nodes.csv").read_text() == nodes
    assert (out / "edges.csv").read_text().endswith("1,2,r\n1,3,r\n")


def test_a_workbook_keeps_all_else(tmp_path):
    book = workbook(
        about=[["Hours"], [3]], links=[["head", "relation", "tail"], ["=1+1", "r", "b"], ["b", "r", "007"]]
    )
    chart = BarChart()
    chart.add_data(Reference(book["about"], 1, 2))
    book["about"].add_chart(chart)
    book["links"].add_table(Table(displayName="Links", ref="A1:C3"))
    book["links"]["A3"].font = book["links"]["B9"].font = Font(bold=True)
    book.save(path := tmp_path / "graph.xlsx")
    out = apply(path, [("=1+1", "r", "007")])
    sheet = openpyxl.load_workbook(out)["links"]
    assert [(cell.value, cell.data_type) for cell in sheet[4]] == [("=1+1", "s"), ("r", "s"), ("007", "s")]
    assert sheet["A4"].font.bold
    assert sheet.tables["Links"].ref == "A1:C4"
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(out) as new:
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed == {"xl/worksheets/sheet2.xml", "xl/tables/table1.xml"}


@pytest.mark.parametrize("suffix", RDF_SYNTAXES)
def test_rdf_gains_one_statement(tmp_path, suffix):
    path = write(tmp_path, f"graph{suffix}", rdf(suffix))
    out = apply(path, [(EX + "a", "broader", EX + "c")])
    expected = rdflib.Graph().parse(data=rdf(".ttl"))
    expected.add((rdflib.URIRef(EX + "a"), rdflib.SKOS.broader, rdflib.URIRef(EX + "c")))
    assert isomorphic(rdflib.Graph().parse(out, format=RDF_SYNTAXES[suffix]), expected)
    assert suffix != ".ttl" or out.read_text().startswith(path.read_text())


def test_graphml_gains_an_edge_that_other_programs_read(tmp_path):
    out = apply(write(tmp_path, "graph.graphml", GRAPHML), [("a", "part of", "d")])
    assert "<!-- Kept by apply. -->" in out.read_text()
    with pytest.warns(UserWarning, match="No key type"):
        assert networkx.read_graphml(out).edges["a", "d"] == {"Relation": "part of", "id": "e3"}


def test_case_gains_a_complete_association(tmp_path):
    package = json.loads(apply(write(tmp_path, "graph.json", case()), [("c", "precedes", "b")]).read_text())
    added = package["CFAssociations"].pop()
    assert package == json.loads(case())
    assert added["originNodeURI"] == {"title": "C Count", "identifier": "c", "uri": EX + "c"}
    assert {"identifier", "uri", "lastChangeDateTime"} <= set(added)


def test_decisions_for_another_graph_write_nothing(tmp_path):
    with pytest.raises(InputError, match="has no z"):
        apply(write(tmp_path, "graph.csv", "a,r,b\n"), [("a", "r", "z")])
    assert {path.name for path in tmp_path.iterdir()} == {"graph.csv", "decisions.json"}


def test_an_existing_file_is_never_overwritten(tmp_path):
    write(tmp_path, "copy.csv", "mine")
    with pytest.raises(InputError, match="already exists"):
        apply(write(tmp_path, "graph.csv", "a,r,b\n"), [("b", "r", "a")])
    assert (tmp_path / "copy.csv").read_text() == "mine"


@quick
@given(graphs, st.sampled_from(["graph.tsv", "graph.csv"]))
def test_the_copy_holds_the_graph_and_the_accepted_links(tmp_path_factory, rows, name):
    path = tmp_path_factory.mktemp("apply") / name
    write_plain(path, sorted(rows))
    mirrored = {row[::-1] for row in rows}
    accepted = [Triple(*row) for row in sorted(mirrored)]
    assert (
        set(write_with_links(path, accepted, path.with_stem("copy"), ReadOptions()).added) == mirrored - rows
    )
    assert links(path.with_stem("copy")) == rows | mirrored


def test_a_stale_link_is_named_and_the_rest_are_added(tmp_path):
    path, out = write(tmp_path, "graph.csv", "a,r,b\nb,r,c\n"), tmp_path / "copy.csv"
    decisions = write_decisions(tmp_path, [("a", "r", "c"), ("a", "r", "gone"), ("a", "other", "c")])
    said = fedkg("apply", path, "--decisions", decisions, "--out", out).stderr
    assert out.read_text() == "a,r,b\nb,r,c\na,r,c\n"
    assert "a → r → gone" in said and "a → other → c" in said
