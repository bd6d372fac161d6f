"""The rounds that docs/protocol.md works through, played against the contract."""

from pathlib import Path

from fedkg_chaincode.rules.records import ONE
from tests.chaincode.rules.driver import Driver

PAGE = Path(__file__).parents[3] / "docs/protocol.md"
MEMBERS = ["ash", "birch", "cedar", "elm", "fir"]


def tables(first_heading):
    """The page's tables whose first column has this heading, each as cells by row and column."""
    for block in PAGE.read_text().split("\n\n"):
        header, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines())
        if header[:1] == [first_heading]:
            yield {row[0]: dict(zip(header, row, strict=True)) for row in rows[1:]}


def test_the_pages_seats_verdicts_and_trust_are_the_contracts():
    driver, page = Driver(MEMBERS).found(), " ".join(PAGE.read_text().split())
    rounds = list(zip(tables("Scorer"), tables("Update of"), strict=True))
    assert len(rounds) == 2
    for votes, results in rounds:
        seats = {member: half for half in ("priority", "random") for member in driver.round[half]}
        assert {scorer: row["Seat"] for scorer, row in votes.items()} == seats
        round_ = driver.play_round(lambda scorer, trainer, votes=votes: float(votes[scorer][trainer]))
        for verdict in round_["verdicts"]:
            row = results[verdict["member"]]
            figures = {
                "sf": verdict["priority_median"],
                "sr": verdict["random_median"],
                "Score": verdict["score"],
                "Trust": round_["standings"][verdict["member"]]["trust"],
            }
            assert row["Verdict"] == f"`{verdict['code']}`"
            assert all(abs(float(row[name]) - value / ONE) < 0.0006 for name, value in figures.items()), (
                figures
            )
        assert f"ws = {round_['ws'] / ONE:.3f} and bs = {round_['bs'] / ONE:.3f}" in page
