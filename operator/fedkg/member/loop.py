"""One institution without a cluster: look at the ledger, decide, act, until the federation has finished."""

import logging
import time
from contextlib import closing
from dataclasses import replace

from fedkg.errors import InputError
from fedkg.graph.names import unmapped_relations
from fedkg.ledger.interface import CallRefused, Ledger, LedgerUnreachable
from fedkg.ledger.reading import read_head, read_view
from fedkg.manifest.document import read_document
from fedkg.manifest.federation import Federation, FederationSpec
from fedkg.manifest.member import MemberConfig
from fedkg.manifest.terms import differences, to_terms
from fedkg.member.decide import Identity, Send, Stopwatch, Task, Wait, decide
from fedkg.member.runner import MakeLearner, Runner, graph_learner
from fedkg.member.secret import refuse_simulated
from fedkg.member.sending import AFTER_REFUSAL_SECONDS, send
from fedkg.member.status import describe
from fedkg.retry import retry
from fedkg.store.interface import StoreError
from fedkg.store.weights import Unusable
from fedkg_chaincode.rules.records import View

log = logging.getLogger(__name__)

PAUSES_SECONDS = (0.25, 10.0)


def run_member(config: MemberConfig, make_learner: MakeLearner = graph_learner) -> None:
    with closing(Runner(config, make_learner)) as runner:
        take_part(runner)


def take_part(runner: Runner) -> None:
    """Take part until the federation finishes, then complete the graph. Safe to kill and start again."""
    config = runner.config
    refuse_simulated(config.secret_path, config.member)
    spec = read_document(config.federation, Federation).spec
    if missing := [member for member in spec.members if member not in config.stores]:
        raise InputError(
            f"{config.federation}: no store is set for {', '.join(missing)}. Add each under `stores`."
        )
    for note in (*runner.graph.notes, *unmapped_relations(runner.graph, spec.blueprint().relations)):
        log.warning("%s", note)
    # Before the terms are approved, so that bad input is found at once and no deadline runs meanwhile.
    runner.decisions()
    _Loop(runner, spec).run()


class _Loop:
    def __init__(self, runner: Runner, spec: FederationSpec) -> None:
        self._runner = runner
        self._spec = spec
        self._me = Identity(runner.config.member, to_terms(spec), runner.secret)
        self._in_force: str | None = None
        self._stopwatch = Stopwatch()
        self._last_said = ""

    def run(self) -> None:
        while not retry(
            self._take_turn,
            when=lambda error: isinstance(error, LedgerUnreachable | StoreError | Unusable),
            pauses=PAUSES_SECONDS,
            tell=lambda error, _: self._say(f"Trying again: {error}", logging.WARNING),
        ):
            pass

    def _take_turn(self) -> bool:
        """Whether this member's work is over."""
        view = read_view(self._runner.ledger)
        if view["head"]["terms"] != self._in_force:
            self._me = replace(self._me, terms=to_terms(self._spec, view["terms"]))
            # Before they are approved, so that bad input is found at once.
            self._runner.learner(self._me.terms)
            self._in_force = view["head"]["terms"]
        match action := decide(view, self._me, self._stopwatch.observe(view)):
            case Send():
                self._send(action, view)
            case Task():
                self._say(f"Round {action.round}: {action.kind}.")
                self._runner.perform(action, view)
                if action.kind == "complete":
                    self._say(describe(view, self._me.name).summary)
                    return True
            case Wait():
                self._say(action.reason)
                rest(self._runner.ledger, action, view["head"]["step"])
        return False

    def _send(self, write: Send, view: View) -> None:
        try:
            if not send(self._runner.ledger, self._me.name, write):
                self._runner.ledger.wait(AFTER_REFUSAL_SECONDS)
        except CallRefused as refusal:
            fields = differences(self._me.terms, view["terms"]) if view["terms"] else []
            lines = [f"{self._runner.config.federation}: the ledger refuses these terms: {refusal}.", *fields]
            raise InputError("\n  ".join(lines)) from None

    def _say(self, message: str, level: int = logging.INFO) -> None:
        if message != self._last_said:
            log.log(level, "%s", message)
        self._last_said = message


def rest(ledger: Ledger, wait: Wait, step: int) -> None:
    """Sleep through a `Wait`. Most events cost only a look at the head, whatever the federation's size."""
    until = time.monotonic() + wait.seconds
    while (left := until - time.monotonic()) > 0 and ledger.wait(left):
        if not wait.patience or read_head(ledger)["step"] != step:
            return
        until = min(until, time.monotonic() + wait.patience)
