"""The trust table. Trust is earned slowly and lost quickly."""

from fedkg_chaincode.rules.reasons import SENTENCES
from fedkg_chaincode.rules.records import ONE, Incident, Round, Rules, Standing, committee, decimal

FIRST_TRUST = 500_000
SEAT_TRUST = 400_000
"""Below this a member still trains, and has no seat."""
SUSPENSION_TRUST = 200_000
PROBATION_TRUST = 250_000
"""After a suspension: one more offence suspends again, and two accepted updates earn back a seat."""
SPOILT_BALLOT_CODES = ("withheld-reveal", "reveal-mismatch", "invalid-ballot")
MOST_SPOILT_BALLOTS = 2


def newcomer() -> Standing:
    return Standing(trust=FIRST_TRUST, terms=0, suspensions=0, suspended_through=0, away_since=0)


def move_trust(round_: Round, member: str, target: int) -> None:
    standing = round_["standings"][member]
    gap = target - standing["trust"]
    standing["trust"] += gap // 8 if gap > 0 else gap // 3


def reward(round_: Round, member: str, merit: int) -> None:
    """An accepted update never costs trust, or copying a member's update would be a way to harm it."""
    move_trust(round_, member, max(merit, round_["standings"][member]["trust"]))


def penalise(round_: Round, member: str) -> None:
    move_trust(round_, member, 0)


def penalise_minority(round_: Round, failed: list[str], among: int) -> None:
    """When most fail, the fault is likelier the committee's or a store's, and nobody loses trust."""
    if 2 * len(failed) <= among:
        for member in failed:
            penalise(round_, member)


def shares(round_: Round, most_samples: int) -> dict[str, int]:
    """Each accepted update's weight in the average."""
    return {
        update["member"]: min(update["samples"], most_samples)
        * max(1, round_["standings"][update["member"]]["trust"] * update["merit"] // ONE)
        for update in round_["accepted"]
    }


def report(round_: Round, member: str, code: str, sentence: str = "", **figures: object) -> None:
    reason = SENTENCES[sentence or code].format(**figures)
    round_["incidents"].append(Incident(member=member, code=code, reason=reason))


def count_spoilt_ballots(round_: Round) -> None:
    """Good updates win a seat back, so penalties alone would never stop one who spoils every ballot."""
    spoilers = {each["member"] for each in round_["incidents"] if each["code"] in SPOILT_BALLOT_CODES}
    for member in committee(round_):
        standing = round_["standings"][member]
        count = standing.pop("spoilt_ballots", 0) + 1
        if member in spoilers:
            standing["spoilt_ballots"] = count
            if count > MOST_SPOILT_BALLOTS:
                standing["trust"] = 0


def suspend_offenders(round_: Round, rules: Rules) -> None:
    """Suspend the least trusted, while always leaving a majority eligible."""
    standings, number = round_["standings"], round_["number"]
    free = [member for member in standings if standings[member]["suspended_through"] <= number]
    room = len(free) - (len(standings) // 2 + 1)
    for member in sorted(free, key=lambda member: (standings[member]["trust"], member))[: max(room, 0)]:
        standing = standings[member]
        if standing["trust"] < SUSPENSION_TRUST:
            standing["suspensions"] += 1
            standing["suspended_through"] = number + standing["suspensions"] * rules["suspensionRounds"]
            spoilt = standing.get("spoilt_ballots", 0)
            report(
                round_,
                member,
                "suspended",
                "suspended-for-ballots" if spoilt > MOST_SPOILT_BALLOTS else "",
                trust=decimal(standing["trust"]),
                spoilt=spoilt,
                through=standing["suspended_through"],
                probation=decimal(PROBATION_TRUST),
            )
            standing["trust"] = PROBATION_TRUST
