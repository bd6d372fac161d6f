"""What a Job runs: `rounds` performs the tasks that the operator assigns, `complete` the last one.

It tells the operator how it ended through its termination message.
"""

import json
import logging
import math
import os
import shutil
import signal
import sys
import time
from functools import partial
from itertools import accumulate, groupby
from pathlib import Path
from typing import NoReturn

from kubernetes.dynamic.exceptions import UnauthorizedError

from fedkg.errors import FedkgError, InputError
from fedkg.graph.names import unmapped_relations
from fedkg.kube.cluster import API_ERRORS, Cluster
from fedkg.kube.release import METRICS_PORT, read_member_config, read_release
from fedkg.kube.resources import Results
from fedkg.kube.trouble import Trouble
from fedkg.ledger.reading import read_view
from fedkg.manifest.federation import FederationSpec
from fedkg.manifest.terms import to_terms
from fedkg.member.decide import Task
from fedkg.model.interface import describe_comparison
from fedkg.monitoring.monitor import Monitor
from fedkg.monitoring.runner import MeasuredRunner
from fedkg.privacy.account import spent_epsilon
from fedkg.process import tune_process
from fedkg.retry import not_bad_input, retry
from fedkg.store.interface import check_writing
from fedkg.tasks.complete import read_receipt
from fedkg_chaincode.rules.records import Terms

log = logging.getLogger(__name__)

TERMINATION_LOG = Path("/dev/termination-log")
COMPILED = Path("/opt/compiled")
"""numba's cache from the image's build. It serves a processor of the same kind, from a writable folder."""
PAUSES_SECONDS = (0.5, 15.0)
TRIES = 7
"""Of a task. After the last, the Job ends, so that status shows the cause."""


def serve_rounds(runner: MeasuredRunner) -> None:
    release = read_release()
    cluster = Cluster(release.namespace)
    first = next(cluster.watch("Federation", release.name))
    in_force = read_view(runner.ledger)["terms"]
    _warm_up(runner, to_terms(FederationSpec.model_validate(first["spec"]), in_force))
    while True:
        try:
            assigned = (each["status"].get("task") for each in cluster.watch("Federation", release.name))
            for task, _ in groupby(assigned):
                if task and task["kind"] != "complete":
                    _perform(runner, Task(**task))
        except UnauthorizedError:
            raise
        except API_ERRORS as error:
            log.warning("Watching again: %s", str(error).partition("\n")[0])
            time.sleep(1)


def complete(runner: MeasuredRunner) -> None:
    view = read_view(runner.ledger)
    if view["terms"] is None:
        raise FedkgError("The federation is not founded yet.")
    _warm_up(runner, view["terms"])
    head = view["head"]
    _perform(runner, Task("complete", head["step"], head["round"], head["attempt"]))
    _report(runner.config.output, spent_epsilon(runner.config.private))


def _warm_up(runner: MeasuredRunner, terms: Terms) -> None:
    """Fail now rather than in mid-round. The metrics port opens last, and marks the pod ready."""
    from fedkg.model.network.device import device

    log.info("Computing on %s.", device())
    check_writing(runner.stores[runner.config.member])
    try:
        for note in unmapped_relations(runner.graph, [each["name"] for each in terms["relations"]]):
            log.warning("%s", note)
        runner.learner(terms)
    except (InputError, OSError) as error:
        _fail(Trouble.of(error, "BadGraph"))
    runner.serve(METRICS_PORT, "0.0.0.0")


def _perform(runner: MeasuredRunner, task: Task) -> None:
    retry(
        partial(runner.perform, task),
        when=not_bad_input,
        pauses=PAUSES_SECONDS,
        tries=TRIES,
        tell=lambda error, _: log.warning("Trying again: %s", error),
    )


def _briefly(lines: list[str]) -> list[str]:
    """Kubernetes keeps 4,096 bytes of a termination message."""
    sizes = accumulate(len(json.dumps(line)) + 1 for line in lines)
    return [line for line, size in zip(lines, sizes, strict=True) if size <= 3500]


def _report(output: Path, epsilon: float) -> None:
    receipt = read_receipt(output)
    if receipt is None:
        raise FedkgError(f"{output}: the completion left no receipt")
    results = Results(
        suggestions=receipt.suggestions,
        link_mrr_alone=round(receipt.alone.link_mrr, 4),
        link_mrr_joined=round(receipt.joined.link_mrr, 4),
        joining=_briefly(describe_comparison(receipt.comparison)) if receipt.comparison else [],
        epsilon_spent=epsilon if math.isfinite(epsilon) else None,
    )
    TERMINATION_LOG.write_text(results.model_dump_json())


def _fail(trouble: Trouble) -> NoReturn:
    TERMINATION_LOG.write_text(trouble.to_json())
    log.error("%s", trouble.message)
    sys.exit(1)


if __name__ == "__main__":
    tune_process()
    # As a container's first process, Python would ignore the signal.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        if not (cache := Path(os.environ["NUMBA_CACHE_DIR"])).exists():
            shutil.copytree(COMPILED, cache.with_suffix(".part"), dirs_exist_ok=True).rename(cache)
        monitor = Monitor(read_release().name, read_member_config())
        monitor.log_as_json()
        {"rounds": serve_rounds, "complete": complete}[sys.argv[1]](MeasuredRunner(monitor))
    except UnauthorizedError:
        log.warning("The service account is gone, so the release has been uninstalled.")
    except (FedkgError, OSError) as error:
        _fail(Trouble.of(error))
