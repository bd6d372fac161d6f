"""Releases of the chart, and a consortium of four that is founded by following docs/consortium.md."""

import os
import shutil
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import cached_property

import yaml

from fedkg.consortium.home import Home
from fedkg.consortium.trial import SMALL_JOBS
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_head, read_round
from fedkg.manifest.document import read_document
from fedkg.manifest.member import MemberConfig
from tests.e2e.cluster import ADDRESS, EXAMPLES, PATIENCE, ROOT, commands_of, example
from tests.servers.processes import free_port, run, wait_until

NAME = "schools"
MEMBERS = example("federation.yaml")["spec"]["members"]
NEWCOMER = "zhongxue-maths"
FIRST_NODE_PORT = 30100
ENDLESS = {"convergenceThreshold": 0, "maxRounds": 1000}
"""Rules under which the federation does not finish while a test needs it running."""
FINAL = {"convergenceThreshold": 1}
"""Rules under which it converges as soon as it has three models."""
PEERS_CHAINS = "volume-*/production/ledgersData/chains/chains/fedkg"
LATE_SECONDS = int(os.environ.get("FEDKG_E2E_LATE_SECONDS", "5"))
INIT, ASSEMBLE, JOIN, DOCTOR, TAKE_PART, FETCH = commands_of("consortium.md")


def terms(**rules):
    """The example's, without the encoder, which the quickstart's test covers."""
    federation = example("federation.yaml")
    federation["spec"] |= {"model": {"encoder": "none"}, "rules": rules}
    return federation


def is_ready(pod):
    return any(container["ready"] for container in pod["status"].get("containerStatuses", []))


def at_once(act, schools):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(act, schools))


class Tenant:
    """One institution: a namespace, with a release in it."""

    def __init__(self, cluster, namespace):
        self.cluster = cluster
        self.namespace = namespace

    def kubectl(self, *arguments):
        return self.cluster.kubectl("--namespace", self.namespace, *arguments)

    def helm(self, *arguments):
        return self.cluster.helm("--namespace", self.namespace, *arguments)

    def get(self, *arguments):
        return self.cluster.get("--namespace", self.namespace, *arguments)

    def apply(self, *documents):
        self.cluster.apply(*documents, namespace=self.namespace)

    def apply_terms(self, **rules):
        self.apply(terms(**rules))

    def apply_round(self, number, **spec):
        resource = example("round.yaml")
        resource["metadata"]["name"] = f"{NAME}-{number}"
        resource["spec"] |= {"round": number, **spec}
        self.apply(resource)

    def status(self):
        return self.get("federation", NAME)["status"]

    def pods(self, component):
        return self.get("pods", "--selector", f"app.kubernetes.io/component={component}")

    def jobs(self):
        return {job["metadata"]["name"]: job for job in self.get("jobs")}

    def working(self):
        """The names of the Jobs that have not ended."""
        return {name for name, job in self.jobs().items() if not job["status"].get("conditions")}

    def wait_for_ready(self, job):
        def find():
            return next(filter(is_ready, self.get("pods", f"--selector=job-name={job}")), None)

        return self.wait(find, f"a ready pod of {job}")

    def wait(self, condition, what):
        return wait_until(condition, f"{what} in {self.namespace}", PATIENCE, pause=2)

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


class School(Tenant):
    """An institution with a home folder. The founders are reached through node ports."""

    def __init__(self, cluster, member):
        super().__init__(cluster, member)
        self.folder = cluster.folder / "homes" / member
        self.address = f"{NAME}-public.{member}.svc.cluster.local"
        if member in MEMBERS:
            self.address = f"{ADDRESS}:{FIRST_NODE_PORT + 10 * MEMBERS.index(member)}"

    @property
    def home(self):
        return Home(self.folder)

    @property
    def config(self):
        return read_document(self.folder / "member.yaml", MemberConfig)

    def shell(self, script, **variables):
        variables |= {"NAME": self.namespace, "ADDRESS": self.address, "REGISTRY": "localhost/fedkg"}
        return self.cluster.shell(script, self.folder, answers="y\n", **variables)

    def consortium(self, arguments):
        return self.shell(f"fedkg consortium {arguments}")

    def receive(self, sender, file):
        shutil.copy(sender.folder / file, self.folder)

    def prepare(self):
        self.folder.mkdir(parents=True)
        shutil.copy(ROOT / f"examples/schools/{self.namespace}.csv", self.folder / "graph.csv")
        shutil.copy(EXAMPLES / "round.yaml", self.folder)
        (self.folder / "federation.yaml").write_text(yaml.safe_dump(terms(**FINAL)))
        self.shell(INIT)
        # Five institutions share two cores.
        settings = yaml.safe_load((path := self.folder / "institution.yaml").read_text())
        settings["values"]["jobs"] = SMALL_JOBS
        path.write_text(yaml.safe_dump(settings))

    def fetch_results(self):
        shutil.rmtree(self.folder / "output", ignore_errors=True)
        self.wait_for(f"deploy/{NAME}-results", "--for=condition=Available")
        self.shell(FETCH)
        return self.folder / "output"


class Schools:
    """The example's members, each in a namespace of its name."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.releases = [School(cluster, member) for member in MEMBERS]

    def found(self):
        self._assemble()
        at_once(lambda school: school.shell(JOIN), self)

    def found_with_obstacles(self):
        """Each administrator has a proxy set, and no founder can be reached until all have joined."""
        self._assemble()
        ports = f"{FIRST_NODE_PORT}:{FIRST_NODE_PORT + 10 * len(MEMBERS)}"
        rule = f"PREROUTING --table raw -d {ADDRESS} -p tcp --dport {ports} -j DROP".split()
        self.cluster.on_node("iptables", "--insert", *rule)
        dead_proxy = {"https_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": ""}
        with ThreadPoolExecutor() as pool:
            joins = [pool.submit(school.shell, JOIN, **dead_proxy) for school in self]
            wait_until(
                lambda: (
                    len(list(self.cluster.folder.glob(PEERS_CHAINS))) == len(MEMBERS)
                    or any(join.done() for join in joins)
                ),
                "every peer to join",
                PATIENCE,
                pause=1,
            )
            wait(joins, LATE_SECONDS, FIRST_EXCEPTION)
            self.cluster.on_node("iptables", "--delete", *rule)
            for join in joins:
                join.result()

    def _assemble(self):
        at_once(School.prepare, self)
        assembler, *others = self
        for school in others:
            assembler.receive(school, f"{school.namespace}.bundle.yaml")
        assembler.shell(ASSEMBLE)
        for school in others:
            school.receive(assembler, "charter.yaml")

    @cached_property
    def ledger(self):
        return open_ledger(self[0].config.ledger, MEMBERS[0])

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

    def finish_round(self):
        """Wait for the end of the open round, and return its record."""
        number = self.head()["round"]
        self.wait_for_head(lambda head: head["round"] > number, f"the end of round {number}")
        return read_round(self.ledger, number)


def amend_terms(schools, **rules):
    at_once(lambda school: school.apply_terms(**rules), schools)
    for school in schools:
        generation = school.get("federation", NAME)["metadata"]["generation"]
        for state in (f"jsonpath={{.status.observedGeneration}}={generation}", "condition=TermsAgreed"):
            school.wait_for(f"federation/{NAME}", f"--for={state}")


@contextmanager
def running_schools(cluster, found=Schools.found):
    schools = Schools(cluster)
    found(schools)
    with closing(schools.ledger):
        yield schools
