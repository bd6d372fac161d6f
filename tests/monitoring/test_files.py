"""The chart's dashboard and alerts, and the docs, keep up with the code."""

import json
import re
from pathlib import Path

import yaml

from fedkg.monitoring.certificates import Certificates
from fedkg.monitoring.dashboard.layout import dashboard_json
from fedkg.monitoring.jobs import JobMetrics
from fedkg.monitoring.monitor import Monitor
from fedkg.monitoring.runner import MeasuredRunner
from fedkg.monitoring.watch import LedgerWatch, StoreWatch
from tests.setups import Members

ROOT = Path(__file__).parents[2]
FILES = ROOT / "charts/fedkg/files"


def metrics_named_in(path):
    return {
        re.sub("_(total|bucket|sum|count)$", "", name) for name in re.findall(r"fedkg_\w+", path.read_text())
    }


def test_the_dashboard_is_the_generated_one():
    assert (FILES / "dashboard.json").read_text() == dashboard_json(), "run make generate"


def test_each_variable_has_an_id_of_its_own():
    variables = json.loads(dashboard_json())["templating"]["list"]
    assert len({each["id"] for each in variables}) == len(variables) == 3


def test_the_docs_list_every_metric_and_no_query_names_another(tmp_path):
    config = Members(tmp_path).play_until("train").configs["north"]
    monitor = Monitor("schools", config)
    JobMetrics(monitor)
    MeasuredRunner(monitor)
    watch = LedgerWatch(monitor.connect, monitor.clock)
    watch.refresh()
    collectors = (monitor.exporter, monitor.work, watch, StoreWatch({}), Certificates(config, None))
    exported = {family.name for each in collectors for family in each.collect() if "fedkg" in family.name}
    assert metrics_named_in(ROOT / "docs/monitoring.md") == exported
    for path in (FILES / "dashboard.json", FILES / "alerts.yaml", ROOT / "docs/runbooks.md"):
        assert metrics_named_in(path) <= exported


def test_every_alert_has_a_runbook():
    rules = yaml.safe_load((FILES / "alerts.yaml").read_text())["groups"][0]["rules"]
    headings = re.findall(r"^## (\w+)$", (ROOT / "docs/runbooks.md").read_text(), re.MULTILINE)
    assert headings == [rule["alert"] for rule in rules]
