"""What differential privacy costs when every member uses it."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.accuracy import figures, on_test_links
from benchmarks.finished import rounds_of
from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table, spread
from fedkg import api
from fedkg.graph.read import find_members
from fedkg.privacy.account import read_account

FEDERATION = "ccss"
EPSILONS = (None, 8, 6)


def differential_privacy(
    runs: Runs, epsilons: Sequence[float | None] = EPSILONS, seeds: Sequence[int] = SEEDS[:1]
) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for epsilon in epsilons:
            by_seed = [_measure(runs, epsilon, seed) for seed in seeds]
            yield str(epsilon or "off"), *map(spread, np.transpose(by_seed))

    header = ("Epsilon", "False triples", "Relation MRR, global model", "Link MRR, final", "Updates passed")
    print_table(f"Differential privacy on {FEDERATION}", header, rows())


def _measure(runs: Runs, epsilon: float | None, seed: int) -> tuple[float, ...]:
    members = runs.members(FEDERATION, seed)
    # With no epsilon this is the run that the other tables use.
    name = f"{FEDERATION}-{seed}/" + (f"epsilon-{epsilon}" if epsilon else "patterns")
    out, shared = runs.work / name, runs.work / f"{name}-global.safetensors"
    options = ("--epsilon", epsilon) if epsilon else ()
    runs.fedkg(name, "simulate", members, "--out", out, "--seed", seed, *options)
    runs.fedkg(f"{name}-global", "model", "pull", out, "--out", shared)
    passed = [each["accepted"] for round_ in rounds_of(out) for each in round_["verdicts"]]

    rows = []
    for member, path in find_members(members).items():
        real, account = api.read_graph(path), read_account(out / member / "private")
        used = (account.noisy_graph() if account else real).triples
        false_share = len(set(used) - set(real.triples)) / len(used)
        relation_mrr = on_test_links(path, api.Model.load(shared)).relations.mrr
        _, link_mrr = figures(path, api.Model.load(out / member / "model.safetensors"))
        rows.append((false_share, relation_mrr, link_mrr))
    return *np.mean(rows, axis=0), np.mean(passed)
