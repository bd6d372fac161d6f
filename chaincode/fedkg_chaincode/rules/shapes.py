"""Check the shape of a call's arguments, which come from another institution."""

import re
from collections.abc import Callable
from typing import Any, get_args

from fedkg_chaincode.rules.records import ONE, RULES_VERSION, Fault, Finding
from fedkg_chaincode.rules.state import Refused

MAX_MEMBERS = 500
MAX_RELATIONS = 2000
MAX_NAME = 200
MAX_NORM = 10**12
MAX_INTEGER = 2**53 - 1
NAME_CHARACTER = r"[^\x00-\x1f\x7f-\x9f]"
KEY_PATTERN = r"(?=.{1,200}\Z)[\w-][\w.-]*(/[\w-][\w.-]*)*"

Shape = Callable[[Any, str], None]
"""Takes a value and the name to call it by, and refuses a value that does not fit."""


def integer(low: int = 0, high: int = MAX_INTEGER) -> Shape:
    def check(value: Any, name: str) -> None:
        if type(value) is not int or not low <= value <= high:
            raise Refused(f"{name} must be a whole number from {low} to {high}")

    return check


def text(pattern: str, meaning: str) -> Shape:
    def check(value: Any, name: str) -> None:
        if not isinstance(value, str) or not re.fullmatch(pattern, value, re.ASCII):
            raise Refused(f"{name} must be {meaning}")

    return check


def record(**fields: Shape) -> Shape:
    def check(value: Any, name: str) -> None:
        if not isinstance(value, dict) or value.keys() != fields.keys():
            raise Refused(f"{name} must have exactly these fields: {', '.join(fields) or 'none'}")
        for field, shape in fields.items():
            shape(value[field], f"{name}.{field}")

    return check


def list_of(shape: Shape, fewest: int, most: int) -> Shape:
    def check(value: Any, name: str) -> None:
        if not isinstance(value, list) or not fewest <= len(value) <= most:
            raise Refused(f"{name} must be a list of {fewest} to {most} items")
        for index, item in enumerate(value):
            shape(item, f"{name}[{index}]")

    return check


def by_name(shape: Shape) -> Shape:
    def check(value: Any, name: str) -> None:
        if not isinstance(value, dict) or len(value) > MAX_MEMBERS:
            raise Refused(f"{name} must be an object of at most {MAX_MEMBERS} entries")
        for key, item in value.items():
            NAME(key, f"a key of {name}")
            shape(item, f"{name}.{key}")

    return check


def nullable(shape: Shape) -> Shape:
    return lambda value, name: None if value is None else shape(value, name)


def _setting(value: Any, name: str) -> None:
    (NAME if isinstance(value, str) else integer())(value, name)


NAME = text(f"{NAME_CHARACTER}{{1,{MAX_NAME}}}", f"1 to {MAX_NAME} characters, none a control character")
SHA256 = text("[0-9a-f]{64}", "64 hexadecimal digits")
KEY = text(KEY_PATTERN, "a relative path of letters, digits and ._- that stays inside its store")
TIME = integer(0, 2**35)
ADDRESS = record(store=NAME, key=KEY, sha256=SHA256, size=integer(1))
SUBMISSION_FIELDS = {"address": ADDRESS, "samples": integer(1, 10**10), "norm": integer(0, MAX_NORM)}
COMMITMENT = record(digest=SHA256, sealed=text("[A-Za-z0-9+/=]*", "base64"))
BALLOT_FIELDS = {
    "salt": SHA256,
    "scores": by_name(integer(-ONE, ONE)),
    "findings": by_name(text("|".join(get_args(Finding)), "a known finding")),
    "faults": by_name(text("|".join(get_args(Fault)), "a known fault")),
    "copies": by_name(KEY),
}
AGGREGATE = record(address=ADDRESS, change=integer())
VERSION = integer(1, RULES_VERSION)
RULE_FIELDS = {
    "version": VERSION,
    **dict.fromkeys(
        ("maxRounds", "seats", "minTrainers", "maxConsecutiveTerms", "maxAttempts"), integer(1, 1000 * ONE)
    ),
    **dict.fromkeys(("workSeconds", "revealSeconds", "retainRounds"), integer(1, 1000 * ONE)),
    **dict.fromkeys(
        ("convergenceThreshold", "enoughUpdates", "maxBias", "suspensionRounds", "extraAggregators"),
        integer(0, ONE),
    ),
    **dict.fromkeys(("normLimit", "sampleLimit"), integer(ONE, 1000 * ONE)),
}
"""The rules that every version has."""
TERMS = record(
    members=list_of(NAME, 2, MAX_MEMBERS),
    relations=list_of(record(name=NAME, acyclic=integer(0, 1), symmetric=integer(0, 1)), 1, MAX_RELATIONS),
    model=by_name(_setting),
    seed=integer(),
    rules=by_name(integer()),
)
