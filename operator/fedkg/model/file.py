"""A trained model, and the safetensors file that holds it. Free of torch."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pydantic
import safetensors
import safetensors.numpy

from fedkg.atomic import write_atomically
from fedkg.errors import InputError
from fedkg.model.blueprint import Blueprint, ModelSettings, Weights

FORMAT = 2


@dataclass(frozen=True)
class Model:
    blueprint: Blueprint
    weights: Weights
    """The shared tensors, and any `private.*` ones of the member that trained it."""
    entities: tuple[str, ...] = ()
    """Whose embedding each row of `private.entities` is."""
    learned_links: bool = True

    def to_bytes(self) -> bytes:
        header = _Header(
            format=FORMAT,
            blueprint=self.blueprint,
            entities=self.entities,
            learned_links=self.learned_links,
        ).model_dump_json()
        # One key, because safetensors writes several in no fixed order.
        return safetensors.numpy.save(self.weights, {"fedkg": _digest(header, self.weights) + header})

    def save(self, path: Path | str) -> None:
        write_atomically(Path(path), self.to_bytes(), private=True)

    @classmethod
    def load(cls, path: Path | str) -> "Model":
        if not Path(path).is_file():
            raise InputError(f"{path}: no such file. Make a model with `fedkg train` or `fedkg simulate`.")
        try:
            with safetensors.safe_open(path, "numpy") as file:
                signed = (file.metadata() or {})["fedkg"]
                digest, text = signed[:64], signed[64:]
                if (version := _Versioned.model_validate_json(text).format) > FORMAT:
                    raise InputError(f"{path}: model format {version} is newer than this fedkg. Upgrade it.")
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            header = _Header.model_validate_json(text)
        except (safetensors.SafetensorError, pydantic.ValidationError, KeyError, TypeError) as error:
            raise _damaged(path, "it is not a whole fedkg model") from error
        if digest != _digest(text, weights):
            raise _damaged(path, "its content does not match its checksum")
        for name, shape in header.blueprint.shapes().items():
            if name not in weights or weights[name].shape != shape or not np.isfinite(weights[name]).all():
                raise _damaged(path, f"tensor {name} is missing, misshapen or not finite")
        return cls(header.blueprint, weights, header.entities, header.learned_links)


class _Versioned(pydantic.BaseModel):
    format: int


class _Header(_Versioned):
    blueprint: Blueprint
    entities: tuple[str, ...]
    learned_links: bool

    @pydantic.field_validator("blueprint", mode="before")
    @classmethod
    def _with_stored_settings(cls, blueprint: object) -> object:
        if isinstance(blueprint, dict) and isinstance(settings := blueprint.get("settings"), dict):
            return blueprint | {"settings": ModelSettings.stored(settings)}
        return blueprint

    @pydantic.field_serializer("blueprint")
    def _in_fixed_order(self, blueprint: Blueprint) -> dict[str, object]:
        return vars(blueprint) | {
            "acyclic": sorted(blueprint.acyclic),
            "symmetric": sorted(blueprint.symmetric),
        }


def _digest(header: str, weights: Weights) -> str:
    digest = hashlib.sha256(header.encode())
    for name, array in sorted(weights.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def _damaged(path: Path | str, cause: str) -> InputError:
    return InputError(f"{path}: the model is damaged: {cause}. Copy it again, or train a new one.")
