"""Which refusals of the contract matter."""

import pytest

from fedkg.ledger.interface import CallRefused
from fedkg.ledger.reading import read_head
from fedkg.member.decide import Send
from fedkg.member.sending import send
from tests.setups import Members


def test_a_lost_race_passes_and_a_refusal_that_would_last_is_raised(tmp_path):
    members = Members(tmp_path).play_until("train")
    ledger = members.runners["north"].ledger
    step = read_head(ledger)["step"]
    malformed = Send("update", {"step": step, "content": {}})
    for write in (malformed, Send("approve", {"terms": {}})):
        with pytest.raises(CallRefused):
            send(ledger, "north", write)
    assert not send(ledger, "north", Send("close", {"step": step - 1, "now": 0}))
    assert not send(ledger, "north", Send("update", {"step": step - 1, "content": {}}))
    members.turn("north")
    assert not send(ledger, "north", malformed)
    assert send(ledger, "north", Send("expire", {"step": step}))
