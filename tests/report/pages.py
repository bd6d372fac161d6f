"""A small graph with awkward names, and ways to work its review page."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from fedkg.graph.core import Graph, Triple
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import read_graph
from fedkg.graph.review import LIKE, Suggestion
from fedkg.report.export import export_suggestions
from tests.graph.helpers import write

MARKUP = "</script><script>alert(1)</script><img src=x>"
TABLE = f"""from,relation,to
分数,Requires,=1+1
{MARKUP},Requires,分数
Équations,Requires,{MARKUP}
分数,part_of,Number
"""
MAPPING = ReadOptions(rename={"Requires": "before"}, reverse=["Requires"])
SUGGESTIONS = [
    Suggestion(
        Triple("=1+1", "before", MARKUP),
        0.9,
        ((Triple("=1+1", "before", "分数"), Triple("分数", "before", MARKUP)),),
    ),
    Suggestion(Triple("分数", "before", "Équations"), 0.6, ((Triple("分数", LIKE, "Équations"),),)),
    Suggestion(Triple("=1+1", "part_of", "Number"), 0.3, ()),
]
FIRST, SECOND, THIRD = (each.triple for each in SUGGESTIONS)
PATIENCE = 60_000

expect.set_options(timeout=PATIENCE)


def many(count):
    """A long list, and its graph."""
    graph = Graph.of((f"topic {number}", "r", "y") for number in [*range(count), "x"])
    listed = [Triple(f"topic {number}", "r", "topic x") for number in range(count)]
    return [Suggestion(link, 0.5 - 0.4 * at / count, ()) for at, link in enumerate(listed)], graph


def launch(playwright):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "These tests need Chromium on PATH. On Debian: apt-get install chromium"
    return playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def graph(tmp_path):
    return read_graph(write(tmp_path, "graph.csv", TABLE), MAPPING)


@pytest.fixture
def visit(chromium):
    """Opens a file offline. The test fails if the page logs an error or asks for any other address."""
    trouble, contexts = [], []

    def open_file(path, beside=None, locale="en", width=1280, **options):
        if not beside:
            size = {"width": width, "height": 800}
            contexts.append(chromium.new_context(offline=True, locale=locale, viewport=size, **options))
        page = (beside.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", trouble.append)
        page.on("console", trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
        page.on("dialog", lambda dialog: dialog.type == "beforeunload" and dialog.accept())
        page.goto(path.as_uri())
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert not trouble


@pytest.fixture
def show(visit, tmp_path):
    def open_report(suggestions, graph, locale="en", width=1280, **keywords):
        export_suggestions(tmp_path / "report.html", suggestions, graph, **keywords)
        return visit(tmp_path / "report.html", locale=locale, width=width)

    return open_report


def ranks(page):
    return [int(rank) for rank in page.locator(".rank").all_text_contents()]


def states(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.state)")


def click(page, name, rank=None):
    scope = page if rank is None else page.locator(".card").nth(rank - 1)
    scope.get_by_role("button", name=name).first.click()


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def save(page, path):
    with page.expect_download() as download:
        click(page, "Save decisions")
    download.value.save_as(path)
    return path


def open_decisions(page, path, notice):
    page.set_input_files("#file", path)
    expect(page.locator("#notice")).to_contain_text(notice)


def cut_off(page):
    """Texts that reach past their box or the window, except in a table that scrolls."""
    return page.evaluate("""() => [...document.querySelectorAll("main *")]
        .filter(node => !node.closest("svg, option, input, .scroller"))
        .filter(node => node.checkVisibility() && node.textContent.trim())
        .filter(node => node.getBoundingClientRect().right > document.documentElement.clientWidth + 1
            || (node.clientWidth && node.scrollWidth > node.clientWidth + 1)
            || (getComputedStyle(node).overflow !== "visible" && node.scrollHeight > node.clientHeight + 1))
        .map(node => `${node.tagName}.${node.className}: ${node.textContent.slice(0, 30)}`)""")
