"""Local node-aware enhancement: a member's own entity embeddings, added to the shared model's link score.

It is a classic CP factorisation. Its tensors never leave their member.
"""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from fedkg.model.blueprint import Weights
from fedkg.model.network.features import Parameters
from fedkg.model.network.layers import rows

RANK = 16
PRIVATE = "private."
BLEND = "private.blend"
"""How much of the enhancement goes into a score. Validation sets it; training does not."""


def initial_enhancement(entity_count: int, step_count: int, random: np.random.Generator) -> Weights:
    return {
        "private.entities": random.standard_normal((entity_count, 2 * RANK), np.float32) * np.float32(0.1),
        "private.steps": np.ones((step_count // 2, RANK), np.float32),
    }


def enhancement_logits(p: Parameters, anchors: Tensor, steps: Tensor, targets: Tensor) -> Tensor:
    """`targets` is (queries, answers). Each entity has one embedding as a head and one as a tail."""
    table, as_tail = p["private.entities"].view(-1, RANK), steps & 1
    queries = rows(table, 2 * anchors + as_tail) * rows(p["private.steps"], steps >> 1)
    answers = rows(table, (2 * targets + 1 - as_tail[:, None]).flatten()).view(*targets.shape, RANK)
    return (answers @ queries[:, :, None]).squeeze(2)


def realign(weights: Weights, trained_on: Sequence[str], entities: Sequence[str]) -> Weights:
    """Reorder the embeddings for a graph that has changed since training. A new entity gets zeros."""
    if "private.entities" not in weights:
        return weights
    row_of = {entity: row for row, entity in enumerate(trained_on)}
    padded = np.vstack((weights["private.entities"], np.zeros(2 * RANK, np.float32)))
    return weights | {"private.entities": padded[[row_of.get(entity, -1) for entity in entities]]}
