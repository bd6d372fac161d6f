"""The review page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from fedkg.graph.core import Graph, Triple
from fedkg.graph.decisions import read_rejected
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import read_graph
from fedkg.graph.review import NAMED_LIKE, Suggestion
from fedkg.model.interface import Accuracy
from fedkg.report.export import export_suggestions
from fedkg.report.federation import FederationView, Gain, RoundView, VerdictView
from tests.graph.helpers import fedkg, write, write_decisions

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
    Suggestion(Triple("分数", "before", "Équations"), 0.6, ((Triple("分数", NAMED_LIKE, "Équations"),),)),
    Suggestion(Triple("=1+1", "part_of", "Number"), 0.3, ()),
]
PATIENCE = 60_000

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "These tests need Chromium on PATH. On Debian: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def graph(tmp_path):
    return read_graph(write(tmp_path, "graph.csv", TABLE), MAPPING)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report offline. The test fails if the page logs an error or asks for any other address."""
    path, trouble, pages = tmp_path / "report.html", [], []

    def open_report(*arguments, locale="en", width=1280, **keywords):
        export_suggestions(path, *arguments, **keywords)
        page = browser.new_page(offline=True, locale=locale, viewport={"width": width, "height": 800})
        pages.append(page)
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", trouble.append)
        page.on("console", trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
        page.goto(path.as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert not trouble


def ranks(page):
    return [int(rank) for rank in page.locator(".rank").all_text_contents()]


def save(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save decisions").click()
    download.value.save_as(path)
    return path


def test_filter_decide_save_and_apply(show, graph, tmp_path):
    page = show(SUGGESTIONS, graph)
    page.select_option("#relation", "part_of")
    assert ranks(page) == [3]
    page.locator(".card").get_by_role("button", name="Accept").click()
    page.select_option("#relation", "")
    page.select_option("#probability", "0.5")
    assert ranks(page) == [1, 2]
    page.fill("#search", "equations requires")
    assert ranks(page) == [2]
    page.fill("#search", "")
    for key in ("Enter", "r", "k", "a", "r"):  # The first rejection is a slip, and is put right.
        page.keyboard.press(key)
    expect(page.locator("#tally")).to_have_text("3 of 3 reviewed")
    page.get_by_role("button", name="Rejected").click()
    assert ranks(page) == [2]

    decisions = save(page, tmp_path / "decisions.json")
    fedkg("apply", tmp_path / "graph.csv", "--decisions", decisions, "--out", tmp_path / "copy.csv")
    assert (tmp_path / "copy.csv").read_text() == f"{TABLE}=1+1,part_of,Number\n{MARKUP},Requires,=1+1\n"
    assert read_rejected(decisions, graph) == {SUGGESTIONS[1].triple}


def test_evidence_is_drawn_as_text_in_the_members_own_words(show, graph):
    first, second, third = show(SUGGESTIONS, graph).locator(".card").all()
    assert first.locator("h2").text_content() == f"{MARKUP} Requires =1+1"
    assert first.locator(".node").all_text_contents() == [MARKUP, "分数", "=1+1"]
    assert first.locator(".arrow.onward").all_text_contents() == ["Requires"] * 3
    assert second.locator(".arrow.alike").text_content() == "similar name"
    assert "No short path" in third.text_content()


def test_decisions_outlast_a_reload_and_join_earlier_ones(show, graph, tmp_path):
    earlier = Triple("Number", "before", "分数")
    page = show(SUGGESTIONS, graph, rejected=[earlier])
    page.locator(".reject").first.press("Enter")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.set_input_files("#file", write_decisions(tmp_path, rejected=[SUGGESTIONS[2].triple], version=2))
    expect(page.locator("#notice")).to_contain_text("newer fedkg")
    page.set_input_files("#file", write_decisions(tmp_path, rejected=[SUGGESTIONS[2].triple]))
    expect(page.locator("#tally")).to_have_text("2 of 3 reviewed")
    saved = read_rejected(save(page, tmp_path / "saved.json"), graph)
    assert saved == {earlier, SUGGESTIONS[0].triple, SUGGESTIONS[2].triple}


def test_a_long_list_is_built_a_batch_at_a_time_and_searched_whole(show):
    many = [Suggestion(Triple(f"topic {number}", "r", "x"), 0.5, ()) for number in range(10_000)]
    page = show(many, Graph(()))
    page.get_by_role("button", name="Show more").click()
    assert ranks(page) == list(range(1, 61))
    page.fill("#search", "9999")
    assert ranks(page) == [10_000]


def test_the_federation_view_in_chinese_on_a_phone(show, graph):
    verdicts = [VerdictView("north", True, 0.2), VerdictView("south", False, -0.4, "too large")]
    rounds = [
        RoundView(number, change, {"north": 0.6, "south": 0.3, "east": 0.5}, verdicts, ["east"])
        for number, change in enumerate([0.4, None, 0.004], 1)
    ]
    gains = {"north": Gain(Accuracy(float("nan"), 0.41), Accuracy(0.9, 0.52))}
    page = show(
        SUGGESTIONS,
        graph,
        FederationView("north", rounds, 0.01, True, gains),
        locale="zh-CN",
        width=360,
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="联邦").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".figures dd").all_text_contents() == ["3", "3", "3 / 6", "已收敛"]
    assert [page.locator(f"#{chart} circle").count() for chart in ("convergence", "trust")] == [2, 9]
    assert page.locator("#gain .bar").all_text_contents() == ["0.410", "0.520", "–", "0.900"]
    page.get_by_role("button", name="English").click()
    assert page.get_by_role("img", name="Rejected · -0.400 · too large").count() == 3
