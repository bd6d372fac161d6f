"""Four of the example's schools found a consortium on one cluster, each in a namespace of its own."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import yaml

from fedkg.consortium import steps
from fedkg.consortium.home import SETTINGS, Home
from fedkg.consortium.kubectl import Kubectl
from fedkg.consortium.tools import SOURCES, require

EXAMPLE = Path(__file__).parents[1] / "example"
MEMBERS = ["primary-school", "middle-school", "high-school", "technical-college"]
RELEASE = "schools"
SMALL_JOBS = {"resources": {"requests": {"cpu": "100m", "memory": "512Mi"}, "limits": {"cpu": 1}}}


def run_trial(folder: Path, context: str | None, values: dict[str, Any]) -> None:
    require(*SOURCES)
    for member in MEMBERS:
        if not (folder / member / SETTINGS).exists():
            address, graph = f"{RELEASE}-public.{member}.svc.cluster.local", EXAMPLE / f"{member}.csv"
            options = {"release": RELEASE, "context": context, "values": values | {"jobs": SMALL_JOBS}}
            steps.init(folder / member, member, address, graph, **options)
    homes = [Home(folder / member) for member in MEMBERS]
    steps.assemble([home.bundle for home in homes], charter := folder / "charter.yaml")
    for home in homes:
        if home.is_news(offered := steps.check_charter(home, charter)):
            home.keep_charter(offered)
    with ThreadPoolExecutor() as pool:
        list(pool.map(steps.synchronise, homes))

    terms = yaml.safe_load((EXAMPLE / "federation.yaml").read_text())
    terms["spec"]["members"] = MEMBERS
    (folder / "federation.yaml").write_text(yaml.safe_dump(terms))
    first_round = {
        "apiVersion": terms["apiVersion"],
        "kind": "FederationRound",
        "metadata": {"name": f"{RELEASE}-1"},
        "spec": {"federation": RELEASE, "round": 1, "untilConverged": True},
    }
    for home in homes:
        Kubectl(home.settings).apply(terms, first_round)
