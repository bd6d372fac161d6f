"""What should exist, given the ledger and the FederationRounds. Pure. Rounds come in ascending order."""

from fedkg.kube import objects
from fedkg.kube.cluster import Object
from fedkg.kube.release import Release
from fedkg.kube.resources import RoundSpec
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
    """A round is followed only once, so that deleting the open round does not bring it back."""
    number = open_number(view)
    if number is None or open_round(view, rounds):
        return None
    earlier = [each for each in rounds if each["spec"]["round"] < number]
    if not earlier or not earlier[-1]["spec"]["untilConverged"] or "continuedBy" in earlier[-1]["status"]:
        return None
    return objects.following_round(federation, RoundSpec.model_validate(earlier[-1]["spec"]), number)


def surplus_rounds(rounds: list[Object], history_limit: int) -> list[Object]:
    return [each for each in rounds if each["status"]["phase"] in ENDED_PHASES][:-history_limit]


def wanted_job(
    federation: Object, release: Release, view: View, rounds: list[Object], action: Action
) -> Object | None:
    """The worker starts as soon as a round is applied, so it is warm by the time that it has a task."""
    if isinstance(action, Task) and action.kind == "complete":
        return objects.completion_job(federation, release, action.step)
    return objects.worker_job(federation, release) if takes_part(view, rounds) else None


def job_ended(job: Object, outcome: str) -> bool:
    conditions = job.get("status", {}).get("conditions", [])
    return any(each["type"] == outcome and each["status"] == "True" for each in conditions)


def is_stale(job: Object, wanted: Object | None, completing: bool) -> bool:
    """A Job that has ended is replaced, unless it is the completion and has succeeded."""
    if wanted is None or job["metadata"]["name"] != wanted["metadata"]["name"]:
        return True
    return job_ended(job, "Failed") or (job_ended(job, "Complete") and not completing)
