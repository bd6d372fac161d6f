"""The chart under both Helms, on the oldest API server, and before the real scheduler with several nodes."""

import pytest
import yaml

from fedkg.kube import objects
from fedkg.kube.release import Release
from fedkg.kube.roles import Duty
from tests.e2e.cluster import CHART, EXAMPLES, example
from tests.e2e.schools import NAME, Tenant
from tests.servers.processes import Processes, free_port, run

EVERYTHING = [
    *(f"--set={server}.enabled=true,{server}.secret=keys" for server in ("peer", "orderer", "store")),
    *(f"--set=monitoring.{part}.enabled=true" for part in ("podMonitor", "prometheusRule", "dashboard")),
    "--set=public.host=north.example,public.internalHost=north.svc",
]
ABSENT, GPU = ({"key": key, "operator": "Exists"} for key in ("test/absent", "nvidia.com/gpu"))
ON_ABSENT_NODES = {"nodeSelector": {"test/absent": "true"}, "tolerations": [ABSENT]}


def render(cluster, *options, helm="helm", values="values-fabric.yaml"):
    text = run(
        helm, "template", NAME, CHART, "--values", EXAMPLES / values, *options, env=cluster.environment
    )
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text) if each}


def test_helm_3_and_4_render_the_same(cluster):
    for helm, major in (("helm3", "v3."), ("helm", "v4.")):
        assert run(helm, "version", "--short", env=cluster.environment).startswith(major)
    assert render(cluster, *EVERYTHING, helm="helm3") == render(cluster, *EVERYTHING)


def test_helm_test_has_the_jobs_account_and_its_role(cluster):
    rendered = render(cluster, "--set=jobs.serviceAccountAnnotations.role=stores")
    account = rendered["Pod", f"{NAME}-test"]["spec"]["serviceAccountName"]
    assert rendered["ServiceAccount", account]["metadata"]["annotations"] == {"role": "stores"}
    assert release_of(rendered).job_pods["trainer"]["spec"]["serviceAccountName"] == account


def test_the_oldest_api_server_takes_the_crds_the_chart_and_a_job(cluster):
    oldest = yaml.safe_load((CHART / "Chart.yaml").read_text())["kubeVersion"].removeprefix(">=")[:4]
    pki, port = cluster.folder / "pki", free_port()
    options = {
        "etcd-servers": "http://127.0.0.1:2379",
        "etcd-prefix": "/oldest",
        "advertise-address": "10.244.0.1",
        "secure-port": port,
        "client-ca-file": pki / "ca.crt",
        "tls-cert-file": pki / "server.crt",
        "tls-private-key-file": pki / "server.key",
        "service-account-key-file": pki / "accounts.key",
        "service-account-signing-key-file": pki / "accounts.key",
        "service-account-issuer": "oldest",
        "service-cluster-ip-range": "10.97.0.0/16",
    }
    server = f"--server=https://127.0.0.1:{port}"
    with Processes(cluster.folder / "oldest") as processes:
        processes.start(
            "api", [f"kube-apiserver-{oldest}", *(f"--{name}={each}" for name, each in options.items())]
        )
        run("kubectl", server, "get", "--raw=/readyz", env=cluster.environment, patience=120)
        assert f"Server Version: v{oldest}." in cluster.kubectl(server, "version")
        cluster.kubectl(server, "apply", "--server-side", "--filename", CHART / "crds")
        cluster.kubectl(server, "wait", "crds", "--all", "--for=condition=Established")

        rendered = render(cluster, *EVERYTHING)
        built_in = [
            each
            for (kind, _), each in rendered.items()
            if kind not in ("Pod", "PodMonitor", "PrometheusRule")
        ]
        documents = [
            *built_in,
            example("federation.yaml"),
            example("round.yaml"),
            job_of(rendered, "trainer"),
        ]
        cluster.apply(*documents, options=[server])
        assert "podFailurePolicy" in cluster.get(server, "jobs")[0]["spec"]
        with pytest.raises(RuntimeError, match="the name must be the federation's name"):
            cluster.apply(example("round.yaml") | {"metadata": {"name": "other"}}, options=[server])


