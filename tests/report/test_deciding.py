"""No decision is lost or made by accident, in Chromium."""

from playwright.sync_api import expect

from fedkg.graph.core import Triple
from fedkg.graph.decisions import read_decisions
from fedkg.graph.review import Decisions, Doubt, Review
from tests.graph.helpers import fedkg, write_decisions
from tests.report.pages import (
    FIRST,
    MARKUP,
    SECOND,
    SUGGESTIONS,
    TABLE,
    THIRD,
    click,
    many,
    open_decisions,
    press,
    ranks,
    save,
    states,
)


def test_decide_save_and_apply(show, graph, tmp_path):
    page = show(SUGGESTIONS, graph)
    press(page, "jrajrja")  # The first rejection is a slip, and is put right.
    expect(page.locator("#tally")).to_have_text("3 of 3 reviewed")
    decisions = save(page, tmp_path / "decisions.json")
    assert read_decisions(decisions, graph) == Decisions(accepted={FIRST, THIRD}, rejected={SECOND})
    fedkg("apply", tmp_path / "graph.csv", "--decisions", decisions, "--out", tmp_path / "copy.csv")
    added = (tmp_path / "copy.csv").read_text().removeprefix(TABLE).splitlines()
    assert sorted(added) == [f"{MARKUP},Requires,=1+1", "=1+1,part_of,Number"]


def test_a_repeated_key_changes_nothing_and_undo_goes_back_step_by_step(show, graph):
    page = show(SUGGESTIONS, graph)
    press(page, "jaa")
    assert states(page) == ["accepted", "undecided", "undecided"]
    click(page, "Accept", 2)
    press(page, "a")
    assert states(page) == ["accepted", "accepted", "undecided"]
    press(page, "ru")
    assert states(page) == ["accepted", "accepted", "undecided"]
    press(page, ["Control+z"])
    click(page, "Undo")
    assert states(page) == ["undecided"] * 3
    expect(page.locator("#undo")).to_be_disabled()


def test_a_key_decides_no_card_that_is_off_screen_or_not_yet_selected(show):
    page = show(*many(30))
    press(page, "a")
    page.evaluate("scrollTo(0, 1500)")
    press(page, "a")
    assert set(states(page)) == {"undecided"}
    press(page, "a")
    expect(page.locator('.card[data-state="accepted"]')).to_be_in_viewport()


def test_a_colleagues_file_overwrites_nothing_and_a_disagreement_can_be_found(show, graph, tmp_path):
    theirs, mine = show(SUGGESTIONS, graph), show(SUGGESTIONS, graph)
    press(theirs, "jrja")
    press(mine, "ja")
    open_decisions(mine, save(theirs, tmp_path / "wang.json"), "You disagree on 1 link")
    assert states(mine) == ["disputed", "accepted", "undecided"]
    click(mine, "Disputed")
    assert ranks(mine) == [1]
    expect(mine.locator(".dispute")).to_contain_text("This report: Accepted · wang.json: Rejected")
    assert read_decisions(save(mine, tmp_path / "both.json"), graph) == Decisions({SECOND}, disputed={FIRST})

    click(mine, "Accept", 1)
    press(mine, "u")
    assert states(mine) == ["disputed"]
    click(mine, "Accept", 1)
    open_decisions(theirs, save(mine, tmp_path / "settled.json"), "Opened 2")
    assert states(theirs) == ["accepted", "accepted", "undecided"]


def test_an_older_file_brings_back_nothing_that_was_taken_back(show, graph, tmp_path):
    page = show(SUGGESTIONS, graph)
    click(page, "Reject", 1)
    older = save(page, tmp_path / "older.json")
    click(page, "Reject", 1)
    open_decisions(page, older, "Opened")
    assert states(page) == ["undecided"] * 3


def test_two_tabs_share_one_draft_which_shows_until_it_is_saved(show, visit, graph, tmp_path):
    one = show(SUGGESTIONS, graph)
    other = visit(tmp_path / "report.html", beside=one)
    expect(one.locator("#draft")).to_be_empty()
    click(one, "Accept", 1)
    click(other, "Reject", 2)
    expect(one.locator("#tally")).to_have_text("2 of 3 reviewed")
    other.reload()
    assert states(other) == ["accepted", "rejected", "undecided"]
    expect(other.locator("#draft")).to_have_text("Unsaved draft")
    assert read_decisions(save(other, tmp_path / "saved.json"), graph) == Decisions({FIRST}, {SECOND})
    expect(one.locator("#draft")).to_be_empty()


