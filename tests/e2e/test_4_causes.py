"""Each thing that an administrator can get wrong shows its cause in `kubectl describe`."""

import secrets

import pytest

from tests.e2e.cluster import CHART, EXAMPLES, ROOT
from tests.e2e.schools import MEMBERS, NAME, Tenant, at_once
from tests.servers.processes import run

PRIVATE_NAME = "Pupil Record 17"
GOOD = {"secret": "graphs", "path": "good.csv"}
CASES = {
    "missing-volume": (
        {"graph": {"secret": "", "claim": "absent", "path": "good.csv"}},
        ("Unschedulable", 'persistentvolumeclaim "absent" not found'),
    ),
    "missing-graph": (
        {"graph": GOOD | {"secret": "absent"}},
        ("FailedMount", 'secret "absent" not found'),
    ),
    "no-image": (
        {"jobs": {"image": "localhost/fedkg/absent:1"}, "image": {"pullPolicy": "Never"}},
        ("ImagePullFailed", "localhost/fedkg/absent:1"),
    ),
    "no-memory": (
        {"jobs": {"resources": {"requests": {"memory": "40Mi"}, "limits": {"memory": "40Mi"}}}},
        ("OutOfMemory", "jobs.resources.limits.memory"),
    ),
    "no-secret": ({"ballotSecret": "absent"}, ("BadConfiguration", "ballotSecret")),
}


def install(cluster, namespace, values, identity=None):
    cluster.worker_image.result()
    cluster.add_namespace(namespace)
    release = Tenant(cluster, namespace)
    release.kubectl("create", "secret", "generic", "ballot", f"--from-literal=key={secrets.token_hex(32)}")
    if identity:
        files = [f"--from-file={key}={path}" for key, path in identity.items()]
        release.kubectl("create", "secret", "generic", "identity", *files)
    good = f"--from-file=good.csv={ROOT}/examples/schools/{MEMBERS[0]}.csv"
    release.kubectl(
        "create", "secret", "generic", "graphs", good, f"--from-literal=bad.csv={PRIVATE_NAME}\nand more\n"
    )
    release.kubectl("apply", "--filename", EXAMPLES / "shared-claim.yaml")
    with cluster.file({"member": MEMBERS[0], "ballotSecret": "ballot", "graph": GOOD} | values) as overrides:
        release.helm(
            "install", NAME, CHART, "--values", EXAMPLES / "values-trial.yaml", "--values", overrides
        )
    release.apply_terms()
    release.apply_round(1)
    return release


def assert_describes(release, reason, words):
    def names_the_cause():
        described = " ".join(release.kubectl("describe", "fed", NAME).split())
        assert PRIVATE_NAME not in described
        return "Phase: Blocked" in described and f"Warning {reason}" in described and words in described

    release.wait(names_the_cause, reason)
    release.cluster.kubectl("delete", "namespace", release.namespace, "--wait=false")


@pytest.fixture(scope="module")
def releases(cluster):
    """All at once, because each mostly waits."""
    return dict(zip(CASES, at_once(lambda case: install(cluster, case, CASES[case][0]), CASES), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_describe_names_the_cause(releases, cluster, case):
    assert_describes(releases[case], *CASES[case][1])


def test_a_job_stops_at_its_backoff_limit_and_keeps_its_log(cluster):
    release = install(cluster, "backoff", {"graph": GOOD | {"path": "bad.csv"}, "jobs": {"backoffLimit": 0}})
    release.wait_for(f"job/{NAME}-1-trainer", "--for=condition=Failed")
    assert "/graph/bad.csv" in release.kubectl("logs", f"job/{NAME}-1-trainer")
    assert_describes(release, "BadGraph", "/graph/bad.csv")


def test_describe_names_a_refused_credential(schools, tmp_path):
    """A certificate that the organisation's authority did not issue, such as an earlier network's."""
    values = {"ledger": {"kind": "fabric", "identitySecret": "identity"}, "chaincode": {"enabled": False}}
    files = {name: tmp_path / name for name in ("cert.pem", "key.pem")}
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", files["key.pem"]]
    run("openssl", "req", "-x509", *key, "-subj", "/CN=old", "-out", files["cert.pem"])
    identity = files | {"profile.yaml": schools[0].config.ledger.profile}
    release = install(schools.cluster, "old-credential", values, identity)
    assert_describes(release, "CredentialRefused", MEMBERS[0])
