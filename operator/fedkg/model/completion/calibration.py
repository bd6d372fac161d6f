"""Turn scores into probabilities, by how often such scores belonged to a held-out link."""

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
from fedkg.model.network.indexed import LinkSet

CALIBRATION = "private.calibration"
SAMPLED_ENTITIES = 2000
MISSING_SHARE = 0.1
"""A probability supposes that the graph lacks this share of its links."""
# Weights of: the mean of the logits from both ends, the gap between them, log p(r | h, t), and 1.
# One for each relation follows, then one for being implied, which older models lack.
_PRIOR = np.array([1.0, 0.0, 0.0, -1.0])
_PRIOR_STRENGTH = np.array([10.0, 10.0, 10.0, 0.5])
_RELATION_STRENGTH, _IMPLIED_STRENGTH = 2.0, 0.5


def log_odds(scorer: Scorer, links: Ints, implied: Mask) -> np.ndarray:
    stored = scorer.parameters.get(CALIBRATION)
    weights = _prior(scorer) if stored is None else stored.cpu().numpy()
    odds: np.ndarray = _design(scorer, links, implied)[:, : len(weights)] @ weights
    return odds


def probabilities(odds: np.ndarray) -> np.ndarray:
    chances: np.ndarray = expit(odds)
    return chances


def calibrate(scorer: Scorer, valid: Ints, blueprint: Blueprint) -> Floats:
    """A logistic regression on the candidates of the graph without its validation links.

    A candidate that is no validation link may still be right: the graph lacks some links of its own.
    """
    graph, weights = scorer.graph, _prior(scorer)
    if not len(valid):
        return weights.astype(np.float32)
    links = candidate_links(scorer, np.sort(at_most(np.arange(graph.size), SAMPLED_ENTITIES)))
    implied = Orders(graph, scorer.view.links, blueprint).imply(links)
    design, labels = _design(scorer, links, implied), LinkSet(graph, valid).holds(*links.T)
    missing = (len(scorer.view.links) + len(valid)) * MISSING_SHARE / (1 - MISSING_SHARE)
    labelled = len(valid) / (len(valid) + missing)
    # The regression is of being right at all. Of the right links, only the missing ones will be candidates.
    to_missing = np.log1p(-labelled)
    strength = np.r_[_PRIOR_STRENGTH, np.full(len(graph.relations), _RELATION_STRENGTH), _IMPLIED_STRENGTH]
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


def indicators(values: Ints, count: int) -> csr_array:
    return csr_array((np.ones(len(values)), (np.arange(len(values)), values)), shape=(len(values), count))


def _prior(scorer: Scorer) -> np.ndarray:
    return np.append(_PRIOR, np.zeros(len(scorer.graph.relations) + 1))


def _design(scorer: Scorer, links: Ints, implied: Mask) -> csr_array:
    relations = (links[:, 1] - FIRST_RELATION_STEP) // 2
    parts = _signals(scorer, links, relations), implied[:, None].astype(float)
    return hstack(
        (csr_array(parts[0]), indicators(relations, len(scorer.graph.relations)), csr_array(parts[1])), "csr"
    )


def _signals(scorer: Scorer, links: Ints, relations: Ints) -> np.ndarray:
    if not len(links):
        return np.empty((0, len(_PRIOR)))
    forward, backward = scorer.from_both_ends(links)
    relation = np.concatenate(
        [
            scorer.relations(links[rows, 0], links[rows, 2])[np.arange(len(rows)), relations[rows]]
            for rows in np.array_split(np.arange(len(links)), 1 + len(links) // PAIRS_AT_ONCE)
        ]
    )
    return np.column_stack(
        ((forward + backward) / 2, np.abs(forward - backward), relation, np.ones(len(links)))
    )
