import pickle
import threading

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from fedkg.manifest.terms import from_terms
from fedkg.store.folder import FolderStore
from fedkg.store.weights import RecentFiles, Unusable, WeightStores, decode, encode
from tests.chaincode.rules.driver import make_terms

TERMS = make_terms(["north", "south"])
BLUEPRINT = from_terms(TERMS).blueprint()
WEIGHTS = BLUEPRINT.initial_weights(0)
FILE = encode(WEIGHTS)
FIRST = min(WEIGHTS)


def with_first(tensor):
    return safetensors.numpy.save(WEIGHTS | {FIRST: tensor})


@pytest.fixture
def stores(tmp_path):
    return WeightStores({"north": FolderStore(tmp_path)}, "north", TERMS)


def fault_of(stores, address):
    with pytest.raises(Unusable) as caught:
        stores.read(address)
    return caught.value.fault


def test_weights_come_back_as_they_were_published(stores):
    content, weights = stores.read(stores.publish("updates", 1, FILE))
    assert content == encode(weights) == FILE


BAD_FILES = {
    "truncated": (FILE[:-9], "malformed"),
    "oversized": (FILE + bytes(1 << 20), "wrong-size"),
    "a pickle": (pickle.dumps(WEIGHTS), "malformed"),
    "another shape": (with_first(WEIGHTS[FIRST][:-1]), "misshapen"),
    "another type": (with_first(WEIGHTS[FIRST].astype(np.float16)), "misshapen"),
    "an extra tensor": (encode(WEIGHTS | {"extra": WEIGHTS[FIRST]}), "misshapen"),
    "NaN": (with_first(np.full_like(WEIGHTS[FIRST], np.nan)), "non-finite"),
    "infinite": (with_first(np.full_like(WEIGHTS[FIRST], -np.inf)), "non-finite"),
    "huge": (with_first(np.full_like(WEIGHTS[FIRST], 1e38)), "non-finite"),
}


@pytest.mark.parametrize(("content", "fault"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_named_for_what_it_is(stores, content, fault):
    assert fault_of(stores, stores.publish("updates", 1, content)) == fault


@pytest.mark.parametrize(
    ("swapped", "fault"),
    [(FILE[:-1], "wrong-size"), (FILE + b" ", "wrong-size"), (FILE[:-1] + b"\1", "wrong-digest")],
    ids=["shorter", "longer", "one byte"],
)
def test_a_swapped_file_is_caught_and_a_copy_is_used(stores, tmp_path, swapped, fault):
    original, copy = stores.publish("updates", 1, FILE), stores.publish("copies", 1, FILE)
    (tmp_path / original["key"]).write_bytes(swapped)
    assert fault_of(stores, original) == fault
    assert stores.read_any([original, copy])[0] == stores.read_any([copy, original])[0] == FILE


def test_a_recent_file_spares_a_fetch_but_never_vouches_for_an_address(tmp_path):
    stores = WeightStores({"north": FolderStore(tmp_path)}, "north", TERMS, RecentFiles(1))
    address = stores.publish("updates", 1, FILE)
    (tmp_path / address["key"]).unlink()
    assert stores.read_any([address])[0] == FILE
    assert fault_of(stores, address) == "unavailable"
    stores.publish("updates", 2, b"another")
    with pytest.raises(Unusable):
        stores.read_any([address])


def test_an_address_outside_the_configured_stores_is_not_followed(stores):
    assert fault_of(stores, stores.publish("updates", 1, FILE) | {"store": "elsewhere"}) == "unavailable"


def test_a_store_that_never_finishes_is_given_up_on_and_then_avoided(stores, tmp_path):
    asked, released = [], threading.Event()

    class Dripping:
        def get(self, key, max_bytes):
            asked.append(key)
            released.wait()

    reader = WeightStores({"north": FolderStore(tmp_path), "west": Dripping()}, "south", TERMS)
    original = stores.publish("updates", 1, FILE)
    copy = original | {"store": "west"}
    reader.patience = 0.01
    assert fault_of(reader, copy) == "unavailable"
    reader.patience = 60
    assert reader.read_any([original, copy])[0] == FILE
    assert len(asked) == 1
    released.set()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 2000), st.binary(max_size=12))
def test_a_damaged_file_is_refused_or_is_still_sound(offset, damage):
    try:
        weights = decode(FILE[:offset] + damage + FILE[offset + len(damage) :], BLUEPRINT.shapes())
    except Unusable:
        return
    assert {name: each.shape for name, each in weights.items()} == BLUEPRINT.shapes()
    assert all(np.isfinite(each).all() for each in weights.values())
