"""Turn the committee's ballots into a verdict on each update, and adapt ws, bs and trust."""

from collections import Counter
from typing import NamedTuple

from fedkg_chaincode.rules import trust
from fedkg_chaincode.rules.reasons import SENTENCES
from fedkg_chaincode.rules.records import (
    ONE,
    Ballot,
    LocalUpdate,
    Round,
    Rules,
    Verdict,
    committee,
    decimal,
    median,
)
from fedkg_chaincode.rules.versions import Version

WS_RANGE = (ONE // 4, 3 * ONE // 4)


class Tally(NamedTuple):
    votes: dict[str, int]
    whole: int
    priority: int | None
    random: int | None
    combined: int
    """ws * sf + (1 - ws) * sr, before the bias."""
    is_split: bool
    """Over a third of the votes lie a whole point above as many others."""


def judge(round_: Round, attempt: int, ballots: dict[str, Ballot], rules: Rules, version: Version) -> None:
    tallies = {trainer: _tally(round_, trainer, ballots) for trainer in sorted(round_["submissions"])}
    verdicts = [_verdict(round_, attempt, trainer, tally, ballots) for trainer, tally in tallies.items()]
    round_["verdicts"] += verdicts
    for verdict in verdicts:
        if verdict["accepted"]:
            _accept(round_, verdict)
    if judged := [(each, tally) for each in verdicts if (tally := tallies[each["member"]])]:
        _move_trust(round_, attempt, judged, version)
        _adapt(round_, [tally for _, tally in judged], rules)
    round_["submissions"] = {}


def _move_trust(round_: Round, attempt: int, judged: list[tuple[Verdict, Tally]], version: Version) -> None:
    if 4 * sum(tally.is_split for _, tally in judged) > len(judged):
        # Nothing shows which camp lies, and a bloc must not vote itself more seats.
        rejected = [each["member"] for each, tally in judged if not each["accepted"] and not tally.is_split]
    else:
        rejected = [each["member"] for each, _ in judged if not each["accepted"]]
        for verdict, _ in judged:
            if verdict["accepted"]:
                trust.reward(round_, verdict["member"], _merit(verdict))
        version.judge_scorers(round_, [tally.votes for _, tally in judged])
    # A member that trains again is not penalised twice for one round.
    if attempt == 1:
        # The distrusted crowd the trainers' side, so a minority of the members can be two thirds of it.
        trust.penalise_minority(round_, rejected, min(len(round_["standings"]), 4 * len(judged) // 3))


def _tally(round_: Round, trainer: str, ballots: dict[str, Ballot]) -> Tally | None:
    votes = {
        scorer: ballot["scores"].get(trainer, -ONE) for scorer, ballot in ballots.items() if scorer != trainer
    }
    if not votes or 2 * len(votes) < len(set(committee(round_)) - {trainer}):
        return None
    # A small half is easily captured, so its median is held within the whole committee's middle third.
    ordered = sorted(votes.values())
    low, high = ordered[len(ordered) // 3], ordered[-1 - len(ordered) // 3]

    def median_of(half: list[str]) -> int | None:
        cast = [votes[scorer] for scorer in half if scorer in votes]
        return min(max(median(cast), low), high) if cast else None

    whole, sf, sr = median(ordered), median_of(round_["priority"]), median_of(round_["random"])
    combined = whole if sf is None or sr is None else (round_["ws"] * sf + (ONE - round_["ws"]) * sr) // ONE
    return Tally(votes, whole, sf, sr, combined, high - low >= ONE)


def _verdict(
    round_: Round, attempt: int, trainer: str, tally: Tally | None, ballots: dict[str, Ballot]
) -> Verdict:
    address = round_["submissions"][trainer]["address"]
    verdict = Verdict(
        member=trainer,
        attempt=attempt,
        accepted=False,
        code="unjudged",
        reason=SENTENCES["unjudged"],
        score=None,
        priority_median=None,
        random_median=None,
        addresses=[address],
    )
    for scorer, ballot in ballots.items():
        if trainer in ballot["copies"]:
            verdict["addresses"].append({**address, "store": scorer, "key": ballot["copies"][trainer]})
    if tally is None:
        return verdict
    faults = sorted(ballot["faults"][trainer] for ballot in ballots.values() if trainer in ballot["faults"])
    if 2 * len(faults) >= len(tally.votes):
        verdict["code"] = fault = Counter(faults).most_common(1)[0][0]
        verdict["reason"] = SENTENCES[fault].format(count=len(faults), scorers=len(tally.votes))
        return verdict
    score = tally.combined + round_["bs"]
    against = sum(vote < 0 for vote in tally.votes.values())
    verdict["score"], verdict["priority_median"], verdict["random_median"] = (
        score,
        tally.priority,
        tally.random,
    )
    verdict["accepted"] = score >= 0
    verdict["code"] = "passed" if score >= 0 else "harmful"
    verdict["reason"] = SENTENCES["scored"].format(
        score=decimal(score), against=against, scorers=len(tally.votes)
    )
    findings = sorted(
        ballots[scorer]["findings"][trainer]
        for scorer, vote in tally.votes.items()
        if trainer in ballots[scorer]["findings"] and (vote >= 0) == verdict["accepted"]
    )
    for finding, count in Counter(findings).most_common(1):
        if not verdict["accepted"] or 2 * count > len(tally.votes):
            verdict["reason"] += " " + SENTENCES[finding].format(count=count)
    return verdict


def _merit(verdict: Verdict) -> int:
    return min(max(verdict["score"] or 0, 1), ONE)


def _accept(round_: Round, verdict: Verdict) -> None:
    member = verdict["member"]
    round_["accepted"].append(
        LocalUpdate(
            member=member,
            addresses=verdict["addresses"],
            samples=round_["submissions"][member]["samples"],
            merit=_merit(verdict),
            count=len(round_["accepted"]) + 1,
        )
    )


def _adapt(round_: Round, tallies: list[Tally], rules: Rules) -> None:
    """ws leans to the half that is nearer the whole committee. bs grows as the typical score falls."""
    priority_error = sum(abs(tally.priority - tally.whole) for tally in tallies if tally.priority is not None)
    random_error = sum(abs(tally.random - tally.whole) for tally in tallies if tally.random is not None)
    errors = priority_error + random_error
    ws = min(max(ONE * random_error // errors, WS_RANGE[0]), WS_RANGE[1]) if errors else ONE // 2
    round_["ws"] += (ws - round_["ws"]) // 4

    # Never negative, so the bias cannot turn away an update that the committee found harmless.
    typical = max(0, median(tally.combined for tally in tallies))
    round_["bs"] = min((round_["bs"] + rules["maxBias"] * (ONE - typical) // ONE) // 2, rules["maxBias"])
