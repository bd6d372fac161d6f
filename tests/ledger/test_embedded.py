import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from fedkg.errors import InputError
from fedkg.ledger.embedded import EmbeddedLedger
from fedkg.ledger.interface import LedgerDamaged
from fedkg.ledger.reading import read_head
from tests.chaincode.rules.driver import Driver, make_terms
from tests.ledger.cases import LedgerCases


@pytest.fixture
def members():
    return ["north", "south east", "北京"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ledger.sqlite"


@pytest.fixture
def connect(path):
    return lambda member: EmbeddedLedger(path, member)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


class TestEmbeddedLedger(LedgerCases):
    pass


def test_waiting_ends_when_nothing_is_written(connect):
    assert not connect("north").wait(0.01)


def test_processes_that_create_and_write_at_once_keep_one_chain(path, connect, members):
    terms = make_terms(members)
    script = (
        "import sys; from pathlib import Path; from fedkg.ledger.embedded import EmbeddedLedger\n"
        "ledger = EmbeddedLedger(Path(sys.argv[1]), sys.argv[2])\n"
        f"for _ in range(20): ledger.submit('approve', {{'terms': {terms!r}}})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, path, member]) for member in members]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(list(connect("north").history())) == 60


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("UPDATE transactions SET sender = 'north' WHERE number = 2", "transaction 2 was changed"),
        ("UPDATE transactions SET arguments = x'00' WHERE number = 5", "transaction 5 was changed"),
        ("DELETE FROM transactions WHERE number = 3", "transaction 4 was changed, or one before it removed"),
        ("DELETE FROM transactions WHERE number = (SELECT max(number) FROM transactions)", "is not what"),
        ("UPDATE state SET value = '7' WHERE key = 'duty/north'", "'duty/north' is not what"),
        ("INSERT INTO state VALUES ('duty/stranger', '0')", "'duty/stranger' is not what"),
    ],
)
def test_history_finds_one_changed_row(path, connect, members, statement, finding):
    Driver(members, connect).found().play_phase()
    execute(path, statement)
    with pytest.raises(LedgerDamaged, match=finding):
        list(connect("north").history())


def test_a_newer_file_is_refused(path, connect):
    connect("north").close()
    execute(path, "PRAGMA user_version = 2")
    with pytest.raises(InputError, match="format 2"):
        connect("north")


def test_another_programs_file_is_left_alone(path, connect):
    execute(path, "CREATE TABLE pupils (name)")
    before = path.read_bytes()
    with pytest.raises(InputError, match="Check the path"):
        connect("north")
    assert path.read_bytes() == before

    path.write_text("not a database, but long enough to have a header" * 5)
    with pytest.raises(LedgerDamaged, match="not a readable ledger"):
        read_head(connect("north"))
