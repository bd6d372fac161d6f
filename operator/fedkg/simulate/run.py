"""Run a federation to its end on one machine, with the same rules, members and tasks as a real one."""

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import MappingProxyType

from fedkg.errors import FedkgError, InputError
from fedkg.graph.core import Graph
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_rounds
from fedkg.manifest.member import MAX_EPSILON, MIN_EPSILON, PrivacySettings
from fedkg.manifest.terms import from_terms, to_terms
from fedkg.member.decide import Identity
from fedkg.member.runner import MakeLearner, graph_learner
from fedkg.member.secret import load_secret, simulated_secret
from fedkg.model.blueprint import ModelSettings
from fedkg.model.interface import Accuracy
from fedkg.model.network.encoder_files import fetch
from fedkg.privacy.response import Domain, require_workable
from fedkg.progress import Progress, silent
from fedkg.simulate.alignment import check_directions, spellings
from fedkg.simulate.attacks import Attack
from fedkg.simulate.folder import claimed, member_configs, terms_in_force
from fedkg.simulate.members import read_members
from fedkg.simulate.rehearsal import HostileLearner, Plot, check_hostile
from fedkg.simulate.terms import simulation_spec, with_model
from fedkg.simulate.turns import drive
from fedkg.simulate.workers import Workers
from fedkg.tasks.complete import read_receipt
from fedkg.threads import usable_cores
from fedkg_chaincode.rules.records import ONE, Round, Terms
from fedkg_chaincode.rules.state import digest

MAX_WORKERS = 16
EXAMPLE = Path(__file__).parent.parent / "example"


@dataclass(frozen=True)
class MemberResult:
    folder: Path
    """Holds model.safetensors, suggestions.csv and report.html."""
    accepted: int
    rejected: int
    trust: float
    alone: Accuracy
    joined: Accuracy
    suggestions: int


@dataclass(frozen=True)
class Simulation:
    converged: bool
    rounds: list[Round]
    """The ledger's record of each round."""
    members: dict[str, MemberResult]


class NoGlobalModel(FedkgError):
    def __init__(self, result: Simulation, out: Path) -> None:
        super().__init__(
            f"No global model was made: too few updates passed in every round. `fedkg status {out}` gives "
            "the reasons. Check with `fedkg inspect` that each graph is read right, and that all use each "
            "relation in the same sense."
        )
        self.result = result


def simulate(
    members: Path | str,
    out: Path | str,
    seed: int = 0,
    manifest: Path | str | None = None,
    progress: Progress = silent,
    *,
    workers: int | None = None,
    make_learner: MakeLearner = graph_learner,
    hostile: Mapping[str, Attack] = MappingProxyType({}),
    epsilon: float | None = None,
    sharing: str | None = None,
    encoder: str | None = None,
) -> Simulation:
    """Federate the graphs in the folder `members`. Run again with the same arguments, it resumes.

    The terms come from `manifest`, else from `members`/federation.yaml, else from the defaults. The result
    does not depend on `workers`. `make_learner` is called in worker processes, so it must be importable.
    The members in `hostile` carry out the attacks given there, and collude on the committee. With
    `epsilon`, every member publishes under differential privacy. `sharing` and `encoder` (NAME, NAME@REVISION
    or "none") take the place of those in the terms.
    """
    members, out = Path(members), Path(out)
    paths, graphs = read_members(members, out)
    check_hostile(hostile, graphs, members)
    hostile = {member: Attack(attack) for member, attack in hostile.items()}
    in_force = terms_in_force(out)
    spec = simulation_spec(members, graphs, seed, Path(manifest) if manifest else None, in_force)
    terms = to_terms(with_model(spec, sharing, encoder), in_force)
    model = from_terms(terms).model
    graphs = {member: graph.spelled_as(spec.blueprint().relations) for member, graph in graphs.items()}
    check_directions(paths, graphs, spec.blueprint())
    contents = {name: _content(graph, model) for name, graph in graphs.items()}
    largest_first = sorted(graphs, key=lambda member: -len(graphs[member].triples))
    privacy = None if epsilon is None else _privacy(epsilon, paths, graphs, terms)
    files = {member: paths[member].absolute() for member in largest_first}
    configs = member_configs(
        out.absolute(), files, privacy, {member: spellings(graph) for member, graph in graphs.items()}
    )
    count = min(workers or min(usable_cores(), MAX_WORKERS), len(configs))
    learners: dict[str, MakeLearner] = dict.fromkeys(configs, make_learner)
    for member in hostile:
        plot = Plot(hostile, configs[member], out.absolute(), make_learner)
        learners[member] = partial(HostileLearner, plot)

    if make_learner is graph_learner and model.has_encoder:
        # Here the download has a progress bar, and a failure comes before a ledger is founded.
        fetch(model, progress)

    with claimed(out, digest([seed, terms, contents, hostile, epsilon])), ExitStack() as stack:
        pool = stack.enter_context(closing(Workers(configs, learners, count)))
        everyone = []
        for member, config in configs.items():
            secret = load_secret(config.secret_path, simulated_secret(seed, member))
            ledger = stack.enter_context(closing(open_ledger(config.ledger, member)))
            everyone.append((Identity(member, terms, secret), ledger))
        drive(everyone, pool, terms["rules"]["maxRounds"], progress, hostile)
        rounds = read_rounds(ledger)
    verdicts = Counter((each["member"], each["accepted"]) for round_ in rounds for each in round_["verdicts"])
    results = {member: _result(member, out / member, verdicts, rounds[-1]) for member in sorted(configs)}
    result = Simulation(rounds[-1]["outcome"] == "converged", rounds, results)
    if all(round_["outcome"] == "abandoned" for round_ in rounds):
        raise NoGlobalModel(result, out)
    return result


def _content(graph: Graph, model: ModelSettings) -> list[object]:
    """What the model reads of a graph. Canonical JSON holds no fractions."""
    described = graph.items if model.version > 1 else {}
    items = {entity: [item.description, item.type, repr(item.level)] for entity, item in described.items()}
    return [graph.triples, graph.valid, graph.unlinked, dict(graph.labels), *([items] if items else [])]


def _privacy(
    epsilon: float, paths: Mapping[str, Path], graphs: Mapping[str, Graph], terms: Terms
) -> PrivacySettings:
    """Checked before the output folder is claimed, so that it stays free for a better epsilon."""
    if not MIN_EPSILON <= epsilon <= MAX_EPSILON:
        raise InputError(f"--epsilon {epsilon:g}: give a number from {MIN_EPSILON} to {MAX_EPSILON}.")
    relations = [relation["name"] for relation in terms["relations"]]
    domains = {member: Domain.of(graph, relations) for member, graph in graphs.items()}
    largest = max(domains, key=lambda member: domains[member].size)
    require_workable(domains[largest], epsilon, paths[largest])
    return PrivacySettings(epsilon=epsilon)


def _result(member: str, folder: Path, verdicts: Mapping[tuple[str, bool], int], last: Round) -> MemberResult:
    receipt = read_receipt(folder)
    assert receipt is not None
    trust = last["standings"][member]["trust"] / ONE
    accepted, rejected = verdicts[member, True], verdicts[member, False]
    return MemberResult(folder, accepted, rejected, trust, receipt.alone, receipt.joined, receipt.suggestions)
