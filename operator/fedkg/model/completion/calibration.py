"""Turn scores into probabilities, by how often such scores belonged to a held-out link."""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import betaincinv, expit

from fedkg.model.blueprint import FIRST_RELATION_STEP, Blueprint
from fedkg.model.completion.candidates import LOGITS_AT_ONCE, candidate_links
from fedkg.model.completion.codes import compare_codes
from fedkg.model.completion.evaluation import at_most
from fedkg.model.completion.orders import Orders
from fedkg.model.completion.scoring import Scorer
from fedkg.model.network.compiled import Floats, Ints, Mask
from fedkg.model.network.indexed import LinkSet, both_ways

CALIBRATION = "private.calibration"
SAMPLED_LINKED, SAMPLED_UNLINKED = 3000, 1000
MISSING_SHARE = 0.1
"""A relation is supposed to lack this share of its links, unless validation shows that it lacks fewer."""
CONFIDENCE = 0.9
# Each weight's mean and strength, and whether each relation has one. Older models stop after the fifth.
_PRIORS = (
    (0.8, 10.0, False),  # The mean of the logits from both ends.
    (0.0, 10.0, False),  # The gap between them.
    (0.0, 10.0, False),  # log p(r | h, t).
    (-2.5, 0.5, False),  # 1.
    (0.0, 0.5, True),  # 1.
    (0.0, 0.5, False),  # Known links imply it.
    (0.0, 3.0, True),  # The mean logit again.
    (0.0, 0.25, True),  # The head has no link of this relation.
    (0.0, 0.25, True),  # Nor has the tail.
    *[(0.0, 5.0, False)] * 2,  # The log of each end's degree, against the graph's mean.
    (0.0, 1.0, True),  # The number in the code rises.
    (0.0, 1.0, False),  # The codes have one stem.
    (0.0, 4.0, False),  # And near numbers.
    (0.0, 1.0, False),  # Their stems are linked elsewhere.
    (0.0, 1.0, False),  # Neither end has any link.
    (2.8, np.inf, True),  # An end is a new item. Validation takes no item's last link, so it cannot tell.
)
_FIRST_INTERCEPT = 4
_TYPICAL_LOGIT = -3.0


def log_odds(scorer: Scorer, links: Ints, implied: Mask) -> np.ndarray:
    if not len(links):
        return np.zeros(0)
    stored = scorer.parameters.get(CALIBRATION)
    weights = _prior(len(scorer.graph.relations))[0] if stored is None else stored.cpu().numpy()
    odds: np.ndarray = _design(scorer, links, implied)[:, : len(weights)] @ weights
    return odds


def calibrate(scorer: Scorer, valid: Ints, blueprint: Blueprint) -> Floats:
    """A logistic regression on the candidates of the graph without its validation links.

    A candidate that is no validation link may still be right: the graph lacks some links of its own.
    So the regression is of being right at all, and of the right links only a share are labelled.
    """
    graph, count = scorer.graph, len(scorer.graph.relations)
    weights, strength = _prior(count)
    degree = scorer.view.adjacency.degree
    anchors = np.union1d(
        at_most(np.flatnonzero(degree), SAMPLED_LINKED),
        at_most(np.flatnonzero(degree == 0), SAMPLED_UNLINKED),
    )
    if not len(valid) or not len(links := candidate_links(scorer, anchors)):
        return weights.astype(np.float32)
    implied, relations = Orders(graph, scorer.view.links, blueprint).imply(links), _relations(links)
    design, labels = _design(scorer, links, implied)[:, :-count], LinkSet(graph, valid).holds(*links.T)
    missing = (len(scorer.view.links) + len(valid)) * MISSING_SHARE / (1 - MISSING_SHARE)
    supposed = len(valid) / (len(valid) + missing)
    offset = design @ weights[:-count] - np.log1p(-supposed)
    fit = partial(regress, design, offset, labels, strength[:-count])
    best = np.argsort(-(offset + design @ fit(supposed)))
    labelled = np.array(
        [max(supposed, least_share(labels[best[relations[best] == r]])) for r in range(count)]
    )
    weights[:-count] += fit(labelled[relations] * (1 - _newness(degree, links)))
    # Only the unlabelled links will be candidates. A new item lacks its links, however whole the rest is.
    wholeness = np.log((1 - supposed) / (1 - labelled))
    weights[_FIRST_INTERCEPT : _FIRST_INTERCEPT + count] -= wholeness
    weights[-count:] += wholeness
    return weights.astype(np.float32)


def least_share(labels: Mask) -> float:
    """A lower bound on the share of right links that are labelled, from candidates that come best first.

    If the best hundred are all validation links, there is no room among them for links that are missing.
    """
    hits, misses = np.cumsum(labels)[labels], np.cumsum(~labels)[labels]
    return float(betaincinv(hits, misses + 1, 1 - CONFIDENCE).max(initial=0))


def regress(
    design: csr_array,
    offset: np.ndarray,
    labels: Mask,
    strength: np.ndarray,
    labelled: np.ndarray | float = 1.0,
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


def _relations(links: Ints) -> Ints:
    return (links[:, 1] - FIRST_RELATION_STEP) // 2


def _newness(degree: Ints, links: Ints) -> np.ndarray:
    """The chance that an end is a new item. Where many have no links, most of them simply need none."""
    chance = (MISSING_SHARE / max(MISSING_SHARE, (degree == 0).mean())) ** 2
    newness: np.ndarray = chance * (degree[links[:, ::2]] == 0).any(axis=1)
    return newness


def _design(scorer: Scorer, links: Ints, implied: Mask) -> csr_array:
    """A row for each link, with the columns that `_PRIORS` lists."""
    graph, relations = scorer.graph, _relations(links)
    forward, backward = scorer.from_both_ends(links)
    logits, named = (forward + backward) / 2, np.zeros(len(links))
    for rows in np.array_split(np.arange(len(links)), 1 + len(links) * graph.step_count // LOGITS_AT_ONCE):
        named[rows] = scorer.relations(links[rows, 0], links[rows, 2])[np.arange(len(rows)), relations[rows]]
    known = both_ways(scorer.view.links)
    has_step = np.zeros((graph.size, graph.step_count), np.bool_)
    has_step[known[:, 0], known[:, 1]] = True
    degree = scorer.view.adjacency.degree
    rise, *kinship = compare_codes(graph.entities, scorer.view.links, links)
    by_relation = partial(indicators, relations, len(graph.relations))
    columns = (
        csr_array(np.column_stack((logits, np.abs(forward - backward), named, np.ones(len(links))))),
        by_relation(),
        csr_array(implied[:, None].astype(float)),
        by_relation(logits - _TYPICAL_LOGIT),
        by_relation(~has_step[links[:, 0], links[:, 1]]),
        by_relation(~has_step[links[:, 2], links[:, 1] + 1]),
        csr_array(
            np.log((1 + degree[links[:, ::2]]) / (1 + degree.sum() / max(1, np.count_nonzero(degree))))
        ),
        by_relation(rise),
        csr_array(np.column_stack(kinship)),
        csr_array((degree[links[:, ::2]] == 0).all(axis=1, keepdims=True).astype(float)),
        by_relation(_newness(degree, links)),
    )
    return hstack(columns, "csr")
