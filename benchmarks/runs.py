"""Run commands as a user would, and keep their results so that tables share them and a run resumes."""

import json
import os
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.splits import split_federation, split_graph
from fedkg import api
from fedkg.graph.read import find_members

SEEDS = (1, 2, 3)
COPIES = 4


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    """Peak memory of the largest process."""


@dataclass(frozen=True)
class Runs:
    data: Path
    work: Path

    def fedkg(self, name: str, *arguments: object, threads: int | None = None) -> Cost:
        record = self.work / f"{name}.cost.json"
        if not record.exists():
            record.parent.mkdir(parents=True, exist_ok=True)
            environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
            with record.with_suffix(".log").open("w") as log:
                started = time.perf_counter()
                command = [sys.executable, "-m", "fedkg", *map(str, arguments)]
                process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
                _, status, used = os.wait4(process.pid, 0)
            if status:
                raise SystemExit(f"{name} failed: see {log.name}")
            cost = Cost(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20)
            record.write_text(json.dumps(asdict(cost)))
        return Cost(**json.loads(record.read_text()))

    def train(self, graph: Path, task: str) -> tuple[Path, Cost]:
        """On one thread, so that CPU seconds compare with the peer's."""
        name, model = f"{graph.name}/{task}", self.work / graph.name / f"{task}.safetensors"
        return model, self.fedkg(name, "train", graph, "--out", model, "--task", task, threads=1)

    def members(self, federation: str, seed: int) -> Path:
        """`NAME+items` has its entities described. `copies` are splits of marble's mathematics."""
        folder, (name, described, _) = (
            self.work / f"{federation}-{seed}" / "members",
            federation.partition("+"),
        )
        if folder.exists():
            return folder
        if name == "copies":
            graph, items = self.data / "federations/marble/mathematics.tsv", self.data / "items/marble.tsv"
            for copy in range(COPIES):
                split_graph(graph, folder / f"copy-{copy}", seed + 100 * copy, items)
            return folder
        items = self.data / "items" / f"{name}.tsv" if described else None
        return split_federation(self.data / "federations" / name, folder, seed, items)

    def joined(self, federation: str, seed: int, sharing: str = "patterns") -> Path:
        return self.work / f"{federation}-{seed}" / sharing

    def simulate(
        self, federation: str, seed: int, sharing: str = "patterns"
    ) -> tuple[dict[Path, Path], Cost]:
        """Each member's graph with its model."""
        members, out = self.members(federation, seed), self.joined(federation, seed, sharing)
        options = ("--out", out, "--seed", seed, "--sharing", sharing)
        cost = self.fedkg(str(out.relative_to(self.work)), "simulate", members, *options)
        return {
            path: out / member / "model.safetensors" for member, path in find_members(members).items()
        }, cost

    def alone(self, federation: str, seed: int) -> dict[Path, Path]:
        models = {}
        for member, path in find_members(self.members(federation, seed)).items():
            models[path] = self.work / f"{federation}-{seed}" / "alone" / f"{member}.safetensors"
            if not models[path].exists():
                api.train(api.read_graph(path), seed=seed).save(models[path])
        return models
