"""Turn scores into probabilities, by how often such scores belonged to a held-out link."""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from fedkg.model.blueprint import FIRST_RELATION_STEP, Blueprint
from fedkg.model.completion.candidates import candidate_links
from fedkg.model.completion.evaluation import at_most
from fedkg.model.completion.orders import Orders
from fedkg.model.completion.scoring import PAIRS_AT_ONCE, Scorer
from fedkg.model.network.compiled import Floats, Ints, Mask
from fedkg.model.network.indexed import LinkSet, both_ways

CALIBRATION = "private.calibration"
SAMPLED_ENTITIES = 2000
MISSING_SHARE = 0.1
"""A probability supposes that the graph lacks this share of its links."""
# Each weight's mean and strength, and whether each relation has one. Older models stop after the fifth.
_PRIORS = (
    (0.8, 10.0, False),  # The mean of the logits from both ends.
    (0.0, 10.0, False),  # The gap between them.
    (0.0, 10.0, False),  # log p(r | h, t).
    (-2.5, 0.5, False),  # 1.
    (0.0, 0.5, True),  # 1.
    (0.0, 0.5, False),  # Known links imply it.
    (0.0, 10.0, True),  # The mean logit again.
    (0.0, 1.0, True),  # The head has no link of this relation.
    (0.0, 1.0, True),  # Nor has the tail.
)
_TYPICAL_LOGIT = -3.0
NEW_ITEM_ODDS = 15
"""How much likelier a link is at a new item than its score suggests."""


def log_odds(scorer: Scorer, links: Ints, implied: Mask) -> np.ndarray:
    if not len(links):
        return np.zeros(0)
    stored = scorer.parameters.get(CALIBRATION)
    weights = _prior(len(scorer.graph.relations))[0] if stored is None else stored.cpu().numpy()
    odds: np.ndarray = _design(scorer, links, implied)[:, : len(weights)] @ weights
    return odds + _unlinked_odds(scorer, links)


def _unlinked_odds(scorer: Scorer, links: Ints) -> np.ndarray:
    """A new item lacks all of its links, not a tenth. Where many have no links, most simply need none."""
    unlinked = scorer.view.adjacency.degree == 0
    new_share = MISSING_SHARE / max(MISSING_SHARE, unlinked.mean())
    odds: np.ndarray = unlinked[links[:, ::2]].any(axis=1) * np.log1p(NEW_ITEM_ODDS * new_share**2)
    return odds


def calibrate(scorer: Scorer, valid: Ints, blueprint: Blueprint) -> Floats:
    """A logistic regression on the candidates of the graph without its validation links.

    A candidate that is no validation link may still be right: the graph lacks some links of its own.
    """
    graph, (weights, strength) = scorer.graph, _prior(len(scorer.graph.relations))
    links = candidate_links(scorer, np.sort(at_most(np.arange(graph.size), SAMPLED_ENTITIES)))
    if not len(valid) or not len(links):
        return weights.astype(np.float32)
    implied = Orders(graph, scorer.view.links, blueprint).imply(links)
    design, labels = _design(scorer, links, implied), LinkSet(graph, valid).holds(*links.T)
    missing = (len(scorer.view.links) + len(valid)) * MISSING_SHARE / (1 - MISSING_SHARE)
    labelled = len(valid) / (len(valid) + missing)
    # The regression is of being right at all. Of the right links, only the missing ones will be candidates.
    to_missing = np.log1p(-labelled)
    weights += regress(design, design @ weights - to_missing, labels, strength, labelled)
    return weights.astype(np.float32)


def regress(
    design: csr_array, offset: np.ndarray, labels: Mask, strength: np.ndarray, labelled: float = 1.0
) -> np.ndarray:
    """The likeliest weights under Gaussian priors, where only the `labelled` share of positives show."""

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, pull = offset + design @ weights, strength * weights
        with np.errstate(divide="ignore"):
            hidden = odds + np.log1p(-labelled)
        loss = np.logaddexp(0, odds) - np.where(labels, odds, np.logaddexp(0, hidden))
        errors = expit(odds) - np.where(labels, 1, expit(hidden))
        return loss.sum() + pull @ weights / 2, errors @ design + pull

    weights: np.ndarray = minimize(cost, np.zeros(len(strength)), jac=True, method="L-BFGS-B").x
    return weights


def indicators(columns: Ints, count: int, values: np.ndarray | float = 1.0) -> csr_array:
    rows = np.arange(len(columns))
    return csr_array((values * np.ones(len(rows)), (rows, columns)), shape=(len(rows), count))


def _prior(relation_count: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the strength of each weight's prior."""
    weights = [
        (mean, strength) for mean, strength, each in _PRIORS for _ in range(relation_count if each else 1)
    ]
    means, strengths = np.array(weights).T
    return means, strengths


def _design(scorer: Scorer, links: Ints, implied: Mask) -> csr_array:
    """A row for each link, with the columns that `_PRIORS` lists."""
    graph, relations = scorer.graph, (links[:, 1] - FIRST_RELATION_STEP) // 2
    forward, backward = scorer.from_both_ends(links)
    logits, named = (forward + backward) / 2, np.zeros(len(links))
    for rows in np.array_split(np.arange(len(links)), 1 + len(links) // PAIRS_AT_ONCE):
        named[rows] = scorer.relations(links[rows, 0], links[rows, 2])[np.arange(len(rows)), relations[rows]]
    known = both_ways(scorer.view.links)
    has_step = np.zeros((graph.size, graph.step_count), np.bool_)
    has_step[known[:, 0], known[:, 1]] = True
    by_relation = partial(indicators, relations, len(graph.relations))
    columns = (
        csr_array(np.column_stack((logits, np.abs(forward - backward), named, np.ones(len(links))))),
        by_relation(),
        csr_array(implied[:, None].astype(float)),
        by_relation(logits - _TYPICAL_LOGIT),
        by_relation(~has_step[links[:, 0], links[:, 1]]),
        by_relation(~has_step[links[:, 2], links[:, 1] + 1]),
    )
    return hstack(columns, "csr")
