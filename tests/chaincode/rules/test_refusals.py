import pytest

from fedkg.ledger.interface import CallRefused
from fedkg_chaincode.rules.contract import invoke
from fedkg_chaincode.rules.state import Call, MemoryState, Refused, canonical
from tests.chaincode.rules.driver import Driver, address, names


@pytest.fixture
def driver():
    return Driver(names(14)).found()


def test_a_non_member_is_refused(driver):
    for operation in ("update", "commit", "reveal", "aggregate", "expire", "rejoin", "close"):
        with pytest.raises(CallRefused, match="stranger is not a member"):
            driver.ledger("stranger").submit(operation, {})


def test_a_wrong_role_is_refused(driver):
    scorer, trainer = driver.round["priority"][0], driver.round["trainers"][0]
    with pytest.raises(CallRefused, match=f"wrong role: {scorer} is not a trainer"):
        driver.update(scorer)
    driver.play_phase()
    with pytest.raises(CallRefused, match=f"wrong role: {trainer} is not on the committee"):
        driver.commit(trainer)


def test_a_wrong_phase_is_refused(driver):
    with pytest.raises(CallRefused, match="wrong phase: the federation is in train, not score"):
        driver.commit(driver.round["priority"][0])


def test_a_late_update_does_not_land_in_the_next_round(driver):
    driver.play_round()
    trainer = driver.round["trainers"][0]
    content = {"address": address(trainer, "old"), "samples": 1, "norm": 1, "progress": 0}
    with pytest.raises(CallRefused, match="for step 1, and the federation is at step 7"):
        driver.ledger(trainer).submit("update", {"step": 1, "content": content})


def test_a_second_submission_is_refused(driver):
    driver.update(driver.round["trainers"][0])
    with pytest.raises(CallRefused, match="second submission"):
        driver.update(driver.round["trainers"][0])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"store": "m999"}, "may use only its own"),
        ({"key": "../m001/file"}, "stays inside its store"),
        ({"key": "a/../../file"}, "stays inside its store"),
        ({"key": "/etc/passwd"}, "stays inside its store"),
        ({"key": "https://example.org/file"}, "stays inside its store"),
        ({"key": "file\n"}, "stays inside its store"),
        ({"sha256": "abc"}, "64 hexadecimal digits"),
        ({"size": True}, "whole number"),
        ({"member": "m001"}, "exactly these fields"),
    ],
)
def test_a_bad_address_is_refused_and_leaves_the_turn_open(driver, change, reason):
    trainer = driver.round["trainers"][0]
    with pytest.raises(CallRefused, match=reason):
        driver.act(
            trainer,
            "update",
            {"address": address(trainer, "") | change, "samples": 1, "norm": 1, "progress": 0},
        )
    driver.update(trainer)


@pytest.mark.parametrize(
    ("arguments", "request_id", "reason"),
    [
        (b'{"step":1.0}', "a", "whole numbers only"),
        (b'{"step":NaN}', "a", "whole numbers only"),
        (b'{"step": 1}', "a", "canonical form"),
        (b'{"step":1,"step":1}', "a", "canonical form"),
        (b"[]", "a", "canonical form"),
        (b'{"step":"\\ud800"}', "a", "not JSON"),
        (b"\xff", "a", "not JSON"),
        pytest.param(b"[" * 100_000, "a", "not JSON", id="deep"),
        pytest.param(b" " * 2_000_000, "a", "over the limit", id="long"),
        (b"{}", "", "request id"),
        (b"{}", "a/b", "request id"),
    ],
)
def test_a_malformed_call_is_refused(arguments, request_id, reason):
    with pytest.raises(Refused, match=reason):
        invoke(MemoryState(), Call("north", "expire", arguments, request_id))


def test_a_newer_ledger_is_refused():
    with pytest.raises(Refused, match=r"format 3.*upgrade"):
        invoke(MemoryState(head=canonical({"format": 3})), Call("north", "head", b"{}"))
