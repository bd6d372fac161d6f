"""Close a phase, once everyone due has acted or a majority states that its deadline has passed."""

from dataclasses import dataclass
from typing import Any

from fedkg_chaincode.rules import keys, shapes, trust
from fedkg_chaincode.rules.collusion import colluding_ballots
from fedkg_chaincode.rules.election import shuffled
from fedkg_chaincode.rules.head import (
    has_returned,
    open_phase,
    read_acts,
    read_expiries,
    read_head,
    require_member,
    require_step,
)
from fedkg_chaincode.rules.records import (
    OPEN_PHASES,
    Aggregate,
    Ballot,
    Commitment,
    GlobalModel,
    Head,
    Phase,
    Round,
    Submission,
    Terms,
    committee,
    majority,
)
from fedkg_chaincode.rules.rounds import end_round, enough_updates, hold_election
from fedkg_chaincode.rules.state import Records, Refused, digest
from fedkg_chaincode.rules.verdicts import judge
from fedkg_chaincode.rules.versions import VERSIONS


def ballot_digest(scorer: str, step: int, ballot: Ballot) -> str:
    """Names the scorer and the scoring step, so that nobody can pass off another's commitment as its own."""
    return digest([scorer, step, ballot])


def close(records: Records, sender: str, arguments: dict[str, Any]) -> None:
    require_member(records, sender)
    shapes.record(step=shapes.integer(), now=shapes.TIME)(arguments, "the arguments")
    head = read_head(records)
    require_step(head, arguments["step"], *OPEN_PHASES)
    head["opened_by"], head["opened_at"] = sender, arguments["now"]
    _PhaseEnd(
        records, head, records.get(keys.terms(head["terms"])), records.get(keys.round_(head["round"]))
    ).run()


@dataclass
class _PhaseEnd:
    records: Records
    head: Head
    terms: Terms
    round: Round

    def run(self) -> None:
        acts = read_acts(self.records, self.head["step"], self.round["due"])
        self._take_attendance(acts)
        match self.head["phase"]:
            case "train":
                self._after_training(acts)
            case "score":
                self._after_scoring(acts)
            case "reveal":
                self._after_revealing(acts)
            case _:
                self._after_aggregating(acts)

    def _take_attendance(self, acts: dict[str, Any]) -> None:
        members, step, phase = self.terms["members"], self.head["step"], self.head["phase"]
        absent = [member for member in self.round["due"] if member not in acts]
        if absent and len(read_expiries(self.records, step, members)) < majority(members):
            raise Refused(
                f"{phase} still awaits {', '.join(absent)}, and no majority says its deadline has passed"
            )
        for member in members:
            if member in acts or has_returned(self.records, self.round, member):
                self.round["standings"][member]["away_since"] = 0
        for member in absent:
            self.round["standings"][member]["away_since"] = step
            if phase == "reveal":
                self._offence(member, "withheld-reveal")
            else:
                trust.report(self.round, member, "missed-deadline", phase=phase)
        if phase != "reveal":
            trust.penalise_minority(self.round, absent, len(self.round["due"]))

    def _after_training(self, submissions: dict[str, Submission]) -> None:
        self.round["submissions"] = submissions
        for trainer, submission in submissions.items():
            self.round["stated_norms"][trainer] = submission["norm"]
            self.round["stated_samples"][trainer] = submission["samples"]
            self._note_progress(trainer, submission.get("progress"))
        scorers = self._present(committee(self.round))
        if submissions and scorers:
            self._open("score", scorers)
        else:
            self._judge({})

    def _after_scoring(self, commitments: dict[str, Commitment]) -> None:
        if commitments:
            self._open("reveal", list(commitments))
        else:
            self._judge({})

    def _after_revealing(self, revealed: dict[str, Ballot]) -> None:
        scoring_step = self.head["step"] - 1
        commitments = read_acts(self.records, scoring_step, list(revealed))
        ballots = {}
        for scorer, ballot in revealed.items():
            listed = sorted([*ballot["scores"], *ballot["faults"]])
            owed = sorted(self.round["submissions"].keys() - {scorer})
            if ballot_digest(scorer, scoring_step, ballot) != commitments[scorer]["digest"]:
                self._offence(scorer, "reveal-mismatch")
            elif listed != owed or ballot["copies"].keys() != ballot["scores"].keys():
                self._offence(scorer, "invalid-ballot")
            else:
                ballots[scorer] = ballot
                self._note_progress(scorer, ballot.get("progress") if self.round["trainers"] else None)
        for scorer, accused in colluding_ballots(self.round, ballots).items():
            del ballots[scorer]
            self._offence(scorer, "sweeping-ballot", accused=accused)
        self._judge(ballots)

    def _judge(self, ballots: dict[str, Ballot]) -> None:
        round_, rules, version = self.round, self.terms["rules"], VERSIONS[self.head["format"]]
        round_["seed"] = digest([round_["seed"], [ballot["salt"] for ballot in ballots.values()]])
        if not round_["trainers"]:
            hold_election(self.records, self.head, self.terms, round_, [])
            return
        judge(round_, self.head["attempt"], ballots, rules, version)
        passed = {update["member"] for update in round_["accepted"]}
        retrainers = self._present([trainer for trainer in round_["trainers"] if trainer not in passed])
        seated = committee(round_)
        if len(passed) >= enough_updates(round_, rules):
            round_["plan"] = version.plan(round_, rules)
            drawn = [
                member for member in shuffled(self.terms["members"], round_["seed"]) if member not in seated
            ]
            self._open("aggregate", self._present(seated + drawn)[: self._panel_size()])
        elif (
            retrainers
            and self.head["attempt"] < rules["maxAttempts"]
            and 2 * len(self._present(seated)) > len(seated)
        ):
            self.head["attempt"] += 1
            self._open("train", retrainers)
        else:
            end_round(self.records, self.head, self.terms, round_)

    def _after_aggregating(self, results: dict[str, Aggregate]) -> None:
        """A result stands when the whole panel reaches it, or a majority of all members does."""
        members, recounting = self.terms["members"], self.head["phase"] == "recount"
        camps: dict[tuple[str, int, int], list[str]] = {}
        for member, result in results.items():
            address = result["address"]
            camps.setdefault((address["sha256"], address["size"], result["change"]), []).append(member)
        agreed: list[str] = max(camps.values(), key=len, default=[])
        if len(agreed) >= (majority(members) if recounting else min(majority(members), self._panel_size())):
            for member in sorted(results.keys() - agreed):
                self._offence(member, "false-aggregate", others=len(agreed))
            self.round["model"] = GlobalModel(
                round=self.round["number"],
                addresses=[results[member]["address"] for member in agreed],
                change=results[agreed[0]]["change"],
            )
        elif not recounting:
            present = self._present(members)
            self._open("recount", present if len(present) >= majority(members) else members)
            return
        end_round(self.records, self.head, self.terms, self.round)

    def _note_progress(self, member: str, progress: int | None) -> None:
        if progress is not None:
            self.round["optimiser"]["reports"][member] = progress

    def _panel_size(self) -> int:
        return len(committee(self.round)) + self.terms["rules"]["extraAggregators"]

    def _present(self, members: list[str]) -> list[str]:
        return [member for member in members if not self.round["standings"][member]["away_since"]]

    def _offence(self, member: str, code: str, **figures: object) -> None:
        trust.report(self.round, member, code, "", **figures)
        trust.penalise(self.round, member)

    def _open(self, phase: Phase, due: list[str]) -> None:
        open_phase(self.records, self.head, self.round, phase, due)
