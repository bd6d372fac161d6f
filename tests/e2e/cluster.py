"""A real Kubernetes node in namespaces of its own, and kubectl and helm against it."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import yaml

from tests.servers.processes import require, run, wait_until

ROOT = Path(__file__).parents[2]
CHART = ROOT / "charts/fedkg"
EXAMPLES = ROOT / "examples/kubernetes"
VERSION = yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"]
VALUES = yaml.safe_load((CHART / "values.yaml").read_text())
SCRIPTS = Path(__file__).parent / "node"
ADDRESS = "10.244.0.1"
RELEASED = "48e2aca"
"""The commit of the last release, 0.1.0."""
PATIENCE = 400
PROGRAMS = (
    *("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy", "kubectl"),
    *("helm", "etcd", "coredns", "containerd", "ctr", "runc", "buildah", "debootstrap", "catatonit"),
    *("iptables", "conntrack", "ip", "openssl", "curl", "git", "helm3", "kube-apiserver-1.29"),
    *("peer", "orderer", "configtxgen", "configtxlator", "osnadmin", "weed"),
)
CLONE_NEWNET = 0x40000000


def last_release(folder):
    run("git", "-C", ROOT, "archive", "--prefix=released/", f"--output={folder}/released.tar", RELEASED)
    run("tar", "-C", folder, "-xf", folder / "released.tar")
    return folder / "released"


@contextmanager
def building_images():
    """Start the build. Gives a function that waits for `base` or `worker`, and returns its folder."""
    require(*PROGRAMS)
    with tempfile.TemporaryDirectory(prefix="fedkg-e2e-images-") as scratch:
        folder = Path(os.environ.get("FEDKG_E2E_IMAGES", scratch))
        folder.mkdir(exist_ok=True)
        for stale in folder.glob("*.oci"):
            shutil.rmtree(stale)
        command = ["unshare", "--mount", SCRIPTS / "images.sh", folder, VERSION, last_release(Path(scratch))]
        with subprocess.Popen(command) as build:

            def built_image(name):
                archive = folder / f"{name}.oci"
                wait_until(lambda: build.poll() is not None or archive.exists(), f"the image {name}", 3600)
                assert archive.exists(), "the images did not build"
                return archive

            yield built_image


@contextmanager
def running_cluster(built_image):
    """While it runs, this process is on the node's network, and reaches nothing outside it."""
    with tempfile.TemporaryDirectory(prefix="fedkg-e2e-") as name:
        folder = Path(name)
        # The node ends when its input closes, even if this process is killed.
        with subprocess.Popen(
            [SCRIPTS / "seal.sh", SCRIPTS / "node.sh", folder], stdin=subprocess.PIPE
        ) as seal:
            wait_until(lambda: (folder / "ready").exists() or seal.poll() is not None, "the node", PATIENCE)
            assert seal.poll() is None, "the node did not start"
            cluster = Node(folder, init=_child(_child(seal.pid)))
            with cluster.network(), ThreadPoolExecutor(1) as loader:
                cluster.add_volumes(60)
                cluster.load_image(built_image("base"))
                for server in ("peer", "orderer", "store"):
                    cluster.tag_image("localhost/servers:e2e", VALUES[server]["image"])
                # A consortium can be founded meanwhile.
                cluster.worker_image = loader.submit(lambda: cluster.load_image(built_image("worker")))
                yield cluster


