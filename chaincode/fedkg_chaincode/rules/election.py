"""Divide the eligible members into trainers and the committee's priority and random seats."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from fedkg_chaincode.rules.records import Rules, Standing, Terms
from fedkg_chaincode.rules.state import digest
from fedkg_chaincode.rules.trust import SEAT_TRUST, newcomer

MEMBERS_PER_SEAT = 4
FEWEST_SEATS = 3


class Roles(NamedTuple):
    priority: list[str]
    random: list[str]
    trainers: list[str]


def shuffled(members: Iterable[str], seed: str) -> list[str]:
    return sorted(members, key=lambda member: digest([seed, member]))


def elect(
    standings: dict[str, Standing],
    number: int,
    seed: str,
    last_trainers: Collection[str],
    rules: Rules,
    counted_trust: int,
) -> Roles:
    """Only members with `counted_trust` count toward the fewest trainers that a round may have."""
    eligible = shuffled(_eligible(standings, number), seed)
    # The distrusted all train, so trusted members must be spared to outnumber them there.
    spare = sum(1 if standings[member]["trust"] >= SEAT_TRUST else -1 for member in eligible)
    seats = 2 * min(rules["seats"], max(FEWEST_SEATS, spare // MEMBERS_PER_SEAT))
    counted = sum(standings[member]["trust"] >= counted_trust for member in eligible)
    committee_trains = counted - seats < rules["minTrainers"]
    if committee_trains:
        # A seat then costs no trainer, and a few seats drawn from a few members are easily captured.
        seats = 2 * rules["seats"]

    def must_rest(member: str) -> bool:
        return standings[member]["terms"] >= rules["maxConsecutiveTerms"]

    # A small federation cannot spare members, so there those who should rest only come last.
    candidates = [
        member
        for member in eligible
        if standings[member]["trust"] >= SEAT_TRUST and (committee_trains or not must_rest(member))
    ]
    if len(candidates) < 2:
        candidates = eligible
    seats = min(seats, len(candidates))

    # Sorting is stable, so the draw breaks every tie.
    by_trust = sorted(candidates, key=lambda member: (must_rest(member), -standings[member]["trust"]))
    priority = by_trust[: seats - seats // 2]
    rest = [member for member in candidates if member not in priority]
    random = sorted(rest, key=lambda member: (must_rest(member), member not in last_trainers))[: seats // 2]
    trainers = [member for member in eligible if committee_trains or member not in priority + random]
    return Roles(sorted(priority), sorted(random), sorted(trainers))


def has_everyone_in_both_roles(terms: Terms) -> bool:
    """Whether the first election seats every member and has it train, whatever the seed."""
    roles = elect({member: newcomer() for member in terms["members"]}, 1, "", (), terms["rules"], 0)
    return len(roles.priority + roles.random) == len(roles.trainers) == len(terms["members"])


def _eligible(standings: dict[str, Standing], number: int) -> list[str]:
    eligible = [
        member
        for member, standing in standings.items()
        if not standing["away_since"] and standing["suspended_through"] < number
    ]
    return eligible if len(eligible) >= 2 else list(standings)
