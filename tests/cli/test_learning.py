import csv
import sys

import pytest

from fedkg.cli import main
from tests.model.graphs import curriculum, without

GRAPH, GONE = without(curriculum(), every=11)


def write(path, triples):
    path.write_text("".join("\t".join(triple) + "\n" for triple in triples), "utf-8")
    return path


def fedkg(*arguments):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stopped:
        patch.setattr(sys, "argv", ["fedkg", *map(str, arguments)])
        main()
    return stopped.value.code


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    write(folder / "train.tsv", GRAPH.triples)
    write(folder / "test.tsv", GONE)
    return folder


@pytest.fixture(scope="module")
def model(graph, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.safetensors"
    assert fedkg("train", graph, "--out", path) == 0
    return path


def table(capsys):
    return list(csv.DictReader(capsys.readouterr().out.splitlines(), delimiter="\t"))


def test_training_never_reads_the_test_links(model, tmp_path):
    assert fedkg("train", write(tmp_path / "g.tsv", GRAPH.triples), "--out", tmp_path / "m") == 0
    assert (tmp_path / "m").read_bytes() == model.read_bytes()


def test_complete_writes_explained_links(graph, model, tmp_path):
    assert fedkg("complete", graph, "--model", model, "--out", tmp_path / "s.csv", "--top", 5) == 0
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 5
    assert (rows[0]["head"], rows[0]["relation"], rows[0]["tail"]) in GONE
    assert rows[0]["head"] in rows[0]["evidence"]


def test_predict_numbers_queries_by_line(graph, model, tmp_path, capsys):
    head, relation, tail = GONE[1]
    queries = write(tmp_path / "q", [(head, relation, "?"), (), ("?", relation, tail), (head, "?", tail)])
    assert fedkg("predict", graph, "--model", model, "--queries", queries, "--top", 2) == 0
    rows = table(capsys)
    assert list(rows[0]) == ["query", "head", "relation", "tail", "score"]
    assert [row["query"] for row in rows] == list("113344")
    assert (rows[0]["head"], rows[2]["tail"], rows[4]["relation"]) == (head, tail, relation)


def test_evaluate_reports_both_tasks(graph, model, capsys):
    assert fedkg("evaluate", graph, "--model", model) == 0
    relations, links, *apart = table(capsys)
    assert [row["task"] for row in apart] == sorted({f"links:{link.relation}" for link in GONE})
    assert sum(int(row["queries"]) for row in apart) == 2 * len(GONE)
    assert (int(relations["queries"]), int(links["queries"])) == (len(GONE), 2 * len(GONE))
    assert float(links["mrr"]) > 0.7


def test_a_relations_model_is_evaluated_but_cannot_complete(graph, tmp_path, capsys):
    assert fedkg("train", graph, "--out", tmp_path / "m", "--task", "relations") == 0
    assert fedkg("evaluate", graph, "--model", tmp_path / "m") == 0
    assert [row["task"] for row in table(capsys)] == ["relations"]
    assert fedkg("complete", graph, "--model", tmp_path / "m", "--out", tmp_path / "s.csv") == 2
    assert "without --task relations" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("query", "named"), [(("nobody", "part_of", "?"), "nobody"), ((GONE[0].head, "likes", "?"), "likes")]
)
def test_an_unknown_name_in_a_query_prints_no_answers(graph, model, tmp_path, capsys, query, named):
    queries = write(tmp_path / "q", [(GONE[0].head, "part_of", "?"), query])
    assert fedkg("predict", graph, "--model", model, "--queries", queries) == 2
    printed = capsys.readouterr()
    assert (printed.out, "row 2" in printed.err, named in printed.err) == ("", True, True)


def test_bad_input_overwrites_nothing(graph, model, tmp_path, capsys):
    kept = tmp_path / "kept.csv"
    kept.write_text("precious")
    (tmp_path / "cut").write_bytes(model.read_bytes()[:-9])
    other = write(tmp_path / "other.tsv", [("a", "likes", "b"), ("b", "likes", "c")])
    for cause, arguments in {
        "damaged": ("complete", graph, "--model", tmp_path / "cut"),
        "other relations": ("complete", other, "--model", model),
        "empty.tsv": ("complete", write(tmp_path / "empty.tsv", []), "--model", model),
        "not a model": ("train", graph),
    }.items():
        assert fedkg(*arguments, "--out", kept) == 2
        assert cause in capsys.readouterr().err
        assert kept.read_text() == "precious"


def test_complete_spares_the_graph_and_an_edited_list(graph, model, tmp_path):
    before = (graph / "train.tsv").read_bytes()
    assert fedkg("complete", graph, "--model", model, "--out", graph / "train.tsv") == 2
    assert (graph / "train.tsv").read_bytes() == before
    (tmp_path / "s.csv").write_text("my notes")
    for _ in range(2):
        assert fedkg("complete", graph, "--model", model, "--out", tmp_path / "s.csv") == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["s.1.csv", "s.csv"]
    assert (tmp_path / "s.1.csv").read_text() == "my notes"


def test_predict_finds_a_reversed_relation_the_way_the_user_asks(model, tmp_path, capsys):
    own = [(t, "has", h) if r == "part_of" else (h, r, t) for h, r, t in GRAPH.triples]
    wanted = {(unit, "has", topic) for topic, relation, unit in GONE if relation == "part_of"}
    graph = write(tmp_path / "g.tsv", own)
    queries = write(tmp_path / "q", [(unit, "?", topic) for unit, _, topic in sorted(wanted)])
    mapping = ("--rename", "has=part_of", "--reverse", "has")
    assert fedkg("predict", graph, "--model", model, "--queries", queries, *mapping) == 0
    best = {row["query"]: (row["head"], row["relation"], row["tail"]) for row in reversed(table(capsys))}
    assert set(best.values()) == wanted
