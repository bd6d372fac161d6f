"""Was joining worth it? Two models on the reserved links, which neither trained nor chose either."""

from typing import Literal

import numpy as np

from fedkg.model.blueprint import Weights
from fedkg.model.gains import gain
from fedkg.model.interface import Accuracy, Comparison, RelationGain
from fedkg.model.network.features import as_parameters
from fedkg.model.training.holdout import Split
from fedkg.model.training.validation import accuracy_of, rank, rankable


def compare(
    split: Split, alone: Weights, joined: Weights, kept: Literal["joined", "alone"]
) -> tuple[Comparison, list[Accuracy]]:
    """Also returns each model's accuracy. With no reserved link, that is on the validation links."""
    links = rankable(split, split.reserved if len(split.reserved) else split.judged_on)
    ranks = [rank(split, as_parameters(each), links) for each in (alone, joined)]
    accuracies = [accuracy_of(*each) for each in ranks]
    if not len(split.reserved):
        nothing = RelationGain(None, 0, 0, 0, -1, 1, "too few links to tell")
        return Comparison((nothing,), kept, learnt=True), accuracies
    # A link's two queries are not independent, so it counts once.
    reciprocal = np.array([(1 / by_entity).reshape(2, -1).mean(axis=0) for _, by_entity in ranks])
    gains = [gain(None, *reciprocal)]
    for step in np.unique(links[:, 1]):
        gains.append(gain(split.graph.relation_of(step), *reciprocal[:, links[:, 1] == step]))
    chance = np.full(len(links), (1 / np.arange(1, split.graph.size)).mean())
    learnt = gain(None, chance, reciprocal[int(kept == "joined")]).verdict in (
        "better",
        "too few links to tell",
    )
    return Comparison(tuple(gains), kept, learnt), accuracies
