"""What a Job runs: python -m fedkg.kube.worker ROLE ROUND

It warms up, follows the ledger until its part in that round is over, and leaves a `Report`.
"""

import json
import logging
import math
import os
import shutil
import signal
import sys
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TypeVar, cast

from filelock import FileLock

from fedkg.errors import FedkgError, InputError
from fedkg.graph.names import unmapped_relations
from fedkg.kube.release import METRICS_PORT, read_member_config, read_release
from fedkg.kube.report import Report
from fedkg.kube.resources import Results
from fedkg.kube.roles import Duty, Role
from fedkg.kube.trouble import Trouble
from fedkg.ledger.reading import read_view
from fedkg.member.decide import Wait
from fedkg.member.loop import rest
from fedkg.model.interface import describe_comparison
from fedkg.monitoring.monitor import Monitor
from fedkg.monitoring.runner import MeasuredRunner
from fedkg.privacy.account import spent_epsilon
from fedkg.process import tune_process
from fedkg.retry import not_bad_input, retry
from fedkg.store.interface import check_writing
from fedkg.tasks.complete import read_receipt
from fedkg_chaincode.rules.records import View

log = logging.getLogger("fedkg.kube.worker")

TERMINATION_LOG = Path("/dev/termination-log")
COMPILED = Path("/opt/compiled")
"""numba's cache from the image's build. It serves a processor of the same kind, from a writable folder."""
PAUSES_SECONDS = (0.5, 15.0)
TRIES = 7
"""After the last, the pod fails, so that status shows the cause."""
ROUNDS_PER_VALIDATION = 5
NEXT_PHASE = Wait(15, "the next phase", patience=15)
"""A wait outlasts a lost ledger, so it is short."""

Result = TypeVar("Result")


class BadGraph(FedkgError):
    pass


def serve(runner: MeasuredRunner, duty: Duty) -> Results | None:
    member, look = runner.config.member, partial(read_view, runner.ledger)
    _warm_up(runner, _patiently(look))
    # The port marks the pod ready. Round 1 starts from untrained weights, which are not worth validating.
    runner.serve(METRICS_PORT, "0.0.0.0", validating=duty.round % ROUNDS_PER_VALIDATION == 2)
    log.info("Ready for round %d.", duty.round)
    while not duty.is_over(view := _patiently(look), member):
        if task := duty.task(view, member):
            log.info("Round %d: %s.", task.round, task.kind)
            _patiently(partial(runner.perform, task))
            if task.kind == "complete":
                return _results(runner.config.output, spent_epsilon(runner.config.private))
        else:
            _patiently(partial(rest, runner.ledger, NEXT_PHASE, view["head"]["step"]))
    log.info("Our part in round %d is over.", duty.round)
    return None


def _warm_up(runner: MeasuredRunner, view: View) -> None:
    """Fail now rather than in mid-round."""
    from fedkg.model.network.device import device

    log.info("Computing on %s.", device())
    member = runner.config.member
    _patiently(partial(check_writing, runner.stores[member]))
    # Before the founding, the operator has approved this member's own terms.
    terms = view["terms"] or view["proposals"][view["approvals"][member]]
    try:
        for note in unmapped_relations(runner.graph, [each["name"] for each in terms["relations"]]):
            log.warning("%s", note)
        runner.learner(terms)
    except (InputError, OSError) as error:
        raise BadGraph(str(error)) from None


def _patiently(action: Callable[[], Result]) -> Result:
    return retry(
        action,
        when=not_bad_input,
        pauses=PAUSES_SECONDS,
        tries=TRIES,
        tell=lambda error, _: log.warning("Trying again: %s", error),
    )


def _briefly(lines: list[str]) -> list[str]:
    """Kubernetes keeps 4,096 bytes of a termination message."""
    sizes = accumulate(len(json.dumps(line)) + 1 for line in lines)
    return [line for line, size in zip(lines, sizes, strict=True) if size <= 2800]


def _results(output: Path, epsilon: float) -> Results:
    receipt = read_receipt(output)
    if receipt is None:
        raise FedkgError(f"{output}: the completion left no receipt")
    return Results(
        suggestions=receipt.suggestions,
        link_mrr_alone=round(receipt.alone.link_mrr, 4),
        link_mrr_joined=round(receipt.joined.link_mrr, 4),
        joining=_briefly(describe_comparison(receipt.comparison)) if receipt.comparison else [],
        epsilon_spent=epsilon if math.isfinite(epsilon) else None,
    )


def _lend_compiled_code() -> None:
    """Each image has a folder of its own on the volume, where what a Job compiles serves the next ones."""
    cache = Path(os.environ["NUMBA_CACHE_DIR"], str(COMPILED.stat().st_mtime_ns))
    os.environ["NUMBA_CACHE_DIR"] = str(cache)
    with FileLock(cache.with_name("lock")):
        if not cache.exists():
            shutil.copytree(COMPILED, cache.with_suffix(".part"), dirs_exist_ok=True).rename(cache)


def main(duty: Duty) -> Report:
    monitor = Monitor(read_release().name, read_member_config())
    monitor.log_as_json()
    results = trouble = runner = None
    try:
        _lend_compiled_code()
        runner = MeasuredRunner(monitor)
        results = serve(runner, duty)
    except (FedkgError, OSError) as error:
        trouble = Trouble.of(error, "BadGraph" if isinstance(error, BadGraph) else "BadConfiguration")
        log.error("%s", trouble.message)
    shared = runner.shared_link_mrr if runner else None
    return Report(trouble=trouble, results=results, shared_link_mrr=shared, totals=monitor.work.totals())


if __name__ == "__main__":
    tune_process()
    # As a container's first process, Python would ignore the signal.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    report = main(Duty(cast(Role, sys.argv[1]), int(sys.argv[2])))
    TERMINATION_LOG.write_text(report.model_dump_json(exclude_none=True))
    sys.exit(report.trouble is not None)
