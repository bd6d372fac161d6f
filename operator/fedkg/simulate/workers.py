"""Run members' tasks on all cores. A member stays with one process, which keeps its learner alive.

These are plain subprocesses. `multiprocessing` would either fork a process that has threads, or run the
caller's script again.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, as_completed

from fedkg.errors import FedkgError
from fedkg.manifest.member import MemberConfig
from fedkg.member.decide import Task
from fedkg.member.runner import MakeLearner, Runner
from fedkg.process import tune_process

# With one thread each, results do not depend on how many cores there are.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


class Workers:
    def __init__(
        self, configs: Mapping[str, MemberConfig], learners: Mapping[str, MakeLearner], count: int
    ) -> None:
        """`configs` are dealt out back and forth, so giving the largest graphs first evens the load."""
        self._configs = configs
        self._learners = learners
        self._workers = [_Worker() for _ in range(count)]
        deal = self._workers + self._workers[::-1]
        self._worker_of = {member: deal[index % len(deal)] for index, member in enumerate(configs)}

    def perform(self, tasks: Mapping[str, Task]) -> Iterator[None]:
        """Yields as each task ends."""
        running = [
            self._worker_of[member].start(self._configs[member], self._learners[member], task)
            for member, task in tasks.items()
        ]
        for future in as_completed(running):
            yield future.result()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


class _Worker:
    def __init__(self) -> None:
        self._queue = ThreadPoolExecutor(1)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent, which stops its workers.
        )

    def start(self, config: MemberConfig, make_learner: MakeLearner, task: Task) -> Future[None]:
        return self._queue.submit(self._call, config, make_learner, task)

    def stop(self) -> None:
        self._process.kill()
        self._queue.shutdown(cancel_futures=True)
        self._process.communicate()

    def _call(self, config: MemberConfig, make_learner: MakeLearner, task: Task) -> None:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(pickle.dumps((config, make_learner, task)))
            self._process.stdin.flush()
            failure = pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError):
            raise FedkgError(
                f"The worker for {config.member} ended with status {self._process.wait()}, perhaps for lack "
                "of memory. Run the same command again to resume, with fewer --workers if need be."
            ) from None
        if failure:
            raise failure


def _serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    runners: dict[str, Runner] = {}
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        config, make_learner, task = pickle.load(sys.stdin.buffer)
        failure: Exception | None = None
        try:
            if config.member not in runners:
                runners[config.member] = Runner(config, make_learner)
            runners[config.member].perform(task)
        except (FedkgError, OSError) as error:
            failure = error
        except Exception:
            failure = RuntimeError(f"{task.kind} failed for {config.member}:\n{traceback.format_exc()}")
        replies.write(pickle.dumps(failure))


if __name__ == "__main__":
    tune_process()
    _serve()
