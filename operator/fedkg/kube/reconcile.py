"""The one reconcile. It starts from the ledger and the cluster as they are, so it can be cut off anywhere."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable

from kubernetes.dynamic.exceptions import ForbiddenError, UnprocessibleEntityError
from pydantic import ValidationError

from fedkg.errors import FedkgError, InputError
from fedkg.kube import objects, plan, status
from fedkg.kube.cluster import API_ERRORS, Cluster, describe_api_error
from fedkg.kube.jobs import Jobs
from fedkg.kube.release import Release
from fedkg.kube.resources import TIME_FORMAT, Object, RoundStatus, Status
from fedkg.kube.trouble import Trouble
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


class Snapshot:
    """One federation's objects, as last seen. A write that they do not show yet is safe to repeat."""

    def __init__(self, name: str, bodies: Iterable[Object]) -> None:
        kinds: defaultdict[str, list[Object]] = defaultdict(list)
        for body in bodies:
            kinds[body["kind"]].append(body)
        self.federation = next(
            (each for each in kinds["Federation"] if each["metadata"]["name"] == name), None
        )
        ours = (each for each in kinds["FederationRound"] if each["spec"]["federation"] == name)
        self.rounds = sorted(ours, key=lambda each: each["spec"]["round"])
        self.jobs, self.pods = kinds["Job"], kinds["Pod"]
        self.results = next(iter(kinds["Deployment"]), None)


class Reconciler:
    def __init__(
        self, release: Release, config: MemberConfig, cluster: Cluster, connect: Callable[[], Ledger]
    ) -> None:
        self._release = release
        self._config = config
        self._cluster = cluster
        self._connect = connect
        self._ledger: Ledger | None = None
        self._stopwatch = Stopwatch()
        self._claimed_for: set[str] = set()

    def reconcile(self, seen: Snapshot) -> float:
        """Returns the seconds after which to run again, if nothing changes before. It never raises."""
        federation = seen.federation
        if federation is None or "deletionTimestamp" in federation["metadata"]:
            return IDLE_SECONDS
        try:
            self._ledger = self._ledger or self._connect()
            return self._advance(federation, seen, self._ledger)
        except CallRefused as refusal:
            condition, trouble = "TermsAgreed", Trouble("TermsRefused", str(refusal))
        except FedkgError as error:
            condition, trouble = "LedgerReady", Trouble.of(error)
            self._disconnect()
        except API_ERRORS as error:
            condition, trouble = "Reconciled", Trouble.of(Exception(describe_api_error(error)), "ApiError")
            log.warning("Trying again: %s", trouble.message)
        except Exception as error:
            log.exception("The reconcile failed, and will be tried again.")
            condition, trouble = "Reconciled", Trouble.of(Exception(repr(error)), "InternalError")
        try:
            self._write(federation, status.blocked_status(federation, condition, trouble))
        except Exception as error:
            log.warning("The status cannot be written: %s", str(error).partition("\n")[0])
        return RETRY_SECONDS

    def _advance(self, federation: Object, seen: Snapshot, ledger: Ledger) -> float:
        view, rounds = read_view(ledger), seen.rounds
        me = self._identity(federation, view)
        if self._apply_rounds(federation, view, rounds):
            return RETRY_SECONDS

        action = self._decide(view, me, plan.takes_part(view, rounds))
        if isinstance(action, Send):
            if send(ledger, me.name, action):
                return 0
            action = Wait(AFTER_REFUSAL_SECONDS, "another member was quicker")

        if wanted := plan.wanted_jobs(federation, self._release, view, rounds, me.name):
            self._apply_claim(federation)
        job = Jobs(self._cluster, seen.jobs, seen.pods).run(wanted, view, me.name)
        self._serve_results(federation, seen.results, job.completed)

        task = action if isinstance(action, Task) else None
        standing = status.federation_status(federation, me, view, rounds, task, job)
        if privacy := self._config.privacy:
            standing = standing.model_copy(update={"epsilon_budget": privacy.limit})
        self._write(federation, standing)
        self._write_rounds(rounds, ledger, view, job.trouble)
        pause = action.seconds if isinstance(action, Wait) else IDLE_SECONDS
        # Events about a Job, and the end of its pause, wake nobody.
        return min(pause, RETRY_SECONDS) if wanted and not job.completed else pause

    def _apply_rounds(self, federation: Object, view: View, rounds: list[Object]) -> bool:
        """Whether a round was applied. Its arrival brings another reconcile, which sees it."""
        following = plan.following_round(federation, view, rounds)
        for surplus in plan.surplus_rounds(view, rounds, following, self._release.round_history_limit):
            self._cluster.delete(surplus)
        if following is None:
            return False
        found = next((each for each in rounds if each["spec"]["round"] == following["spec"]["round"]), None)
        if found and (not plan.is_ours(found) or objects.is_current(found, following)):
            return False
        self._cluster.apply(following)
        return True

    def _apply_claim(self, federation: Object) -> None:
        """Once, because new values restart the operator. A volume that cannot follow them still serves."""
        claim, uid = self._release.data_claim, federation["metadata"]["uid"]
        if claim and uid not in self._claimed_for:
            try:
                self._cluster.apply(claim)
            except (ForbiddenError, UnprocessibleEntityError) as error:
                name = claim["metadata"]["name"]
                if not self._cluster.list(claim["kind"], field_selector=f"metadata.name={name}"):
                    raise
                log.warning("The claim %s stays as it is: %s", name, describe_api_error(error))
            self._claimed_for.add(uid)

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

    def _serve_results(self, federation: Object, found: Object | None, completed: bool) -> None:
        """Only while no Job needs the volume, which may attach to one node at a time."""
        wanted = objects.results_deployment(federation, self._release)
        if completed and not objects.is_current(found, wanted):
            self._cluster.apply(wanted)
        elif found and not completed:
            self._cluster.delete(found)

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
        now = time.strftime(TIME_FORMAT, time.gmtime())
        stored, news = status.stamped(new, resource, now)
        if stored == resource["status"] or not self._cluster.replace_status(resource, stored):
            return
        for condition in news:
            warning = status.is_warning(condition)
            level = logging.WARNING if warning else logging.INFO
            log.log(level, "%s %s: %s", resource["metadata"]["name"], condition.reason, condition.message)
            self._cluster.create(objects.event(resource, condition, now, warning))

    def _disconnect(self) -> None:
        """The next connection reads the credentials again, which may have been put right."""
        if self._ledger:
            self._ledger.close()
        self._ledger = None
