"""A real Prometheus on loopback, with the chart's alerts loaded."""

import json
import subprocess
import time
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import yaml

from tests.e2e.cluster import CHART, EXAMPLES
from tests.servers.processes import free_port, require, wait_until

ALERTS = CHART / "files/alerts.yaml"


def fetch(url):
    with build_opener(ProxyHandler({})).open(url, timeout=60) as response:
        return response.read().decode()


def assert_promtool_passes(metrics):
    assert "fedkg_" in metrics
    linted = subprocess.run(["promtool", "check", "metrics"], input=metrics, capture_output=True, text=True)
    assert linted.returncode == 0, linted.stderr


class Prometheus:
    def __init__(self, processes, scrape_config, interval):
        require("prometheus", "promtool")
        self.interval, self.started = interval, time.time()
        self._address = f"127.0.0.1:{free_port()}"
        config = {
            "global": {"scrape_interval": f"{interval}s", "evaluation_interval": f"{interval}s"},
            "rule_files": [str(ALERTS)],
            "scrape_configs": [{"job_name": "fedkg", **scrape_config}],
        }
        (processes.folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
        options = ["--storage.tsdb.path=prometheus-data", f"--web.listen-address={self._address}"]
        processes.start("prometheus", ["prometheus", "--config.file=prometheus.yaml", *options])
        processes.wait_for_port("prometheus", self._address)
        wait_until(self._is_ready, "Prometheus")

    def query(self, query, at=None):
        """Each series' labels and value."""
        found = self._ask("query", query=query, time=at or time.time())
        return [(each["metric"], float(each["value"][1])) for each in found]

    def query_run(self, query):
        """Each series' labels, and its values by time since Prometheus started."""
        found = self._ask("query_range", query=query, start=self.started, end=time.time(), step=self.interval)
        return [(each["metric"], {at: float(value) for at, value in each["values"]}) for each in found]

    def firing(self, member):
        return {
            labels["alertname"]
            for labels, _ in self.query(f'ALERTS{{alertstate="firing", member="{member}"}}')
        }

    def _ask(self, path, **arguments):
        return json.loads(fetch(f"http://{self._address}/api/v1/{path}?{urlencode(arguments)}"))["data"][
            "result"
        ]

    def _is_ready(self):
        try:
            return fetch(f"http://{self._address}/-/ready")
        except URLError:
            return False


def pod_discovery(pod_monitor, kubeconfig, namespaces):
    """What the Prometheus Operator makes of a PodMonitor."""
    selector = pod_monitor["spec"]["selector"]
    labels = [f"{label}={value}" for label, value in selector["matchLabels"].items()]
    labels += [f"{each['key']} in ({','.join(each['values'])})" for each in selector["matchExpressions"]]
    (endpoint,) = pod_monitor["spec"]["podMetricsEndpoints"]
    discovery = {
        "role": "pod",
        "kubeconfig_file": kubeconfig,
        "namespaces": {"names": namespaces},
        "selectors": [{"role": "pod", "label": ",".join(labels)}],
    }
    relabelling = [
        {"action": "drop", "source_labels": ["__meta_kubernetes_pod_phase"], "regex": "Failed|Succeeded"},
        {
            "action": "keep",
            "source_labels": ["__meta_kubernetes_pod_container_port_name"],
            "regex": endpoint["port"],
        },
        {"source_labels": ["__meta_kubernetes_pod_name"], "target_label": "pod"},
    ]
    return {"kubernetes_sd_configs": [discovery], "relabel_configs": relabelling}


def render_monitoring(cluster, *settings):
    """The chart's monitoring objects by kind, for the release `schools`."""
    options = [
        f"--set={each}" for each in ("member=high-school", "ballotSecret=b", "graph.path=g", *settings)
    ]
    text = cluster.helm("template", "schools", CHART, "--values", EXAMPLES / "values-trial.yaml", *options)
    ours = (each for each in yaml.safe_load_all(text) if each)
    return {
        each["kind"]: each
        for each in ours
        if each["metadata"]["name"] in ("schools-metrics", "schools-alerts", "schools-dashboard")
    }
