"""Four member processes that a test can hold at any point of a round, and the checks that end every run."""

import subprocess
import sys
from functools import cache

from fedkg.atomic import write_atomically
from fedkg.audit.run import audit
from fedkg.ledger.interface import LedgerUnreachable
from fedkg.ledger.reading import read_rounds, read_view
from fedkg.manifest.document import read_document
from fedkg.manifest.member import MemberConfig
from fedkg.store.connect import open_stores
from fedkg.tasks.complete import MODEL_FILE
from tests.servers.processes import wait_until

MEMBERS = ["east", "north", "south", "west"]
OPERATIONS = {"train": "update", "score": "commit", "reveal": "reveal", "aggregate": "aggregate"}
"""What a member sends in each phase."""
PATIENCE_SECONDS = 900


class Federation:
    """Deadlines keep their long defaults unless a test sets them, so a slow machine changes no outcome."""

    def __init__(self, institutions, chaincode, connect, processes):
        self.institutions = institutions
        self.chaincode = chaincode
        self.processes = processes
        self.folder = processes.folder
        self.ledger = cache(connect)
        self.stores = cache(
            lambda member: open_stores(read_document(self.configs[member], MemberConfig).stores)
        )
        self.configs = {}

    def configure(self, spec, graphs, stores=None):
        self.configs = self.institutions.write_configs(self.folder, self.chaincode, spec, graphs, stores)

    def start(self, rounds, hold=None, stores=None, environment=None, **rules):
        """Start members with the quick learner, to run for `rounds` rounds."""
        graph = self.folder / "graph.tsv"
        graph.write_text("fractions\trequires\tdivision\ndivision\trequires\tcounting\n")
        rules = {"max_rounds": rounds, "convergence_threshold": 0, "reveal_seconds": 1800, **rules}
        spec = {"relations": [{"name": "requires"}], "model": {"width": 8}, "rules": rules}
        self.configure(spec, dict.fromkeys(MEMBERS, graph), stores)
        self.hold(hold)
        for member in self.configs:
            self.start_member(member, environment)

    def start_member(self, member, environment=None):
        self.processes.start_module(member, "tests.servers.member", [self.configs[member]], environment)

    def hold(self, point, members=MEMBERS):
        """Release members from where they are held, and have them stop at `point`. With None, nowhere."""
        for member in members:
            write_atomically(self.folder / member / "hold", (point or "").encode())

    def reach(self, point, members=MEMBERS):
        """Hold members at `point`, and return once they are there."""
        self.hold(point, members)
        for member in members:
            held = self.folder / member / "held"
            self.wait(lambda held=held: held.exists() and held.read_text() == point, f"{member} to {point}")

    def wait(self, condition, what, pause=0.05):
        def check():
            for member in MEMBERS:
                assert (self.processes[member].poll() or 0) <= 0, self.log(member)
            return condition()

        return wait_until(check, what, PATIENCE_SECONDS / 3, pause)

    def wait_for_view(self, condition, what):
        def look():
            try:
                view = self.view()
            except LedgerUnreachable:
                return None
            return condition(view) and view

        return self.wait(look, what, pause=0.5)

    def view(self, member="east"):
        return read_view(self.ledger(member))

    def log(self, member):
        return self.processes.log(member).read_text()

    def command(self, member, *arguments):
        """Run a `fedkg` command with a member's config file."""
        command = [sys.executable, "-m", "fedkg", *map(str, arguments), self.configs[member]]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)

    def wait_for_exit(self, members=MEMBERS):
        for member in members:
            assert self.processes[member].wait(PATIENCE_SECONDS) == 0, self.log(member)

    def finish(self, members=MEMBERS, warnings=False):
        """Let the members end. They must hold one model, and pass an audit. Returns the rounds."""
        self.hold(None)
        self.wait_for_exit(members)
        auditor = members[0]
        rounds = read_rounds(self.ledger(auditor))
        final = rounds[-1]["model"]["addresses"][0]
        agreed = self.stores(auditor)[final["store"]].get(final["key"], final["size"])
        for member in members:
            # The quick learner saves the global weights as they are.
            assert (self.folder / member / "output" / MODEL_FILE).read_bytes() == agreed
        self.audit = audit(self.ledger(auditor), self.stores(auditor))
        assert self.audit.models == len(rounds)
        assert bool(self.audit.warnings) == warnings, self.audit.warnings
        return rounds


def incidents(rounds):
    return [(each["member"], each["code"]) for round_ in rounds for each in round_["incidents"]]


def rejections(rounds):
    verdicts = [verdict for round_ in rounds for verdict in round_["verdicts"]]
    return [(each["member"], each["code"]) for each in verdicts if not each["accepted"]]
