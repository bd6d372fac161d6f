import csv
import re
from dataclasses import replace
from string import Formatter

import openpyxl
import pytest

from fedkg.errors import InputError
from fedkg.graph.core import Graph, Renaming, Triple
from fedkg.graph.review import Suggestion
from fedkg.report.export import export_suggestions
from fedkg.report.reasons import in_both_languages
from fedkg_chaincode.rules.reasons import SENTENCES
from tests.graph.helpers import links

FIRST, SECOND = Triple("=1+1", "before", "分数"), Triple("分数", "before", "<script>")
LINK = Triple("=1+1", "before", "<script>")
GRAPH = Graph.of([FIRST, SECOND])
SUGGESTIONS = [Suggestion(LINK, 0.87654, ((FIRST, SECOND), (SECOND,)))]
HEADER = ["rank", "head", "relation", "tail", "probability", "evidence"]
EVIDENCE = "=1+1 before 分数, 分数 before <script> | 分数 before <script>"


def csv_rows(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_csv_holds_no_formula(tmp_path):
    export_suggestions(tmp_path / "out.csv", SUGGESTIONS, GRAPH)
    assert csv_rows(tmp_path / "out.csv") == [
        HEADER,
        ["1", "'=1+1", "before", "<script>", "0.8765", f"'{EVIDENCE}"],
    ]


def test_xlsx_holds_no_formula(tmp_path):
    export_suggestions(tmp_path / "out.xlsx", SUGGESTIONS, GRAPH)
    header, row = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.value for cell in header] == [*HEADER, "decision"]
    assert [cell.value for cell in row] == [1, *LINK, 0.8765, EVIDENCE, None]
    assert "".join(cell.data_type for cell in row) == "nsssnsn"


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_names_survive_the_round_trip(tmp_path, name):
    export_suggestions(tmp_path / name, SUGGESTIONS, GRAPH)
    assert links(tmp_path / name) == {LINK}


def test_rows_use_labels_and_the_members_own_relations(tmp_path):
    graph = replace(GRAPH, labels={"=1+1": "Sums"}, renamings=(Renaming("Requires", "before", True),))
    export_suggestions(tmp_path / "out.csv", [Suggestion(LINK, 0.5, ())], graph)
    header, row = csv_rows(tmp_path / "out.csv")
    assert header[-2:] == ["head_id", "tail_id"]
    assert row[1:4] + row[-2:] == ["<script>", "Requires", "Sums", "<script>", "'=1+1"]
    assert row[5].startswith("no short path")


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.html, \.xlsx"):
        export_suggestions(tmp_path / "out.pdf", SUGGESTIONS, GRAPH)


def test_every_sentence_of_the_ledger_has_its_chinese():
    for template in SENTENCES.values():
        names = [name for _, name, *_ in Formatter().parse(template) if name]
        english, chinese = in_both_languages(
            template.format(**dict.fromkeys(names, "-0.25") | {"phase": "score"})
        )
        assert not re.search("[A-Za-z]", chinese), chinese
        assert chinese.count("-0.25") == english.count("-0.25")
