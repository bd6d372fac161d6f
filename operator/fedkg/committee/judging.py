"""How a committee member scores the round's updates: on its own validation links, and against each other.

Members' graphs differ, so an honest update often raises another member's loss. Each test therefore asks
whether an update stands out from the round's others. A test gives an anomaly score, which is 1 at its limit.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from fedkg.committee.backdoors import BackdoorSearch
from fedkg.model.blueprint import Weights
from fedkg.model.interface import Judgement
from fedkg.model.network.features import as_parameters
from fedkg.model.training.validation import RUINOUS_LOSS, Validator
from fedkg.model.vectors import Vector, flatten, unflatten
from fedkg_chaincode.rules.records import Finding

Table = NDArray[np.float64]
Flags = NDArray[np.bool_]

TOLERATED_RISE = np.array([0.5, 1.25])
"""Of the relation loss and of the link loss, as a share of that loss plus 1."""
TOLERATED_REVERSAL = 0.2
STANDARD_ERRORS = 1.5
TOLERATED_OPPOSITION = 0.1
SUSPECT_PULL = 0.05
TOLERATED_FORCING = 0.45
TOLERATED_SHIFT = 0.6
TOLERATED_SWELLING = 0.08
TWIN_COSINE = 0.9
SAME_COSINE = 0.995
SHORTEST_STEP = 0.01
LEAST_FOOTPRINT = 0.06


def judge(
    validator: Validator, search: BackdoorSearch, weights: Weights, updates: Mapping[str, Weights]
) -> dict[str, Judgement]:
    start = flatten(weights)
    steps = np.stack([flatten(update) - start for update in updates.values()])
    if not steps.any():
        return dict.fromkeys(updates, Judgement(1.0))

    def losses(vector: Vector) -> Table:
        """A row of relation losses and one of link losses, with a column for each query."""
        found = validator.losses(as_parameters(unflatten(vector, weights)))
        return np.fmin([found.relation.tolist(), found.link.tolist()], RUINOUS_LOSS)

    before = losses(start).mean(axis=1)
    forward, backward = (np.stack([losses(start + sign * step) for step in steps]) for sign in (1, -1))
    cosines = _cosines(steps)
    twins = (cosines > TWIN_COSINE) | np.eye(len(steps), dtype=np.bool_)
    distinct = np.tril(cosines > SAME_COSINE, -1).sum(axis=1) == 0
    idleness, swelling = _idleness(steps, twins), _swelling(steps, start, distinct)
    # Hostile members can be half of a round's trainers, so repeats and plain failures set no standard.
    peers = distinct & (np.maximum(idleness, swelling) <= 1)
    peers = peers if peers.any() else distinct
    typical = unflatten(start + np.median(steps[peers], axis=0), weights)
    anomalies: dict[Finding, Vector] = {
        "untrained": idleness,
        "harmful": _harm(before, forward.mean(axis=2), peers),
        "shifted": _shift(steps, peers),
        "opposed": _opposition(cosines, peers & ~twins),
        "reversed": _reversal(before, (forward - backward).sum(axis=1)),
        "forcing": _forcing(search, updates.values(), typical, weights),
        "swollen": swelling,
    }
    return {
        trainer: _judgement({finding: each[row] for finding, each in anomalies.items()}, twins[row].sum())
        for row, trainer in enumerate(updates)
    }


def _judgement(anomalies: Mapping[Finding, float], twin_count: int) -> Judgement:
    """Full marks up to half the limit. Twins share their marks, because nothing shows which came first."""
    score = float(np.clip(2 - 2 * max(anomalies.values()), -1, 1))
    if score < 0:
        return Judgement(score, next(finding for finding, anomaly in anomalies.items() if anomaly > 1))
    return Judgement(float(score / twin_count), "duplicated" if twin_count > 1 else None)


def _harm(before: Vector, after: Table, peers: Flags) -> Vector:
    """The rise in loss. A rise in the typical update's excuses as much, up to a point."""
    typical = np.quantile(after[peers], 0.5, axis=0, method="lower")
    reference = np.clip(typical, before, before + _tolerance(before)) if peers.sum() > 2 else before
    return np.asarray(((after - reference) / _tolerance(reference)).max(axis=1))


def _tolerance(loss: Vector) -> Vector:
    return np.asarray(TOLERATED_RISE * (loss + 1))


def _reversal(before: Vector, gaps: Table) -> Vector:
    """How much better the opposite step does, beyond what a few validation links would show by chance."""
    links = gaps.shape[1] / 2  # Each is asked from both ends.
    sure = gaps.mean(axis=1) - STANDARD_ERRORS * gaps.std(axis=1) / np.sqrt(links)
    return np.asarray(sure / (TOLERATED_REVERSAL * (before.sum() + 1)))


def _forcing(search: BackdoorSearch, updates: Iterable[Weights], typical: Weights, start: Weights) -> Vector:
    """How far its most suspect path sways an update, beyond both the typical one and the global model."""
    references = as_parameters(typical), as_parameters(start)
    usual_pulls, anomalies = search.pulls(references[0]), []
    for update in map(as_parameters, updates):
        excess, anomaly = search.pulls(update) - usual_pulls, 0.0
        if excess.max() > SUSPECT_PULL:
            own, *usual = search.forced_shares(search.strongest(excess), update, *references)
            anomaly = (own - max(usual)) / TOLERATED_FORCING
        anomalies.append(anomaly)
    return np.array(anomalies)


def _shift(steps: Table, peers: Flags) -> Vector:
    """Training leaves about as many weights above the others' median as below it."""
    if peers.sum() < 3:
        return np.zeros(len(steps))  # Of two, neither is the odd one out.
    return np.asarray(np.abs(np.sign(steps - np.median(steps[peers], axis=0)).mean(axis=1)) / TOLERATED_SHIFT)


def _swelling(steps: Table, start: Vector, distinct: Flags) -> Vector:
    """Weight decay draws most weights toward zero, however short the step, so a flipped one shows where the
    loss cannot. What even the lowest quarter of the steps do is excused."""
    outward = (np.sign(steps) * np.sign(start)).mean(axis=1)
    excused = max(0, np.quantile(outward[distinct], 0.25, method="lower"))
    return np.asarray((outward - excused) / TOLERATED_SWELLING)


def _opposition(cosines: Table, compared: Flags) -> Vector:
    """Near convergence honest steps cancel, so one's cosine with each of n others falls to about -1/n."""
    others = [row[own] for row, own in zip(cosines, compared, strict=True)]
    return np.array(
        [-np.median(row) / (TOLERATED_OPPOSITION + 1 / len(row)) if len(row) else 0 for row in others]
    )


def _idleness(steps: Table, twins: Flags) -> Vector:
    """Training moves some weights far more than others, and much the same ones on any graph."""
    sizes = np.abs(steps)
    footprints = _cosines(sizes - sizes.mean(axis=1, keepdims=True))
    unlike_all = (twins | (footprints < LEAST_FOOTPRINT)).all(axis=1) & ~twins.all(axis=1)
    lengths = np.linalg.norm(steps, axis=1)
    return np.where(unlike_all | (lengths <= SHORTEST_STEP * np.median(lengths)), np.inf, 0)


def _cosines(rows: Table) -> Table:
    products = rows @ rows.T
    lengths = np.sqrt(products.diagonal()).clip(min=1e-30)
    return np.asarray(products / np.outer(lengths, lengths))
