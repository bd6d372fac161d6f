"""The cases of every store on real S3 and FastDFS servers, and what is particular to each."""

import pytest

from fedkg.manifest.endpoints import FastDFSStoreSettings, S3StoreSettings
from fedkg.store.fastdfs import FastDFSStore
from fedkg.store.interface import AccessDenied, NotStored, StoreUnreachable, TooLarge
from fedkg.store.s3 import S3Store
from tests.servers.processes import free_port
from tests.store.cases import NAME, StoreCases


class TestS3Store(StoreCases):
    @pytest.fixture
    def open_as(self, institutions, request):
        def open_store(member, **changes):
            settings = institutions.s3_settings(member, "east", f"{request.node.name}/")
            return S3Store(S3StoreSettings(**settings | changes))

        return open_store

    @pytest.fixture
    def store(self, open_as):
        return open_as("east")

    @pytest.fixture
    def reader(self, open_as):
        return open_as("west")

    def test_only_the_owner_can_write(self, store, reader):
        key = store.put(NAME, b"weights")
        with pytest.raises(AccessDenied):
            reader.put(key, b"swapped")
        with pytest.raises(AccessDenied):
            reader.delete(key)
        assert reader.get(key, 100) == b"weights"

    def test_credentials_come_from_the_usual_chain(self, open_as, institutions, monkeypatch):
        key, secret = institutions.s3["east"].keys["east"]
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", key)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", secret)
        assert open_as("east", profile=None).put(NAME, b"weights") == NAME
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
        with pytest.raises(AccessDenied):
            open_as("east", profile=None).get(NAME, 100)

    def test_a_server_certified_by_another_authority_is_not_trusted(self, open_as, institutions):
        for authority in (None, institutions.s3["west"].ca):
            with pytest.raises(StoreUnreachable, match="CERTIFICATE_VERIFY_FAILED"):
                open_as("east", ca=authority).get(NAME, 100)

    def test_a_key_cannot_leave_the_prefix(self, store):
        with pytest.raises(AccessDenied, match="outside the store"):
            store.get("../other/weights", 100)


class TestFastDFSStore(StoreCases):
    @pytest.fixture
    def open_group_of(self, fastdfs):
        return lambda member, **changes: FastDFSStore(
            FastDFSStoreSettings(**fastdfs.settings()[member] | changes)
        )

    @pytest.fixture
    def store(self, open_group_of):
        return open_group_of("east")

    @pytest.fixture
    def reader(self, open_group_of):
        return open_group_of("east")

    def test_a_key_cannot_leave_the_group(self, store, open_group_of):
        with pytest.raises(NotStored):
            open_group_of("west").get(store.put(NAME, b"weights"), 100)

    def test_a_large_file_is_not_read_to_its_end(self, store):
        with pytest.raises(TooLarge, match="sent more than the reader allows"):
            store.get(store.put(NAME, bytes(5_000_000)), 100)

    def test_the_next_tracker_is_asked_when_one_is_down(self, store, open_group_of, fastdfs):
        reader = open_group_of("east", trackers=[f"127.0.0.1:{free_port()}", fastdfs.tracker])
        assert reader.get(store.put(NAME, b"weights"), 100) == b"weights"

    def test_a_file_on_a_server_that_is_down_is_not_taken_for_deleted(self, store, fastdfs):
        key = store.put(NAME, b"weights")
        fastdfs.processes.kill(fastdfs.storage_process("east"))
        try:
            with pytest.raises(StoreUnreachable):
                store.delete(key)
        finally:
            fastdfs.processes.restart(fastdfs.storage_process("east"))
            fastdfs.wait_until_ready()
        assert store.get(key, 100) == b"weights"
