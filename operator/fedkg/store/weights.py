"""Weights in storage. They are another institution's input, so every read checks them in full."""

import hashlib
import math
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import Literal

import numpy as np
import safetensors
import safetensors.numpy

from fedkg.errors import FedkgError
from fedkg.manifest.terms import from_terms
from fedkg.model.blueprint import Weights
from fedkg.store.interface import Store, StoreError, StoreUnreachable, TooLarge
from fedkg_chaincode.rules.records import Address, Fault, GlobalModel, Terms

FORMAT = {"fedkg_weights": "1"}
MAX_HEADER_BYTES = 1 << 16
MAX_PATIENCE_SECONDS = 120
MAX_MAGNITUDE = 1e6
"""Far above any trained weight, and low enough that no sum or square of weights overflows."""


class Unusable(FedkgError):
    """A file of weights that cannot be had, or fails a check."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault: Fault = fault

    def __reduce__(self) -> tuple[type["Unusable"], tuple[Fault, str]]:
        return Unusable, (self.fault, str(self))


def encode(weights: Weights) -> bytes:
    return safetensors.numpy.save(
        {name: np.ascontiguousarray(each) for name, each in weights.items()}, FORMAT
    )


def decode(content: bytes, shapes: Mapping[str, tuple[int, ...]]) -> Weights:
    try:
        tensors = dict(safetensors.deserialize(content))  # type: ignore[no-untyped-call]
    except safetensors.SafetensorError as error:
        raise Unusable("malformed", "not a safetensors file") from error
    found = {name: (tensor["dtype"], tuple(tensor["shape"])) for name, tensor in tensors.items()}
    if found != {name: ("F32", shape) for name, shape in shapes.items()}:
        raise Unusable("misshapen", "its tensors are not the agreed model's")
    weights = {
        name: np.frombuffer(tensors[name]["data"], "<f4").reshape(shape) for name, shape in shapes.items()
    }
    if not all((np.abs(each) <= MAX_MAGNITUDE).all() for each in weights.values()):
        raise Unusable("non-finite", "it holds NaN, infinite or absurdly large values")
    return weights


class RecentFiles:
    """The last few files that a member stored or verified, so that it need not fetch them again."""

    def __init__(self, count: int) -> None:
        self._files: deque[tuple[str, bytes]] = deque(maxlen=count)

    def add(self, sha256: str, content: bytes) -> None:
        self._files.append((sha256, content))

    def find(self, sha256: str) -> bytes | None:
        return dict(self._files).get(sha256)


class WeightStores:
    """One member's access to all members' stores, for one model."""

    def __init__(
        self, stores: Mapping[str, Store], member: str, terms: Terms, recent: RecentFiles | None = None
    ) -> None:
        self._recent = RecentFiles(0) if recent is None else recent
        self._stores = stores
        self._member = member
        self.blueprint = from_terms(terms).blueprint()
        self.patience = min(MAX_PATIENCE_SECONDS, terms["rules"]["workSeconds"] / 4)
        """Seconds given to another's store. Short enough that it cannot make this member miss a deadline."""
        self.unreachable: set[str] = set()
        """Stores that have failed to answer. They are tried last."""
        self._seed = terms["seed"]
        self._shapes = self.blueprint.shapes()
        self._max_bytes = 4 * sum(map(math.prod, self._shapes.values())) + MAX_HEADER_BYTES

    def publish(
        self, kind: Literal["updates", "copies", "models"], round_number: int, content: bytes
    ) -> Address:
        sha256 = hashlib.sha256(content).hexdigest()
        key = self._stores[self._member].put(f"{kind}/{round_number}-{sha256}.safetensors", content)
        self._recent.add(sha256, content)
        return Address(store=self._member, key=key, sha256=sha256, size=len(content))

    def read(self, address: Address) -> tuple[bytes, Weights]:
        """The file at one address, and the weights in it."""
        try:
            content = self._fetch(address)
            return content, decode(content, self._shapes)
        except Unusable as error:
            raise Unusable(
                error.fault, f"{address['key']} in the store of {address['store']}: {error}"
            ) from error.__cause__

    def read_any(self, addresses: Sequence[Address]) -> tuple[bytes, Weights]:
        """The first sound one of several copies. Its author's comes late: many authors could each stall."""
        if content := self._recent.find(addresses[0]["sha256"]):
            return content, decode(content, self._shapes)
        errors = {}
        for address in sorted([*addresses[1:], addresses[0]], key=self._read_order):
            try:
                content, weights = self.read(address)
            except Unusable as error:
                errors[address["store"]] = error
            else:
                self._recent.add(address["sha256"], content)
                return content, weights
        first = errors[addresses[0]["store"]]
        raise Unusable(first.fault, f"none of {len(errors)} copies can be used, such as {first}")

    def global_weights(self, model: GlobalModel | None) -> Weights:
        return self.read_any(model["addresses"])[1] if model else self.blueprint.initial_weights(self._seed)

    def _read_order(self, address: Address) -> tuple[bool, bool]:
        return address["store"] in self.unreachable, address["store"] != self._member

    def _fetch(self, address: Address) -> bytes:
        if address["store"] not in self._stores:
            raise Unusable("unavailable", "that store is not configured; add it under `stores`")
        if address["size"] > self._max_bytes:
            raise Unusable("wrong-size", f"{address['size']} bytes is too large for this model")
        try:
            content = _get_within(self.patience, self._stores[address["store"]], address)
        except TooLarge as error:
            raise Unusable("wrong-size", f"larger than the {address['size']} bytes on the ledger") from error
        except StoreError as error:
            if isinstance(error, StoreUnreachable):
                self.unreachable.add(address["store"])
            raise Unusable("unavailable", str(error)) from error
        if len(content) != address["size"]:
            raise Unusable("wrong-size", f"{len(content)} bytes, where the ledger says {address['size']}")
        if hashlib.sha256(content).hexdigest() != address["sha256"]:
            raise Unusable("wrong-digest", "its SHA-256 is not the one on the ledger")
        return content


def _get_within(seconds: float, store: Store, address: Address) -> bytes:
    """A socket's timeout does not stop a server that sends a byte now and then, so the whole read has one."""
    result: Future[bytes] = Future()

    def get() -> None:
        try:
            result.set_result(store.get(address["key"], address["size"]))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=get, daemon=True).start()
    try:
        return result.result(seconds)
    except TimeoutError:
        raise StoreUnreachable(f"the file did not arrive within {seconds:g} s") from None


def may_pass(error: BaseException) -> bool:
    """Whether a failed read is worth another try."""
    return isinstance(error.__cause__, StoreUnreachable)
