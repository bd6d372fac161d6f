"""Time docs/consortium.md as four institutions follow it on one node, and measure what each then uses.

    python -m benchmarks.consortium

Needs what `make test-e2e` needs. Afterwards, it times `fedkg consortium trial` up to the first model.
"""

import os
import shutil
import time
from typing import Any

from tests.e2e.cluster import EXAMPLES, building_images, running_cluster
from tests.e2e.schools import DOCTOR, MEMBERS, NAME, TAKE_PART, School, Schools, at_once
from tests.servers.processes import run

SERVERS = ("peer", "orderer", "store", "chaincode", "operator")
IDLE_SECONDS = 20


class Meter:
    """One pod's process."""

    def __init__(self, school: School, component: str, pod: dict[str, Any] | None = None) -> None:
        self._cluster = school.cluster
        self._process = school.cluster.process_of(pod or school.pods(component)[0])

    def cpu_seconds(self) -> float:
        fields = self._cluster.on_node("cat", f"/proc/{self._process}/stat").split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self) -> float:
        line = self._cluster.on_node("grep", "VmHWM", f"/proc/{self._process}/status")
        return int(line.split()[1]) * 1024 / 1e6


def disk_megabytes(school: School, component: str) -> float:
    claim = f"{NAME}-data" if component == "worker" else f"data-{NAME}-{component}-0"
    volume = school.cluster.get("pv", school.get("pvc", claim)["spec"]["volumeName"])
    return int(run("du", "-sB1", volume["spec"]["hostPath"]["path"]).split()[0]) / 1e6


def follow_the_guide(schools: Schools) -> None:
    start, school = time.monotonic(), schools[0]
    schools.found()
    for each in schools:
        shutil.copy(EXAMPLES / "federation.yaml", each.folder)
    at_once(lambda each: each.shell(DOCTOR), schools)
    print(f"The guide: founded and checked after {time.monotonic() - start:.0f} s.", flush=True)

    meters = {component: Meter(school, component) for component in SERVERS}
    before = {component: meter.cpu_seconds() for component, meter in meters.items()}
    stored = {each: disk_megabytes(school, each) for each in ("peer", "orderer", "store")}
    at_once(lambda each: each.shell(TAKE_PART), schools)
    school.wait(lambda: school.status().get("round", 0) > 1, "round 2")
    worker = Meter(school, "worker", school.wait_for_ready(f"{NAME}-3-trainer")).peak_megabytes()
    rounds = at_once(lambda each: each.wait_for_phase("Completed"), schools)[0]["round"]
    at_once(School.fetch_results, schools)
    print(f"The guide: results fetched after {time.monotonic() - start:.0f} s and {rounds} rounds.")

    after = {component: meter.cpu_seconds() for component, meter in meters.items()}
    time.sleep(IDLE_SECONDS)
    print("pod\tpeak_MB\tidle_millicores\tcpu_s_a_round\tdisk_MB\tdisk_MB_a_round")
    for component, meter in meters.items():
        idle = 1000 * (meter.cpu_seconds() - after[component]) / IDLE_SECONDS
        busy = (after[component] - before[component]) / rounds
        disk = disk_megabytes(school, component) if component in stored else 0
        growth = (disk - stored.get(component, 0)) / rounds
        print(f"{component}\t{meter.peak_megabytes():.0f}\t{idle:.0f}\t{busy:.2f}\t{disk:.1f}\t{growth:.2f}")
    print(f"worker\t{worker:.0f}\t\t\t{disk_megabytes(school, 'worker'):.1f}\t", flush=True)


def run_the_trial(schools: Schools) -> None:
    start, school = time.monotonic(), schools[0]
    schools.cluster.shell("fedkg consortium trial", schools.cluster.folder)
    print(f"The trial: running after {time.monotonic() - start:.0f} s.", flush=True)
    school.wait_for(f"fedround/{NAME}-1", "--for=condition=Finished")
    print(f"The trial: round 1 ended after {time.monotonic() - start:.0f} s.")


def main() -> None:
    with building_images() as images, running_cluster(images) as cluster:
        cluster.worker_image.result()
        print(f"The load is {os.getloadavg()[0]:.1f}.")
        follow_the_guide(Schools(cluster))
        cluster.kubectl("delete", "namespace", *MEMBERS)
        run_the_trial(Schools(cluster))


if __name__ == "__main__":
    main()
