"""Play scripted rounds against the contract on any ledger, with made-up addresses in place of weights."""

import json
import uuid

from fedkg.ledger.interface import CallRefused, Entry
from fedkg.ledger.reading import read_head, read_round, read_view
from fedkg.manifest.federation import FederationSpec
from fedkg.manifest.terms import to_terms
from fedkg_chaincode.rules.contract import invoke
from fedkg_chaincode.rules.phases import ballot_digest
from fedkg_chaincode.rules.records import ONE
from fedkg_chaincode.rules.state import Call, MemoryState, Refused, canonical, digest


def names(count):
    return [f"m{index:03}" for index in range(count)]


def make_terms(members, **rules):
    return to_terms(FederationSpec(members=list(members), relations=[{"name": "requires"}], rules=rules))


def address(member, content):
    return {"store": member, "key": "weights/file", "sha256": digest(content), "size": 100}


def codes(round_, kind="incidents"):
    return {each["member"]: each["code"] for each in round_[kind]}


def honest(scorer, trainer):
    return 0.6


class MemoryLedger:
    """One member's connection to a ledger in memory. Much quicker than a file."""

    def __init__(self, state, entries, member):
        self.state, self.entries, self.member = state, entries, member
        self.get = state.get

    def put(self, key, value):
        self.writes[key] = value

    def submit(self, operation, arguments, request_id=None):
        call = Call(self.member, operation, canonical(arguments), request_id or uuid.uuid4().hex)
        self.writes = {}
        self._invoke(call)
        self.state.update(self.writes)
        if self.writes:
            self.entries.append(Entry(call, self.writes))

    def query(self, operation, arguments):
        return json.loads(self._invoke(Call(self.member, operation, canonical(arguments))))

    def history(self):
        return iter(self.entries)

    def _invoke(self, call):
        try:
            return invoke(self, call)
        except Refused as refusal:
            raise CallRefused(str(refusal)) from None


def in_memory(state=None):
    """A `connect` function for a new ledger."""
    state, entries = MemoryState() if state is None else state, []
    return lambda member: MemoryLedger(state, entries, member)


class Driver:
    """`connect` gives a member's connection. `absent` members do nothing, and the others time them out."""

    def __init__(self, members, connect=None, **rules):
        self.members = list(members)
        self.terms = make_terms(members, **rules)
        self.absent = set()
        self._connect = connect or in_memory()
        self._ledgers = {}
        self.salt = ""
        self.progress = lambda member: 0
        self.ballots, self.commitments = {}, {}

    def ledger(self, member=None):
        member = member or next(each for each in self.members if each not in self.absent)
        if member not in self._ledgers:
            self._ledgers[member] = self._connect(member)
        return self._ledgers[member]

    @property
    def head(self):
        return read_head(self.ledger())

    @property
    def round(self):
        return read_view(self.ledger())["round"]

    def past(self, number):
        return read_round(self.ledger(), number)

    def trust(self, member):
        return self.round["standings"][member]["trust"] / ONE

    def due(self):
        return [member for member in self.round["due"] if member not in self.absent]

    def found(self):
        self.change_terms(self.terms, self.members)
        while not self.round["trainers"]:
            self.play_phase()
        return self

    def change_terms(self, terms, approvers):
        for member in approvers:
            self.ledger(member).submit("approve", {"terms": terms})
        self.ledger(approvers[0]).submit("adopt", {"terms": digest(terms), "now": 0})
        self.terms, self.members = terms, terms["members"]

    def act(self, member, operation, content):
        self.ledger(member).submit(operation, {"step": self.head["step"], "content": content})

    def update(self, member, samples=100, norm=ONE):
        content = {"address": address(member, [member, self.head["step"]]), "samples": samples, "norm": norm}
        self.act(member, "update", content | self.report(member))

    def report(self, member):
        return {"progress": round(self.progress(member) * ONE)} if self.head["format"] > 1 else {}

    def commit(self, scorer, score=honest, itself=False, findings=None):
        """`score` gives a number, or the name of a fault."""
        step = self.head["step"]
        votes = {
            trainer: score(scorer, trainer)
            for trainer in self.round["submissions"]
            if trainer != scorer or itself
        }
        scores = {trainer: round(vote * ONE) for trainer, vote in votes.items() if not isinstance(vote, str)}
        self.ballots[scorer] = ballot = {
            "salt": digest([self.salt, scorer, step]),
            "scores": scores,
            "findings": findings or {trainer: "harmful" for trainer, vote in scores.items() if vote < 0},
            "faults": {trainer: vote for trainer, vote in votes.items() if isinstance(vote, str)},
            "copies": dict.fromkeys(scores, "copies/file"),
            **self.report(scorer),
        }
        self.commitments[scorer] = {"digest": ballot_digest(scorer, step, ballot), "sealed": ""}
        self.act(scorer, "commit", self.commitments[scorer])

    def reveal(self, scorer):
        self.act(scorer, "reveal", self.ballots[scorer])

    def aggregate(self, member, result="true", change=ONE // 10):
        self.act(member, "aggregate", {"address": address(member, result), "change": change})

    def close(self):
        view = read_view(self.ledger())
        step = view["head"]["step"]
        if view["acted"] != view["round"]["due"]:
            for member in self.members:
                if member not in self.absent and member not in view["expired"]:
                    self.ledger(member).submit("expire", {"step": step})
        self.ledger().submit("close", {"step": step, "now": 0})

    def play_phase(self, score=honest, change=ONE // 10):
        phase = self.head["phase"]
        for member in self.due():
            if phase == "train":
                self.update(member)
            elif phase == "score":
                self.commit(member, score)
            elif phase == "reveal":
                self.reveal(member)
            else:
                self.aggregate(member, change=change)
        self.close()

    def play_until(self, phase, score=honest):
        while self.head["phase"] != phase:
            self.play_phase(score)
        return self

    def play_round(self, score=honest, change=ONE // 10):
        """Returns the record of the round that was played."""
        number = self.head["round"]
        while self.head["round"] == number and self.head["phase"] != "finished":
            self.play_phase(score, change)
        return self.past(number)
