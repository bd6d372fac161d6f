"""Time and memory of each command, start-up included, and of the same jobs through the Python API."""

import statistics
import time
from collections.abc import Callable, Iterator

from benchmarks.runs import Cost, Runs
from benchmarks.tables import print_table
from fedkg import api

COLUMNS = ("Wall s", "CPU s", "GB")


def cells(cost: Cost) -> tuple[str, ...]:
    return f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.gigabytes:.2f}"


def headline(runs: Runs) -> None:
    wn18rr = runs.data / "benchmarks" / "wn18rr"

    def rows() -> Iterator[tuple[object, ...]]:
        yield "`demo`", *cells(runs.fedkg("demo", "demo", "--out", runs.work / "demo"))
        yield "`train --task relations`, wn18rr, one thread", *cells(runs.train(wn18rr, "relations")[1])
        yield "`train`, wn18rr, one thread", *cells(runs.train(wn18rr, "links")[1])
        yield "`simulate`, k12", *cells(runs.simulate("k12", 1)[1])

    print_table("Speed", ("Command", *COLUMNS), rows())


def commands(runs: Runs) -> None:
    small = runs.members("ccss", 1) / "high-school"
    graphs = {"ccss high-school": small, "fb15k-237": runs.data / "benchmarks" / "fb15k-237"}

    def rows() -> Iterator[tuple[object, ...]]:
        for name, path in graphs.items():
            folder = runs.work / "commands" / name
            folder.mkdir(parents=True, exist_ok=True)
            queries, (model, cost) = folder / "queries.tsv", runs.train(path, "links")
            yield name, "`train`, one thread", *cells(cost)
            graph, test = api.read_graph(path), api.read_test(path)
            asked = [(head, relation) for head, relation, _ in graph.triples[:: len(graph.triples) // 50]]
            queries.write_text("".join(f"{head}\t{relation}\t?\n" for head, relation in asked), "utf-8")
            jobs = {
                "convert": ("--out", folder / "plain.tsv"),
                "complete": ("--model", model, "--out", folder / "suggestions.csv"),
                "predict": ("--model", model, "--queries", queries),
                "evaluate": ("--model", model, "--sample", 150),
                "doubts": ("--model", model),
            }
            for command, arguments in jobs.items():
                yield (
                    name,
                    f"`{command}`",
                    *cells(runs.fedkg(f"commands/{name}/{command}", command, path, *arguments)),
                )
            loaded = api.Model.load(model)
            completer = api.Completer(graph, loaded)
            query = statistics.median(
                _seconds(completer.predict, head, relation, None) for head, relation in asked
            )
            yield name, "`read_graph()`", _seconds(api.read_graph, path), "", ""
            yield name, "`Completer()`", _seconds(api.Completer, graph, loaded), "", ""
            yield name, "`.predict()`, median query", query, "", ""
            yield name, "`.suggest()`", _seconds(completer.suggest), "", ""
            yield name, "`evaluate()`", _seconds(api.evaluate, graph, loaded, test, 150), "", ""

    print_table("Commands and the Python API", ("Graph", "Job", *COLUMNS), rows())


def _seconds(job: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started
