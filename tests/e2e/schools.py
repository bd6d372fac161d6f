"""Releases of the chart, and four of them on a real Fabric network and a real S3 server."""

import secrets
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from fedkg.ledger.fabric import FabricLedger
from fedkg.ledger.reading import read_head, read_round
from fedkg.manifest.endpoints import FabricLedgerSettings
from tests.e2e.cluster import ADDRESS, CHART, EXAMPLES, PATIENCE, ROOT, example
from tests.servers.fabric import FabricNetwork
from tests.servers.processes import Processes, run, wait_until
from tests.servers.seaweed import Seaweed

NAME = "schools"
MEMBERS = example("federation.yaml")["spec"]["members"]
FIRST_NODE_PORT = 32100
ENDLESS = {"convergenceThreshold": 0, "maxRounds": 1000}
"""Rules under which the federation does not finish while a test needs it running."""


class Release:
    """One institution: a namespace, with a release in it."""

    def __init__(self, cluster, namespace, values_file, values):
        self.cluster = cluster
        self.namespace = namespace
        self.values = values
        self._values_file = EXAMPLES / values_file
        cluster.add_namespace(namespace)

    def kubectl(self, *arguments):
        return self.cluster.kubectl("--namespace", self.namespace, *arguments)

    def helm(self, *arguments):
        return self.cluster.helm("--namespace", self.namespace, *arguments)

    def get(self, *arguments):
        return self.cluster.get("--namespace", self.namespace, *arguments)

    def apply(self, *documents):
        self.cluster.apply(*documents, namespace=self.namespace)

    def add_secret(self, name, files=None, literals=None):
        entries = [f"--from-file={key}={path}" for key, path in (files or {}).items()]
        entries += [f"--from-literal={key}={text}" for key, text in (literals or {}).items()]
        self.kubectl("create", "secret", "generic", name, *entries)

    def install(self, *options):
        with self.cluster.file(self.values) as overrides:
            values = ["--values", self._values_file, "--values", overrides]
            self.helm("upgrade", "--install", NAME, CHART, *values, "--wait", *options)

    def apply_terms(self, **rules):
        federation = example("federation.yaml")
        federation["spec"]["rules"] = rules
        self.apply(federation)

    def apply_round(self, number, **spec):
        resource = example("round.yaml")
        resource["metadata"]["name"] = f"{NAME}-{number}"
        resource["spec"] |= {"round": number, **spec}
        self.apply(resource)

    def status(self):
        return self.get("federation", NAME)["status"]

    def pods(self, component):
        return self.get("pods", "--selector", f"app.kubernetes.io/component={component}")

    def wait(self, condition, what):
        return wait_until(condition, f"{what} in {self.namespace}", PATIENCE, pause=1)

    def wait_for(self, *arguments):
        """`kubectl wait`, for longer than one command may run."""
        command = ["kubectl", "--namespace", self.namespace, "wait", *arguments]
        run(*command, env=self.cluster.environment, patience=PATIENCE)

    def wait_for_phase(self, phase):
        return self.wait(lambda: (status := self.status())["phase"] == phase and status, f"the phase {phase}")

    def wait_for_reason(self, reason):
        def find():
            return next(
                (each for each in self.status().get("conditions", []) if each["reason"] == reason), None
            )

        return self.wait(find, f"the reason {reason}")

    def fetch_results(self, folder):
        """With the line that the chart's notes give."""
        folder.mkdir(exist_ok=True)
        self.wait_for(f"deploy/{NAME}-results", "--for=condition=Available")
        line = f"kubectl -n {self.namespace} exec deploy/{NAME}-results -- tar -cC / output | tar -x"
        subprocess.run(
            ["env", *(f"{k}={v}" for k, v in self.cluster.environment.items()), "sh", "-c", line],
            cwd=folder,
            check=True,
        )
        return folder / "output"


