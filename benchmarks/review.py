"""Is the list worth an editor's time? The tables of docs/review.md."""

import hashlib
import random
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

import networkx as nx
import numpy as np

from benchmarks.runs import SEEDS, Runs
from benchmarks.splits import split_graph
from benchmarks.tables import print_table
from fedkg import api
from fedkg.graph.review import in_turns

GRAPHS = {
    "marble": "federations/marble/*.tsv",
    "UW": "files/catalogue-csv-uw/*.csv",
    "Caltech": "files/catalogue-csv-caltech/*.csv",
}
BANDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0)
FEWEST_IN_A_BAND = 30
JUDGED, DECIDED, CHECKED = 20, 50, 100


class Case:
    """A graph less its `hidden` links, with a model that never saw them."""

    def __init__(self, source: Path, hidden: frozenset[api.Triple] = frozenset()) -> None:
        self.graph, self.hidden = api.Decisions(removed=hidden).carried_out(api.read_graph(source)), hidden
        # By content: a model kept from another reading of the file may have learnt these hidden links.
        digest = hashlib.sha256(repr(self.graph.triples).encode()).hexdigest()
        self.path = source.parent / f"{digest[:16]}.safetensors"
        if not self.path.exists():
            api.train(self.graph).save(self.path)
        self.completer = api.Completer(self.graph, api.Model.load(self.path))

    @cached_property
    def listed(self) -> list[api.Suggestion]:
        return in_turns(self.completer.suggest())

    def hits(self, suggestions: Sequence[api.Suggestion]) -> list[bool]:
        return [each.triple in self.hidden for each in suggestions]


def first_page(runs: Runs) -> None:
    """On the whole graphs. The lists are printed for a reader to judge."""
    cases = {name: Case(_source(runs, name)) for name in GRAPHS}
    for name, case in cases.items():
        rows = (
            (rank, _named(case.graph, head), relation, _named(case.graph, tail), each.probability)
            for rank, each in enumerate(case.listed[:JUDGED], 1)
            for head, relation, tail in [each.triple]
        )
        print_table(f"The top {JUDGED} of {name}", ("Rank", "Head", "Relation", "Tail", "Probability"), rows)
    counts = ((name, len(case.listed), _implied(case)) for name, case in cases.items())
    print_table("Implied suggestions", ("Graph", "Listed", f"Implied, of the top {CHECKED}"), counts)


def hidden_links(runs: Runs, seeds: Sequence[int] = SEEDS) -> None:
    bands, taught = [], []
    for name in GRAPHS:
        cases = [_split(runs, name, seed) for seed in seeds]
        bands.append((name, *_bands(cases)))
        first, *later = zip(*map(_reviewed, cases), strict=True)
        taught.append((name, *(f"{sum(hits)} {hits}" for hits in (first, *later))))
    header = ("Graph", *(f"{low}-{high}" for low, high in pairwise(BANDS)))
    print_table("Stated probability / share that were hidden links (suggestions)", header, bands)
    header = ("Graph", f"Top {DECIDED}", "Next, without decisions", "Next, with decisions")
    print_table("Hidden links found, in all and by seed", header, taught)


