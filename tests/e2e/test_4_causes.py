"""Each thing that an administrator can get wrong shows its cause in `kubectl describe`."""

import secrets

import pytest

from tests.e2e.cluster import ROOT
from tests.e2e.schools import MEMBERS, NAME, Release
from tests.servers.processes import run

PRIVATE_NAME = "Pupil Record 17"
GOOD = {"configMap": "graphs", "path": "good.csv"}
CASES = {
    "missing-volume": (
        {"graph": {"configMap": "", "claim": "absent", "path": "good.csv"}},
        ("Unschedulable", 'persistentvolumeclaim "absent" not found'),
    ),
    "missing-configmap": (
        {"graph": GOOD | {"configMap": "absent"}},
        ("FailedMount", 'configmap "absent" not found'),
    ),
    "bad-graph": ({"graph": GOOD | {"path": "bad.csv"}}, ("BadGraph", "/graph/bad.csv")),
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


def install(cluster, namespace, values):
    defaults = {"member": MEMBERS[0], "ballotSecret": "ballot", "graph": GOOD}
    release = Release(cluster, namespace, "values-trial.yaml", defaults | values)
    release.add_secret("ballot", literals={"key": secrets.token_hex(32)})
    good = f"--from-file=good.csv={ROOT}/examples/schools/{MEMBERS[0]}.csv"
    release.kubectl(
        "create", "configmap", "graphs", good, f"--from-literal=bad.csv={PRIVATE_NAME}\nand more\n"
    )
    release.kubectl("apply", "--filename", ROOT / "examples/kubernetes/shared-claim.yaml")
    return release


def assert_describes(release, reason, words):
    release.install()
    release.apply_terms()
    release.apply_round(1)

    def names_the_cause():
        described = " ".join(release.kubectl("describe", "fed", NAME).split())
        assert PRIVATE_NAME not in described
        return "Phase: Blocked" in described and f"Warning {reason}" in described and words in described

    release.wait(names_the_cause, reason)
    release.cluster.kubectl("delete", "namespace", release.namespace, "--wait=false")


@pytest.mark.parametrize("case", CASES)
def test_describe_names_the_cause(cluster, case):
    values, (reason, words) = CASES[case]
    assert_describes(install(cluster, case, values), reason, words)


def test_describe_names_a_refused_credential(schools, tmp_path):
    """A certificate that the organisation's authority did not issue, such as an earlier network's."""
    values = {"ledger": {"kind": "fabric", "identitySecret": "identity"}, "chaincode": {"enabled": False}}
    release = install(schools.cluster, "old-credential", values)
    files = {name: tmp_path / name for name in ("cert.pem", "key.pem")}
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", files["key.pem"]]
    run("openssl", "req", "-x509", *key, "-subj", "/CN=old", "-out", files["cert.pem"])
    release.add_secret("identity", files | {"profile.yaml": schools.ledger_settings.profile})
    assert_describes(release, "CredentialRefused", MEMBERS[0])
