"""What should exist, given the ledger and the FederationRounds. Pure. Rounds come in ascending order."""

from fedkg.kube import objects
from fedkg.kube.release import Release
from fedkg.kube.resources import Object, RoundSpec
from fedkg.kube.roles import duties
from fedkg.member.decide import Action, Send, Task
from fedkg_chaincode.rules.records import View

ENDED_PHASES = ("Aggregated", "Abandoned", "Converged")
# Consent comes from the Federation. A sealed ballot is revealed whatever happens, or trust would be lost.
_NEEDING_NO_ROUND = ("approve", "adopt", "reveal", "complete")


def open_number(view: View) -> int | None:
    """The round that members can take part in. Before the founding, that is the first."""
    return None if view["head"]["phase"] == "finished" else max(view["head"]["round"], 1)


def open_round(view: View, rounds: list[Object]) -> Object | None:
    return next((each for each in rounds if each["spec"]["round"] == open_number(view)), None)


def takes_part(view: View, rounds: list[Object]) -> bool:
    current = open_round(view, rounds)
    return current is not None and not current["spec"]["suspend"]


def needs_round(action: Action) -> bool:
    if isinstance(action, Send | Task):
        return (action.operation if isinstance(action, Send) else action.kind) not in _NEEDING_NO_ROUND
    return False


def following_round(federation: Object, view: View, rounds: list[Object]) -> Object | None:
    """The next round is made as soon as this one opens, to own the trainer that warms up for it.

    A round is followed only once, so that deleting the open round does not bring it back.
    """
    number, terms = open_number(view), view["terms"]
    earlier = [each for each in rounds if number and each["spec"]["round"] <= number]
    if number is None or not earlier:
        return None
    last = RoundSpec.model_validate(earlier[-1]["spec"])
    if not last.until_converged:
        return None
    if last.round < number:
        is_followed = "continuedBy" in earlier[-1]["status"]
        return None if is_followed else objects.following_round(federation, last, number)
    has_next = terms is not None and number < terms["rules"]["maxRounds"]
    return objects.following_round(federation, last, number + 1) if has_next else None


def is_ours(resource: Object) -> bool:
    """Whether the operator made this FederationRound, and not an administrator."""
    return objects.LABEL in resource["metadata"].get("labels", {})


def surplus_rounds(
    view: View, rounds: list[Object], following: Object | None, history_limit: int
) -> list[Object]:
    """The oldest that have ended, and one that was made ahead and is no longer to follow."""
    ended = [each for each in rounds if each["status"]["phase"] in ENDED_PHASES]
    reached = max(view["head"]["round"], following["spec"]["round"] if following else 0)
    return ended[:-history_limit] + [
        each for each in rounds if is_ours(each) and each["spec"]["round"] > reached
    ]


def wanted_jobs(
    federation: Object, release: Release, view: View, rounds: list[Object], member: str
) -> list[Object]:
    """The one that is needed soonest comes first."""
    applied = {each["spec"]["round"]: each for each in rounds if not each["spec"]["suspend"]}
    if not takes_part(view, rounds):
        applied = {}
    return [
        objects.job(owner, release, duty, view["head"])
        for duty in duties(view, member)
        if (owner := federation if duty.role == "complete" else applied.get(duty.round))
    ]