class Schools:
    """The example's members, each installed in a namespace of its name."""

    def __init__(self, cluster, processes):
        self.cluster = cluster
        self.processes = processes
        self.fabric = FabricNetwork(processes, MEMBERS, host=ADDRESS, orderers=1)
        self.s3 = Seaweed(processes, MEMBERS, host=ADDRESS)
        with ThreadPoolExecutor() as pool:
            storage = pool.submit(self.s3.start)
            self.fabric.start()
            storage.result()
            self.releases = list(pool.map(self._prepare, MEMBERS))
            definition = pool.submit(self.fabric.define)
            # The first install brings the CRDs.
            self.releases[0].install()
            list(pool.map(Release.install, self.releases[1:]))
            definition.result()
        organisation = self.fabric.organisations[MEMBERS[0]]
        self.ledger_settings = FabricLedgerSettings(
            kind="fabric", profile=organisation.profile, msp=organisation.msp
        )
        self.ledger = FabricLedger(self.ledger_settings, MEMBERS[0])

    def __iter__(self):
        return iter(self.releases)

    def __getitem__(self, index):
        return self.releases[index]

    def head(self):
        return read_head(self.ledger)

    def wait_for_head(self, condition, what):
        def look():
            self.ledger.wait(1)
            return condition(head := self.head()) and head

        return wait_until(look, what, PATIENCE, pause=0)

    def finish_round(self, ahead=0):
        """Wait for the end of the open round, or of one that is `ahead` of it, and return its record."""
        number = self.head()["round"] + ahead
        self.wait_for_head(lambda head: head["round"] > number, f"the end of round {number}")
        return read_round(self.ledger, number)

    def amend_terms(self, **rules):
        for release in self:
            release.apply_terms(**rules)
        for release in self:
            generation = release.get("federation", NAME)["metadata"]["generation"]
            for state in (f"jsonpath={{.status.observedGeneration}}={generation}", "condition=TermsAgreed"):
                release.wait_for(f"federation/{NAME}", f"--for={state}")

    def stores(self, ca):
        common = {"kind": "s3", "endpoint": self.s3.endpoint, "ca": str(ca)}
        return {member: common | {"bucket": self.s3.bucket(member)} for member in MEMBERS}

    def _prepare(self, member):
        port = FIRST_NODE_PORT + MEMBERS.index(member)
        values = {
            "member": member,
            "stores": self.stores("/credentials/stores/ca.pem"),
            "chaincode": {
                "packageId": self.fabric.install(member, f"{ADDRESS}:{port}"),
                "service": {"type": "NodePort", "nodePort": port},
            },
            "jobs": {"resources": {"requests": {"cpu": "100m"}, "limits": {"cpu": 1}}},
        }
        release = Release(self.cluster, member, "values-fabric.yaml", values)
        organisation = self.fabric.organisations[member]
        tls = organisation.chaincode_tls
        key, secret = self.s3.keys[member]
        release.kubectl(
            "create", "configmap", "graph", f"--from-file=graph.csv={ROOT}/examples/schools/{member}.csv"
        )
        release.add_secret("fedkg-ballot", literals={"key": secrets.token_hex(32)})
        release.add_secret(
            "fedkg-identity",
            {
                "profile.yaml": organisation.profile,
                "cert.pem": next(organisation.msp.glob("signcerts/*")),
                "key.pem": next(organisation.msp.glob("keystore/*")),
            },
        )
        release.add_secret(
            "fedkg-chaincode-tls",
            {"tls.crt": tls / "server.crt", "tls.key": tls / "server.key", "ca.crt": tls / "ca.crt"},
        )
        credentials = f"[default]\naws_access_key_id={key}\naws_secret_access_key={secret}\n"
        release.add_secret("fedkg-stores", {"ca.pem": self.s3.ca}, {"credentials": credentials})
        return release


@contextmanager
def running_schools(cluster):
    with Processes(cluster.folder / "servers") as processes:
        schools = Schools(cluster, processes)
        with closing(schools.ledger):
            yield schools
