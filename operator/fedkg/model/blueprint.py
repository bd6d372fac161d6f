"""The shape of the shared model. Free of torch, so that any process can check weights against it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

Weights = dict[str, NDArray[np.float32]]

# A path is a row of steps. Step 0 pads a short path, step 1 joins two like entities, and
# relation r is step 2 + 2r from head to tail and 3 + 2r from tail to head.
NAME_STEP = 1
FIRST_RELATION_STEP = 2

VERSION = 2
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENCODER_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"

ENTITY_NAME_FEATURES = 4
PAIR_NAME_FEATURES = 16
CONTRASTS = (
    ("introduction, basics, first year", "advanced, specialised, final year"),
    ("theory", "practical project"),
    ("general elective", "core requirement"),
)
"""Where a text lies between two such phrases stands in for a level or a type that no file gives."""
# From version 2 on: level, type and contrasts; for a pair also wording, meaning and their differences.
ENTITY_ITEM_FEATURES = 3 + len(CONTRASTS)
PAIR_ITEM_FEATURES = 20 + len(CONTRASTS)
TOPIC_CODE = 1024
TOPIC_RANK = 64
ATTENTION_WIDTH = 8
STRENGTH_FEATURES = 3


class ModelSettings(BaseModel):
    """The part of the terms that fixes the shared model."""

    model_config = ConfigDict(frozen=True, extra="forbid", alias_generator=to_camel, populate_by_name=True)

    version: int = Field(
        default=VERSION,
        ge=1,
        le=VERSION,
        description="Version of the model. 1 reads no meaning, type or level.",
    )
    width: int = Field(default=64, ge=8, le=512, description="Size of the context and path vectors.")
    context_hops: int = Field(default=3, ge=1, le=4, description="Steps of message passing.")
    path_length: int = Field(default=3, ge=1, le=4, description="Most links in a relation path.")
    local_epochs: int = Field(
        default=1, ge=0, le=50, description="Passes a trainer makes over its graph in a round."
    )
    sharing: Literal["patterns", "content"] = Field(
        default="patterns",
        description="What members teach each other: how links arise, or also which topics link to which.",
    )
    encoder: str = Field(
        default=ENCODER, min_length=1, description="The sentence encoder on Hugging Face, or none."
    )
    encoder_revision: str = Field(
        default=ENCODER_REVISION, min_length=1, description="The encoder's commit on Hugging Face."
    )

    @model_validator(mode="after")
    def _can_share(self) -> Self:
        if self.sharing == "content" and not self.has_encoder:
            raise ValueError("sharing content needs version 2 and an encoder; name one, or share patterns")
        return self

    @property
    def has_encoder(self) -> bool:
        return self.version > 1 and self.encoder != "none"

    def encoder_fields(self, encoder: str) -> dict[str, str]:
        """For NAME or NAME@REVISION. Another encoder than the pinned ones starts at its latest revision."""
        name, _, revision = encoder.partition("@")
        name = "none" if name.casefold() == "none" else name
        pinned = {ENCODER: ENCODER_REVISION, self.encoder: self.encoder_revision}
        return {"encoder": name, "encoder_revision": revision or pinned.get(name, "main")}

    @classmethod
    def stored(cls, fields: Mapping[str, object]) -> "ModelSettings":
        """As a ledger or a model file holds them. Version 1 did not name itself."""
        return cls.model_validate({"version": 1, **fields})

    def to_stored(self) -> dict[str, int | str]:
        kept = {"width", "context_hops", "path_length", "local_epochs"} if self.version == 1 else None
        return self.model_dump(by_alias=True, include=kept)


@dataclass(frozen=True)
class Blueprint:
    """What all members must agree on for their tensors to line up."""

    relations: tuple[str, ...]
    settings: ModelSettings = field(default_factory=ModelSettings)
    acyclic: frozenset[str] = frozenset()
    symmetric: frozenset[str] = frozenset()

    @property
    def step_count(self) -> int:
        return FIRST_RELATION_STEP + 2 * len(self.relations)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Tensors named `*.steps` have a row for each step, so a member can append its own relations."""
        steps, width = self.step_count, self.settings.width
        node, reads_items = width // 2, self.settings.version > 1
        shapes: dict[str, tuple[int, ...]] = {
            "node.steps": (steps, node),
            "node.names": (ENTITY_NAME_FEATURES + reads_items * ENTITY_ITEM_FEATURES, node),
            "node.bias": (node,),
            "pair.anchor": (node, width),
            "pair.target": (node, width),
            "pair.names": (PAIR_NAME_FEATURES + reads_items * PAIR_ITEM_FEATURES, width),
            "pair.bias": (width,),
            "path.steps": (steps, self.settings.path_length, width),
            "path.value": (width, width),
            "path.key": (width, ATTENTION_WIDTH + STRENGTH_FEATURES),
            "path.query": (width, ATTENTION_WIDTH),
            "relation.steps": (steps, width),
            "link.hidden": (width, width),
            "link.bias": (width,),
            "link.steps": (steps, width + 1),
        }
        if self.settings.sharing == "content":
            shapes |= {"topic.ends": (TOPIC_CODE, 2 * TOPIC_RANK), "topic.pair": (TOPIC_RANK, width)}
        for hop in range(1, self.settings.context_hops):
            shapes |= {f"hop{hop}.{part}": (node, node) for part in ("head", "tail", "outgoing", "incoming")}
            shapes |= {"hop1.steps": (steps, node)} if hop == 1 else {f"hop{hop}.state": (node, node)}
        return shapes

    def initial_weights(self, seed: int) -> Weights:
        """The model before round 1: the same bits on every machine."""
        bits = np.random.PCG64(seed)
        return {
            name: (uniform(bits, shape) * self._initial_scale(name, shape)).astype(np.float32)
            for name, shape in sorted(self.shapes().items())
        }

    def _initial_scale(self, name: str, shape: tuple[int, ...]) -> float:
        scales = {
            "relation.steps": 0.1,
            "link.steps": 0.3 if self.settings.version > 1 else 0.1,
            "topic.ends": 1,
        }
        if name in scales or name.endswith(".bias"):
            return scales.get(name, 0.0)
        return 0.4 if name.endswith(".steps") else 1 / math.sqrt(shape[0])


def uniform(bits: np.random.PCG64, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """From -1 to 1. NumPy keeps the raw stream stable across releases, but not its distributions."""
    numbers = (bits.random_raw(math.prod(shape)) >> np.uint64(40)).astype(np.float32) / 2**23 - 1
    return np.asarray(numbers.reshape(shape), np.float32)
