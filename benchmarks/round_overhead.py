"""What a round costs with no training: fedkg on real Fabric and S3, then Flower, in one run.

    python -m venv /tmp/flower && /tmp/flower/bin/pip install 'flwr==1.42.*'
    python -m benchmarks.round_overhead --flower /tmp/flower

Needs the programs that docs/fabric.md lists on PATH. The first round of each is left out as warm-up.
"""

import argparse
import math
import os
import re
import statistics
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from benchmarks.flower_rounds import flower_round_seconds
from fedkg.ledger.reading import read_rounds
from fedkg.model.blueprint import Blueprint, ModelSettings
from tests.servers.institutions import Institutions
from tests.servers.processes import Processes

MEMBERS = ["east", "north", "south", "west"]
RELATION = "requires"
WEIGHT_BYTES = 1 << 20
TARGET = 5


def weight_count(width: int) -> int:
    return sum(map(math.prod, Blueprint((RELATION,), ModelSettings(width=width)).shapes().values()))


def fedkg_round_seconds(folder: Path, width: int, rounds: int, batch_timeout: str) -> list[float]:
    """Every member trains, scores the others, reveals and aggregates in each round."""
    with Processes(folder) as processes:
        institutions = Institutions(processes, MEMBERS)
        institutions.start(batch_timeout)
        chaincode = institutions.new_ledger()
        graph = folder / "graph.tsv"
        graph.write_text(f"a\t{RELATION}\tb\nb\t{RELATION}\tc\n")
        spec = {
            "relations": [{"name": RELATION}],
            "model": {"width": width},
            # A round is timed from its start to the start of the next.
            "rules": {"maxRounds": rounds + 2, "convergenceThreshold": 0},
        }
        configs = institutions.write_configs(folder, chaincode, spec, dict.fromkeys(MEMBERS, graph))
        for member, config in configs.items():
            processes.start_module(member, "tests.servers.member", [config], institutions.environment)
        for member in MEMBERS:
            if processes[member].wait(timeout=120 * (rounds + 2)):
                raise RuntimeError(processes.log(member).read_text()[-3000:])
        for round_ in read_rounds(institutions.connect(MEMBERS[0], chaincode)):
            if not len(round_["accepted"]) == len(round_["model"]["addresses"]) == len(MEMBERS):
                raise RuntimeError(f"not every member took part in round {round_['number']}")
        log = processes.log(MEMBERS[0]).read_text()
    starts = [float(time) for time in re.findall(r"^([\d.]+) Round \d+: train\.$", log, re.MULTILINE)]
    return [later - earlier for earlier, later in pairwise(starts[1:])]


def report(name: str, seconds: list[float], load: float) -> float:
    mean = statistics.mean(seconds)
    print(
        f"{name}\t{len(seconds)}\t{mean:.2f}\t{min(seconds):.2f}\t{max(seconds):.2f}\t{load:.2f}", flush=True
    )
    return mean


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--flower", type=Path, required=True, help="a virtual environment that holds Flower")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--batch-timeout", default="50ms", help="the Fabric channel's BatchTimeout")
    options = parser.parse_args()
    width = next(width for width in range(8, 513, 2) if 4 * weight_count(width) >= WEIGHT_BYTES)
    weights = weight_count(width)
    print(f"{len(MEMBERS)} members, {4 * weights} bytes of weights, {os.cpu_count()} cores", file=sys.stderr)
    print("system\trounds\tmean_s\tmin_s\tmax_s\tload_before")
    with tempfile.TemporaryDirectory() as scratch:
        load = os.getloadavg()[0]
        seconds = fedkg_round_seconds(Path(scratch, "fedkg"), width, options.rounds, options.batch_timeout)
        ours = report("fedkg", seconds, load)
        load = os.getloadavg()[0]
        seconds = flower_round_seconds(
            options.flower, Path(scratch, "flower"), len(MEMBERS), weights, options.rounds
        )
        theirs = report("flower", seconds, load)
    print(f"A round's overhead is {theirs / ours:.1f} times lower. The target is {TARGET}.", file=sys.stderr)
    sys.exit(theirs / ours < TARGET)


if __name__ == "__main__":
    main()
