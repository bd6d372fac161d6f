"""The shape of the shared model. Free of torch, so that any process can check weights against it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Weights = dict[str, NDArray[np.float32]]


class ModelSettings(BaseModel):
    """The part of the terms that fixes the shared model."""

    model_config = ConfigDict(frozen=True, extra="forbid", alias_generator=to_camel, populate_by_name=True)

    width: int = Field(64, ge=8, le=512, description="Size of the context and path vectors.")
    context_hops: int = Field(2, ge=1, le=4, description="Steps of message passing.")
    path_length: int = Field(3, ge=1, le=4, description="Most links in a relation path.")
    local_epochs: int = Field(2, ge=0, le=50, description="Passes a trainer makes over its graph in a round.")


@dataclass(frozen=True)
class Blueprint:
    """What all members must agree on for their tensors to line up."""

    relations: tuple[str, ...]
    settings: ModelSettings = ModelSettings()
    acyclic: frozenset[str] = frozenset()
    symmetric: frozenset[str] = frozenset()

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"relation.weight": (len(self.relations), self.settings.width)}

    def initial_weights(self, seed: int) -> Weights:
        """The model before round 1: the same bits on every machine."""
        random = np.random.Generator(np.random.PCG64(seed))
        return {
            name: random.random(shape, np.float32) - np.float32(0.5) for name, shape in self.shapes().items()
        }
