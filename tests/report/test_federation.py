"""The report's view of the federation, in Chromium, from the ledger of a real rehearsal."""

import re

import pytest
from playwright.sync_api import expect

from fedkg.graph.core import Graph, Triple
from fedkg.graph.review import UNDECIDED, Review, Suggestion
from fedkg.model.interface import Comparison, RelationGain
from fedkg.report.federation import FederationView
from fedkg.report.page import render_page
from fedkg.simulate.run import simulate
from tests.doubles import QuickLearner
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


def test_every_incident_suspension_and_attempt_on_the_ledger_is_shown(rehearsal, visit):
    rounds, report = rehearsal
    incidents = [each for round_ in rounds for each in round_["incidents"]]
    verdicts = [each for round_ in rounds for each in round_["verdicts"]]
    suspensions = sum(each["code"] == "suspended" for each in incidents)
    assert 0 < suspensions < len(incidents) and any(each["attempt"] > 1 for each in verdicts)

    page = visit(report)
    click(page, "Federation")
    assert page.locator(".figures .bad dd").all_text_contents()[-3:] == [
        f"{sum(each['accepted'] for each in verdicts)} / {len(verdicts)}",
        str(len(incidents) - suspensions),
        str(suspensions),
    ]
    assert page.locator("td .mark:is(.accepted, .rejected)").count() == len(verdicts)
    listed = page.inner_text("#trouble")
    assert all(each["reason"] in listed for each in [*incidents, *(v for v in verdicts if not v["accepted"])])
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
        ("better", "joined", True, "Yes. .* from the joined model"),
        ("too few links to tell", "alone", True, "too few links to tell. .* trained alone"),
        ("no clear difference", "alone", False, "Nothing was learnt"),
    ],
)
def test_the_view_opens_with_the_plain_answer_on_joining(visit, tmp_path, verdict, kept, learnt, answer):
    gains = [RelationGain(name, 40, 0.3, 0.42, -0.01, 0.2, verdict) for name in (None, *RELATIONS)]
    links = [Triple("分数", relation, "小数") for relation in RELATIONS]
    review = Review([Suggestion(link, 0.5, ((link,),)) for link in links])
    federation = FederationView([], 0.01, Comparison(tuple(gains), kept, learnt))
    (tmp_path / "page.html").write_text(render_page(review, Graph.of(links), UNDECIDED, "一中", federation))
    page = visit(tmp_path / "page.html", width=320)
    click(page, "Federation")
    expect(page.locator(".panels > :first-child .plain")).to_have_text(re.compile(answer))
    row = page.locator("#joining tr", has_text="part_of").locator("td").all_text_contents()
    assert row == ["40", "0.30", "0.42", "-0.01 to +0.20", verdict.capitalize()]
    click(page, "中文")
    assert not latin(page) and not cut_off(page)
    click(page, "建议")
    assert not latin(page)
