"""The cases that every store passes.

A subclass gives two fixtures: `store`, as its owner opens it, and `reader`, as another member opens it.
"""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from fedkg.store.interface import NotStored, TooLarge
from fedkg_chaincode.rules.shapes import KEY_PATTERN

NAME = f"updates/1-{'a' * 64}.safetensors"


class StoreCases:
    def test_another_member_reads_what_the_owner_put(self, store, reader):
        content = random.Random(1).randbytes(3_000_000)
        assert reader.get(store.put(NAME, content), len(content)) == content

    def test_a_key_is_fit_for_the_ledger(self, store):
        assert re.fullmatch(KEY_PATTERN, store.put(NAME, b"weights"), re.ASCII)

    def test_putting_again_is_harmless(self, store):
        keys = [store.put(NAME, b"weights") for _ in range(2)]
        assert [store.get(key, 100) for key in keys] == [b"weights", b"weights"]

    def test_a_read_stops_at_its_limit(self, store, reader):
        key = store.put(NAME, b"12345")
        with pytest.raises(TooLarge):
            reader.get(key, 4)

    def test_a_deleted_file_is_not_stored_and_can_be_deleted_again(self, store, reader):
        key = store.put(NAME, b"weights")
        store.delete(key)
        store.delete(key)
        with pytest.raises(NotStored):
            reader.get(key, 100)

    def test_a_key_that_was_never_given_out_is_not_stored(self, reader):
        with pytest.raises(NotStored):
            reader.get("updates/absent.safetensors", 100)

    def test_threads_share_one_store(self, store):
        contents = [bytes([index]) * 10_000 for index in range(16)]
        with ThreadPoolExecutor(8) as pool:
            keys = list(pool.map(lambda each: store.put(f"copies/{each[0]}.safetensors", each), contents))
            assert list(pool.map(lambda key: store.get(key, 10_000), keys)) == contents
