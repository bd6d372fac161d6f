"""promtool on the alerts, as a file and as the chart renders them."""

import json
import re

import pytest
import yaml

from tests.e2e.cluster import CHART, ROOT
from tests.e2e.prometheus import ALERTS, render_monitoring
from tests.servers.processes import run

CASES = ROOT / "tests/e2e/alerts_test.yaml"
EVERYTHING = [f"monitoring.{part}.enabled=true" for part in ("podMonitor", "prometheusRule", "dashboard")]
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]


def run_cases(rules, folder):
    (folder / "alerts.yaml").write_text(yaml.safe_dump(rules))
    (folder / "cases.yaml").write_text(CASES.read_text().replace("../../charts/fedkg/files/", ""))
    run("promtool", "check", "rules", folder / "alerts.yaml")
    return run("promtool", "test", "rules", folder / "cases.yaml")


def test_the_rule_file_passes_its_cases():
    assert f"SUCCESS: {len(RULES)} rules found" in run("promtool", "check", "rules", "--lint-fatal", ALERTS)
    assert "SUCCESS" in run("promtool", "test", "rules", CASES)


@pytest.mark.parametrize("alert", [rule["alert"] for rule in RULES])
def test_some_case_sees_the_alert_fire_and_then_clear(alert):
    stories = [
        "".join(
            "F" if check.get("exp_alerts") else "-"
            for check in case["alert_rule_test"]
            if check["alertname"] == alert
        )
        for case in yaml.safe_load(CASES.read_text())["tests"]
    ]
    assert any("F-" in story for story in stories)


def test_the_chart_adds_nothing_unasked(cluster):
    assert render_monitoring(cluster) == {}


def test_a_releases_rules_fire_for_its_own_member(cluster, tmp_path):
    assert "SUCCESS" in run_cases(render_monitoring(cluster, *EVERYTHING)["PrometheusRule"]["spec"], tmp_path)


def test_a_releases_rules_never_fire_for_another_member(cluster, tmp_path):
    rules = render_monitoring(cluster, *EVERYTHING, "member=middle-school")["PrometheusRule"]["spec"]
    with pytest.raises(RuntimeError) as failure:
        run_cases(rules, tmp_path)
    firings = CASES.read_text().count("exp_alerts:")
    assert len(re.findall(r"got:\[\]", str(failure.value))) == firings


def test_the_chart_carries_the_dashboard_and_the_administrators_labels(cluster):
    objects = render_monitoring(
        cluster,
        *EVERYTHING,
        "monitoring.podMonitor.labels.release=stack",
        "monitoring.dashboard.labels.grafana_dashboard=2",
        "monitoring.prometheusRule.runbookUrl=https://wiki.example.org/fedkg",
    )
    assert objects["PodMonitor"]["metadata"]["labels"]["release"] == "stack"
    assert objects["ConfigMap"]["metadata"]["labels"]["grafana_dashboard"] == "2"
    ((file, text),) = objects["ConfigMap"]["data"].items()
    carried, plain = json.loads(text), json.loads((CHART / "files/dashboard.json").read_text())
    assert file == "fedkg.default.schools.json"
    assert {field for field in plain if carried[field] != plain[field]} == {"uid", "title"}
    for rule in objects["PrometheusRule"]["spec"]["groups"][0]["rules"]:
        assert rule["annotations"]["runbook_url"] == f"https://wiki.example.org/fedkg#{rule['alert'].lower()}"
