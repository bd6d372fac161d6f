"""Small federations on disk."""

import yaml

from fedkg.ledger.reading import read_view
from fedkg.manifest.document import API_VERSION, read_document
from fedkg.manifest.federation import Federation
from fedkg.manifest.member import MemberConfig
from fedkg.manifest.terms import to_terms
from fedkg.member.decide import Identity, Send, Task, Timing, decide
from fedkg.member.runner import Runner
from tests.doubles import QuickLearner

MEMBERS = ["north", "south east [old]", "北京中学"]
NAMES = ["east", "north", "south", "west"]
ENTITY = "Pythagoras"


def write_members(folder, names):
    folder.mkdir(parents=True)
    for size, name in enumerate(names, 5):
        links = (f"{ENTITY} {index}\trequires\t{ENTITY} {index + 1}\n" for index in range(size))
        (folder / f"{name}.tsv").write_text("".join(links))
    return folder


def write_manifest(path, names, **rules):
    spec = {"members": names, "relations": [{"name": "requires"}], "model": {"width": 8}, "rules": rules}
    path.write_text(yaml.safe_dump({"apiVersion": API_VERSION, "kind": "Federation", "spec": spec}))
    return path


def write_configs(folder, names, **rules):
    """A config file for each member, on one embedded ledger and folder stores."""
    write_members(folder / "graphs", names)
    write_manifest(folder / "federation.yaml", names, **rules)
    for name in names:
        config = {
            "apiVersion": API_VERSION,
            "kind": "MemberConfig",
            "member": name,
            "ledger": {"kind": "embedded", "path": "ledger.sqlite"},
            "stores": {each: {"kind": "folder", "path": f"stores/{each}"} for each in names},
            "graph": f"graphs/{name}.tsv",
            "private": f"{name}/private",
            "output": name,
        }
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(config))
    return {name: folder / f"{name}.yaml" for name in names}


class Members:
    """Takes the members' turns one by one, on a clock that the test sets."""

    def __init__(self, folder, **rules):
        self.folder = folder
        paths = write_configs(folder, NAMES, **rules)
        self.configs = {name: read_document(path, MemberConfig) for name, path in paths.items()}
        self.terms = to_terms(read_document(folder / "federation.yaml", Federation).spec)
        self.restart()
        self.ledger, self.stores = self.runners["east"].ledger, self.runners["east"].stores

    def restart(self):
        self.runners = {name: Runner(config, QuickLearner) for name, config in self.configs.items()}

    def action(self, name, timing=None):
        runner = self.runners[name]
        return decide(read_view(runner.ledger), Identity(name, self.terms, runner.secret), timing or Timing())

    def turn(self, name, timing=None):
        action = self.action(name, timing)
        if isinstance(action, Send):
            self.runners[name].ledger.submit(action.operation, action.arguments)
        elif isinstance(action, Task):
            self.runners[name].perform(action)
        return action

    def play_until(self, phase, number=1, before_turn=lambda: None):
        for _ in range(500):
            for name in NAMES:
                head = read_view(self.ledger)["head"]
                if (head["round"], head["phase"]) == (number, phase):
                    return self
                before_turn()
                self.turn(name)
        raise AssertionError(f"round {number} never reached {phase}")

    def file(self, address):
        return self.folder / "stores" / address["store"] / address["key"]
