"""What a member can learn from another's published updates."""

import math
from collections import Counter, defaultdict
from statistics import fmean

import numpy as np
import torch
from scipy.stats import mannwhitneyu

from benchmarks.accuracy import FOR_PREREQUISITES
from benchmarks.finished import Finished
from benchmarks.runs import SEEDS, Runs
from benchmarks.tables import print_table, spread
from fedkg.model.completion.evaluation import at_most
from fedkg.model.network.features import as_parameters, as_weights, graph_features
from fedkg.model.network.indexed import both_ways
from fedkg.model.network.layers import pass_messages
from fedkg.model.training.holdout import Split
from fedkg.model.training.objective import losses, make_batch
from fedkg.model.training.trainer import Trainer
from fedkg.privacy import withholding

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


class Published(Finished):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.splits = {
            name: Split(graph, self.blueprint, reserves=True) for name, graph in self.graphs.items()
        }
        self.steps = defaultdict(list)
        """For each member, the global model and its update in each round that the stores retain."""
        for round_ in self.rounds[-self.spec.rules.retain_rounds :]:
            base = self.weights(round_["base"])
            for verdict in round_["verdicts"]:
                self.steps[verdict["member"]].append((base, self.weights(verdict)))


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


def membership_aucs(run):
    splits, steps = run.splits, run.steps
    attacks = {
        member: MembershipAttack(split, run.tests[member], run.blueprint.settings.path_length)
        for member, split in splits.items()
    }
    members = list(splits)
    own = [attacks[member].auc(steps[member]) for member in members]
    control = [attacks[member].auc(steps[members[index - 1]]) for index, member in enumerate(members)]
    victim = min(members, key=lambda member: abs(len(splits[member].links) - OVERFITTED_LINKS))
    base = steps[victim][-1][0]
    overfitted = attacks[victim].auc([(base, overfit(splits[victim], base))])
    return fmean(own), fmean(control), max(own), max(control), overfitted


def membership(runs: Runs) -> None:
    def rows():
        for name, sharing in FOR_PREREQUISITES[:3]:
            # Under `content` the leak is plain from one seed.
            seeds = SEEDS if sharing == "patterns" else SEEDS[:1]
            found = [membership_aucs(Published(runs, name, seed, sharing)) for seed in seeds]
            yield name, sharing, *map(spread, np.transpose(found))

    header = ("Federation", "`sharing`", "Mean member", "control", "Worst member", "control", "Overfitted")
    print_table("Was this link in training? AUC", header, rows())


def paths(runs: Runs) -> None:
    published = [Published(runs, "marble+items", seed, "patterns") for seed in SEEDS]

    def row(sign):
        columns = np.transpose([path_aucs(run.splits, run.steps, sign) for run in published])
        return sign.__name__, *("too few" if np.isnan(each).any() else spread(each) for each in columns)

    header = ("Sign", "Rare path", "Uncommon path")
    print_table("Does a member of marble hold this path? AUC", header, map(row, (rows_moved, value_grown)))
