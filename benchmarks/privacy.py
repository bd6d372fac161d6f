"""What a member can learn from another's published updates.

    python -m benchmarks.privacy DATA [--federations marble] [--seeds 1]

Attacks the runs of `benchmarks.attacks` that have no hostile member, and makes those that are missing.
"""

import argparse
import math
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from scipy.stats import mannwhitneyu

from benchmarks.attacks.cells import Cell, blueprint_of, ensure_result, stored_weights
from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table, spread
from fedkg.graph.read import find_members, read_graph, read_test
from fedkg.ledger.connect import open_ledger
from fedkg.ledger.reading import read_rounds
from fedkg.model.completion.evaluation import at_most
from fedkg.model.network.features import as_parameters, as_weights, graph_features
from fedkg.model.network.indexed import both_ways
from fedkg.model.network.layers import pass_messages
from fedkg.model.training.holdout import Split
from fedkg.model.training.objective import losses, make_batch
from fedkg.model.training.trainer import Trainer
from fedkg.privacy import withholding
from fedkg.simulate.folder import ledger_settings

CANDIDATES = 200
FEWEST_SLICES = 2
MOST_HIDDEN = 0.1
FEWEST_HOLDERS = 10
OVERFITTING_STEPS = 400
OVERFITTED_LINKS = 250


def auc(positives, negatives):
    return float(mannwhitneyu(positives, negatives).statistic) / (len(positives) * len(negatives))


class MembershipAttack:
    """Knows the graph but for a few candidates at a time, and asks whose loss the updates lower most."""

    def __init__(self, split, test, path_length):
        graph = split.graph
        keys = graph.pair_keys(graph.links)
        # Test links leave each entity a neighbour, so the links that they are compared with must too.
        degree = np.bincount(np.concatenate(np.divmod(np.unique(keys), graph.size)), minlength=graph.size)
        outside = at_most(graph.encode(test), CANDIDATES)
        inside = at_most(split.links[degree[split.links[:, [0, 2]]].min(axis=1) > 1], CANDIDATES)
        slices = max(FEWEST_SLICES, math.ceil(len(inside) / (MOST_HIDDEN * len(split.links))))
        self._trials, labels = [], []
        for first in range(min(slices, len(inside))):
            held, absent = inside[first::slices], outside[first::slices]
            view = graph.view(~np.isin(keys, graph.pair_keys(held)))
            queries = both_ways(np.concatenate((held, absent)))
            batch = make_batch(split, view, queries, 5, path_length, np.random.default_rng(0))
            unsorted = np.argsort(np.argsort(queries[:, 0], kind="stable"))
            self._trials.append((graph_features(graph, view), batch, unsorted))
            labels += [True] * len(held) + [False] * len(absent)
        self._inside = np.array(labels)

    def auc(self, steps):
        """`steps` are pairs of weights, before and after training."""
        gain = sum(self._losses(before) - self._losses(after) for before, after in steps)
        return auc(gain[self._inside], gain[~self._inside])

    @torch.no_grad()
    def _losses(self, weights):
        parameters, parts = as_parameters(weights), []
        for features, batch, unsorted in self._trials:
            found = losses(parameters, pass_messages(parameters, features), batch)
            parts.append((found.relation + found.link).cpu().numpy()[unsorted].reshape(2, -1).sum(axis=0))
        return np.concatenate(parts)


def published_steps(out, blueprint, seed):
    """For each member, the global model and its update in each round in which it trained."""
    steps = defaultdict(list)
    with closing(open_ledger(ledger_settings(out), "")) as ledger:
        for round_ in read_rounds(ledger):
            base = blueprint.initial_weights(seed)
            if round_["base"]:
                base = stored_weights(out, round_["base"]["addresses"][0], blueprint)
            for verdict in round_["verdicts"]:
                steps[verdict["member"]].append(
                    (base, stored_weights(out, verdict["addresses"][0], blueprint))
                )
    return steps


def overfit(split, weights):
    trainer = Trainer(split, as_parameters(weights), np.random.default_rng(0))
    for _ in range(OVERFITTING_STEPS):
        trainer.step(0.01)
    return as_weights(trainer.parameters)


