import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.graph.write import write_plain
from tests.graph.helpers import fedkg, graphs, links, quick, write

COURSES = """id,name,prerequisites,related
1,Fractions,3,2
2,fractions ,1;1,1
3,Geometry,2;9,
4,Trigonometry,4,
5,Trigonomtery,6,
6,Calculus I,7,
7,Calculus II,,
8,Trigonometry,7,
"""


def test_convert_writes_the_plainest_form_and_reports_what_it_skipped(tmp_path):
    path = write(tmp_path, "graph.csv", "Source;Target;Type\nb;a;Requires\nb;a;Requires\nc;;Requires\n")
    result = fedkg(
        "convert", path, "--out", tmp_path / "out.tsv", "--rename", "Requires=before", "--reverse", "Requires"
    )
    assert (tmp_path / "out.tsv").read_text() == "a\tbefore\tb\n"
    assert "skipped 1 (row 4)" in result.stderr
    assert "skipped 1: a duplicate" in result.stderr


def test_convert_with_labels_keeps_namesakes_apart(tmp_path):
    path = write(tmp_path, "graph.csv", "id,name,parent\n1,Lab,3\n2,Lab,3\n3,Physics,\n")
    fedkg("convert", path, "--out", tmp_path / "out.tsv", "--labels")
    assert links(tmp_path / "out.tsv") == {("Lab (1)", "parent", "Physics"), ("Lab (2)", "parent", "Physics")}


@pytest.mark.parametrize(("text", "out"), [("a,r,b\n", "graph.csv"), ("a,r,b\nc,d\n", "old.tsv")])
def test_convert_overwrites_nothing_on_bad_input(tmp_path, text, out):
    write(tmp_path, "old.tsv", text)
    with pytest.raises(InputError):
        fedkg("convert", write(tmp_path, "graph.csv", text), "--out", tmp_path / out)
    assert (tmp_path / out).read_text() == text


@quick
@given(graphs, st.sampled_from(["out.tsv", "out.csv"]))
@example({("subject", "relation", "object"), ("a", "r", "b")}, "out.tsv")
@example({('"a, b"', "r", "c")}, "out.tsv")
def test_what_convert_writes_reads_back_the_same(tmp_path_factory, rows, name):
    path = tmp_path_factory.mktemp("convert") / name
    write_plain(path, sorted(rows))
    assert links(path) == rows


def test_inspect_names_what_looks_wrong(tmp_path):
    report = fedkg("inspect", write(tmp_path, "graph.csv", COURSES)).stdout
    assert "Links: 11 read, 10 distinct" in report
    cases = {section.partition(":")[0]: section.splitlines()[1:] for section in report.split("\n\n")[2:]}
    assert cases == {
        "Duplicate links": ["  Fractions prerequisite_of fractions (2 times)"],
        "Links from a name to itself": ["  Trigonometry (prerequisite_of)"],
        "Near-duplicate names": ["  Fractions / fractions", "  Trigonometry / Trigonomtery"],
        "Cycles": ["  prerequisite_of: Fractions → fractions → Geometry → Fractions"],
        "Dangling ids": ["  9"],
    }


def test_inspect_finds_nothing_in_a_sound_graph(tmp_path):
    path = write(tmp_path, "graph.csv", "id,name,chapter_id\n6.1,Algebra 1,C1\n6.10,Algebra 2,C1\n")
    assert "No duplicates" in fedkg("inspect", path).stdout
