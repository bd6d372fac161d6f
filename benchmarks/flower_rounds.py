"""Time Flower's rounds: a SuperLink and one SuperNode for each member on loopback, with default settings."""

import os
import re
from itertools import pairwise
from pathlib import Path

from tests.servers.processes import Processes, free_port

APP = Path(__file__).with_name("flower_app")


def flower_round_seconds(venv: Path, folder: Path, members: int, weights: int, rounds: int) -> list[float]:
    """The time of each round after the first. `venv` holds Flower; `weights` counts 32-bit numbers."""
    programs = venv.absolute() / "bin"
    link = f"127.0.0.1:{(port := free_port())}"

    def environment(name: str) -> dict[str, object]:
        return {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "FLWR_HOME": folder / name,
            "FLWR_TELEMETRY_ENABLED": 0,
            "FLWR_DISABLE_UPDATE_CHECK": 1,
            "FLWR_DISABLE_RUNTIME_DEPENDENCY_INSTALLATION": 1,
        }

    servers = {"superlink": [programs / "flower-superlink", "--insecure", "--port", port]}
    for index in range(members):
        node = [programs / "flower-supernode", "--insecure", "--superlink", link, "--port", free_port()]
        servers[f"supernode{index}"] = node
    with Processes(folder) as processes:
        (folder / "run").mkdir()
        (folder / "run/config.toml").write_text(
            f'[superlink]\ndefault = "bench"\n[superlink.bench]\naddress = "{link}"\ninsecure = true\n'
        )
        try:
            for name, command in servers.items():
                processes.start(name, command, environment(name))
                processes.wait_for_port(name, f"127.0.0.1:{command[-1]}")
            settings = f"rounds={rounds + 1} members={members} weights={weights}"
            run = [programs / "flwr", "run", APP, "bench", "--stream", "--run-config", settings]
            processes.start("run", run, environment("run"))
            processes["run"].wait(timeout=120 * (rounds + 2))
        finally:
            # Only when asked politely do they stop the processes that they started.
            for name in reversed(servers):
                processes.stop(name)
        log = processes.log("run").read_text()
    complete = len(re.findall(rf"Received {members} results and 0 failures", log)) == 2 * (rounds + 1)
    if not complete:
        raise RuntimeError(f"Flower did not finish every round with every member:\n{log[-3000:]}")
    ends = [float(time) for time in re.findall(r"round \d+ ended at ([\d.]+)", log)]
    return [later - earlier for earlier, later in pairwise(ends[1:])]