def two_step_paths(split):
    """Each path that the graph holds, with the number of links that it rests on."""
    leaving, resting = defaultdict(lambda: defaultdict(set)), Counter()
    for middle, step, end in both_ways(split.links).tolist():
        leaving[middle][step].add(end)
    for own in leaving.values():
        resting.update({(a, b): len(own[a]) for a in own for b in own if len(own[a] | own[b]) > 1})
    return {(a ^ 1, b): min(count, resting[b, a]) for (a, b), count in resting.items()}


def rows_moved(before, after):
    """For each path of two steps: how far the less moved of its two rows went."""
    rows = np.linalg.norm(after["path.steps"] - before["path.steps"], axis=2)
    return np.minimum(rows[:, None, 0], rows[None, :, 1]) / rows.max()


def value_grown(before, after):
    """For each path of two steps: how much longer its vector became."""

    def lengths(weights):
        table = weights["path.steps"]
        kinds = np.maximum(table[:, None, 0] + table[None, :, 1] + table[0, 2:].sum(axis=0), 0)
        return np.linalg.norm(kinds @ weights["path.value"], axis=2)

    grown = lengths(after) - lengths(before)
    return (grown - grown.mean()) / grown.std()


def path_aucs(splits, steps, sign):
    """How well `sign` tells a path's holders from members without it: for holders in which it is rare,
    and for all holders of a path that at most half of the members hold."""
    held = {member: two_step_paths(split) for member, split in splits.items()}
    signs = {member: np.mean([sign(*step) for step in own], axis=0) for member, own in steps.items()}
    rare, uncommon = [], []
    for path in set().union(*held.values()):
        if lacking := [table[path] for member, table in signs.items() if path not in held[member]]:
            holders = [
                (held[each][path], auc([signs[each][path]], lacking)) for each in signs if path in held[each]
            ]
            rare += [found for links, found in holders if links <= withholding.RARE_PATH_LINKS]
            uncommon += [found for _, found in holders if len(holders) <= len(lacking)]
    return [
        max(fmean(each), 1 - fmean(each)) if len(each) >= FEWEST_HOLDERS else math.nan
        for each in (rare, uncommon)
    ]


def attack_run(runs, federation, seed):
    cell = Cell(federation, "fedkg", "none", 0, seed)
    ensure_result(cell, runs)
    paths = find_members(runs.members(federation, seed))
    graphs = {member: read_graph(path) for member, path in paths.items()}
    blueprint = blueprint_of(graphs)
    splits = {member: Split(graph, blueprint, reserves=True) for member, graph in graphs.items()}
    steps = published_steps(cell.folder(runs) / "out", blueprint, seed)
    attacks = {
        member: MembershipAttack(split, read_test(paths[member]), blueprint.settings.path_length)
        for member, split in splits.items()
    }
    members, sizes = list(splits), [len(split.links) for split in splits.values()]
    own = [attacks[member].auc(steps[member]) for member in members]
    control = [attacks[member].auc(steps[members[index - 1]]) for index, member in enumerate(members)]
    victim = min(members, key=lambda member: abs(len(splits[member].links) - OVERFITTED_LINKS))
    base = steps[victim][-1][0]
    overfitted = attacks[victim].auc([(base, overfit(splits[victim], base))])
    triples = np.array([(np.average(each, weights=sizes), fmean(each), max(each)) for each in (own, control)])
    by_sign = [path_aucs(splits, steps, sign) for sign in (rows_moved, value_grown)]
    return *triples.flat, overfitted, *np.transpose(by_sign).flat


def rows(runs, federations, seeds):
    for federation in federations:
        columns = np.transpose([attack_run(runs, federation, seed) for seed in seeds])
        yield federation, *("too few" if np.isnan(each).any() else spread(each) for each in columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="folder that holds federations/")
    parser.add_argument("--work", type=Path, default=Path("build/bench"))
    parser.add_argument("--federations", nargs="+", default=["marble", "ddb14-20"])
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--indiscreet", action="store_true", help="hold no link back from training")
    chosen = parser.parse_args()
    torch.set_num_threads(1)
    if chosen.indiscreet:
        withholding.TAUGHT_WHOLE_FROM, withholding.MOST_WITHHELD = 1, 0
        chosen.work /= "indiscreet"
    triples = ("Any triple", "mean member", "worst", "Another's updates", "mean", "worst", "Overfitted")
    print_table(
        "AUC of attacks on published updates",
        ("Federation", *triples, "Rare path, by rows", "by value", "Uncommon path, by rows", "by value"),
        rows(Runs(chosen.data, chosen.work), chosen.federations, chosen.seeds),
    )
