"""All that differs between the versions of the rules. The other modules serve every version."""

from typing import Any, Protocol

from fedkg_chaincode.rules import version1, version2
from fedkg_chaincode.rules.records import Head, Plan, Round, Rules, Terms
from fedkg_chaincode.rules.shapes import Shape
from fedkg_chaincode.rules.state import Records


class Version(Protocol):
    RULES: Shape
    SUBMISSION: Shape
    BALLOT: Shape
    COUNTED_TRUST: int
    """The trust that a member needs to count toward `minTrainers`."""

    def keep_proposal(self, records: Records, sender: str, terms: Terms) -> None:
        """Store the terms that `sender` approves."""

    def check_rejoin(self, records: Records, sender: str) -> None: ...

    def check_ballot_size(self, records: Records, content: Any) -> None: ...

    def seed(self, head: Head, terms: Terms, previous: Round | None, number: int) -> str | None:
        """What a new round's election is drawn from. None if the members must make a seed first."""

    def begin(self, round_: Round, previous: Round | None) -> None:
        """Add to a new round's record."""

    def judge_scorers(self, round_: Round, tallies: list[dict[str, int]]) -> None:
        """Move the scorers' trust, given their votes on each update."""

    def plan(self, round_: Round, rules: Rules) -> Plan:
        """How the accepted updates become the global model."""

    def pardon(self, round_: Round) -> None:
        """At the end of a round, undo what cannot be its members' fault."""

    def has_converged(self, round_: Round, change: int, rules: Rules) -> bool: ...


VERSIONS: dict[int, Version] = {1: version1, 2: version2}