class Node:
    def __init__(self, folder, init):
        self.folder = folder
        self._init = init
        self.environment = {
            "KUBECONFIG": str(folder / "admin.conf"),
            "KUBECACHEDIR": str(folder / "kubecache"),
            "HELM_CACHE_HOME": str(folder / "helm"),
        }

    @contextmanager
    def network(self):
        with (
            Path("/proc/thread-self/ns/net").open() as own,
            Path(f"/proc/{self._init}/ns/net").open() as node,
        ):
            _join_network(node)
            try:
                yield
            finally:
                _join_network(own)

    def on_node(self, *command):
        return run("nsenter", "--target", self._init, "--net", "--mount", "--pid", *command, timeout=PATIENCE)

    def load_image(self, archive):
        self.on_node("sh", "-c", 'tar -cC "$0" . | ctr --namespace k8s.io images import -', archive)

    def tag_image(self, image, name):
        self.on_node("ctr", "--namespace", "k8s.io", "images", "tag", image, name)

    def shell(self, script, folder, answers="", **variables):
        """As an administrator would, on a machine that has `fedkg` and resolves the cluster's names."""
        tools = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        enter = ["nsenter", f"--target={self._init}", "--net", "--mount", "env", f"--chdir={folder}"]
        done = subprocess.run(
            [*enter, "bash", "-e", "-o", "pipefail", "-c", script],
            env=os.environ | self.environment | tools | variables,
            input=answers,
            capture_output=True,
            text=True,
            timeout=3 * PATIENCE,
        )
        if done.returncode:
            raise RuntimeError(f"{script} failed in {folder}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def kubectl(self, *arguments):
        return run("kubectl", *arguments, env=self.environment)

    def helm(self, *arguments):
        return run("helm", *arguments, env=self.environment)

    def get(self, *arguments):
        """An object, or the items of a list."""
        found = json.loads(self.kubectl("get", *arguments, "--output", "json"))
        return found.get("items", found)

    def apply(self, *documents, namespace="default", options=()):
        with self.file(*documents) as path:
            return self.kubectl("apply", "--namespace", namespace, "--filename", path, *options)

    @contextmanager
    def file(self, *documents):
        with tempfile.NamedTemporaryFile("w", dir=self.folder, suffix=".yaml") as file:
            yaml.safe_dump_all(documents, file)
            file.flush()
            yield file.name

    def add_namespace(self, name):
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})

    def add_volumes(self, count):
        """A default storage class that binds on first use, as kind's and k3s's do."""
        default = {"storageclass.kubernetes.io/is-default-class": "true"}
        documents = [
            {
                "apiVersion": "storage.k8s.io/v1",
                "kind": "StorageClass",
                "metadata": {"name": "local", "annotations": default},
                "provisioner": "kubernetes.io/no-provisioner",
                "volumeBindingMode": "WaitForFirstConsumer",
            }
        ]
        for _ in range(count):
            path = Path(tempfile.mkdtemp(prefix="volume-", dir=self.folder))
            path.chmod(0o777)
            spec = {
                "storageClassName": "local",
                "capacity": {"storage": "10Gi"},
                "accessModes": ["ReadWriteOnce"],
                "hostPath": {"path": str(path)},
            }
            metadata = {"name": path.name.replace("_", "0")}
            documents.append(
                {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": metadata, "spec": spec}
            )
        self.apply(*documents)

    def process_of(self, pod):
        """The id, on the node, of the process in a pod's container, if it is running."""
        container = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
        tasks = self.on_node("ctr", "--namespace", "k8s.io", "tasks", "list")
        running = (line.split() for line in tasks.splitlines() if "RUNNING" in line)
        return next((process for task, process, _ in running if task == container), None)

    def kill(self, process):
        self.on_node("kill", "-KILL", process)

    def restart_api_server(self):
        self.kill((self.folder / "kube-apiserver.pid").read_text().strip())
        run("kubectl", "get", "--raw", "/readyz", env=self.environment, patience=PATIENCE)

    def report(self):
        """What to look at when a test fails."""
        logs = sorted((self.folder / "log/pods").glob("*/*/*.log"), key=lambda path: path.stat().st_mtime)
        tails = [f"--- {path.parents[1].name}\n{path.read_text()[-1500:]}" for path in logs[-12:]]
        kinds = "fedkg,jobs,pods" if self.get("crds") else "jobs,pods"
        return "\n".join([self.kubectl("get", kinds, "--all-namespaces"), *tails])


def commands_of(page):
    """The blocks that a page of the docs marks as bash."""
    blocks = re.findall(r"```bash\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return list(map(textwrap.dedent, blocks))


def example(name):
    return yaml.safe_load((EXAMPLES / name).read_text())


def _child(process):
    return int(Path(f"/proc/{process}/task/{process}/children").read_text())


def _join_network(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "cannot change network namespace")
