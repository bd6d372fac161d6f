"""The cases that every ledger passes.

A subclass gives two fixtures: `members`, three names or more, and `connect`, which opens a member's
connection to a ledger that is empty at the start of each test.
"""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fedkg.audit.replay import Replay
from fedkg.ledger.interface import CallRefused
from fedkg.ledger.reading import read_head, read_view
from fedkg_chaincode.rules.state import digest
from tests.chaincode.rules.driver import Driver, address, in_memory, make_terms

PATIENCE_SECONDS = 60


def wait_for_step(ledger, step):
    """Another member's write may reach this member's view of the ledger a moment later."""
    while read_head(ledger)["step"] < step:
        assert ledger.wait(PATIENCE_SECONDS)


class LedgerCases:
    def test_a_write_is_in_its_senders_name_wakes_others_and_is_applied_once(self, connect, members):
        writer, watcher = connect(members[0]), connect(members[1])
        assert read_head(watcher)["phase"] == "founding"
        first, second = make_terms(members), make_terms(members, max_rounds=7)

        writer.submit("approve", {"terms": first}, "request-1")
        assert read_view(writer)["approvals"] == {members[0]: digest(first)}
        assert watcher.wait(PATIENCE_SECONDS)

        writer.submit("approve", {"terms": second}, "request-2")
        writer.submit("approve", {"terms": first}, "request-1")
        assert read_view(writer)["approvals"] == {members[0]: digest(second)}
        calls = [(entry.call.sender, entry.call.request_id) for entry in writer.history()]
        assert calls == [(members[0], "request-1"), (members[0], "request-2")]

    def test_a_refusal_gives_its_reason_and_writes_nothing(self, connect, members):
        ledger = connect(members[0])
        with pytest.raises(CallRefused, match=f"{members[0]} is not a member"):
            ledger.submit("expire", {"step": 0})
        with pytest.raises(CallRefused, match="no operation 'erase'"):
            ledger.submit("erase", {})
        with pytest.raises(CallRefused, match="no round 3"):
            ledger.query("round", {"number": 3})
        assert list(ledger.history()) == []

    def test_members_act_at_once_and_one_of_them_closes(self, connect, members):
        driver = Driver(members, connect).found()

        def update(member):
            wait_for_step(driver.ledger(member), 1)
            content = {"address": address(member, member), "samples": 1, "norm": 1, "progress": 0}
            driver.ledger(member).submit("update", {"step": 1, "content": content})

        def close(member):
            while len(read_view(driver.ledger(member))["acted"]) < len(members) and (
                read_head(driver.ledger(member))["step"] == 1
            ):
                assert driver.ledger(member).wait(PATIENCE_SECONDS)
            try:
                driver.ledger(member).submit("close", {"step": 1, "now": 0})
            except CallRefused as refusal:
                return str(refusal).partition(":")[0]
            return "closed"

        with ThreadPoolExecutor(len(members)) as pool:
            list(pool.map(update, members))
            outcomes = sorted(pool.map(close, members))
        assert outcomes == ["closed"] + ["wrong phase"] * (len(members) - 1)
        wait_for_step(driver.ledger(), 2)
        assert sorted(driver.round["submissions"]) == sorted(members)

    def test_the_same_calls_give_the_same_state_and_history_replays(self, connect, members):
        driver, reference = Driver(members, connect).found(), Driver(members, in_memory()).found()
        assert driver.play_round() == reference.play_round()
        assert read_view(driver.ledger()) == read_view(reference.ledger())

        def without_receipts(ledger):
            state = Replay(ledger.history()).state
            return {key: value for key, value in state.items() if not key.startswith("request/")}

        assert without_receipts(driver.ledger()) == without_receipts(reference.ledger())