def release_of(rendered):
    return Release.model_validate(
        yaml.safe_load(rendered["ConfigMap", f"{NAME}-config"]["data"]["release.yaml"])
    )


def ownerless(body):
    del body["metadata"]["ownerReferences"]
    return body


def job_of(rendered, role):
    owner = example("round.yaml") | {"metadata": {"name": f"{NAME}-1", "uid": "none"}}
    return ownerless(objects.job(owner, release_of(rendered), Duty(role, 1), {"round": 1, "attempt": 1}))


@pytest.fixture
def tenant(cluster):
    """With four more nodes, which have no kubelet. One has a GPU, and the taint that such nodes have."""
    names = ["cpu-1", "cpu-2", "cpu-3", "gpu"]
    nodes = []
    for name in names:
        room = {"cpu": "4", "memory": "16Gi", "pods": "20"} | ({GPU["key"]: "1"} if name == "gpu" else {})
        taints = [{"key": each["key"], "effect": "NoSchedule"} for each in (ABSENT, GPU)]
        labels = {"test/absent": "true", "kubernetes.io/hostname": name, "test/kind": name[:3]}
        nodes.append(
            {
                "apiVersion": "v1",
                "kind": "Node",
                "metadata": {"name": name, "labels": labels},
                "spec": {"taints": taints if name == "gpu" else taints[:1]},
                "status": {
                    "capacity": room,
                    "allocatable": room,
                    "conditions": [{"type": "Ready", "status": "True"}],
                },
            }
        )
    cluster.apply(*nodes)
    cluster.add_namespace(namespace := f"placed-{free_port()}")
    yield Tenant(cluster, namespace)
    cluster.kubectl("delete", "namespace", namespace, "--wait=false")
    cluster.kubectl("delete", "nodes", *names)


def prepare(tenant, overrides, **options):
    with tenant.cluster.file(overrides) as file:
        rendered = render(tenant.cluster, "--values", file, "--namespace", tenant.namespace, **options)
    accounts = [each for (kind, _), each in rendered.items() if kind == "ServiceAccount"]
    tenant.apply(*accounts, release_of(rendered).data_claim, example("shared-claim.yaml"))
    return rendered


def nodes_of(tenant, component, count):
    def placed():
        nodes = [pod["spec"].get("nodeName") for pod in tenant.pods(component)]
        return len(nodes) == count and all(nodes) and set(nodes)

    return tenant.wait(placed, f"{count} placed pods")


def test_the_committee_follows_the_volume_to_the_trainers_gpu_and_the_results_do_not(tenant):
    trainer = {"resources": {"limits": {GPU["key"]: 1}}, "nodeSelector": {"test/kind": "gpu"}}
    jobs = {"tolerations": [ABSENT, GPU], "nodeSelector": ON_ABSENT_NODES["nodeSelector"], "trainer": trainer}
    rendered = prepare(tenant, {"jobs": jobs, "results": {"nodeSelector": {"test/absent": "true"}}})
    tenant.apply(job_of(rendered, "trainer"))
    assert nodes_of(tenant, "worker", 1) == {"gpu"}
    # Left to itself, the scheduler would prefer an empty node.
    tenant.apply(committee := job_of(rendered, "committee"))
    assert nodes_of(tenant, "worker", 2) == {"gpu"}
    assert GPU["key"] not in str(committee["spec"]["template"]["spec"]["containers"])

    owner = example("federation.yaml") | {"metadata": {"name": NAME, "uid": "none"}}
    tenant.apply(ownerless(objects.results_deployment(owner, release_of(rendered))))
    assert nodes_of(tenant, "results", 1) < {"cpu-1", "cpu-2", "cpu-3"}


def test_all_pods_of_a_shared_claim_are_on_one_node(tenant):
    values = {"member": "high-school", "ballotSecret": "b", "graph": {"path": "g"}}
    values |= {"jobs": ON_ABSENT_NODES, "operator": ON_ABSENT_NODES}
    rendered = prepare(tenant, values, values="values-trial.yaml")
    tenant.apply(rendered["Deployment", f"{NAME}-operator"])
    operators = nodes_of(tenant, "operator", 1)
    tenant.apply(job_of(rendered, "trainer"), job_of(rendered, "committee"))
    assert nodes_of(tenant, "worker", 2) == operators