def test_without_storage_the_page_works_and_says_so(show, graph, tmp_path):
    page = show(SUGGESTIONS, graph)
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })")
    page.reload()
    press(page, "ja")
    expect(page.locator("#draft")).to_contain_text("keeps no draft")
    assert read_decisions(save(page, tmp_path / "saved.json"), graph).accepted == {FIRST}


def test_another_schools_file_is_not_mixed_in_unasked_or_for_good(show, graph, tmp_path):
    west = show(SUGGESTIONS, graph, school="west")
    press(west, "ja")
    page = show(SUGGESTIONS, graph, school="north")
    open_decisions(page, write_decisions(tmp_path, [("x", "Requires", "y")]), "for another graph")
    page.once("dialog", lambda dialog: dialog.dismiss())
    open_decisions(
        page,
        save(west, tmp_path / "west.json"),
        "Nothing was added: these decisions are for another graph (west)",
    )
    assert states(page) == ["undecided"] * 3
    page.once("dialog", lambda dialog: dialog.accept())
    open_decisions(page, tmp_path / "west.json", "Opened 1 decision")
    click(page, "Undo")
    assert read_decisions(save(page, tmp_path / "north.json")).records == ()


def test_earlier_decisions_of_version_1_show_outlast_a_save_and_can_be_taken_back(show, graph, tmp_path):
    stale = Triple("gone", "part_of", "Number")
    earlier = write_decisions(tmp_path, [graph.in_own_words(FIRST), stale], [THIRD])
    page = show(SUGGESTIONS[1:2], graph, decisions=read_decisions(earlier, graph))
    expect(page.locator("#draft")).to_be_empty()
    expect(page.locator(".card", has_text="gone")).to_contain_text("no longer has")
    page.locator("#states").get_by_role("button", name="Rejected 1").click()
    click(page, "Reject", 1)
    open_decisions(page, earlier, "Opened 3")
    assert read_decisions(save(page, tmp_path / "saved.json"), graph) == Decisions({FIRST, stale})
    open_decisions(page, write_decisions(tmp_path, version=3), "newer fedkg")


def test_taking_back_a_decision_on_a_vanished_item_outlasts_a_reload(show, graph, tmp_path):
    earlier = write_decisions(tmp_path, [("gone", "part_of", "Number")])
    page = show([], graph, decisions=read_decisions(earlier, graph))
    click(page, "Accept", 1)
    page.reload()
    assert read_decisions(save(page, tmp_path / "saved.json"), graph) == Decisions()


def test_links_that_look_wrong_are_kept_removed_or_reversed(show, graph, tmp_path):
    doubted = graph.triples[:3]
    page = show(Review([], doubts=[Doubt(link, 0.9, link == doubted[2]) for link in doubted]), graph)
    click(page, "Look wrong 3")
    press(page, "jajr")
    expect(page.locator(".card").last).to_contain_text("other way round")
    click(page, "Reverse", 3)
    decided = read_decisions(save(page, tmp_path / "saved.json"), graph)
    assert [decided.kept, decided.removed, decided.reversed] == [{link} for link in doubted]


def test_saving_opening_and_reloading_keep_the_place_the_filters_and_the_language(show, tmp_path):
    page = show(*many(400))
    page.select_option("#floor", "0.2")
    page.fill("#search", "topic 1")
    for _ in range(2):
        click(page, "Show more")
    press(page, "ja")

    def where():
        top = page.locator(".card:focus").bounding_box()["y"]
        return page.locator(".card:focus .rank").text_content(), round(top), page.input_value("#floor")

    start = where()
    open_decisions(page, save(page, tmp_path / "saved.json"), "Opened")
    assert where() == start
    page.locator("#language").dispatch_event("click")
    start = where()
    page.reload()
    assert where() == start and int(start[0]) > 100
    assert (page.input_value("#search"), page.text_content("#save")) == ("topic 1", "保存决定")
