"""What the review page shows, in Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from fedkg.graph.core import Graph, Item, Triple
from fedkg.graph.review import Doubt, Review, Suggestion
from tests.report.pages import MARKUP, SUGGESTIONS, click, cut_off, many, ranks

LONG = (
    "Introduction to the thermodynamics of " + "unreasonably" * 5 + " long titles, with laboratory 与实验" * 2
)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def catalogue(relation="prerequisite_of", title="Seminar"):
    chain = [Triple(f"CS {number}", relation, f"CS {number + 1}") for number in range(1, 6)]
    graph = replace(
        Graph.of(chain),
        unlinked=("CS 9",),
        labels={f"CS {number}": title for number in range(1, 10)},
        items={"CS 3": Item("Lists and trees.", "course", 2), "CS 9": Item("Graphs. " * 100)},
    )
    paths = (tuple(chain[2:5]),) * 3
    review = Review(
        [
            Suggestion(Triple("CS 3", relation, "CS 9"), 0.4, ()),
            Suggestion(Triple("CS 3", "r", "CS 6"), 0.3, paths),
        ],
        [Suggestion(Triple("CS 1", relation, "CS 6"), 0.5, (tuple(chain),), implied=True)],
        [Doubt(chain[1], 0.8, False)],
    )
    return review, graph


def test_evidence_is_drawn_as_text_in_the_members_own_words(show, graph):
    page = show(SUGGESTIONS, graph, school=MARKUP)
    first, second, third = page.locator(".card").all()
    assert first.locator("h2").text_content() == f"{MARKUP} Requires =1+1"
    assert texts(first, ".node") == [MARKUP, "分数", "=1+1"]
    assert texts(first, ".arrow.onward") == ["Requires"] * 3
    assert texts(second, ".arrow.alike") == ["is like"]
    assert "No short path" in third.text_content()
    assert page.text_content("#school") == MARKUP
    assert "7 in 10 such suggestions are right" in page.text_content("#lead")


def test_counts_follow_the_filters_which_can_be_cleared(show, graph):
    page = show(SUGGESTIONS, graph)
    click(page, "Accept", 1)
    assert texts(page, "#floor option")[1:] == ["60% or more (2)", "90% or more (1)"]
    page.select_option("#relation", "part_of")
    assert (ranks(page), texts(page, "#states b")) == ([3], ["1", "1", "0", "0"])
    assert texts(page, "#floor option") == ["Any probability"]
    assert page.text_content("#title") == "1 link your graph may be missing"
    click(page, "Clear filters")
    page.fill("#search", "equations")
    assert (ranks(page), texts(page, "#relation option")[1:]) == ([2], ["Requires (1)"])
    page.fill("#search", "requires")
    assert ranks(page) == []
    click(page, "Clear filters")
    assert (ranks(page), page.input_value("#search")) == ([1, 2, 3], "")


def test_a_long_list_is_built_a_batch_at_a_time_and_a_new_filter_starts_at_the_top(show):
    page = show(*many(10_000))
    click(page, "Show more")
    assert ranks(page) == list(range(1, 61))
    page.select_option("#floor", "0.3")
    expect(page.locator(".card").first).to_be_in_viewport()
    click(page, "Clear filters")
    page.fill("#search", "9999")
    assert ranks(page) == [10_000]


def test_relations_take_turns_on_the_first_page(show):
    listed, graph = many(200)
    page = show([*listed, Suggestion(Triple("topic 1", "rare", "topic 2"), 0.1, ())], graph)
    assert "rare" in texts(page, ".card h2 em")[:20]


def test_cards_tell_namesakes_apart_and_implied_links_show_their_chain(show):
    page = show(*catalogue())
    first = page.locator(".card").first
    assert texts(first, "h2 code") == ["CS 3", "CS 9"]
    assert texts(first, ".about p")[0] == "CS 3 course · level 2 Lists and trees."
    assert len(ranks(page)) == 2
    click(page, "Already implied 1")
    assert texts(page, ".chain code") == [f"CS {number}" for number in range(1, 7)]


def test_search_picks_one_item_and_shows_it_in_its_graph(show):
    page = show(*catalogue())
    page.fill("#search", "cs 3")
    page.locator("#picks a").click()
    assert texts(page, ".leadsTo li") == ["Seminar CS 2 looks wrong"]
    assert texts(page, ".follows li") == ["Seminar CS 4", "Seminar CS 9 40%", "Seminar CS 6 30%"]
    page.get_by_text("2 further along").click()
    expect(page.locator(".follows details code")).to_have_text(["CS 5", "CS 6"])
    assert texts(page, "#kinds b") == ["2", "0", "1"]
    page.locator(".follows .suggested a").first.click()
    assert (ranks(page), texts(page, ".centre code")) == ([1], ["CS 9"])
    click(page, "Back to all items")
    assert (ranks(page), page.input_value("#search")) == ([1, 2], "cs 3")


@pytest.mark.parametrize("locale", ["en", "zh"])
def test_no_name_is_cut_off_at_any_width(show, locale):
    page = show(*catalogue("is_a_strongly_recommended_prerequisite_of", LONG), school=LONG, locale=locale)
    page.locator(".card h2 a").first.click()
    for kind in page.locator("#kinds button").all():
        kind.click()
        for width in (320, 400, 600, 761, 800, 1001, 1400):
            page.set_viewport_size({"width": width, "height": 800})
            assert not cut_off(page), width
        if page.locator("#clear").is_visible():
            page.click("#clear")
