"""Small inputs, each with a trait of a real file that release 0.1.0 misread or refused."""

import shlex
import shutil
from pathlib import Path

import pytest

from fedkg.errors import InputError
from fedkg.graph.read import read_contents, read_graph
from tests.graph.helpers import fedkg, links, write_decisions

CASES = Path(__file__).parent / "misread"
REFUSED = {
    "adjacency-matrix": "a matrix",
    "backslash-quotes": "row 2: a quotation mark",
    "head-tail-relation-order": "cannot tell which columns",
    "neo4j-separate-headers": "a header in a file of its own",
    "openke-folder": "train2id.txt.* separated by spaces",
    "owl-xml": "OWL/XML is not read",
    "space-separated": "separated by spaces",
    "unknown-three-columns": "cannot tell which columns",
}
OTHERWISE_TESTED = {"apply-empty-python-list", "passed-over-files", "relation-spellings"}
READ = sorted({case.name for case in CASES.iterdir() if case.is_dir()} - REFUSED.keys() - OTHERWISE_TESTED)


def given(case):
    return next((CASES / case).glob("input*"))


def expected(case):
    return {tuple(line.split("\t")) for line in (CASES / case / "expected.tsv").read_text().splitlines()}


@pytest.mark.parametrize("case", READ)
def test_it_is_read_right_with_no_options(case):
    assert links(given(case)) == expected(case)


@pytest.mark.parametrize(("case", "cause"), REFUSED.items())
def test_it_is_refused_with_its_real_cause(case, cause):
    with pytest.raises(InputError, match=cause):
        read_graph(given(case))


@pytest.mark.parametrize(("case", "count"), [("head-tail-relation-order", 10), ("unknown-three-columns", 40)])
def test_each_printed_mapping_works_as_flags_and_as_a_file(tmp_path, case, count):
    path = Path(shutil.copy(given(case), tmp_path))
    with pytest.raises(InputError) as refusal:
        read_graph(path)
    lines = str(refusal.value).splitlines()
    for line in reversed([line for line in lines if line.startswith("Try: ")]):
        fedkg("convert", path, "--out", tmp_path / "out.tsv", *shlex.split(line.removeprefix("Try: ")))
        assert len(links(tmp_path / "out.tsv")) == count
    [kept] = [line for line in lines if "input.mapping.yaml" in line]
    (tmp_path / "input.mapping.yaml").write_text(kept[kept.index("{") :])
    assert links(path) == links(tmp_path / "out.tsv")


@pytest.mark.parametrize("case", READ)
def test_apply_adds_a_link_or_puts_it_beside(tmp_path, case):
    path, known = given(case), expected(case)
    crossed = ((a[0], a[1], b[2]) for a in sorted(known) for b in sorted(known) if a[1] == b[1])
    new = next(link for link in crossed if link[0] != link[2] and link not in known)
    out = tmp_path / f"copy{path.suffix}"
    said = fedkg("apply", path, "--decisions", write_decisions(tmp_path, [new]), "--out", out).stderr
    if case.startswith(("level-columns", "numbers-local", "owl-restrictions", "xmind")):
        assert "beside it" in said
        assert (links(out), links(tmp_path / "copy.accepted.csv")) == (known, {new})
    else:
        assert links(out) == known | {new}


def test_an_empty_python_list_stays_a_list(tmp_path):
    case = "apply-empty-python-list"
    fedkg("apply", given(case), "--decisions", CASES / case / "decisions.json", "--out", tmp_path / "out.csv")
    assert links(tmp_path / "out.csv") == expected(case)
    assert "CS1,Logic,['MA1']" in (tmp_path / "out.csv").read_text()


def test_what_is_passed_over_is_named():
    graph = read_graph(given("passed-over-files"))
    assert set(graph.triples) == {("A", "uses", "B"), ("Book", "covers", "A")}
    assert [note.split(": ")[1] for note in graph.notes] == ["passed over year2", "passed over test.csv"]


@pytest.mark.parametrize(
    ("case", "label"),
    [("skos-xl-labels", "Sets"), ("opensalt-workbook", "Sets"), ("numbers-local-to-a-course", "Heredity")],
)
def test_labels_are_kept(case, label):
    assert label in read_contents(given(case)).items.values()
