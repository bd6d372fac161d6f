import errno
import os

import pytest

from fedkg.atomic import write_atomically, write_keeping


def test_a_different_file_is_kept_and_the_same_is_not(tmp_path):
    path = tmp_path / "out.csv"
    assert [write_keeping(path, each) for each in (b"a", b"a", b"b")] == [None, None, tmp_path / "out.1.csv"]
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {
        "out.csv": b"b",
        "out.1.csv": b"a",
    }


@pytest.mark.parametrize("write", [write_atomically, write_keeping])
def test_a_full_disk_leaves_the_earlier_file_in_place(tmp_path, monkeypatch, write):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(tmp_path / "out.csv", b"earlier", private=True)
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"out\.csv"):
        write(tmp_path / "out.csv", b"later")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"out.csv": b"earlier"}
