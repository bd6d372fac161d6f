"""What a round costs on Kubernetes with no training, then in Flower, in one run. Also the operator's memory.

    python -m benchmarks.cluster_overhead --flower /tmp/flower

Needs what `make test-e2e` needs, and Flower as for benchmarks.round_overhead. The Jobs are the real ones,
with torch: they train for zero epochs, but still score each other's updates on a graph of a few links.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.flower_rounds import flower_round_seconds
from benchmarks.round_overhead import RELATION, WEIGHT_BYTES, report, weight_count
from fedkg.ledger.reading import read_round
from tests.e2e.cluster import building_images, example, running_cluster
from tests.e2e.schools import ENDLESS, MEMBERS, Schools, running_schools

TARGET = 2
TARGET_MEGABYTES = 150
WARM_UP_ROUNDS = 2


def round_seconds(schools: Schools, width: int, rounds: int) -> list[float]:
    federation = example("federation.yaml")
    model = {"width": width, "localEpochs": 0}
    federation["spec"] |= {"relations": [{"name": RELATION}], "model": model, "rules": ENDLESS}
    graph = "".join(f"topic {index},{RELATION},topic {index + 1}\n" for index in range(20))
    for release in schools:
        (release.folder / "graph.csv").write_text(f"head,relation,tail\n{graph}")
        release.consortium("sync")
    schools.cluster.worker_image.result()
    for release in schools:
        release.apply(federation, example("round.yaml"))
    starts = []
    for number in range(WARM_UP_ROUNDS, WARM_UP_ROUNDS + rounds + 1):
        schools.wait_for_head(
            lambda head, number=number: head["round"] > number, f"the end of round {number}"
        )
        starts.append(time.monotonic())
        record = read_round(schools.ledger, number)
        if not len(record["accepted"]) == len(record["model"]["addresses"]) == len(MEMBERS):
            raise RuntimeError(f"not every member took part in round {number}")
    return [later - earlier for earlier, later in pairwise(starts)]


def operator_megabytes(schools: Schools) -> float:
    """The highest that any operator's resident memory has been."""
    processes = [schools.cluster.process_of(release.pods("operator")[0]) for release in schools]
    statuses = schools.cluster.on_node("cat", *(f"/proc/{process}/status" for process in processes))
    return max(map(int, re.findall(r"VmHWM:\s+(\d+) kB", statuses))) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--flower", type=Path, required=True, help="a virtual environment that holds Flower")
    parser.add_argument("--rounds", type=int, default=10)
    options = parser.parse_args()
    width = next(width for width in range(8, 513, 2) if 4 * weight_count(width) >= WEIGHT_BYTES)
    with building_images() as images, running_cluster(images) as cluster, running_schools(cluster) as schools:
        load = os.getloadavg()[0]
        seconds = round_seconds(schools, width, options.rounds)
        megabytes = operator_megabytes(schools)
    print("system\trounds\tmean_s\tmin_s\tmax_s\tload_before")
    ours = report("fedkg", seconds, load)
    with tempfile.TemporaryDirectory() as scratch:
        load = os.getloadavg()[0]
        seconds = flower_round_seconds(
            options.flower, Path(scratch), len(MEMBERS), weight_count(width), options.rounds
        )
        theirs = report("flower", seconds, load)
    print(f"A round's overhead is {theirs / ours:.1f} times lower. The target is {TARGET}.", file=sys.stderr)
    print(f"An operator held at most {megabytes:.0f} MB. The target is {TARGET_MEGABYTES}.", file=sys.stderr)
    sys.exit(theirs / ours < TARGET or megabytes > TARGET_MEGABYTES)


if __name__ == "__main__":
    main()
