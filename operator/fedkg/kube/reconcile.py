"""The one reconcile. It starts from the ledger and the cluster as they are, so it can be cut off anywhere."""

import logging
import time
from collections.abc import Callable

from pydantic import ValidationError

from fedkg.errors import FedkgError, InputError
from fedkg.kube import objects, plan, status
from fedkg.kube.cluster import Object
from fedkg.kube.mirror import Mirror
from fedkg.kube.release import Release
from fedkg.kube.resources import Results, RoundStatus, Status
from fedkg.kube.trouble import Trouble, job_trouble, pods_of
from fedkg.ledger.interface import CallRefused, Ledger
from fedkg.ledger.reading import read_round, read_view
from fedkg.manifest.federation import FederationSpec
from fedkg.manifest.member import MemberConfig
from fedkg.manifest.terms import to_terms
from fedkg.member.decide import IDLE_SECONDS, Action, Identity, Send, Stopwatch, Task, Timing, Wait, decide
from fedkg.member.secret import load_secret
from fedkg.member.sending import AFTER_REFUSAL_SECONDS, send
from fedkg_chaincode.rules.records import View

log = logging.getLogger(__name__)

RETRY_SECONDS = 3.0


class Reconciler:
    def __init__(
        self, release: Release, config: MemberConfig, mirror: Mirror, connect: Callable[[], Ledger]
    ) -> None:
        self._release = release
        self._config = config
        self._mirror = mirror
        self._connect = connect
        self._ledger: Ledger | None = None
        self._stopwatch = Stopwatch()

    def reconcile(self) -> float:
        """Returns the seconds after which to run again, if nothing changes before."""
        federation = next(iter(self._mirror.all("Federation")), None)
        if federation is None or "deletionTimestamp" in federation["metadata"]:
            return IDLE_SECONDS
        try:
            self._ledger = self._ledger or self._connect()
            return self._advance(federation, self._ledger)
        except CallRefused as refusal:
            self._write(
                federation,
                status.blocked_status(federation, "TermsAgreed", Trouble("TermsRefused", str(refusal))),
            )
        except FedkgError as error:
            self._write(federation, status.blocked_status(federation, "LedgerReady", Trouble.of(error)))
            self._disconnect()
        return RETRY_SECONDS

    def _advance(self, federation: Object, ledger: Ledger) -> float:
        view = read_view(ledger)
        me = self._identity(federation, view)
        if following := plan.following_round(federation, view, self._mirror.all("FederationRound")):
            self._mirror.create(following)
        rounds = self._mirror.all("FederationRound")

        action = self._decide(view, me, plan.takes_part(view, rounds))
        if isinstance(action, Send):
            if send(ledger, me.name, action):
                return 0
            action = Wait(AFTER_REFUSAL_SECONDS, "another member was quicker")

        task = action if isinstance(action, Task) else None
        wanted = plan.wanted_job(federation, self._release, view, rounds, action)
        job = self._run_job(federation, wanted, completing=plan.open_number(view) is None)
        self._serve_results(federation, job.completed)

        standing = status.federation_status(federation, me, view, rounds, task, job)
        if privacy := self._config.privacy:
            standing = standing.model_copy(update={"epsilon_budget": privacy.limit})
        self._write(federation, standing)
        self._write_rounds(rounds, ledger, view, job.trouble)
        for surplus in plan.surplus_rounds(rounds, self._release.round_history_limit):
            self._mirror.delete(surplus)
        return action.seconds if isinstance(action, Wait) else RETRY_SECONDS

    def _identity(self, federation: Object, view: View) -> Identity:
        try:
            spec = FederationSpec.model_validate(federation["spec"])
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(f"This operator cannot read spec.{field}. Upgrade the release.") from error
        if missing := [member for member in spec.members if member not in self._config.stores]:
            raise InputError(f"No store is set for {', '.join(missing)}. Add each to the value `stores`.")
        if not self._config.secret_path.exists():
            raise InputError("The Secret that `ballotSecret` names is missing, or has no entry `key`.")
        return Identity(
            self._config.member, to_terms(spec, view["terms"]), load_secret(self._config.secret_path)
        )

    def _decide(self, view: View, me: Identity, taking_part: bool) -> Action:
        if taking_part:
            return decide(view, me, self._stopwatch.observe(view))
        # Deadlines start when this member joins in, or a round applied late would be overdue at once.
        self._stopwatch = Stopwatch()
        action = decide(view, me, Timing(now=int(time.time())))
        return Wait(IDLE_SECONDS, "not taking part") if plan.needs_round(action) else action

    def _run_job(self, federation: Object, wanted: Object | None, completing: bool) -> status.JobState:
        """At most one Job exists: the next one starts only when the last one's pod is gone."""
        jobs = self._mirror.all("Job")
        if stale := [job for job in jobs if plan.is_stale(job, wanted, completing)]:
            for job in stale:
                self._mirror.delete(job)
        elif jobs:
            return self._job_state(federation, jobs[0])
        elif wanted:
            if self._release.data_claim:
                self._mirror.create(self._release.data_claim)
            self._mirror.create(wanted)
        return status.JobState()

    def _job_state(self, federation: Object, job: Object) -> status.JobState:
        pods = pods_of(job, self._mirror.all("Pod"))
        if not plan.job_ended(job, "Complete"):
            return status.JobState(trouble=job_trouble(job, pods, self._mirror.warnings))
        for pod in pods:
            if pod["status"]["phase"] == "Succeeded":
                report = pod["status"]["containerStatuses"][0]["state"]["terminated"]["message"]
                return status.JobState(completed=True, results=Results.model_validate_json(report))
        last = federation["status"].get("results")
        return status.JobState(completed=True, results=last and Results.model_validate(last))

    def _serve_results(self, federation: Object, completed: bool) -> None:
        """Only while no Job needs the volume, which may attach to one node at a time."""
        existing = self._mirror.all("Deployment")
        if completed and not existing:
            self._mirror.create(objects.results_deployment(federation, self._release))
        elif existing and not completed:
            self._mirror.delete(existing[0])

    def _write_rounds(
        self, rounds: list[Object], ledger: Ledger, view: View, trouble: Trouble | None
    ) -> None:
        latest, current = view["head"]["round"], plan.open_round(view, rounds)
        for resource in rounds:
            number, before = resource["spec"]["round"], resource["status"]
            if before["phase"] in plan.ENDED_PHASES:
                new = RoundStatus.model_validate(before)
            else:
                record = (
                    read_round(ledger, number)
                    if number < latest
                    else view["round"]
                    if number == latest
                    else None
                )
                new = status.round_status(resource, record, self._config.member, view, trouble)
            if current and number < current["spec"]["round"] and not new.continued_by:
                new = new.model_copy(update={"continued_by": current["metadata"]["name"]})
            self._write(resource, new)

    def _write(self, resource: Object, new: Status) -> None:
        now = time.strftime(status.TIME_FORMAT, time.gmtime())
        stored, news = status.stamped(new, resource, now)
        if stored != resource["status"]:
            self._mirror.replace_status(resource, stored)
        for condition in news:
            warning = status.is_warning(condition)
            level = logging.WARNING if warning else logging.INFO
            log.log(level, "%s %s: %s", resource["metadata"]["name"], condition.reason, condition.message)
            self._mirror.create(objects.event(resource, condition, now, warning))

    def _disconnect(self) -> None:
        """The next connection reads the credentials again, which may have been put right."""
        if self._ledger:
            self._ledger.close()
        self._ledger = None
