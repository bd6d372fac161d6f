"""The one retry mechanism."""

import time

import pytest

from fedkg.errors import FedkgError, InputError
from fedkg.retry import not_bad_input, retry


@pytest.fixture
def pauses(monkeypatch):
    """A clock that moves only by sleeping."""
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: sum(slept))
    return slept


def failing(*errors):
    left = list(errors)

    def action():
        if left:
            raise left.pop(0)
        return "done"

    return action


def outages(count):
    return failing(*(FedkgError(f"outage {number}") for number in range(1, count + 1)))


def test_pauses_double_up_to_the_longest_and_each_failure_is_told(pauses):
    told = []
    result = retry(
        outages(4), when=not_bad_input, pauses=(1, 5), tell=lambda error, at: told.append((str(error), at))
    )
    assert (result, pauses) == ("done", [1, 2, 4, 5])
    assert told == [("outage 1", 0), ("outage 2", 1), ("outage 3", 3), ("outage 4", 7)]


@pytest.mark.parametrize(
    ("limit", "last"), [({"patience": 2.5}, 4), ({"patience": -1}, 1), ({"tries": 3}, 3)]
)
def test_the_last_failure_is_raised_at_the_limit(pauses, limit, last):
    with pytest.raises(FedkgError, match=f"outage {last}"):
        retry(outages(9), when=not_bad_input, pauses=(1, 1), **limit)


@pytest.mark.parametrize("error", [InputError("bad"), ValueError("a bug"), KeyboardInterrupt()])
def test_what_waiting_cannot_cure_is_raised_at_once(pauses, error):
    with pytest.raises(type(error)):
        retry(failing(error), when=not_bad_input, pauses=(1, 1))
    assert pauses == []


def test_a_long_outage_does_not_overflow_the_pause(pauses):
    assert retry(outages(1100), when=not_bad_input, pauses=(0.25, 10)) == "done"
    assert pauses[-1] == 10
