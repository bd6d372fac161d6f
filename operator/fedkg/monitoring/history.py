"""What the rounds so far add up to. Counted from the ledger alone, so a restart changes no figure."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, field

from fedkg.ledger.interface import Ledger
from fedkg.ledger.reading import read_round
from fedkg_chaincode.rules.records import Round, Verdict, View


@dataclass
class Totals:
    rounds: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    changes: list[int] = field(default_factory=list)
    """The weight changes of the two latest models, the newer first."""
    abandoned_in_a_row: int = 0
    failed_aggregations: int = 0
    verdicts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By member and code, as are the incidents."""
    incidents: Counter[tuple[str, str]] = field(default_factory=Counter)
    rejected_in_a_row: Counter[str] = field(default_factory=Counter)
    scores: dict[tuple[str, str], int | None] = field(default_factory=dict)
    """Of each member's latest scored update, by member and kind."""

    def add(self, round_: Round) -> None:
        self.rounds += 1
        self.incidents.update((each["member"], each["code"]) for each in round_["incidents"])
        for verdict in round_["verdicts"]:
            self._add_verdict(verdict)
        if round_["model"]:
            self.changes = [round_["model"]["change"], *self.changes[:1]]
        if round_["outcome"] != "open":
            self.outcomes[round_["outcome"]] += 1
            self.abandoned_in_a_row = 0 if round_["model"] else self.abandoned_in_a_row + 1
            self.failed_aggregations += bool(round_["plan"] and not round_["model"])

    def _add_verdict(self, verdict: Verdict) -> None:
        member = verdict["member"]
        self.verdicts[member, verdict["code"]] += 1
        if verdict["score"] is not None:
            self.scores |= {
                (member, "combined"): verdict["score"],
                (member, "priority-median"): verdict["priority_median"],
                (member, "random-median"): verdict["random_median"],
            }
        if verdict["accepted"]:
            self.rejected_in_a_row[member] = 0
        # An update that nobody judged says nothing of its trainer.
        elif verdict["code"] != "unjudged":
            self.rejected_in_a_row[member] += 1


class History:
    """Past rounds never change, so each is read once."""

    def __init__(self) -> None:
        self._past = Totals()

    def totals(self, ledger: Ledger, view: View) -> Totals:
        # A peer that lags behind the last one shows an earlier round.
        if view["head"]["round"] <= self._past.rounds:
            self._past = Totals()
        for number in range(self._past.rounds + 1, view["head"]["round"]):
            self._past.add(read_round(ledger, number))
        totals = Totals(**{name: copy(value) for name, value in vars(self._past).items()})
        if view["round"]:
            totals.add(view["round"])
        return totals
