"""A finished simulation, as any member sees it, beside the graphs that it was made from."""

from contextlib import closing
from pathlib import Path

from safetensors.numpy import load_file

from benchmarks.runs import Runs
from fedkg.graph.read import read_graph, read_test
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_rounds, read_view
from fedkg.manifest.terms import from_terms
from fedkg.model.blueprint import Weights
from fedkg.simulate.folder import ledger_settings
from fedkg_chaincode.rules.records import GlobalModel, Round, Verdict


def rounds_of(out: Path) -> list[Round]:
    with closing(open_ledger(ledger_settings(out), "")) as ledger:
        return read_rounds(ledger)


class Finished:
    def __init__(self, runs: Runs, federation: str, seed: int, sharing: str = "patterns") -> None:
        paths = runs.simulate(federation, seed, sharing)[0]
        self.out, self.seed = runs.joined(federation, seed, sharing), seed
        self.graphs = {path.name: read_graph(path) for path in paths}
        self.tests = {path.name: read_test(path) for path in paths}
        self.rounds = rounds_of(self.out)
        with closing(open_ledger(ledger_settings(self.out), "")) as ledger:
            self.spec = from_terms(read_view(ledger)["terms"])
        self.blueprint = self.spec.blueprint()

    def weights(self, record: GlobalModel | Verdict | None) -> Weights:
        if record is None:
            return self.blueprint.initial_weights(self.seed)
        address = record["addresses"][0]
        return load_file(self.out / "_shared" / "stores" / address["store"] / address["key"])
