"""What a round costs on Kubernetes with no training, then in Flower, in one run.

    python -m benchmarks.cluster_overhead --flower /tmp/flower

Needs what `make test-e2e` needs, and Flower as for benchmarks.round_overhead. The Jobs are the real ones,
with torch: they train for zero epochs, but still score each other's updates on a graph of a few links.
It also times how soon a task starts after its phase opens, and takes the operator's memory.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from datetime import datetime
from itertools import product
from pathlib import Path

from benchmarks.flower_rounds import flower_round_seconds
from benchmarks.round_overhead import RELATION, WEIGHT_BYTES, report, weight_count
from fedkg.ledger.reading import read_head, read_round
from tests.e2e.cluster import building_images, example, running_cluster
from tests.e2e.schools import ENDLESS, MEMBERS, NAME, School, Schools, at_once, running_schools

TARGET = 1
TARGET_DELAY_SECONDS = 1
TARGET_MEGABYTES = 150
WARM_UP_ROUNDS = 1


Openings = dict[tuple[int, str], float]


def take_part(schools: Schools, width: int) -> None:
    federation = example("federation.yaml")
    model = {"width": width, "localEpochs": 0, "encoder": "none"}
    federation["spec"] |= {"relations": [{"name": RELATION}], "model": model, "rules": ENDLESS}
    graph = "".join(f"topic {index},{RELATION},topic {index + 1}\n" for index in range(20))
    for school in schools:
        (school.folder / "graph.csv").write_text(f"head,relation,tail\n{graph}")
    at_once(lambda school: school.consortium("sync"), schools)
    schools.cluster.worker_image.result()
    at_once(lambda school: school.apply(federation, example("round.yaml")), schools)


def openings_until(schools: Schools, number: int) -> Openings:
    """When the block that opened each phase reached us, up to the opening of round `number`."""
    openings: Openings = {}
    while (number, "train") not in openings:
        if not schools.ledger.wait(300):
            raise RuntimeError("the rounds stand still")
        now, head = time.time(), read_head(schools.ledger)
        openings.setdefault((head["round"], head["phase"]), now)
    return openings


def delays(members: list[School], openings: Openings, tasks: list[tuple[int, str]]) -> list[float]:
    found = []
    for school, (number, kind) in product(members, tasks):
        job = f"job/{NAME}-{number}-{'trainer' if kind == 'train' else 'committee'}"
        lines = map(json.loads, school.kubectl("logs", job).splitlines())
        began = next(each["time"] for each in lines if each["message"] == f"Round {number}: {kind}.")
        found.append(datetime.fromisoformat(began).timestamp() - openings[number, kind])
    return found


def back_to_back(schools: Schools, rounds: int) -> tuple[list[float], list[float]]:
    """The length of each round, and the delays of the last one's tasks."""
    numbers = range(WARM_UP_ROUNDS + 1, WARM_UP_ROUNDS + rounds + 1)
    openings = openings_until(schools, numbers.stop)
    for number in numbers:
        record = read_round(schools.ledger, number)
        if not len(record["accepted"]) == len(record["model"]["addresses"]) == len(MEMBERS):
            raise RuntimeError(f"not every member took part in round {number}")
    seconds = [openings[number + 1, "train"] - openings[number, "train"] for number in numbers]
    tasks = [(numbers[-1], kind) for kind in ("train", "score", "aggregate")]
    return seconds, delays(list(schools), openings, tasks)


def warm_delays(schools: Schools) -> list[float]:
    """One member holds a round until the others' Jobs are ready, as real training would."""
    *others, brake = schools
    number = schools.head()["round"] + 1
    brake.wait(lambda: f"{NAME}-{number} " in brake.kubectl("get", "fedrounds"), "the next round")
    brake.apply_round(number, suspend=True)
    for school, job in product(others, (f"{number}-committee", f"{number + 1}-trainer")):
        school.wait_for_ready(f"{NAME}-{job}")
    brake.apply_round(number, suspend=False)
    openings = openings_until(schools, number + 1)
    for school in others:
        school.wait_for(f"job/{NAME}-{number + 1}-trainer", "--for=condition=Complete")
    return delays(others, openings, [(number, "score"), (number, "aggregate"), (number + 1, "train")])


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
        take_part(schools, width)
        load = os.getloadavg()[0]
        seconds, hurried = back_to_back(schools, options.rounds)
        print("system\trounds\tmean_s\tmin_s\tmax_s\tload_before")
        ours = report("fedkg", seconds, load)
        warm = warm_delays(schools)
        megabytes = operator_megabytes(schools)
    for name, each in (("in rounds back to back", hurried), ("of a Job that is ready", warm)):
        print(f"A task {name} starts within {max(each):.2f} s of its phase.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        load = os.getloadavg()[0]
        seconds = flower_round_seconds(
            options.flower, Path(scratch), len(MEMBERS), weight_count(width), options.rounds
        )
        theirs = report("flower", seconds, load)
    print(f"A round's overhead is {theirs / ours:.1f} times lower. The target is {TARGET}.", file=sys.stderr)
    print(f"An operator held at most {megabytes:.0f} MB. The target is {TARGET_MEGABYTES}.", file=sys.stderr)
    sys.exit(theirs / ours < TARGET or max(warm) > TARGET_DELAY_SECONDS or megabytes > TARGET_MEGABYTES)


if __name__ == "__main__":
    main()
