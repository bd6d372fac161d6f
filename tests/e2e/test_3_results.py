"""Under the guide's terms the federation converges, and each institution has its results."""

import csv
import json
from collections import Counter

from fedkg.ledger.reading import read_round
from fedkg.manifest.federation import Rules
from tests.e2e.cluster import CHART, ROOT
from tests.e2e.schools import NAME, TAKE_PART, at_once


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_guide_leads_to_convergence(schools):
    for release in schools:
        release.shell(TAKE_PART)
    statuses = [release.wait_for_phase("Completed") for release in schools]
    assert read_round(schools.ledger, schools.head()["round"])["outcome"] == "converged"
    assert len({status["model"] for status in statuses}) == 1
    for release in schools:
        release.wait(lambda release=release: not release.working(), "every Job to end")
        assert max(each["spec"]["round"] for each in release.get("fedrounds")) == statuses[0]["round"]


def test_finished_rounds_are_pruned_with_their_jobs(schools):
    school, last = schools[2], schools.head()["round"]
    assert f"{NAME}-{last - 1}-committee" in school.jobs()
    school.helm("upgrade", NAME, CHART, "--reuse-values", "--set=operator.roundHistoryLimit=1")
    kept = (f"{NAME}-{last}-", f"{NAME}-complete-")
    school.wait(lambda: all(name.startswith(kept) for name in school.jobs()), "pruning")
    assert [each["spec"]["round"] for each in school.get("fedrounds")] == [last]


def test_each_institution_fetches_suggestions_for_its_own_graph(schools):
    for release in schools:
        output = release.fetch_results()
        graph = rows_of(ROOT / f"examples/schools/{release.namespace}.csv")
        entities = {row["id"] for row in graph}
        suggestions = rows_of(output / "suggestions.csv")
        assert len(suggestions) == release.status()["results"]["suggestions"] > 0
        assert {row[end] for row in suggestions for end in ("head", "tail")} <= entities
        assert (output / "model.safetensors").stat().st_size > 0

        published = release.kubectl("get", "fedkg,events", "--output", "yaml")
        published += release.kubectl("logs", "--selector", "app.kubernetes.io/name=fedkg", "--tail=-1")
        assert [entity for entity in entities if " " in entity and entity in published] == []


def test_new_values_reach_the_results_pod_and_start_no_job(schools):
    release = schools[2]
    jobs = release.jobs()
    release.helm(
        "upgrade", NAME, CHART, "--reuse-values", r"--set=results.nodeSelector.kubernetes\.io/os=linux"
    )
    release.wait(
        lambda: "nodeSelector" in release.get("deploy", f"{NAME}-results")["spec"]["template"]["spec"],
        "the new values",
    )
    assert release.jobs() == jobs


def test_the_audit_passes_over_the_whole_history(schools):
    """On the peer that lost its volume, and the same on one that did not."""
    said = at_once(lambda school: school.shell("fedkg audit --strict"), [schools[0], schools[2]])
    rounds = schools.head()["round"]
    assert "The audit passed" in said[0]
    assert f"Checked {rounds} global models. Recomputed {min(rounds, Rules().retain_rounds)} " in said[0]
    assert said[0] == said[1]


def test_no_member_acted_twice_in_a_phase(schools):
    calls = [(entry.call, json.loads(entry.call.arguments)) for entry in schools.ledger.history()]
    acts = Counter(
        (call.sender, call.operation, arguments["step"]) for call, arguments in calls if "step" in arguments
    )
    assert set(acts.values()) == {1}


def test_uninstalling_keeps_the_results_and_strands_nothing(schools):
    release = schools[-1]
    before = (release.fetch_results() / "suggestions.csv").read_bytes()
    release.helm("uninstall", NAME, "--wait")
    assert (release.fetch_results() / "suggestions.csv").read_bytes() == before

    release.kubectl("delete", "fed", NAME, "--cascade=foreground")
    assert release.get("pvc", f"{NAME}-data")["status"]["phase"] == "Bound"
    schools.cluster.kubectl("delete", "namespace", release.namespace, "--timeout=170s")
