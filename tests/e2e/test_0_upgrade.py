"""Two members run release 0.1.0, and are upgraded in mid-round as docs/kubernetes.md says.

It is the first test on the node, because it begins with that release's CRDs.
"""

import secrets

import yaml

from tests.e2e.cluster import CHART, EXAMPLES, VERSION, example, last_release
from tests.e2e.schools import MEMBERS, Tenant

PAIR = MEMBERS[:2]


def take_part(trial, member, number, **spec):
    round_ = example("round.yaml") | {"metadata": {"name": f"{member}-{number}"}}
    round_["spec"] = {"federation": member, "round": number, "untilConverged": True, **spec}
    trial.apply(round_)


def test_a_federation_of_the_last_release_runs_to_its_end_after_an_upgrade(cluster, tmp_path):
    cluster.worker_image.result()
    released = last_release(tmp_path)
    assert cluster.get("crds") == []
    cluster.add_namespace("upgraded")
    trial = Tenant(cluster, "upgraded")
    trial.kubectl("apply", "--filename", EXAMPLES / "shared-claim.yaml")
    trial.kubectl("create", "configmap", "graphs", f"--from-file={released}/examples/schools/")
    for member in PAIR:
        trial.kubectl("create", "secret", "generic", member, f"--from-literal=key={secrets.token_hex(32)}")
        values = f"--set=member={member},graph.path={member}.csv,ballotSecret={member},image.tag=released"
        old_values = released / "examples/kubernetes/values-trial.yaml"
        trial.helm("install", member, released / "charts/fedkg", "--values", old_values, values)
        federation = yaml.safe_load((released / "examples/kubernetes/federation.yaml").read_text())
        federation["metadata"]["name"] = member
        federation["spec"] |= {"members": PAIR, "rules": {"maxRounds": 2}}
        trial.apply(federation)
    first, second = PAIR
    take_part(trial, first, 1)
    take_part(trial, second, 1, untilConverged=False)
    trial.wait_for(f"fedround/{first}-2", f"--for=jsonpath={{.status.awaiting[0]}}={second}")
    assert [name for name in trial.working() if name.startswith(f"{first}-worker-")]
    model = trial.get("fedround", f"{first}-1")["status"]["model"]

    cluster.kubectl("apply", "--server-side", "--force-conflicts", "--filename", CHART / "crds")
    for member in PAIR:
        trial.helm("upgrade", member, CHART, "--reuse-values", f"--set=image.tag={VERSION}")
    trial.wait_for_ready(f"{first}-2-committee")
    take_part(trial, second, 2)
    trial.wait_for("federations", "--all", "--for=condition=Completed")

    assert not [name for name in trial.jobs() if "-worker-" in name]
    assert trial.get("fedround", f"{first}-1")["status"]["model"] == model
    for member in PAIR:
        status = trial.get("federation", member)["status"]
        assert status["round"] == 2
        assert status["model"] != model
        assert status["results"]["suggestions"] > 0
    cluster.kubectl("delete", "namespace", trial.namespace, "--wait=false")
