"""The report's view of the federation, in Chromium, from the ledgers of rehearsals."""

import re
from contextlib import closing
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from fedkg.graph.core import Graph, Item, Triple
from fedkg.graph.review import UNDECIDED, Review, Suggestion
from fedkg.graph.write import write_plain
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_rounds
from fedkg.model.interface import Comparison, RelationGain
from fedkg.report.federation import FederationView
from fedkg.report.page import render_page
from fedkg.simulate.folder import ledger_settings
from fedkg.simulate.run import simulate
from tests.doubles import QuickLearner
from tests.graph.helpers import fedkg
from tests.model.graphs import curriculum, without
from tests.report.pages import click, cut_off
from tests.setups import write_manifest, write_members

SCHOOLS = list("甲乙丙丁戊己")
RELATIONS = ("prerequisite_of", "part_of", "related_to", "assesses", "uses")


@pytest.fixture(scope="module")
def rehearsal(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    members = write_members(folder / "members", SCHOOLS)
    write_manifest(members / "federation.yaml", SCHOOLS, maxRounds=5, enoughUpdates=6, maxAttempts=2)
    hostile = {"甲": "withhold", "乙": "inner-product"}
    result = simulate(members, folder / "out", make_learner=QuickLearner, workers=1, hostile=hostile)
    return result.rounds, folder / "out" / "丙" / "report.html"


def latin(page):
    return set(re.findall("[A-Za-z]{2,}", page.locator("main:visible").inner_text()))


def assert_shows_the_ledger(page, rounds):
    incidents = [each for round_ in rounds for each in round_["incidents"]]
    verdicts = [each for round_ in rounds for each in round_["verdicts"]]
    suspensions = sum(each["code"] == "suspended" for each in incidents)
    assert 0 < suspensions < len(incidents)
    click(page, "Federation")
    assert page.locator(".figures .bad dd").all_text_contents()[-3:] == [
        f"{sum(each['accepted'] for each in verdicts)} / {len(verdicts)}",
        str(len(incidents) - suspensions),
        str(suspensions),
    ]
    assert page.locator("td .mark:is(.accepted, .rejected)").count() == len(verdicts)
    listed = page.inner_text("#trouble")
    assert all(each["reason"] in listed for each in [*incidents, *(v for v in verdicts if not v["accepted"])])


def test_the_report_of_a_real_hostile_run_hides_nothing_in_either_language(visit, tmp_path):
    members, out = tmp_path / "members", tmp_path / "out"
    for seed, school in enumerate(SCHOOLS[:5]):
        links = without(curriculum(seed=seed), every=11)[0].triples
        write_plain(members / f"{school}.tsv", [link._replace(relation="requires") for link in links])
    write_manifest(members / "federation.yaml", SCHOOLS[:5], maxRounds=5)
    hostile = ("--hostile", "甲=withhold", "--hostile", "乙=sign-flip")
    fedkg("simulate", members, "--out", out, "--encoder", "none", "--workers", 1, *hostile)
    with closing(open_ledger(ledger_settings(out), "", read_only=True)) as ledger:
        rounds = read_rounds(ledger)

    page = visit(out / "丙" / "report.html", width=320)
    expect(page.locator("#answer")).to_contain_text("Your suggestions come from the")
    assert page.locator(".card").count() > 0
    assert_shows_the_ledger(page, rounds)
    click(page, "中文")
    assert not latin(page) and not cut_off(page)


def test_further_attempts_and_abandoned_rounds_are_shown(rehearsal, visit):
    page = visit(rehearsal[1])
    assert_shows_the_ledger(page, rehearsal[0])
    listed = page.inner_text("#trouble")
    assert "attempt 2" in listed and "was abandoned" in listed


def test_reasons_are_reached_by_touch_and_keyboard_and_are_chinese_on_a_chinese_phone(rehearsal, visit):
    page = visit(rehearsal[1], locale="zh-CN", width=320, has_touch=True)
    click(page, "联邦")
    page.locator("td button:has(.rejected)").first.tap()
    expect(page.locator("#detail")).to_contain_text("名反对")
    page.locator("td button:has(.incident)").first.press("Enter")
    expect(page.locator("#detail")).to_contain_text("违规或缺席")
    assert not latin(page) and not cut_off(page)


@pytest.mark.parametrize(
    ("verdict", "kept", "learnt", "answer"),
    [
        ("better", "joined", True, "Yes. .*alone. Your suggestions come from the joined model"),
        ("no clear difference", "joined", True, "no clear difference. It was better for uses. Your"),
        ("too few links to tell", "alone", True, "too few links to tell. .* trained alone"),
        ("no clear difference", "alone", False, "Nothing was learnt"),
    ],
)
def test_the_page_opens_with_the_plain_answer_on_joining(visit, tmp_path, verdict, kept, learnt, answer):
    gains = [RelationGain(name, 40, 0.3, 0.42, -0.01, 0.2, verdict) for name in (None, *RELATIONS[:-1])]
    gains.append(RelationGain(RELATIONS[-1], 40, 0.3, 0.5, 0.1, 0.3, "better"))
    links = [Triple("分数", relation, "小数") for relation in RELATIONS]
    review = Review([Suggestion(link, 0.5, ((link,),)) for link in links])
    federation = FederationView([], 0.01, Comparison(tuple(gains), kept, learnt))
    graph = replace(Graph.of(links), items={"分数": Item(type="topic")})
    (tmp_path / "page.html").write_text(render_page(review, graph, UNDECIDED, "一中", federation))
    page = visit(tmp_path / "page.html", width=320)
    expect(page.locator("#answer")).to_have_text(re.compile(answer))
    expect(page.locator("#answer")).to_be_in_viewport()
    click(page, "Federation")
    expect(page.locator(".panels > :first-child .plain")).to_have_text(re.compile(answer))
    row = page.locator("#joining tr", has_text="part_of").locator("td").all_text_contents()
    assert row == ["40", "0.30", "0.42", "-0.01 to +0.20", verdict.capitalize()]
    click(page, "中文")
    assert not latin(page) and not cut_off(page)
    click(page, "建议")
    assert not latin(page)
