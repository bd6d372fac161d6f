import os

import pytest

from fedkg.store.folder import FolderStore
from fedkg.store.interface import AccessDenied, NotStored
from tests.store.cases import StoreCases


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path / "store")


@pytest.fixture
def reader(tmp_path):
    return FolderStore(tmp_path / "store")


class TestFolderStore(StoreCases):
    pass


def test_no_key_leads_outside(store, tmp_path):
    (tmp_path / "private").write_text("secret")
    store.put("file", b"")
    (tmp_path / "store" / "link").symlink_to(tmp_path / "private")
    for key in ("../private", str(tmp_path / "private"), "link"):
        with pytest.raises(AccessDenied):
            store.get(key, 100)


def test_a_pipe_does_not_hang_the_reader(store, tmp_path):
    store.put("file", b"")
    os.mkfifo(tmp_path / "store" / "pipe")
    with pytest.raises(NotStored):
        store.get("pipe", 100)