def new_items(runs: Runs, seeds: Sequence[int] = SEEDS) -> None:
    """A tenth of marble's topics lose all of their links."""

    def row(seed: int) -> tuple[object, ...]:
        whole = api.read_graph(source := _source(runs, "marble"))
        new = set(random.Random(seed).sample(sorted(whole.items), len(whole.items) // 10))
        hidden = frozenset(link for link in whole.triples if {link.head, link.tail} & new)
        case, true = Case(source, hidden), _prerequisites(hidden)
        asked = sorted(item for item in new if item in true)

        def is_served(item: str, suggestions: Sequence[api.Suggestion]) -> bool:
            links = (each.triple for each in suggestions if item in each.triple[::2])
            return any(true.has_edge(*link[::2]) for link in islice(filter(_is_prerequisite, links), 5))

        alone = np.mean([is_served(item, case.completer.suggest(20, item=item)) for item in asked])
        around = [each for each in case.listed if {*each.triple[::2]} & new]
        stated, seen = np.mean([each.probability for each in around]), np.mean(case.hits(around))
        return seed, len(asked), np.mean([is_served(i, case.listed) for i in asked]), alone, stated, seen

    header = ("Seed", "Topics", "In the list", "With --only-item", "Stated probability", "Seen")
    print_table("New topics with a true prerequisite link among their first five", header, map(row, seeds))


def page_speed(runs: Runs) -> None:
    """Until the browser has drawn the result. Needs Chromium, as the page's tests do."""
    from playwright.sync_api import sync_playwright

    from tests.report.pages import launch, many

    listed, graph = many(10_000)
    drawn = [replace(each, evidence=(graph.triples[at : at + 2],) * 3) for at, each in enumerate(listed)]
    half = api.Decisions(rejected=frozenset(each.triple for each in listed[1::2]))
    api.export_suggestions(path := runs.work.resolve() / "report.html", drawn, graph, decisions=half)
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()

        def timed(action: Callable[..., object], *arguments: str) -> int:
            started = time.perf_counter()
            action(*arguments)
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            return round(1000 * (time.perf_counter() - started))

        loading = timed(page.goto, path.as_uri())
        _, *deciding = (timed(page.keyboard.press, key) for key in "jarara")
        searching = [timed(page.fill, "#search", "topic 1"[:length]) for length in range(1, 8)]
    row = (loading, int(np.median(deciding)), int(np.median(searching)))
    print_table("Milliseconds, with 10,000 suggestions, half decided", ("Load", "Decide", "Search"), [row])


def _source(runs: Runs, name: str) -> Path:
    """The graph's files in one folder."""
    folder = runs.work / "review" / name / "graph"
    if not folder.exists():
        folder.mkdir(parents=True)
        for path in runs.data.glob(GRAPHS[name]):
            shutil.copyfile(path, folder / path.name)
        if (items := runs.data / "items" / f"{name}.tsv").exists():
            shutil.copyfile(items, folder / "items.tsv")
    return folder


def _split(runs: Runs, name: str, seed: int) -> Case:
    source = _source(runs, name)
    split_graph(source, parts := source.parent / f"split-{seed}", seed)
    return Case(source, frozenset(api.read_test(parts)))


def _named(graph: api.Graph, item: str) -> str:
    return f"{item} {graph.labels.get(item, '')}".strip()


def _is_prerequisite(link: api.Triple) -> bool:
    return "prerequisite" in link.relation


def _prerequisites(links: Iterable[api.Triple]) -> nx.DiGraph:
    return nx.DiGraph(link[::2] for link in filter(_is_prerequisite, links))


def _implied(case: Case) -> int:
    """Checked without the product's own code: a chain of prerequisites, of any strength."""
    known, listed = _prerequisites(case.graph.triples), [each.triple for each in case.listed[:CHECKED]]
    pairs = _prerequisites(listed).edges
    return sum(head in known and tail in nx.descendants(known, head) for head, tail in pairs)


def _bands(cases: Sequence[Case]) -> Iterator[str]:
    stated = np.array([each.probability for case in cases for each in case.listed])
    seen = np.concatenate([case.hits(case.listed) for case in cases])
    for band in range(len(BANDS) - 1):
        inside = np.digitize(stated, BANDS[1:-1]) == band
        enough = inside.sum() >= FEWEST_IN_A_BAND
        yield f"{stated[inside].mean():.2f} / {seen[inside].mean():.2f} ({inside.sum()})" if enough else ""


def _reviewed(case: Case) -> tuple[int, int, int]:
    """A scripted reviewer accepts the hidden links among the first, and rejects the rest."""
    first = frozenset(each.triple for each in case.listed[:DECIDED])
    decisions = api.Decisions(accepted=first & case.hidden, rejected=first - case.hidden)
    taught = in_turns(case.completer.suggest(decisions=decisions))
    untaught = case.listed[DECIDED:]
    return len(decisions.accepted), sum(case.hits(untaught[:DECIDED])), sum(case.hits(taught[:DECIDED]))
