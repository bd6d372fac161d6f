"""Turn scores into probabilities, by how often such scores belonged to a held-out link."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from fedkg.model.blueprint import FIRST_RELATION_STEP
from fedkg.model.completion.candidates import candidate_links
from fedkg.model.completion.evaluation import at_most
from fedkg.model.completion.scoring import PAIRS_AT_ONCE, Scorer
from fedkg.model.network.compiled import Floats, Ints
from fedkg.model.network.indexed import LinkSet

CALIBRATION = "private.calibration"
SAMPLED_ENTITIES = 2000
MISSING_SHARE = 0.1
"""A probability supposes that the graph lacks this share of its links."""
# Weights of: the mean of the logits from both ends, the gap between them, log p(r | h, t), and 1.
_PRIOR = np.array([1.0, 0.0, 0.0, -1.0])
_PRIOR_STRENGTH = np.array([10.0, 10.0, 10.0, 0.5])
_RELATION_PRIOR_STRENGTH = 2.0


def probabilities(scorer: Scorer, links: Ints) -> np.ndarray:
    stored = scorer.parameters.get(CALIBRATION)
    weights = _prior(scorer) if stored is None else stored.cpu().numpy()
    chances: np.ndarray = expit(_log_odds(weights, _signals(scorer, links), _relations(links)))
    return chances


def calibrate(scorer: Scorer, valid: Ints) -> Floats:
    """A logistic regression on the candidates of the graph without its validation links."""
    prior = _prior(scorer)
    if not len(valid):
        return prior.astype(np.float32)
    links = candidate_links(scorer, np.sort(at_most(np.arange(scorer.graph.size), SAMPLED_ENTITIES)))
    labels = LinkSet(scorer.graph, valid).holds(*links.T)
    signals, relations = _signals(scorer, links), _relations(links)
    relation_count = len(scorer.graph.relations)
    strength = np.append(_PRIOR_STRENGTH, np.full(relation_count, _RELATION_PRIOR_STRENGTH))

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, pull = _log_odds(weights, signals, relations), strength * (weights - prior)
        errors = expit(log_odds) - labels
        slope = np.append(errors @ signals, np.bincount(relations, errors, relation_count))
        return (np.logaddexp(0, log_odds) - labels * log_odds).sum() + pull @ (
            weights - prior
        ) / 2, slope + pull

    weights: np.ndarray = minimize(cost, prior, jac=True, method="L-BFGS-B").x
    # So that a probability means the same whatever share of the graph was held out.
    weights[len(_PRIOR) - 1] += np.log(MISSING_SHARE * (1 + len(scorer.view.links) / len(valid)))
    return weights.astype(np.float32)


def _prior(scorer: Scorer) -> np.ndarray:
    return np.append(_PRIOR, np.zeros(len(scorer.graph.relations)))


def _relations(links: Ints) -> Ints:
    return (links[:, 1] - FIRST_RELATION_STEP) // 2


def _log_odds(weights: np.ndarray, signals: np.ndarray, relations: Ints) -> np.ndarray:
    log_odds: np.ndarray = signals @ weights[: len(_PRIOR)] + weights[len(_PRIOR) + relations]
    return log_odds


def _signals(scorer: Scorer, links: Ints) -> np.ndarray:
    if not len(links):
        return np.empty((0, len(_PRIOR)))
    forward, backward = scorer.from_both_ends(links)
    relation = np.concatenate(
        [
            scorer.relations(part[:, 0], part[:, 2])[np.arange(len(part)), _relations(part)]
            for part in np.array_split(links, 1 + len(links) // PAIRS_AT_ONCE)
        ]
    )
    return np.column_stack(
        ((forward + backward) / 2, np.abs(forward - backward), relation, np.ones(len(links)))
    )
